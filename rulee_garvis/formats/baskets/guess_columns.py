"""Which columns of order lines hold the basket, the item, the quantity, the money and the categories."""

import re
from dataclasses import replace

import numpy as np

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import fold
from rulee_garvis.engine.taxonomy import Taxonomy
from rulee_garvis.formats.baskets.lines import basket_values, days
from rulee_garvis.formats.columns import Column, Table, group_rows, n_rows
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.headings import names_a_code, role, with_role, words
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.tables import unnamed
from rulee_garvis.formats.values import (
    NumberReader,
    holds_dates,
    holds_flags,
    holds_numbers,
    is_code,
    is_number,
)


def guess_columns(
    table: Table, options: ReadOptions, taxonomy: Taxonomy | None, findings: Findings
) -> ReadOptions:
    if not options.basket:
        options = replace(options, basket=_basket(_free(table, options), options, findings))
    if not options.item:
        options = _with_item(_free(table, options), options, taxonomy, findings)
    if options.item in options.basket:
        raise InputError(f"Column {options.item!r} cannot be both basket and item. Choose another for one.")
    if not options.quantity:
        options = replace(options, quantity=_quantity(_free(table, options), findings))
    if not options.price and not options.amount:
        options = _with_money(table, options, findings)
    if not options.categories and taxonomy is None:
        free = _free(table, options)
        levels = [
            name for name in with_role(free, "category") if _describes(free[name], table[options.item or ""])
        ]
        options = replace(options, categories=tuple(levels))
    return options


def likely_keys(table: Table, options: ReadOptions) -> list[str]:
    """Columns whose values group a few rows each, as an order's number does."""
    if options.basket:
        repeats = len(group_rows([table[name] for name in options.basket])[1]) < n_rows(table)
        return list(options.basket) if repeats else []
    return [name for name in table if _groups_rows(name, table)]


def _groups_rows(name: str, table: Table) -> bool:
    column = table[name]
    if not len(column) / 200 <= column.n_values < len(column) or holds_flags(column) or holds_dates(column):
        return False
    coded = all(map(is_code, column.examples(20)))
    if coded and name == next(iter(table)) and name in (unnamed(0), "0"):
        return True
    if column.n_values > 0.8 * len(column):
        return False
    if words(name)[-1:] == ("id",) and column.n_values > 20:
        return True
    if coded and len(table) <= 3 and all(other.n_values > 20 for other in table.values()):
        return not all(map(holds_numbers, table.values())) or len(table) == 2
    in_runs = np.count_nonzero(np.diff(column.codes)) < 1.1 * column.n_values
    return bool(in_runs and column.n_values > (2 if coded else 50) and column.n_values >= len(column) / 50)


def _free(table: Table, options: ReadOptions) -> Table:
    """The columns that have no part yet."""
    taken = {*options.basket, *options.categories, options.item, options.item_name, options.quantity}
    return {name: table[name] for name in table if name not in {*taken, options.price, options.amount}}


def _basket(table: Table, options: ReadOptions, findings: Findings) -> tuple[str, ...]:
    if not table:
        raise InputError("Order lines need a column for the basket and another for the item.")
    named = [name for name in with_role(table, "basket") if not holds_dates(table[name])]
    named.sort(key=lambda name: (table[name].n_values == n_rows(table), -table[name].n_values))
    customers = with_role(table, "customer")
    ids = [name for name in table if words(name) == ("id",) and table[name].n_values < n_rows(table)]
    likely = named or customers or ids or likely_keys(table, options)
    key = (likely or list(table))[0]
    column = table[key]
    context = [name for name in table if name != key and _splits_baskets(name, table[name], column)]
    # Of several dates, such as ordered and shipped, the first is enough.
    context = [name for name in context if role(name) == "place"] + [
        name for name in context if role(name) != "place"
    ][:1]
    if context:
        findings.doubts.append(
            f"One {key!r} goes with more than one {some(context)}, so it may not identify a basket. "
            f"Set basket to {[key, *context]} or to {key!r}."
        )
    elif not likely or (column.n_values == len(column) > 1):
        findings.doubts.append(
            f"No column clearly groups the lines into baskets. Set basket to one of {some(table, 20)}."
        )
    elif rivals := [name for name in named[1:] if _is_rival(table[name], column)]:
        findings.doubts.append(f"Any of {some([key, *rivals])} could identify the basket. Set basket.")
    return (key, *context)


