"""What people type round a list of baskets, or a program pads it with, that is no item."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.nodes import fold
from rulee_garvis.formats.baskets.header import is_even
from rulee_garvis.formats.columns import Column
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.tables import Head, trimmed_rows
from rulee_garvis.formats.values import FLAGS, NO_KEY, is_date, is_number

LABEL = r"(?:basket|order|receipt|transaction|customer|t|tid)[ #_-]*\d+"
_LIST_MARKER = re.compile(rf"(?:[-*•]|\d+[.):]|{LABEL} ?=|[^:]+:)\s+", re.IGNORECASE)
_MOST_TITLE_ROWS = 5
_TITLE = re.compile(
    r"\b(baskets|transactions|orders|receipts|purchases|sales|report|export|data|list|20\d\d)\b|:$|^shopping$",
    re.IGNORECASE,
)


def only_items(items: Column, head: Head, findings: Findings) -> Column:
    """Take off a "1." or "Ann:" that starts every row, and blank an "NA" that fills out short rows."""
    firsts, others = [row[0] for row in head.rows], {cell for row in head.rows for cell in row[1:]}
    if len(firsts) > 1 and all(map(_LIST_MARKER.match, firsts)) and not any(map(_LIST_MARKER.match, others)):
        findings.notes.append(
            f"The bullet, number or label that starts each row was taken off ({some(firsts, 1)})."
        )
        bare = [text[found.end() :] if (found := _LIST_MARKER.match(text)) else text for text in items.texts]
        items = Column.of_texts(items.codes, bare)
    if filler := _filler(head):
        findings.notes.append(f"{filler!r} only fills out short rows, so it was not read as an item.")
        items = items.blanked(filler)
    return items


def unpadded(head: Head) -> Head:
    if not (filler := _filler(head)):
        return head
    return replace(head, rows=[[cell for cell in row if cell != filler] for row in head.rows])


def _filler(head: Head) -> str | None:
    """What makes rows equally long. Only ever ending rows, and twice in some, it is no item."""
    cells = {cell for row in head.rows for cell in row[1:]}
    # Among numbers or flags, a 0 or a dash means "none of this column's item".
    worded = any(cell.casefold() not in FLAGS and not is_number(cell) for cell in cells)
    candidates = cells & {*NO_KEY, "0"} - {""}
    if not (candidates and worded and is_even(head)):
        return None
    for filler in sorted(candidates):
        tails = [row[row.index(filler) :] for row in head.rows if filler in row]
        only_ends = all(set(tail) == {filler} for tail in tails)
        if only_ends and (filler == "NaN" or max(map(len, tails)) > 1):
            return filler
    return None


def leading_date(head: Head) -> tuple[str, ...]:
    """The first column, if it dates rows that go on to list their items."""
    return (head.names[0],) if head.width > 1 and all(is_date(row[0]) for row in head.rows) else ()


def question_stacks(source: Source, head: Head) -> None:
    """Raise a doubt if a basket's items may be written one below the other, with an empty row after them."""
    if head.width != 1:
        return
    runs = groupby(trimmed_rows(source)[head.data_start :], bool)
    if sum(len(list(run)) > 1 for filled, run in runs if filled) > 1:
        source.findings.doubts.append(
            "Each row holds one item, and empty rows may part the baskets. Put each basket on one row; "
            "or if every item is a basket of its own, set layout to 'baskets'."
        )


def question_top(head: Head, rows: IntArray, items: Column, findings: Findings) -> None:
    """Raise a doubt if the first rows may be a title or a header.

    Item ``i`` is in row ``rows[i]``, counting from the first below the header.
    """
    first = [cell for cell in head.rows[0] if cell]
    numbered = items.blank >= 0 and first == [str(position) for position in range(max(head.width, 3))]
    if numbered:  # as pandas heads padded lists
        n_rows = 1
    elif head.width == 1 or not (n_rows := _title_rows(head, rows, items)):
        return
    findings.doubts.append(
        f"The row {some(first)} is unlike the others, so it may be a title or a header. "
        f"Set skip_rows to {head.data_start + n_rows}{' and header to False' * bool(head.headings)}, "
        f"or if it is a basket, set skip_rows to {head.skip_rows}."
    )


def _title_rows(head: Head, rows: IntArray, items: Column) -> int:
    """How many rows at the top share no item with others. Above few baskets, they must look like a title."""
    first = {cell for cell in head.rows[0] if cell}
    later = (fold(cell) for row in head.rows[1:] for cell in row)
    if not set(map(fold, first)).isdisjoint(later) or all(map(is_number, first)):
        return 0
    filled = np.bincount(rows[items.filled], minlength=rows[-1] + 1) > 0
    top = int(np.argmax(filled))
    # A heading may be repeated along its own row.
    elsewhere = items.counts - np.bincount(items.codes[rows == top], minlength=len(items.labels))
    recurs = np.where(elsewhere < items.counts, elsewhere > 0, elsewhere > 1)
    sharing = np.bincount(rows[recurs[items.codes] & items.filled], minlength=len(filled)) > 0
    if sharing[top]:
        return 0
    start = int(np.argmax(sharing))
    start = start if 0 < filled[:start].sum() <= _MOST_TITLE_ROWS else top + 1
    n_baskets = int(filled[start:].sum())
    share = sharing.sum() / max(n_baskets, 1)
    title, *beside = first
    if n_baskets >= 10 and share >= (0.98 if beside else 0.9):
        return start
    if beside or not n_baskets:
        return 0
    below = "".join(cell for row in head.rows[int(filled[:start].sum()) :] for cell in row)
    stands_out = not title.islower() and (below.islower() or (n_baskets > 1 and share == 1))
    return start if stands_out or _TITLE.search(title) else 0


def question_spaces(head: Head, findings: Findings) -> None:
    """Rows such as "whole milk / brown bread" hold one name each, unless their words also recombine."""
    phrases = {tuple(row) for row in head.rows if len(row) > 1}
    words = {word for phrase in phrases for word in phrase}
    free = {row[0] for row in head.rows} & {row[-1] for row in head.rows}
    if any(word.isalpha() for word in words) and 2 * sum(map(free.isdisjoint, phrases)) > len(phrases):
        findings.doubts.append(
            f"A row such as {' '.join(min(phrases))!r} may be one name or several. Set separator to 'space' "
            "to split it, or to ',' to keep it whole."
        )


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
