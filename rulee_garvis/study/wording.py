"""Messages name options as Python spells them. This puts them in the words of a screen or a shell."""

import re
from collections.abc import Callable, Mapping

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_VALUE = rf"\[{_QUOTED}(?:, {_QUOTED})*\]|{_QUOTED}|True|False|\d+"
# An option such as "item" or "header" is also an ordinary word, and counts only in these places.
_BEFORE = re.compile(r"(?:\b[Ss]et |\bSet \w+ and |\bWiden |^Give |\(of one unit\) or )$")
_BEFORE_IGNORE = re.compile(r"\b(?:to|out of) $")
_AFTER = re.compile(r" takes | is a | can be at most |, the number |(?: and \w+)* each set the support")

Spelling = Callable[[str, str], str]


def reworded(message: str, names: Mapping[str, str], with_value: Spelling) -> str:
    """``message`` with each option in ``names`` renamed. Whatever it quotes is the user's, and is left alone.

    ``with_value(option, literal)`` words an option together with a value, given as a Python literal.
    """
    options = "|".join(sorted(names, key=len, reverse=True))
    mention = rf"(?<![\w./\\-])({options})(?![\w/\\-]|\.\w)(?:( to |=)({_VALUE})(?: or to ({_VALUE}))?)?"

    def reword(found: re.Match[str]) -> str:
        option, link, *values = found.groups()
        if not option:
            return found[0]
        before = message[: found.start()]
        is_meant = (
            "_" in option
            or link == "="
            or (link and before.endswith(" and "))
            or (_BEFORE_IGNORE if option == "ignore" else _BEFORE).search(before)
            or ((not before or before.endswith(" and ")) and _AFTER.match(message, found.end()))
            or (option == "k" and before.endswith("lower "))
        )
        if not is_meant:
            return found[0]
        return " or ".join(with_value(option, value) for value in values if value) or names[option]

    return re.sub(f"{_QUOTED}|{mention}", reword, message)
