"""Whether the first row is a header or a basket, and how many title rows lie above it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from rulee_garvis.engine.nodes import fold
from rulee_garvis.formats.findings import some
from rulee_garvis.formats.headings import is_known, role
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.tables import (
    Head,
    Row,
    count_known_headings,
    divide,
    is_comment,
    resembles_data,
    title_candidates,
    trimmed_rows,
)
from rulee_garvis.formats.values import FLAGS, NO, NO_NUMBER, YES, is_code, is_date, is_number

_ENOUGH_ROWS = 5


def find_head(source: Source, options: ReadOptions) -> Head:
    rows = trimmed_rows(source)
    if source.header is not None:
        return divide(rows, 0 if source.header else options.skip_rows or 0, source.header)
    if source.lists_baskets and options.layout in (None, "baskets") and not options.item:
        return divide(rows, options.skip_rows or 0, bool(options.header))
    starts = title_candidates(rows) if options.skip_rows is None else [options.skip_rows]
    starts = [start for start in starts if start < len(rows) and not is_comment(rows[start])] or starts or [0]
    if options.header is not False:
        for start in _fullest_first(rows, starts):
            head = divide(rows, start, True)
            if _is_header(head, options, source):
                return head
    if options.header or (options.header is None and options.layout in ("matrix", "records")):
        return divide(rows, _fullest_first(rows, starts)[0], True)
    return divide(rows, _end_of_title(rows, starts), False)


def slots(headings: Row) -> list[int]:
    """The positions of headings that only number a row's items: "Item 1", "Item 2" or "0", "1"."""
    stems: dict[str, list[tuple[int, int]]] = {}
    for position, heading in enumerate(headings):
        if found := re.fullmatch(r"(\D*)(\d{1,6})", heading):
            stems.setdefault(fold(found[1]), []).append((position, int(found[2])))
    longest = max(stems.values(), key=len, default=[])
    numbers = [number for _, number in longest]
    counted = len(numbers) > 1 and numbers[0] <= 1 and numbers == [*range(numbers[0], numbers[-1] + 1)]
    return [position for position, _ in longest] if counted else []


def keeps_to_columns(head: Head) -> bool:
    """Whether values stay in their own columns, as attributes do and items do not."""
    uses = Counter(chain.from_iterable(head.rows))
    homes = Counter(chain.from_iterable(map(set, head.columns)))
    repeated = [value for value, count in uses.items() if value and count > 1]
    return sum(homes[value] == 1 for value in repeated) >= 0.7 * len(repeated)


def repeats_within_rows(head: Head) -> bool:
    """Whether rows often hold a value twice, as answers to a survey do and baskets do not."""
    rows = [[cell for cell in row if cell] for row in head.rows]
    return sum(len(set(row)) < len(row) for row in rows) > len(rows) / 2


def is_even(head: Head) -> bool:
    return sum(len(row) == head.width for row in head.rows) >= 0.9 * len(head.rows)


def repeats_its_headings(head: Head) -> bool:
    """Whether this is a matrix that writes the item's name for yes, perhaps after an id."""
    headings = head.headings or []
    if len(headings) < 3 or len(head.rows) < 2 or head.width > len(headings) or not _has_gaps(head):
        return False
    first, *others = (set(column) <= {"", name} for name, column in zip(headings, head.columns, strict=False))
    return all(others) and (first or role(headings[0]) == "basket" or fold(headings[0]) == "id")


def _has_gaps(head: Head) -> bool:
    return any("" in row for row in head.rows)


def _fullest_first(rows: list[Row], starts: list[int]) -> list[int]:
    """Rows that could be a header. Whatever lies above one must not be data that recurs below it."""
    possible = []
    for start in starts:
        above = {cell for row in rows[starts[0] : start] for cell in row if cell}
        # A report repeats its title on every page, but over headings that leave no doubt.
        if all(map(above.isdisjoint, rows[start:])) or count_known_headings(divide(rows, start, True)) > 1:
            possible.append(start)
    return sorted(possible, key=lambda start: -sum(map(bool, rows[start])) if start < len(rows) else 0)


