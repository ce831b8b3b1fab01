"""From a rule's side in one cell of text to its names, in the notations of other tools and our own."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.formats.columns import LIST_MARK
from rulee_garvis.formats.findings import Findings
from rulee_garvis.formats.rules.notation import JOINER, split_side

Splitter = Callable[[str], list[str]]

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_VALUE = rf"(?:{_STRING}|-?\d+(?:\.\d+)?(?![\d.]))"
_MEMBER = rf"(?:np\.\w+\({_VALUE}\)|{_VALUE})"
_PYTHON = re.compile(rf"(?:(?:frozen)?set\()?[{{\[(]?\s*(?:{_MEMBER}[,\s]*)*[}}\])]\)?")
_PYTHON_VALUE = re.compile(rf"(?<![\w.]){_VALUE}")
ARROW = re.compile(r"\s?(?:==?>|--?>|[⇒→])\s?")
_ARROW_BETWEEN_BRACES = re.compile(rf"(?<=\}})\s*{ARROW.pattern}\s*(?=\{{)")
_OPEN_BRACKET = re.compile(r"[\[(][^\])]*$")  # as in age=[17,30)
_CLOSED_BRACKET = re.compile(r"[^\[(]*[\])]")
_NUMBER_WITH_A_COMMA = re.compile(r"[$£€]\d+,\d| \d+,\d+ ?(%|[a-zA-Z]{1,2}\b)")  # $40,000 or milk 1,5%


def split_rule(text: str, known: "KnownNames | None") -> tuple[str, str]:
    """The two sides of ``{a,b} => {c}``."""
    arrows = list(_ARROW_BETWEEN_BRACES.finditer(text)) or list(ARROW.finditer(text))
    readings = [(text[: arrow.start()], text[arrow.end() :]) for arrow in arrows]
    if len(readings) > 1 and known is not None:
        readings = [sides for sides in readings if all(known.cut(side[1:-1]) is not None for side in sides)]
    if len(readings) != 1:
        remedy = "Give the baskets, whose names can settle it." if arrows else "Write it as {a,b} => {c}."
        raise InputError(f"Cannot tell the two sides of the rule {text[:120]!r}. {remedy}")
    return readings[0]


def choose_splitter(
    lhs: list[str], rhs: list[str], known: "KnownNames | None", findings: Findings, *, counted: bool
) -> Splitter:
    """The notation that the cells are in. Only our own tables are ``counted``: they have a ``lhs_count``."""
    cells = list(filter(None, lhs + rhs))
    if any(cell.endswith(LIST_MARK) for cell in cells):
        return lambda cell: cell.removesuffix(LIST_MARK).split(LIST_MARK)
    if any(cell.startswith("frozenset(") for cell in cells):
        return _python_names
    bracketed = all(cell[0] + cell[-1] in ("{}", "[]", "()") for cell in cells)
    odd = [cell for cell in cells if cell[0] + cell[-1] != "{}"]
    if 0 < len(odd) < len(cells) / 2:
        raise InputError(f"Most sides are in braces, but {odd[0][:120]!r} is not. Write it as {{a,b}}.")
    if bracketed and all(map(_PYTHON.fullmatch, cells)) and any("'" in cell or '"' in cell for cell in cells):
        return _python_names
    if not bracketed and (counted or (any(JOINER in cell for cell in cells) and "," not in "".join(cells))):
        return split_side
    inside = slice(1, -1) if bracketed else slice(None)
    if mark := _other_joiner([cell[inside] for cell in cells], known):
        return lambda cell: _pieces(cell[inside], mark)
    if known is not None:
        return lambda cell: known.cut(cell[inside]) or _pieces(cell[inside])
    commas = _CommaGuesser(
        [cell[inside] for cell in lhs],
        [cell[inside] for cell in rhs],
        braced=bracketed and cells[0][0] == "{",
    )
    names = {cell: commas.split(cell[inside]) for cell in cells}
    joined = sorted({name for side in names.values() for name in side if "," in name})
    findings.count("Names taken to hold a comma, which the baskets would settle", len(joined), joined)
    return lambda cell: names.get(cell, [])


def _other_joiner(cells: list[str], known: "KnownNames | None") -> str | None:
    """A bar or semicolon, if it is commoner than commas and the names that it joins recur."""
    for mark in "|;":
        joined = [cell for cell in cells if mark in cell]
        if len(joined) <= sum("," in cell for cell in cells):
            continue
        if known is not None:
            if known.cut(joined[0]) is None:
                return mark
        else:
            parts = {part for cell in cells for part in _pieces(cell)}
            if max(Counter(name for part in parts for name in _pieces(part, mark)).values()) > 1:
                return mark
    return None


def _python_names(cell: str) -> list[str]:
    """The members of ``frozenset({'a', 'b'})``, or of a tuple or list. Nothing is evaluated."""
    if cell and not _PYTHON.fullmatch(cell):
        raise ValueError("it is not a set of names or numbers")
    return [
        value if value[0] not in "'\"" else _unescaped(value[1:-1]) for value in _PYTHON_VALUE.findall(cell)
    ]


def _unescaped(text: str) -> str:
    return (
        codecs.decode(text.encode("latin-1", "backslashreplace"), "unicode_escape") if "\\" in text else text
    )


def _pieces(text: str, mark: str = ",") -> list[str]:
    return [piece.strip() for piece in text.split(mark)]


class KnownNames:
    """The baskets' names, which settle where a list of names is to be cut."""

    def __init__(self, nodes: Nodes) -> None:
        self._is_known = lru_cache(2**16)(lambda name: nodes.find(name) is not None)
        self._most_pieces = 1 + max((name.count(",") for name in nodes.names), default=0)

    def cut(self, text: str) -> list[str] | None:
        """``text`` cut at some of its commas into known names, or None if no choice of commas does it."""
        pieces = text.split(",") if text.strip() else []
        readings: dict[int, list[str]] = {0: []}  # by the number of pieces that they take up
        for end in range(1, len(pieces) + 1):
            for start in range(max(0, end - self._most_pieces), end):
                if start in readings and self._is_known(name := ",".join(pieces[start:end]).strip()):
                    readings[end] = [*readings[start], name]
                    break
        return readings.get(len(pieces))


