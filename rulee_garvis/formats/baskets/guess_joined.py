"""Whether a column holds whole baskets, as lists or as joined names."""

import re

from rulee_garvis.formats.baskets.guess_columns import likely_keys
from rulee_garvis.formats.baskets.header import is_even
from rulee_garvis.formats.baskets.listed import BRACKETED, split_names
from rulee_garvis.formats.baskets.wide import id_columns
from rulee_garvis.formats.columns import LIST_MARK, Column, Table, group_rows, n_rows
from rulee_garvis.formats.headings import role, with_role
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.tables import Head
from rulee_garvis.formats.values import holds_dates, is_code, is_date, is_number

_JOINERS = "\n|;,"  # rarest in names first, which settles a tie
_JOINER = re.compile(f"[{_JOINERS}]")
_SPACED_CODES = re.compile(r"\d+( \d+)+")


def has_joined_cells(head: Head) -> bool:
    if head.headings is None and not (is_even(head) and head.width <= 2):
        return False
    if head.headings is None and head.width == 2:
        return all(map(is_code, head.columns[0])) and joiner(list(head.columns[1])) is not None
    return any(
        _holds_lists(list(cells)) or joiner(list(cells), of_items=role(name) == "item")
        for name, cells in zip(head.names, head.columns, strict=False)
    )


def joined_column(table: Table, options: ReadOptions) -> str | None:
    if options.item and (options.layout or options.item_separator):
        return options.item
    names = [options.item] if options.item else sorted(table, key=lambda name: role(name) != "item")
    names = [name for name in names if name not in options.basket]
    for name in names:
        examples = table[name].examples()
        # Intervals such as (20, 30] are bracketed too, but are values of records.
        if _holds_lists(examples) and (role(name) or len(table) <= 2 or examples[0].endswith(LIST_MARK)):
            return name
    joined = [name for name in names if _may_be_joined(name, table, options)]
    if joined and not options.layout and _has_repeated_key(table, joined[0], options):
        joined = [name for name in joined if _recombines(table[name])]
    if not joined and len(table) == 1 and names and role(names[0]):
        return names[0]
    return joined[0] if joined else None


def joiner(cells: list[str], *, of_items: bool = False) -> str | None:
    """What joins the names in these cells. Only among items is "1,25" two codes rather than a number."""
    joined = [cell for cell in cells if _JOINER.search(cell) and not is_date(cell)]
    joined = joined if of_items else [cell for cell in joined if not is_number(cell)]
    if joined and len(joined) >= len(cells) / 5:
        return max(_JOINERS, key=lambda mark: sum(mark in cell for cell in joined))
    spaced = sum(bool(_SPACED_CODES.fullmatch(cell)) for cell in cells) if of_items else 0
    return " " if spaced and spaced >= len(cells) / 5 else None


def _holds_lists(cells: list[str]) -> bool:
    cells = [cell for cell in cells if cell]
    return bool(cells) and all(cell.endswith(LIST_MARK) or BRACKETED.fullmatch(cell) for cell in cells)


def _may_be_joined(name: str, table: Table, options: ReadOptions) -> bool:
    of_items = bool(options.item) or role(name) == "item"
    if not (options.item_separator or joiner(table[name].examples(), of_items=of_items)):
        return False
    if of_items or options.layout or role(name) == "basket":
        return True
    ids = id_columns(table)
    return all(other in (name, *ids) or holds_dates(table[other]) for other in table)


def _has_repeated_key(table: Table, joined: str, options: ReadOptions) -> bool:
    others = {name: column for name, column in table.items() if name != joined}
    named = with_role(others, "basket") or with_role(others, "customer") or likely_keys(others, options)
    key = options.basket or named[:1]
    return bool(key) and len(group_rows([table[name] for name in key])[1]) < n_rows(table)


def _recombines(column: Column) -> bool:
    """Whether cells are a few names in many combinations, rather than names that happen to hold commas."""
    examples = column.examples()
    mark = joiner(examples, of_items=True)
    lists = [split_names(text, mark) for text in examples] if mark else []
    leading = {names[0] for names in lists}
    return sum(not leading.isdisjoint(names[1:]) for names in lists) > len(examples) / 5
