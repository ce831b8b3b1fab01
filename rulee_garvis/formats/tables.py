"""From a source's rows to named columns: titles, the header, and rows that are not data."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import PADDING, Column, Table
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.headings import is_known, names_a_code, role
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.values import NO, NO_NUMBER, YES, is_number

Row = list[str]
CODE_FENCE = "```"
_MOST_TITLE_ROWS = 20
_RULER = re.compile(r"[-=:+ ]*[-=]{3}[-=:+ ]*")
TOTAL = re.compile(r"((grand |sub[- ]?)?totals?|(zwischen)?sum(me)?|gesamt(ergebnis)?):?", re.IGNORECASE)
_SIGN_OFF = re.compile(
    r"total[: ]+\d+( \w+)?|\(\d+ rows?( affected)?\)|\(blank\)|end of (report|file|list|data)"
    rf"|(exported|printed|generated|created)( (by|on|at|from) |:| \d).*|{CODE_FENCE}|{_RULER.pattern}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Head:
    """A source's first rows, divided into title, header and data."""

    skip_rows: int
    headings: Row | None
    rows: list[Row]  # trimmed, without empty rows, empty cells at the end or repeats of the header
    header_recurs: bool = False

    @property
    def data_start(self) -> int:
        return self.skip_rows + (self.headings is not None)

    @cached_property
    def width(self) -> int:
        return max(map(len, [self.headings or [], *self.rows]))

    @cached_property
    def names(self) -> list[str]:
        return column_names(self.headings or [], self.width)

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip_longest(*self.rows, fillvalue=""))


def trimmed_rows(source: Source) -> list[Row]:
    rows = [[cell.strip(PADDING) for cell in row] for row in source.head]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    return rows


def divide(rows: list[Row], skip_rows: int, header: bool) -> Head:
    while header and skip_rows < len(rows) - 1 and not rows[skip_rows]:
        skip_rows += 1
    headings = (rows[skip_rows] if skip_rows < len(rows) else []) if header else None
    body = [row for row in rows[skip_rows + header :] if row and row != headings]
    recurs = headings in rows[skip_rows + 1 :]
    if headings and body and _lacks_a_corner(headings, body):
        headings = ["", *headings]  # R gives its row names no heading
    return Head(skip_rows, headings, body, recurs)


