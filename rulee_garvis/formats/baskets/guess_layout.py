"""Which of the four layouts a table has."""

import re
from dataclasses import replace
from itertools import pairwise

from rulee_garvis.formats.baskets.guess_columns import likely_keys
from rulee_garvis.formats.baskets.guess_joined import has_joined_cells, joined_column, joiner
from rulee_garvis.formats.baskets.header import (
    are_flags,
    is_even,
    keeps_to_columns,
    repeats_its_headings,
    repeats_within_rows,
    slots,
)
from rulee_garvis.formats.baskets.typed import LABEL, unpadded
from rulee_garvis.formats.baskets.wide import id_columns, row_totals
from rulee_garvis.formats.columns import Column, Table
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.headings import names_a_code, role, with_role, words
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.sources import Source
from rulee_garvis.formats.tables import Head
from rulee_garvis.formats.values import (
    NO,
    NO_NUMBER,
    holds_dates,
    holds_flags,
    holds_numbers,
    is_code,
    is_date,
    is_number,
)

_ENOUGH_ROWS = 20


def lists_items_across(source: Source, head: Head, options: ReadOptions) -> bool:
    """Whether each cell is an item. The head alone must tell, since such rows need not form a table."""
    if options.item or options.layout not in (None, "baskets"):
        return False
    if source.lists_baskets or repeats_its_headings(head):
        return True
    head = unpadded(head)
    numbered = slots(head.headings or [])
    if head.headings and head.width > len(head.headings) and len(head.headings) <= 2:
        return not is_even(head) or len(head.headings) == 1
    if options.layout and options.header is False:
        return True
    if not numbered and has_joined_cells(head):
        return False
    if options.layout or not head.rows:
        return True
    if head.headings is None:
        return not _is_unnamed_table(head, source)
    if numbered and not repeats_within_rows(head) and not _all_flags(head):
        stem = head.headings[numbered[0]]
        if words(stem) in ((), ("v",), ("column",), ("x",)):
            return not _is_unnamed_table(head, source) and not _is_pivot(head)
        return role(stem) == "item" or not (keeps_to_columns(head) or is_even(head))
    return False


def leading_id(head: Head) -> tuple[str, ...]:
    """The first column, if it numbers rows that go on to list their items."""
    if head.headings and len(head.headings) > 1:
        name = head.names[0]
        return (name,) if role(name) in ("basket", "customer") or words(name) == ("id",) else ()
    firsts = [row[0] for row in head.rows]
    numbered = all(is_code(first) or re.fullmatch(LABEL, first, re.IGNORECASE) for first in firsts)
    if len(firsts) < 2 or len(set(firsts)) < len(firsts) or not numbered:
        return ()
    others = [cell for row in head.rows for cell in row[1:] if cell]
    return (
        (head.names[0],) if sum(is_code(cell) or is_number(cell) for cell in others) < len(others) / 2 else ()
    )


def guess_layout(table: Table, options: ReadOptions, findings: Findings) -> ReadOptions:
    """Fill in the layout and, where names are joined in a cell, their column and separator."""
    if options.layout in (None, "baskets") and (joined := joined_column(table, options)):
        separator = options.item_separator or joiner(table[joined].examples(), of_items=True) or ","
        return replace(options, layout="baskets", item=joined, item_separator=separator)
    if options.layout:
        return options
    if options.item or _has_order_headings(table, options):
        return replace(options, layout="lines")
    ids = [*options.basket, *id_columns(table), *row_totals(table)]
    rest = {name: column for name, column in table.items() if name not in ids and not holds_dates(column)}
    rest = {name: column for name, column in rest.items() if column.n_values}
    counted = [name for name, column in rest.items() if holds_flags(column) or _holds_quantities(column)]
    numeric = [name for name in rest if name not in counted and holds_numbers(rest[name])]
    plain = [name for name in numeric if role(name) is None and not names_a_code(name)]
    varied = any(len(rest[name].labels) > 1 or rest[name].texts[0].casefold() not in NO for name in counted)
    if varied and len(counted) >= 0.6 * len(rest) and len(plain) <= len(counted) / 10:
        return replace(options, layout="matrix")
    if keys := likely_keys(table, options):
        others = [column for name, column in table.items() if name not in keys[:1]]
        if sum(not holds_numbers(column) for column in others) != 1 or len(others) > 2:
            findings.doubts.append(
                f"Rows share values of {keys[0]!r}, so they may be order lines. "
                "Set basket and item, or set layout to 'records'."
            )
        return replace(options, layout="lines")
    if len(counted) + len(numeric) == len(rest) and len(counted) >= len(numeric) > 0:
        findings.doubts.append(
            f"Columns such as {some(numeric, 3)} may hold quantities of items, or measurements. "
            "Set layout to 'matrix' or 'records'."
        )
    elif with_role(table, "item") and (with_role(table, "quantity") or (len(table) <= 3 and not ids)):
        findings.doubts.append(
            "The rows may be order lines, but no column clearly identifies the basket. "
            "Set basket and item, or set layout to 'records'."
        )
    return replace(options, layout="records")


