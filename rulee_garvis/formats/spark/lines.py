"""From order lines in Spark to baskets in Spark, read as ``formats.baskets.lines`` reads a file.

Only distinct names and totals come to the driver. No Python runs on the executors.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, functions, types

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.taxonomy import Taxonomy
from rulee_garvis.formats.baskets.entries import Entries, assemble
from rulee_garvis.formats.baskets.guess_columns import guess_columns
from rulee_garvis.formats.columns import PADDING, Column, find_column
from rulee_garvis.formats.findings import Findings
from rulee_garvis.formats.headings import role
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.spark.session import watched
from rulee_garvis.formats.taxonomy import add_taxonomy
from rulee_garvis.formats.values import NO_KEY, NO_NAME, NumberReader

MOST_DISTINCT = 5_000_000  # values of one column that may come to the driver
SAMPLE_LINES = 1000
# FP-growth builds trees from a whole partition, at kilobytes a cell, so Spark's usual ones are too large.
CELLS_PER_PARTITION = 50_000
MOST_PARTITIONS = 20_000
KEPT = -1  # in place of the reason that a line was dropped for


@dataclass(frozen=True)
class Lines:
    """The lines that put an item in a basket."""

    frame: DataFrame  # the columns of the basket's key, then ``spelling``
    nodes: Nodes
    spellings: Any  # an Arrow array of the distinct values of ``spelling``
    items: IntArray  # for each of them
    n_lines: IntArray  # for each of them


@dataclass(frozen=True, eq=False, kw_only=True)
class _Tally(Column):
    """A column in which each row stands for many lines."""

    n_lines: IntArray

    @cached_property
    def counts(self) -> IntArray:
        return np.bincount(self.codes, self.n_lines, len(self.labels)).astype(np.int64)


def read_lines(
    frame: DataFrame, options: ReadOptions, taxonomy: Taxonomy | None, findings: Findings, progress: Progress
) -> Lines:
    options = _settle_columns(frame, options, progress)
    item, sign = options.item or "", options.quantity or options.amount or options.price
    keys = [f"key{place}" for place in range(len(options.basket))]
    frame = frame.select(
        *(_key(frame, name).alias(key) for name, key in zip(options.basket, keys, strict=True)),
        _plain(frame, item).alias("spelling"),
        (_plain(frame, sign) if sign else functions.lit(1)).alias("number"),
    )
    frame = _with_numbers(frame, sign or "", progress)

    # Each dropped line is counted under the first reason that applies. To Spark, NaN is above every number.
    if options.quantity:
        faults = {"Returns left out (lines with a quantity of 0 or less)": frame["number"] <= 0}
    else:
        faults = {"Returns left out (lines with a negative amount)": frame["number"] < 0}
    faults["Lines with no item name, left out"] = _is_blank(frame, "spelling", NO_NAME)
    if options.quantity:
        faults["Lines with no quantity, left out"] = _is_blank(frame, "number")
    for name, key in zip(options.basket, keys, strict=True):
        faults[f"Lines with no {name}, left out"] = _is_blank(frame, key, NO_KEY)
    reason = functions.coalesce(
        *(functions.when(fault, place) for place, fault in enumerate(faults.values())), functions.lit(KEPT)
    )

    spelling = functions.when(reason == KEPT, frame["spelling"]).alias("spelling")
    tally = _distinct(frame.groupBy(reason.alias("reason"), spelling).count(), item, progress)
    reasons, counts = tally["reason"].to_numpy(), tally["count"].to_numpy()
    for place, note in enumerate(faults):
        findings.count(note, int(counts[reasons == place].sum()))
    spellings, counts = tally["spelling"].filter(reasons == KEPT), counts[reasons == KEPT]
    if not len(counts):
        raise InputError(
            " ".join(["No order line is left.", *findings.notes, "Check the choice of columns."])
        )

    # The usual reader names the items, from a basket for each spelling.
    column = Column.of_arrow(spellings).as_typed()
    weighted = _Tally(column.codes, column.labels, column.respaced, n_lines=counts)
    named = assemble(Entries(len(counts), np.arange(len(counts)), weighted), True, findings)
    if taxonomy is not None:
        named = add_taxonomy(named, taxonomy)
        findings.notes += named.notes
    kept = frame.where(reason == KEPT).select(*keys, "spelling")
    return Lines(kept, named.nodes, spellings, named.items.values, counts)


def gather_baskets(lines: Lines, usable: BoolArray) -> DataFrame:
    """One row a basket: its ``usable`` ``nodes``, ancestors included and each once, and its ``n_items``."""
    lineages = lines.nodes.lineages.take(lines.items)
    lengths = lineages.count_of(usable)
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    lists = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), lineages.values[usable[lineages.values]])
    lookup = pa.table({"spelling": lines.spellings, "item": lines.items, "lineage": lists})
    n_partitions = max(
        min(int(lengths @ lines.n_lines) // CELLS_PER_PARTITION, MOST_PARTITIONS),
        lines.frame.sparkSession.sparkContext.defaultParallelism,
    )
    keys = lines.frame.columns[:-1]
    joined = _joined(lines.frame, lookup, "inner").repartition(n_partitions, *keys)
    return (
        joined.groupBy(*keys)
        .agg(
            functions.array_distinct(functions.flatten(functions.collect_set("lineage"))).alias("nodes"),
            functions.size(functions.collect_set("item")).alias("n_items"),
        )
        .select("nodes", "n_items")
    )


def _settle_columns(frame: DataFrame, options: ReadOptions, progress: Progress) -> ReadOptions:
    """Spell columns as the frame does, and find the one that marks returns as the usual reader would."""
    names = frame.columns
    options = replace(
        options,
        basket=tuple(dict.fromkeys(find_column(name, names, "basket") for name in options.basket)),
        item=find_column(options.item or "", names, "item"),
        quantity=options.quantity and find_column(options.quantity, names, "quantity"),
    )
    likely = [
        field.name
        for field in frame.schema
        if role(field.name) in ("quantity", "price", "amount")
        and isinstance(field.dataType, types.NumericType | types.StringType)
    ]
    sample = {}
    if likely and not options.quantity:
        wanted = list(dict.fromkeys([*options.basket, *likely]))
        head = frame.select(*(_plain(frame, name) for name in wanted)).limit(SAMPLE_LINES)
        table = watched(frame.sparkSession, head.toArrow, progress, "Looking at the first lines")
        sample = dict(zip(wanted, map(Column.of_arrow, table.columns), strict=True))
    return guess_columns(sample, options, None, Findings())


def _plain(frame: DataFrame, name: str) -> Any:
    """The column of that name, with any text compared byte for byte."""
    if frame.columns.count(name) > 1:
        raise InputError(f"Several columns are named {name!r}. Rename or drop all but one.")
    column, kind = frame["`" + name.replace("`", "``") + "`"], frame.schema[name].dataType
    if isinstance(kind, types.ArrayType | types.MapType | types.StructType):
        raise InputError(
            f"Column {name!r} holds {kind.typeName()}s. Give one row an order line, as explode does."
        )
    is_text = isinstance(kind, types.StringType | types.CharType | types.VarcharType | types.NullType)
    return column.cast("string") if is_text else column


def _key(frame: DataFrame, name: str) -> Any:
    """Equal for the lines of one basket: text without its padding, and times to the second."""
    column = _plain(frame, name)
    kind = frame.select(column).schema[0].dataType
    if isinstance(kind, types.TimestampType | types.TimestampNTZType):
        return functions.substring(column.cast("string"), 1, len("2000-01-01 00:00:00"))
    return functions.btrim(column, functions.lit(PADDING)) if isinstance(kind, types.StringType) else column


def _is_blank(frame: DataFrame, name: str, blanks: frozenset[str] = frozenset({""})) -> Any:
    column, kind = frame[name], frame.schema[name].dataType
    if isinstance(kind, types.StringType):
        return column.isNull() | functions.btrim(column, functions.lit(PADDING)).isin(*blanks)
    if isinstance(kind, types.FloatType | types.DoubleType):
        return column.isNull() | functions.isnan(column)
    return column.isNull()


def _with_numbers(frame: DataFrame, name: str, progress: Progress) -> DataFrame:
    """Make the column ``number`` numeric. Text is read on the driver, each distinct value once."""
    if isinstance(frame.schema["number"].dataType, types.NumericType):
        return frame.withColumn("number", frame["number"].cast("double"))
    frame = frame.withColumn("text", frame["number"].cast("string")).drop("number")
    texts = _distinct(frame.select("text").distinct(), name, progress)["text"]
    column = Column.of_arrow(texts)
    numbers = NumberReader(None).read(column, name, signs_only=True, units=True)[column.codes]
    return _joined(frame, pa.table({"text": texts, "number": numbers}), "left")


def _joined(frame: DataFrame, lookup: Any, how: str) -> DataFrame:
    """Join on the first column of an Arrow table, which every executor gets a copy of."""
    small = functions.broadcast(frame.sparkSession.createDataFrame(lookup))
    return frame.join(small, lookup.column_names[0], how)


def _distinct(values: DataFrame, name: str, progress: Progress) -> Any:
    """An Arrow table of ``values``, which has a row for each distinct value of the column ``name``."""
    table = watched(
        values.sparkSession, values.limit(MOST_DISTINCT + 1).toArrow, progress, "Reading the lines"
    )
    if len(table) > MOST_DISTINCT:
        raise InputError(
            f"Column {name!r} has more than {MOST_DISTINCT:,} different values, the limit. "
            "Check the choice of columns, or group the values."
        )
    return table
