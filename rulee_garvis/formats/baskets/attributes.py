"""What else a file says of each basket, and keeping only some baskets or items."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulee_garvis.engine.arrays import BoolArray, FloatArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Nodes, fold
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.formats.columns import Column, Table, as_text, find_column
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.headings import role
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.values import NumberReader, holds_dates, read_dates

_TEXT = pd.api.types.pandas_dtype("str")
_RUN_TOGETHER_DAY = r"^(19\d\d|20\d\d)([01]\d)([0-3]\d)$"
_SERIAL_ZERO = pd.Timestamp("1899-12-30")


def attribute_frame(
    table: Table, options: ReadOptions, numbers: NumberReader, findings: Findings
) -> pd.DataFrame:
    """Dates and numbers take their types. A key, or a number with a leading zero, stays text."""
    frame: dict[str, Any] = {}
    for name, column in table.items():
        if role(name) == "date" and name not in options.basket:  # only there is 20240305 surely a date
            labels = pc.replace_substring_regex(column.labels, _RUN_TOGETHER_DAY, r"\1-\2-\3")
            column = Column.of_labels(column.codes, labels)
        if holds_dates(column):
            if (dates := read_dates(column, options.day_first)) is not None:
                frame[name] = dates.to_numpy()[column.codes]
                continue
            findings.notes.append(
                f"The dates in {name!r} were kept as text, since the order of day and month is unclear, "
                "or some are no dates. Set day_first to read them."
            )
        elif name not in options.basket and (values := _as_numbers(column, numbers)) is not None:
            if role(name) == "date" and _are_day_serials(days := np.asarray(values.astype(float))):
                findings.notes.append(f"The numbers in {name!r} were read as Excel's dates.")
                values = (_SERIAL_ZERO + pd.to_timedelta(days, "D")).round("s").as_unit("us").to_numpy()
            frame[name] = values.take(column.codes)
            continue
        labels = column.labels.cast(pa.large_string())
        labels = labels if column.blank < 0 else pc.if_else(pc.equal(labels, ""), None, labels)
        frame[name] = pd.array(labels.take(column.codes), _TEXT)
    return pd.DataFrame(frame, copy=False) if frame else pd.DataFrame()


def narrow(baskets: Baskets, options: ReadOptions, findings: Findings) -> Baskets:
    """Apply ``where`` and ``exclude``. The result has no taxonomy, and no item that it does not hold."""
    wanted = np.ones(len(baskets), bool)
    for name, values in options.where:
        if values:
            name = find_column(name, baskets.attributes.columns, "where")
            matching = _matching(baskets.attributes[name], values)
            findings.count(f"Baskets left out for their {name}", int(np.sum(wanted & ~matching)))
            wanted &= matching
    nodes, items = baskets.nodes, baskets.items
    excluded = nodes.under(nodes.ids(options.exclude))[: nodes.n_items]
    findings.count(
        "Items excluded", int(excluded.sum()), map(nodes.names.__getitem__, np.flatnonzero(excluded))
    )
    lengths = items.count_of(~excluded)
    emptied = wanted & (lengths == 0) & (items.lengths > 0)
    findings.count("Baskets that held only excluded items, left out", int(emptied.sum()))
    wanted &= ~emptied
    kept = np.repeat(wanted, items.lengths) & ~excluded[items.values]
    if not kept.any():
        raise InputError("No basket is left. Widen where, or exclude fewer items.")
    held = np.zeros(nodes.n_items, bool)
    held[items.values[kept]] = True
    left = np.flatnonzero(held)
    return replace(
        baskets,
        items=Ragged.from_lengths(lengths[wanted], (np.cumsum(held, dtype=np.int32) - 1)[items.values[kept]]),
        nodes=Nodes.of_items([nodes.names[item] for item in left], [nodes.keys[item] for item in left]),
        attributes=baskets.attributes[wanted].reset_index(drop=True)
        if baskets.attributes.size
        else baskets.attributes,
        amounts=None if baskets.amounts is None else baskets.amounts[kept],
    )


def _as_numbers(column: Column, numbers: NumberReader) -> Any:
    values = numbers.try_read(column)
    if (
        values is None
        or pc.any(
            pc.match_substring_regex(column.labels, r"^0\d|\d{16}|^\d+[eE]|[eE]\+?(1[5-9]|[2-9]\d|\d{3})")
        ).as_py()
    ):
        return None
    whole = np.all(np.isnan(values) | (values == np.round(values)))
    return pd.Series(values).astype("Int64").array if whole else values


def _are_day_serials(values: FloatArray) -> bool:
    """Whether numbers are the days from 1982 to 2064, as a spreadsheet counts them."""
    return bool(np.nanmin(values) >= 30_000 and np.nanmax(values) <= 60_000)


def _matching(attribute: "pd.Series[Any]", values: tuple[str, ...]) -> BoolArray:
    codes, distinct = pd.factorize(attribute, use_na_sentinel=False)
    ordered = attribute.dtype.kind in "Mif"
    matching = np.zeros(len(distinct), bool)
    if ordered:
        for value in values:
            matching |= _within(pd.Series(distinct), value, str(attribute.name))
    else:
        folded = set(map(fold, values))
        matching[:] = [fold(as_text(text)) in folded for text in distinct]
    if not matching.any():
        raise InputError(
            f"No basket has {some(values)} as its {attribute.name}. It has values such as "
            f"{some(map(as_text, distinct))}."
        )
    return np.asarray(matching[codes])


def _within(distinct: "pd.Series[Any]", value: str, name: str) -> BoolArray:
    """Match a number, a period such as "2024-03", or a range "low..high" with either end open."""
    if not value.strip():
        return distinct.isna().to_numpy()
    low, *rest = (end.strip() for end in value.split("..", 1))
    high = rest[0] if rest else low
    dated = distinct.dtype.kind == "M"
    inside = distinct.notna()
    try:
        if dated and not all(re.match(r"\d{4}|$", end) for end in (low, high)):
            raise ValueError
        if low:
            inside &= distinct >= (pd.Period(low).start_time if dated else float(low))
        if high:
            inside &= distinct <= (pd.Period(high).end_time if dated else float(high))
    except ValueError:
        examples = "'2024-03', '2024-03-31' or '2024-01..2024-06'" if dated else "'3' or '1..5'"
        raise InputError(f"Cannot restrict {name} to {value!r}. Write it like {examples}.") from None
    return inside.fillna(False).to_numpy(bool)
