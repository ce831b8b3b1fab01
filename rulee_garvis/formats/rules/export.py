"""The table that every export format writes out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.frames import ExtraColumns, MeasureNames, value_columns
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.threads import spans
from rulee_garvis.formats.rules.notation import implied_node

KEY_COLUMNS = ("lhs_keys", "rhs_keys")
_BATCH_RULES = 50_000


@dataclass(frozen=True)
class Export:
    """Rules with their columns: all that it takes to read them back without the baskets."""

    rules: RuleSet
    columns: pa.Table  # everything but the sides: numbers, booleans and text
    progress: Progress

    @classmethod
    def of(cls, rules: RuleSet, measures: MeasureNames, extra: ExtraColumns, progress: Progress) -> "Export":
        for name in {"n_baskets", *KEY_COLUMNS}.intersection(extra or ()):
            raise InputError(f"An export has its own column {name!r}. Give yours another name.")
        progress.report("Computing measures")
        columns = value_columns(rules, measures, extra) | {"n_baskets": np.full(len(rules), rules.n_baskets)}
        table = pa.table({name: _plain(name, column) for name, column in columns.items()})
        return cls(rules, table, progress)

    @cached_property
    def used(self) -> list[int]:
        """The nodes that the rules hold."""
        marked = np.zeros(len(self.rules.nodes), bool)
        marked[self.rules.lhs.values] = marked[self.rules.rhs.values] = True
        return list(np.flatnonzero(marked).tolist())

    def spelled(self, texts: list[str], spell: Callable[[str], str]) -> pa.Array:
        """``spell`` of each node's text, by node id."""
        spellings = [""] * len(texts)
        for node in self.used:
            spellings[node] = spell(texts[node])
        return pa.array(spellings, pa.string())

    def batches(
        self, spell: Callable[[str], str] = str, joiner: str | None = None, size: int = _BATCH_RULES
    ) -> Iterator[pa.Table]:
        """The rows, in one batch or more. A side is a list of spelled names, or with ``joiner`` one text."""
        rules, nodes = self.rules, self.rules.nodes
        names = self.spelled(nodes.names, spell)
        sides = {"lhs": (rules.lhs, names), "rhs": (rules.rhs, names)}
        if any(nodes[node] != implied_node(nodes.names[node]) for node in self.used):
            keys = self.spelled(nodes.keys, spell)
            sides |= dict(zip(KEY_COLUMNS, [(rules.lhs, keys), (rules.rhs, keys)], strict=True))
        order = ["lhs", "rhs", *self.columns.column_names, *list(sides)[2:]]
        for rows in self.spans(len(rules), size):
            batch = self.columns[rows]
            for heading, (side, texts) in sides.items():
                lists = text_lists(side, rows, texts)
                batch = batch.append_column(
                    heading, lists if joiner is None else pc.binary_join(lists, joiner)
                )
            yield batch.select(order)

    def spans(self, length: int, size: int = _BATCH_RULES) -> Iterator[slice]:
        for rows in spans(length, size) or [slice(0, 0)]:
            self.progress.report("Writing rules", rows.start / max(length, 1))
            yield rows


def text_lists(side: Ragged, rows: slice, texts: pa.Array) -> pa.Array:
    offsets = side.offsets[rows.start : rows.stop + 1]
    names = texts.take(side.values[offsets[0] : offsets[-1]])
    return pa.ListArray.from_arrays(pa.array(offsets - offsets[0], pa.int32()), names)


def map_text(column: pa.ChunkedArray, change: Callable[[str], str]) -> pa.Array:
    """``change`` of each text, called once for each distinct one."""
    encoded = column.combine_chunks().dictionary_encode()
    return pa.array(map(change, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def concatenated(*parts: str | pa.Array) -> pa.Array:
    """Row by row, the parts end to end; null where any of them is."""
    return pc.binary_join_element_wise(*parts, "")


def as_lines(texts: pa.Array) -> bytes:
    return "".join(text + "\n" for text in texts.to_pylist()).encode()


def _plain(name: str, cells: Any) -> pa.Array:
    """A column as numbers, booleans or text."""
    try:
        column = pa.array(cells, from_pandas=True)
        kind = column.type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
            return column
        if pa.types.is_list(kind):
            return pc.binary_join(column.cast(pa.list_(pa.string())), ", ")
        return column.cast(pa.string())
    except pa.ArrowException:
        raise InputError(f"The column {name!r} cannot be written. Make it all text or all numbers.") from None
