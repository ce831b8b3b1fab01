"""The layouts ``matrix`` (one column an item) and ``records`` (one column an attribute)."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.baskets.entries import Entries
from rulee_garvis.formats.columns import Column, Table, n_rows
from rulee_garvis.formats.findings import Findings
from rulee_garvis.formats.headings import names_a_code, role
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.tables import TOTAL, unnamed
from rulee_garvis.formats.values import (
    FLAGS,
    YES,
    NumberReader,
    holds_dates,
    holds_flags,
    holds_mostly_numbers,
    is_number,
)

BINS = 4
_MOST_UNBINNED_VALUES = 10


def id_columns(table: Table) -> list[str]:
    """The columns that say which row this is, and nothing about it."""
    found = []
    for position, (name, column) in enumerate(table.items()):
        unique = column.n_values == len(column)
        beside_flags = unique and position == 0 and all(map(holds_flags, list(table.values())[1:]))
        keyed = names_a_code(name) or role(name) in ("basket", "customer")
        if keyed and not (holds_flags(column) and len(column) > 2):
            is_id = unique or (column.n_values > max(len(column) / 10, 20) and names_a_code(name))
        elif position == 0 and _is_corner(name, column):
            is_id = unique
        elif holds_mostly_numbers(column):
            is_id = unique and position == 0 and _counts_up(column, beside_flags)
        else:
            is_id = unique and (len(column) >= 10 or beside_flags) and not holds_flags(column)
        if is_id and not holds_dates(column):
            found.append(name)
    return found if len(found) < len(table) else []


def _is_corner(name: str, column: Column) -> bool:
    """A pivot table's first heading is empty, or names what runs along the top."""
    across = role(name) == "item" and holds_mostly_numbers(column) and not holds_flags(column)
    return across or name.casefold() in (unnamed(0), "row labels")


def row_totals(table: Table) -> list[str]:
    """The last column, if it adds up each row, as in a pivot table."""
    *names, last = table
    if len(names) < 2 or not (TOTAL.fullmatch(last) or last == "All"):
        return []
    reader, sums = NumberReader(None), []
    for column in (column.take(slice(100)) for column in table.values()):
        values = reader.try_read(column)
        sums.append(np.zeros(len(column)) if values is None else np.nan_to_num(values)[column.codes])
    adds_up = any(np.allclose(sum(sums[start:-1]), sums[-1]) for start in (0, 1))  # the first may be an id
    return [last] if adds_up and sums[-1].any() else []


def read_matrix(table: Table, options: ReadOptions, numbers: NumberReader, findings: Findings) -> Entries:
    """Columns of words beside the items are read as in records, and kept as attributes."""
    names, holders, others = [], [], {}
    totals = row_totals(table)
    findings.count("Columns of totals, not read as items", len(totals), totals)
    for name, column in table.items():
        if name in totals:
            continue
        present = None if name in options.basket else _present(name, column, numbers)
        if present is None:
            others[name] = column
        else:
            names.append(name)
            holders.append(np.flatnonzero(present[column.codes]).astype(np.int32))
    if not names:
        raise InputError("No column holds 0 and 1, yes and no, or quantities. Set layout to 'records'.")
    unused = [name for name, rows in zip(names, holders, strict=True) if not len(rows)]
    findings.count("Items that no basket holds, left out", len(unused), unused)
    codes = np.repeat(np.arange(len(names), dtype=np.int32), [len(rows) for rows in holders])
    items = Column.of_texts(codes, names).take(slice(None))
    described = _described(others, options, numbers, findings)
    findings.count("Columns of other values, read as column=value", len(described), described)
    holders += [np.arange(n_rows(table), dtype=np.int32)] * len(described)
    items = Column.concatenate([items, *described.values()])
    return Entries(n_rows(table), np.concatenate(holders), items, others)


def read_records(table: Table, options: ReadOptions, numbers: NumberReader, findings: Findings) -> Entries:
    described = _described(table, options, numbers, findings)
    missing = sum(int(np.sum(~column.filled)) for column in described.values() if column.blank >= 0)
    findings.count("Empty cells, which give no item", missing)
    rows = np.tile(np.arange(n_rows(table), dtype=np.int32), len(described))
    return Entries(n_rows(table), rows, Column.concatenate(list(described.values())), table)


