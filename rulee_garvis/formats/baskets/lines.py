"""The ``lines`` layout: one row an order line."""

import re

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.baskets.entries import Entries
from rulee_garvis.formats.columns import Column, Table, group_rows, n_rows
from rulee_garvis.formats.findings import Findings
from rulee_garvis.formats.headings import names_a_code, with_role
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.tables import TOTAL
from rulee_garvis.formats.taxonomy import taxonomy_of_levels
from rulee_garvis.formats.values import NO_KEY, NO_NAME, NumberReader, day_of, holds_dates

# Enough rows to rule out most columns as attributes without going through them all.
_TRIAL_ROWS = 10_000
_ROUNDED_CODE = re.compile(r"\d[.,]\d{1,5}E\+[12]\d")


def read_lines(table: Table, options: ReadOptions, numbers: NumberReader, findings: Findings) -> Entries:
    """Empties ``table`` as it goes, so that a large file is not held twice."""
    item, money = options.item or "", options.price or options.amount
    for name in (*options.basket, item):
        _refuse_rounded_codes(table[name], name)
    _fill_keys_down(table, options.basket, findings)
    values = {}
    if money:
        values[money] = numbers.read(table[money], money, units=True)
    if options.quantity:
        name = options.quantity
        values[name] = numbers.read(table[name], name, signs_only=not options.price, units=True)
    kept = _purchases(table, values, options, findings)
    if not kept.any():
        raise InputError(f"No order line is left. {' '.join(findings.notes)} Check the choice of columns.")
    amounts = _amounts(table, values, kept, options, findings)
    for name in set(values) - {item, *options.basket}:
        del table[name]
    if not kept.all():
        for name in table:
            table[name] = table[name].take(kept)

    groups, first = group_rows([table[name] for name in options.basket])
    entries = Entries(len(first), groups, table[item], amounts=amounts)
    if options.item_name:
        entries.item_names = _commonest_names(table[item], table[options.item_name])
    else:
        _note_shared_names(table, item, findings)
    if options.categories:
        entries.taxonomy = taxonomy_of_levels(table[item], {name: table[name] for name in options.categories})
    about_items = {item, options.item_name, *options.categories, *with_role(table, "item")}
    others = {name: table[name] for name in table if name not in about_items or name in options.basket}
    table.clear()
    entries.attributes = constant_columns(others, groups, first)
    return entries


def constant_columns(table: Table, groups: IntArray, first: IntArray) -> Table:
    """The columns that describe whole baskets, with one row a basket."""
    constant = {}
    for name, column in table.items():
        if holds_dates(column) and not _is_constant(column, groups, first):
            # A till may stamp each line as it is scanned. The basket then takes its first time.
            if _is_constant(days(column), groups, first):
                constant[name] = column.take(first)
        elif (values := basket_values(column, groups, first)) is not None:
            constant[name] = values
    return constant


def _is_constant(column: Column, groups: IntArray, first: IntArray) -> bool:
    expected = column.codes[first]
    trial = slice(_TRIAL_ROWS)
    return np.array_equal(expected[groups[trial]], column.codes[trial]) and np.array_equal(
        expected[groups], column.codes
    )


def days(column: Column) -> Column:
    return Column.of_texts(column.codes, [day_of(text) for text in column.texts])


def basket_values(column: Column, groups: IntArray, first: IntArray) -> Column | None:
    """Each basket's one value, if no basket has two. Some exports give it on one line only."""
    if column.blank < 0:
        return column.take(first) if _is_constant(column, groups, first) else None
    filled = np.flatnonzero(column.filled)
    rows = first.copy()
    rows[groups[filled]] = filled
    return (
        column.take(rows)
        if np.array_equal(column.codes[rows][groups[filled]], column.codes[filled])
        else None
    )


def _refuse_rounded_codes(column: Column, name: str) -> None:
    for text in filter(_ROUNDED_CODE.fullmatch, column.examples()):
        raise InputError(
            f"Column {name!r} holds {text!r}: a spreadsheet has rounded its long codes, so different ones "
            "now look the same. Export the data again with that column as text, or choose another column."
        )


def _fill_keys_down(table: Table, key: tuple[str, ...], findings: Findings) -> None:
    """Reports and merged cells give a basket's number on its first line only."""
    column = table[key[0]]
    if len(key) > 1 or column.blank < 0 or column.codes[0] == column.blank:
        return
    filled = column.filled
    if np.count_nonzero(filled) == column.n_values:
        findings.count(f"Lines with no {key[0]}, put in the basket above", int(np.sum(~filled)))
        table[key[0]] = column.take(np.flatnonzero(filled)[np.cumsum(filled) - 1])


def _purchases(
    table: Table, values: dict[str, FloatArray], options: ReadOptions, findings: Findings
) -> BoolArray:
    """A mask of the lines that put an item in a basket. Each of the others is counted under one reason."""
    kept = np.ones(n_rows(table), bool)

    def drop(reason: str, column: Column, labels: BoolArray) -> None:
        if labels.any():
            dropped = labels[column.codes] & kept
            findings.count(reason, int(dropped.sum()))
            kept[dropped] = False

    if name := options.quantity:
        drop("Returns left out (lines with a quantity of 0 or less)", table[name], values[name] <= 0)
    elif name := options.amount or options.price:
        drop("Returns left out (lines with a negative amount)", table[name], values[name] < 0)
    items = table[options.item or ""]
    drop("Lines with no item name, left out", items, items.is_in(NO_NAME))
    drop("Subtotals left out", items, _subtotals(items, table[options.basket[0]].n_values))
    if name := options.quantity:
        drop("Lines with no quantity, left out", table[name], np.isnan(values[name]))
    for name in options.basket:
        drop(f"Lines with no {name}, left out", table[name], table[name].is_in(NO_KEY))
    return kept


def _subtotals(items: Column, n_baskets: int) -> BoolArray:
    """For each label, whether it sums up a receipt. A product called Total would not be on most of them."""
    totals = items.is_in(filter(TOTAL.fullmatch, items.examples()))
    return totals & (2 * items.counts >= n_baskets) if totals.any() else totals


def _amounts(
    table: Table, values: dict[str, FloatArray], kept: BoolArray, options: ReadOptions, findings: Findings
) -> FloatArray | None:
    if not (money := options.price or options.amount):
        return None
    amounts = values[money][table[money].codes[kept]]
    unpriced = np.isnan(amounts)
    findings.count(f"Lines with no {money}, taken as 0", int(unpriced.sum()))
    amounts[unpriced] = 0
    if options.price and options.quantity:
        amounts *= values[options.quantity][table[options.quantity].codes[kept]]
    return amounts


def _commonest_names(codes: Column, names: Column) -> dict[str, str]:
    groups, first = group_rows([codes, names])
    rarest_first = first[np.argsort(np.bincount(groups), kind="stable")]
    pairs = zip(codes.cells(rarest_first), names.cells(rarest_first), strict=True)
    return {code: name for code, name in pairs if name}


def _note_shared_names(table: Table, item: str, findings: Findings) -> None:
    codes = [name for name in with_role(table, "item") if names_a_code(name)]
    if not codes or item in codes:
        return
    names, code = table[item], table[codes[0]]
    code_of_name = np.zeros(len(names.labels), code.codes.dtype)
    code_of_name[names.codes] = code.codes
    shared = np.unique(names.codes[code_of_name[names.codes] != code.codes])
    findings.count(
        f"Names with more than one {codes[0]}, each read as one item (to keep them apart, set item to "
        f"{codes[0]!r} and item_name to {item!r})",
        len(shared),
        (names.texts[label] for label in shared),
    )
