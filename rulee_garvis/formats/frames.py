"""Data that is already in memory: DataFrames and lists."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.columns import Column, as_text
from rulee_garvis.formats.sources import ColumnSource, RowSource, Source


def open_frame(frame: pd.DataFrame) -> Source:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def load(limit: int | None) -> list[Column]:
        return [_column(series) for _, series in frame.iloc[:limit].items()]

    # A pivot table's columns are (value, item) pairs.
    names = [
        next(filter(None, map(as_text, reversed(name))), "") if isinstance(name, tuple) else as_text(name)
        for name in frame.columns
    ]
    return ColumnSource("The DataFrame", names, load)


def open_lists(rows: Iterable[Any], name: str = "The list") -> Source:
    lists = []
    for row in rows:
        if not isinstance(row, list | tuple):
            if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
                raise InputError(f"Each basket must be a list of items, but one is {str(row)[:60]!r}.")
            row = list(row)
        lists.append(row)
    source = RowSource(name, lists)
    source.lists_baskets = True
    return source


def _column(series: "pd.Series[Any]") -> Column:
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(series.to_numpy())
    if series.dtype == bool:
        return Column(series.to_numpy().astype(np.int8), pa.array(["False", "True"])).take(slice(None))
    if series.dtype == object or isinstance(series.dtype, pd.IntervalDtype | pd.PeriodDtype):
        return Column.of_values(series.to_numpy(object))
    if isinstance(series.dtype, pd.CategoricalDtype):
        texts = ["", *map(as_text, series.cat.categories)]
        return Column.of_texts(np.asarray(series.cat.codes, np.int32) + 1, texts).take(slice(None))
    return Column.of_arrow(pa.chunked_array(pa.table({"": series})[0]))
