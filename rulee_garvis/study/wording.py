"""Messages name options as Python spells them. This puts them in the words of a screen or a shell."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rulee_garvis.engine.errors import InputError

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_VALUE = rf"\[{_QUOTED}(?:, {_QUOTED})*\]|{_QUOTED}|True|False|\d+"
# An option such as "item" or "header" is also an ordinary word, and counts only in these places.
_BEFORE = re.compile(r"(?:\b[Ss]et (?:both )?(?:\w+ and )?|\bWiden |^Give |\(of one unit\) or )$")
_BEFORE_IGNORE = re.compile(r"\b(?:to|out of) $")
_AFTER = re.compile(r" takes | is a | can be at most |, the number |(?: and \w+)* each set the support")

Spelling = Callable[[str, Any], str]


def reworded(message: str, names: Mapping[str, str], with_value: Spelling) -> str:
    """``message`` with each option in ``names`` renamed. Whatever it quotes is the user's, and is left alone.

    ``with_value(option, value)`` words an option together with a value that the message suggests for it.
    """
    for found in reversed(list(_mentions(message, names))):
        option, _link, *values = found.groups()
        words = " or ".join(with_value(option, _parsed(value)) for value in values if value)
        message = message[: found.start()] + (words or names[option]) + message[found.end() :]
    return message


@contextmanager
def refusing_in(wording: Callable[[str], str]) -> Iterator[None]:
    """Reword any refusal. It can also be put round a function, as a decorator."""
    try:
        yield
    except InputError as error:
        raise InputError(wording(str(error))) from None


def mentioned(message: str, options: Iterable[str]) -> list[str]:
    return [found[1] for found in _mentions(message, options)]


def _mentions(message: str, options: Iterable[str]) -> Iterator[re.Match[str]]:
    mention = rf"(?<![\w./\\-])({'|'.join(options)})(?![\w/\\-]|\.\w)"
    values = rf"(?:( to |=)({_VALUE})(?: or to ({_VALUE}))?)?"
    for found in re.finditer(f"{_QUOTED}|{mention}{values}", message):
        option, link, before = found[1], found[2], message[: found.start()]
        if option and (
            "_" in option
            or link == "="
            or (link and before.endswith(" and "))
            or (_BEFORE_IGNORE if option == "ignore" else _BEFORE).search(before)
            or ((not before or before.endswith(" and ")) and _AFTER.match(message, found.end()))
            or (option == "k" and before.endswith("lower "))
        ):
            yield found


def _parsed(literal: str) -> Any:
    try:
        return ast.literal_eval(literal)
    except (SyntaxError, ValueError):  # a file's name that only looks like a setting
        return literal