def _described(table: Table, options: ReadOptions, numbers: NumberReader, findings: Findings) -> Table:
    """Each column's values as ``column=value`` items."""
    described, binned, left_out = {}, [], []
    for name, column in table.items():
        if name in options.basket or holds_dates(column):
            left_out.append(name)
            continue
        texts = column.texts
        many = column.n_values > max(_MOST_UNBINNED_VALUES, options.bins or 0) and not names_a_code(name)
        if many and (values := numbers.try_read(column, signs_only=False, name=name)) is not None:
            texts = _bin_labels(values, column, options.bins or BINS)
            binned.append(name)
        elif many and holds_mostly_numbers(column):
            numbers.read(column, name)  # refuses, naming the value that is not a number
        items = Column.of_texts(column.codes, [text and f"{name}={text}" for text in texts])
        described[name] = replace(items, respaced=tuple(f"{name}={text}" for text in column.respaced))
    findings.count("Columns of ids or dates, not read as items", len(left_out), left_out)
    findings.count(f"Numeric columns cut into up to {options.bins or BINS} bins", len(binned), binned)
    return described


def _bin_labels(values: FloatArray, column: Column, bins: int) -> list[str]:
    """For each distinct value, its bin's range, such as "17–28". Equal values are never parted."""
    known = ~np.isnan(values)
    distinct, position = np.unique(values[known], return_inverse=True)
    reached = np.cumsum(np.bincount(position, column.counts[known]))
    ends = np.searchsorted(reached, reached[-1] * np.arange(1, bins + 1) / bins)
    # A commonest value at the top would otherwise draw everything below it into its own bin.
    if ends[0] == len(distinct) - 1 > 0:
        ends[0] -= 1
    bounds = [(start + 1, end) for start, end in pairwise([-1, *np.unique(ends)])]
    shown = _shortest_distinct(distinct[np.unique(bounds)])
    joint = " to " if distinct[0] < 0 else "–"
    ranges = [
        joint.join(dict.fromkeys([shown[distinct[low]], shown[distinct[high]]])) for low, high in bounds
    ]
    bin_of = np.searchsorted([distinct[high] for _, high in bounds], values)
    return [ranges[found] if is_known else "" for found, is_known in zip(bin_of, known, strict=True)]


def _shortest_distinct(values: FloatArray) -> dict[float, str]:
    for digits in range(6, 18):
        texts = [
            np.format_float_positional(value, digits, fractional=False, trim="-")
            if value % 1
            else f"{value:.0f}"
            for value in values
        ]
        if len(set(texts)) == len(texts):
            break
    return dict(zip(values, texts, strict=True))


def _present(name: str, column: Column, numbers: NumberReader) -> BoolArray | None:
    """For each label, whether it puts the item in the basket; ``None`` if the column is not an item."""
    if len(column.labels) <= len(FLAGS) and FLAGS.issuperset(said := list(map(str.casefold, column.texts))):
        return np.array([text in YES for text in said])
    if names_a_code(name) or role(name) in ("amount", "price", "place", "customer", "date", "quantity"):
        return None
    examples = column.examples()
    if sum(is_number(text) or text.casefold() in FLAGS for text in examples) <= len(examples) / 2:
        return None
    as_numbers = [
        "1" if text in YES else "0" if text in FLAGS else text for text in map(str.casefold, column.texts)
    ]
    values = Column.of_texts(np.arange(len(as_numbers)), as_numbers)
    return (numbers.read(values, name, signs_only=True) > 0)[values.codes]


def _counts_up(column: Column, beside_flags: bool) -> bool:
    cells = column.cells(slice(100))
    if len(cells) < (3 if beside_flags else 5) or not all(map(str.isdecimal, cells)):
        return False
    steps = {int(later) - int(earlier) for earlier, later in pairwise(cells)}
    return steps == {1} or (min(steps) > 0 and (beside_flags or min(map(len, cells)) > 4))