def title_candidates(rows: list[Row]) -> list[int]:
    """The rows that could start a table: each is much fuller than all above it, or follows a gap."""
    candidates, fullest = [], 0
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        filled = sum(map(bool, row))
        after_gap = position and not rows[position - 1] and fullest <= 2
        if filled and (not fullest or after_gap or (filled > fullest and fullest <= max(2, filled // 2))):
            candidates.append(position)
        if not is_comment(row):
            fullest = max(fullest, filled)
    return candidates


def is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith(("# ", "sep=", "% ", "// ", CODE_FENCE))


def count_known_headings(head: Head) -> int:
    return sum(is_known(cell) and not resembles_data(cell, head) for cell in (head.headings or [])[:50])


def resembles_data(heading: str, head: Head) -> bool:
    """Whether "item 1" stands over the likes of "item 7", or over nothing that says otherwise."""
    stem = re.sub(r"\d+", "0", heading)
    below = (cell for row in head.rows[:5] for cell in row[:50])
    return "0" in stem and (not head.rows or any(re.sub(r"\d+", "0", cell) == stem for cell in below))


def column_names(headings: Row, width: int) -> list[str]:
    """A distinct name for each column."""
    seen: Counter[str] = Counter()
    names: dict[str, None] = {}
    for position in range(width):
        heading = " ".join(headings[position].split()) if position < len(headings) else ""
        name = heading = heading or unnamed(position)
        while name in names:
            seen[heading] += 1
            name = f"{heading} ({seen[heading] + 1})"
        names[name] = None
    return list(names)


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def read_table(source: Source, head: Head) -> Table:
    """The whole table, without empty rows, repeats of the header, a row of totals or unused columns."""
    if not head.rows:
        raise no_rows(source, head)
    columns = source.columns(head.data_start, head.width)
    headings = head.headings or []
    empty = _rows_equal_to([""] * len(columns), columns)
    repeated = _rows_equal_to(headings, columns) if headings else empty[:0]
    source.findings.count("Empty rows skipped", len(empty))
    source.findings.count("Repeats of the header skipped", len(repeated))
    kept = np.ones(len(columns[0]), bool)
    kept[empty] = kept[repeated] = False
    if headings:
        _drop_margins(kept, columns, head, source.findings)
    if not kept.any():
        raise no_rows(source, head)
    if not kept.all():
        for position, column in enumerate(columns):  # in place, to hold only one column twice
            columns[position] = column.take(kept)
    names = column_names(headings, len(columns))
    return {
        name: column
        for position, (name, column) in enumerate(zip(names, columns, strict=True))
        if column.n_values or name != unnamed(position)
    }


def no_rows(source: Source, head: Head) -> InputError:
    if head.headings:
        return InputError(f"{source.name} has a header but no rows. Choose a file that holds data.")
    return InputError(f"{source.name} is empty. Choose a file that holds data, or skip fewer rows.")


def _rows_equal_to(row: Row, columns: list[Column]) -> IntArray:
    rows = None
    for text, column in zip(row, columns, strict=False):
        if (code := column.code_of(text)) < 0:
            return np.empty(0, np.intp)
        rows = np.flatnonzero(column.codes == code) if rows is None else rows[column.codes[rows] == code]
    return np.empty(0, np.intp) if rows is None else rows


def _drop_margins(kept: BoolArray, columns: list[Column], head: Head, findings: Findings) -> None:
    """Unmark a ruled line or units under the header, and totals or a remark at the foot."""
    if all(map(_RULER.fullmatch, filter(None, head.rows[0]))):
        kept[np.argmax(kept)] = False
    elif _starts_with_units(head) or _starts_with_headings(head):
        findings.notes.append(
            f"The row of units or headings under the header was skipped ({some(filter(None, head.rows[0]))})."
        )
        kept[np.argmax(kept)] = False
    while kept.any():
        last = len(kept) - 1 - int(np.argmax(kept[::-1]))
        row = [column.cells(slice(last, last + 1))[0] for column in columns]
        label, *rest = filter(None, row)
        stray = not rest and label == row[0] and not is_number(label) and _is_remark(label, head)
        margin = label == "All" == (head.headings or [""])[-1]  # as pandas calls its totals
        if not (is_footer([label, *rest]) or stray or margin) or len(kept) - last > _MOST_TITLE_ROWS:
            return
        note_footer(label, findings)
        kept[last] = False


def note_footer(label: str, findings: Findings) -> None:
    findings.notes.append(f"The row {some([label])} at the foot is not data, and was skipped.")


def is_footer(filled: Row) -> bool:
    """Whether the cells of a last row are totals, or a line such as "Printed on Monday"."""
    label, *rest = filled
    if not rest and _SIGN_OFF.fullmatch(label):
        return True
    return bool(TOTAL.fullmatch(label)) and all(re.search(r"\d", cell) for cell in rest)


def _starts_with_headings(head: Head) -> bool:
    """Whether the header has a second row: a translation, or the name that pandas gives an index."""
    first, *rest = head.rows
    texts = list(filter(None, first))
    known = any(map(is_known, texts)) and all(is_known(text) or names_a_code(text) for text in texts)
    worded = not any(map(str.isdigit, "".join(texts)))
    return known and worded and bool(rest) and all(map(set(texts).isdisjoint, rest))


def _starts_with_units(head: Head) -> bool:
    if len(head.rows) < 5 or not any(is_number(cell) for cell in head.rows[1]):
        return False
    over_numbers = [first for first, *rest in head.columns if all(map(is_number, rest[:4]))]
    if any(is_number(cell) or cell.casefold() in YES | NO for cell in over_numbers):
        return False
    units = [cell for cell in over_numbers if cell]
    only_units = len(units) == sum(map(bool, head.rows[0]))
    return only_units or sum(cell.casefold() not in NO_NUMBER for cell in units) > 1


def _is_remark(text: str, head: Head) -> bool:
    """Whether a lone cell is a phrase in a column that otherwise has none."""
    return (
        " " in text
        and not any(" " in cell for cell in head.columns[0][:-1] if cell != text)
        and head.width > 1
    )


def _lacks_a_corner(headings: Row, rows: list[Row]) -> bool:
    """Whether numbered rows each have one cell more than a header of words."""
    if any(len(row) != len(headings) + 1 or not row[0].isdecimal() for row in rows):
        return False
    worded = not any(map(is_number, headings)) and role(headings[0]) != "basket"
    return worded and len({row[0] for row in rows}) == len(rows)