class _CommaGuesser:
    """Tells the commas inside names from those between them, when there are no baskets to ask."""

    def __init__(self, lhs: list[str], rhs: list[str], *, braced: bool) -> None:
        cells = list(filter(None, lhs + rhs))
        self._attributes = all("=" in cell.partition(",")[0] for cell in cells)
        self._alone = {cell.strip() for cell in cells if "," not in cell}
        # arules puts no space after its own commas, unless it is told to put one after them all.
        spaced = [_pieces(cell) for cell in cells if ", " in cell]
        self._tight = any(re.search(r",\S", cell) for cell in cells) or (
            braced and all(map(self._alone.isdisjoint, spaced))
        )
        # It mines one item on the right, so a right side is one name unless a piece also stands alone.
        self._inner_commas: set[tuple[str, str]] = set()
        for cell in rhs if braced else []:
            pieces = cell.split(",")
            if self._alone.isdisjoint(_pieces(cell)) and (cell.count("=") < 2 or not self._attributes):
                self._inner_commas.update(pairwise(pieces))

    def split(self, text: str) -> list[str]:
        pieces = text.split(",")
        names = pieces[:1]
        for before, piece in pairwise(pieces):
            if (before, piece) in self._inner_commas or self._continues(names[-1], piece):
                names[-1] += "," + piece
            else:
                names.append(piece)
        return [name.strip() for name in names]

    def _continues(self, name: str, piece: str) -> bool:
        if self._attributes:
            return "=" not in piece
        if piece.strip() in self._alone and name.strip() in self._alone:
            return False
        inside_a_word = self._tight and piece.startswith(" ")
        return (
            inside_a_word
            or bool(_OPEN_BRACKET.search(name) and _CLOSED_BRACKET.match(piece))
            or bool(_NUMBER_WITH_A_COMMA.search(f"{name.rpartition(',')[2]},{piece}"))
        )