def _is_header(head: Head, options: ReadOptions, source: Source) -> bool:
    headings = head.headings or []
    named = {fold(name) for name in (*options.basket, options.item or "") if name}
    if named and named <= set(map(fold, headings)):
        return True
    if headings[:3] == ["", "0", "1"]:  # as pandas writes lists
        return True
    if _heads_a_pivot(head) or repeats_its_headings(head):
        return True
    below = {cell for row in head.rows for cell in row}
    texts = [heading for heading in headings if heading]
    if not texts or (sum(text in below for text in texts) * 2 >= len(texts) and not _over_flags(head)):
        return False
    known = 0 if any(map(is_number, texts)) else count_known_headings(head)
    if known >= 2 or (known and len(headings) == 1):
        return len(headings) > 1 or role(headings[0]) in ("item", "basket")
    if not head.rows and known and not head.header_recurs:
        return True
    if not head.rows or head.width > len(headings) + (len(headings) > 2):
        return False
    if _over_flags(head):
        return True
    if (numbered := slots(headings)) and not is_number(headings[numbered[0]]):
        return not resembles_data(headings[numbered[0]], head)
    if any(map(is_number, texts)) or any(map(is_date, texts)):
        return len(numbered) == len(texts) and not any(is_number(row[-1]) for row in head.rows)
    if len(headings) > 1 and any(map(_is_typed, headings, head.columns)):
        return True
    return _heads_records(head, options, source)


def _heads_a_pivot(head: Head) -> bool:
    """Whether the first heading names a column of ids. The others may then be numbers: the items' codes."""
    corner, *items = head.headings or [""]
    if not head.rows or len(items) < 2 or len(set(items)) < len(items):
        return False
    if not all(is_code(row[0]) for row in head.rows):
        return False
    return (not corner and len(head.rows) > 2) or (is_known(corner) and not resembles_data(corner, head))


def _heads_records(head: Head, options: ReadOptions, source: Source) -> bool:
    """Whether a row of words that never recur stands over columns of words that do."""
    cells = [cell for row in head.rows for cell in row if cell]
    headings = head.headings or []
    if resembles_data(headings[0], head):
        return False
    if head.header_recurs and not any(map(is_known, headings)):
        return False
    if len(headings) < 2 or len(set(cells)) > 0.8 * len(cells) or not set(headings).isdisjoint(cells):
        return False
    in_columns = keeps_to_columns(head) or repeats_within_rows(head)
    if not (in_columns and (_has_gaps(head) or is_even(head) or len(head.rows) >= 4 * _ENOUGH_ROWS)):
        return False
    unsure = len(head.rows) < _ENOUGH_ROWS and not any(map(is_known, headings))
    if unsure and options.header is None and options.layout is None:
        source.findings.doubts.append(
            f"The first row ({some(headings)}) may name the columns or be a basket. "
            "Set layout to 'records' or 'baskets'."
        )
    return options.layout != "baskets"


def _over_flags(head: Head) -> bool:
    """Whether the rows below say yes or no, perhaps after an id, and this row does not."""
    if not head.rows or not all(cell.casefold() in FLAGS for cell in head.rows[0][1:]):
        return False
    if not are_flags([cell for column in head.columns[1:] for cell in column]):
        return False
    if are_flags(head.headings or []):
        return False
    all_new = all(map(set(head.headings or []).isdisjoint, head.rows)) and len(head.rows) > 1
    return all_new or repeats_within_rows(head) or is_even(head) or _has_gaps(head)


def are_flags(cells: Sequence[str]) -> bool:
    """Whether cells say yes or no. The letters f, t, n, x and y may just as well be items."""
    said = set(map(str.casefold, set(cells)))
    letters = {text for text in said if len(text) == 1 and text.isalpha()}
    plain = not letters or said - {""} in ({"y", "n"}, {"t", "f"}, {"t", "?"}) or said == {"x", ""}
    return said <= FLAGS and bool(said - NO_NUMBER) and plain


def _is_typed(heading: str, column: tuple[str, ...]) -> bool:
    """Whether a word stands over numbers, codes, dates or flags."""
    if len(column) > 2 and all(map(is_code, column)):
        return not any(map(str.isdigit, heading))
    values = [cell for cell in column[:40] if cell.casefold() not in NO_NUMBER]
    if len(values) * 2 < len(column[:40]) or heading.casefold() in YES | NO:
        return False
    # One odd value, such as "Total" or a cancelled order's number, does not make a column text.
    odd = sum(count for cell, count in Counter(values).items() if not (is_number(cell) or is_date(cell)))
    return odd <= len(values) // 5 or (len(set(values)) > 1 and are_flags(values))


def _end_of_title(rows: list[Row], starts: list[int]) -> int:
    """Above rows with no header, a title is a phrase set off by an empty row."""
    for start in reversed(_fullest_first(rows, starts)):
        title = [row for row in rows[starts[0] : start] if row]
        if title and not rows[start - 1] and all(re.search(r"\S[ :]+\S", " ".join(row[:1])) for row in title):
            return start
    return starts[0]
