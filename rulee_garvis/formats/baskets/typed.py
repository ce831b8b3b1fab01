"""What people type round a list of baskets, or a program pads it with, that is no item."""

import re

from rulee_garvis.formats.baskets.header import is_even
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.tables import Head
from rulee_garvis.formats.values import is_date

LABEL = r"(?:basket|order|receipt|transaction|customer|t|tid)[ #_-]*\d+"
_LIST_MARKER = re.compile(rf"(?:[-*•]|\d+[.):]|{LABEL} ?[:=])\s+", re.IGNORECASE)
_FILLERS = frozenset({"nan", "na", "n/a", "none", "null"})
_TOTAL = re.compile(r"total[: ]+\d+( \w+)?|\(\d+ rows\)", re.IGNORECASE)
_TITLE = re.compile(
    r"\b(baskets|transactions|orders|receipts|purchases|sales|report|export|data|list|20\d\d)\b|:$|^shopping$",
    re.IGNORECASE,
)


def only_items(items: Column, head: Head, findings: Findings) -> Column:
    """Take off a "1." or "T1:" that starts every row, and blank a total or a "NaN" that fills out rows."""
    firsts, others = [row[0] for row in head.rows], {cell for row in head.rows for cell in row[1:]}
    if len(firsts) > 1 and all(map(_LIST_MARKER.match, firsts)) and not any(map(_LIST_MARKER.match, others)):
        findings.notes.append(f"The bullet or number that starts each row was taken off ({some(firsts, 1)}).")
        bare = [text[found.end() :] if (found := _LIST_MARKER.match(text)) else text for text in items.texts]
        items = Column.of_texts(items.codes, bare)
    last, *beside = head.rows[-1]
    if len(firsts) > 1 and not beside and _TOTAL.fullmatch(last):
        findings.notes.append(f"The row {some([last])} at the foot is not data, and was skipped.")
        items = items.blanked(last)
    for filler in sorted(cell for cell in others if cell.casefold() in _FILLERS):
        tails = [row[row.index(filler) :] for row in head.rows if filler in row]
        if not (is_even(head) and all(set(tail) == {filler} for tail in tails)):
            continue
        if filler.casefold() == "nan":
            findings.notes.append(f"{filler!r} only fills out short rows, so it was not read as an item.")
            items = items.blanked(filler)
        else:
            findings.notes.append(f"{filler!r} only ever ends a row. If it is no item, add it to exclude.")
    return items


def leading_date(head: Head) -> tuple[str, ...]:
    """The first column, if it dates rows that go on to list their items."""
    return (head.names[0],) if head.width > 1 and all(is_date(row[0]) for row in head.rows) else ()


def question_short_file(head: Head, findings: Findings) -> None:
    """Too few rows to tell by counting: a lone first cell that never recurs may be a title."""
    (first, *beside), *rest = head.rows
    if beside or not rest or head.width == 1 or any(first in row for row in rest):
        return
    message = (
        f"The first row ({some([first])}) may be a title. Set skip_rows to 1, or if not, skip_rows to 0."
    )
    if _TITLE.search(first):
        findings.doubts.append(message)
    elif len(rest) > 1 and min(map(len, rest)) > 1:
        findings.notes.append(message)


def question_pairs(head: Head, findings: Findings) -> None:
    """Rows such as "Ann,tea / Ann,jam / Bob,tea / Bob,oat" are baskets of two, or order lines."""
    if len(head.rows) < 4 or set(map(len, head.rows)) != {2}:
        return
    firsts, seconds = head.columns
    runs = 1 + sum(map(str.__ne__, firsts, firsts[1:]))
    if 1 < runs == len(set(firsts)) <= 0.7 * len(firsts) and set(firsts).isdisjoint(seconds):
        findings.doubts.append(
            f"Rows share their first cell ({some(dict.fromkeys(firsts), 3)}), so they may be order lines. "
            "Set layout to 'lines' and basket to 'column 1', or set layout to 'baskets'."
        )