def question_missing_header(options: ReadOptions, findings: Findings) -> None:
    if options.layout in ("matrix", "records"):
        findings.doubts.append(
            "The rows look like a table, but none names its columns. Add a header; or set header to False "
            f"and layout to {options.layout!r}; or set layout to 'baskets' if every cell is an item."
        )
    elif options.layout == "lines" and not options.basket:
        findings.notes.append(
            "Rows share a number, so they were read as order lines. If each row is a basket, set layout to "
            "'baskets'."
        )


def _all_flags(head: Head) -> bool:
    cells = [cell for row in head.rows for cell in row[1:]]
    return len(set(cells)) > 1 and are_flags(cells)


def _is_pivot(head: Head) -> bool:
    """Whether numbered columns hold quantities: a list of items would leave no gaps."""
    cells = [cell for row in head.rows for cell in row[1:]]
    return all(is_number(cell) for cell in set(cells) if cell) and cells.count("") >= len(cells) / 10 > 0


def _is_unnamed_table(head: Head, source: Source) -> bool:
    """Whether rows with no header are order lines, a matrix or records after all."""
    if head.width < 2 or not is_even(head):
        return False
    firsts = head.columns[0]
    if _all_flags(head):
        return len(head.rows) > 2
    keyed = all(map(is_code, firsts)) and len(set(firsts)) < len(firsts)
    if keyed and any(
        not any(map(is_code, column)) and not any(map(is_number, column)) for column in head.columns[1:]
    ):
        return True
    if len(head.rows) < _ENOUGH_ROWS:
        return False
    if any(all(map(is_date, column)) for column in head.columns):
        return True
    changes = sum(a != b for a, b in pairwise(firsts))
    if keyed and head.width <= 3 and 3 < len(set(firsts)) == changes + 1:
        return True
    if source.settled.get("separator") == " " or head.width < 3:
        return False
    repeating = len({cell for row in head.rows for cell in row}) < len(head.rows) * head.width / 2
    varied = len({tuple(row) for row in head.rows}) > head.width
    return repeats_within_rows(head) or (repeating and varied and keeps_to_columns(head))


def _has_order_headings(table: Table, options: ReadOptions) -> bool:
    items = [name for name in with_role(table, "item") if not holds_flags(table[name]) or len(table) <= 3]
    if items and (options.basket or with_role(table, "basket")):
        return True
    weak_keys = with_role(table, "customer") + [name for name in table if words(name) == ("id",)]
    repeated = [
        name for name in [*with_role(table, "basket"), *weak_keys] if table[name].n_values < len(table[name])
    ]
    repeated = [name for name in repeated if role(name) == "basket" or items]
    return any(items or names_a_code(name) for name in repeated)


def _holds_quantities(column: Column) -> bool:
    """Numbers that are often zero or missing, since most baskets lack most items."""
    if not holds_numbers(column):
        return False
    absent = [text.casefold() in NO_NUMBER or not text.strip("0.,") for text in column.cells(slice(1000))]
    return sum(absent) >= len(absent) / 10