def _is_rival(other: Column, key: Column) -> bool:
    """Whether another column groups the lines differently, and about as finely."""
    if not key.n_values / 2 < other.n_values < len(other):
        return False
    return other.n_values != key.n_values or not _describes(other, key, share=1)


def _splits_baskets(name: str, column: Column, key: Column) -> bool:
    """Whether one key often goes with several days or shops, as a customer's or a reused number does."""
    dated = holds_dates(column) or (role(name) == "date" and not {"time", "timestamp"} & set(words(name)))
    if not (dated or role(name) == "place") or _describes(column, key, share=0.99):
        return False
    return not (dated and _describes(days(column), key, share=0.99))


def _describes(column: Column, key: Column, share: float = 0.9) -> bool:
    """Whether nearly every row agrees on ``column`` with the first row that has its ``key``."""
    expected = np.zeros(len(key.labels), column.codes.dtype)
    filled = column.filled if column.blank >= 0 else slice(None)
    keys, values = key.codes[filled], column.codes[filled]
    expected[keys] = values
    return bool(np.count_nonzero(expected[keys] == values) >= share * len(values))


def _with_item(
    table: Table, options: ReadOptions, taxonomy: Taxonomy | None, findings: Findings
) -> ReadOptions:
    if not table:
        raise InputError("Order lines need a column for the basket and another for the item.")
    named = [name for name in with_role(table, "item") if table[name].n_values]
    codes = [name for name in named if names_a_code(name) or holds_numbers(table[name])]
    codes.sort(key=lambda name: (table[name].n_values == n_rows(table), -table[name].n_values))
    texts = [name for name in named if name not in codes]
    if codes and not texts:
        texts = [name for name in table if words(name) == ("name",)]
    if (
        taxonomy
        and codes
        and texts
        and _listed(table[codes[0]], taxonomy) > _listed(table[texts[0]], taxonomy)
    ):
        return replace(options, item=codes[0], item_name=options.item_name or texts[0])
    if not named:
        texts = [name for name in table if not holds_numbers(table[name]) and not holds_dates(table[name])]
        texts = [name for name in texts if role(name) is None] or texts
    choices = texts or codes or list(table)
    item = max(choices, key=lambda name: table[name].n_values) if texts else choices[0]
    rivals = [
        name for name in choices if name != item and not (named and _describes(table[name], table[item]))
    ]
    if rivals and not findings.doubts:
        findings.doubts.append(f"Any of {some([item, *rivals])} could hold the items. Set item.")
    return replace(options, item=item)


def _listed(column: Column, taxonomy: Taxonomy) -> int:
    labels = {fold(label) for label, _ in taxonomy.item_parents} | set(map(fold, taxonomy.item_names))
    return sum(fold(text) in labels for text in column.examples())


def _quantity(table: Table, findings: Findings) -> str | None:
    named = [name for name in with_role(table, "quantity") if any(map(_counts, table[name].examples()))]
    if named:
        return min(named, key=lambda name: (len(words(name)), words(name) in (("count",), ("units",))))
    numeric = [name for name in table if role(name) is None and holds_numbers(table[name])]
    if len(table) == 1 and numeric and words(numeric[0]) in ((), ("column",)):
        return numeric[0]
    signed = [name for name in numeric if any(text.startswith("-") for text in table[name].examples())]
    if signed:
        findings.notes.append(
            f"Negative numbers in {some(signed)} were not read as returns. If they are, set quantity."
        )
    return None


def _counts(text: str) -> bool:
    """Whether ``text`` is a number, perhaps with a unit."""
    return is_number(re.sub(r"^[x×]|[^\W\d]+\.?$", "", text))


def _with_money(table: Table, options: ReadOptions, findings: Findings) -> ReadOptions:
    free = _free(table, options)
    for name in with_role(free, "amount") + with_role(free, "price"):
        if not _holds_money(free[name], options.decimal):
            findings.notes.append(f"Column {name!r} is not all numbers, so it was not read as money.")
        elif role(name) == "price":
            return replace(options, price=name)
        elif not _is_basket_total(free[name], [table[key] for key in options.basket]):
            return replace(options, amount=name)
    return options


def _holds_money(column: Column, decimal: str | None) -> bool:
    try:
        return not np.isnan(NumberReader(decimal).read(column, "", units=True)).all()
    except InputError:
        return False


def _is_basket_total(column: Column, key: list[Column]) -> bool:
    groups, first = group_rows(key)
    return (
        len(first) < len(groups) and column.n_values > 1 and basket_values(column, groups, first) is not None
    )
