"""Baskets and rules to and from the parts of a study file, as uncompressed Arrow tables.

The kernels index without bounds checks, so everything read here is checked first.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse.csgraph import connected_components

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet, Sources, Thresholds
from rulee_garvis.study.file import DamagedError, Transaction

_IDS = pa.large_list(pa.int32())
_NODES = pa.schema({"name": pa.string(), "key": pa.string(), "parents": _IDS})
_BASKETS = pa.schema({"items": _IDS})
_AMOUNTS = pa.schema({"amount": pa.float64()})
_RULES = pa.schema(
    {"lhs": _IDS, "rhs": _IDS, "count": pa.int64(), "lhs_count": pa.int64(), "rhs_count": pa.int64()}
)
_MEMBERS = pa.schema({"members": _IDS})
_ROWS = pa.schema({"row": pa.int64()})


@dataclass(frozen=True)
class _BasketsHeader:
    n_items: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _RulesHeader:
    n_items: int
    n_baskets: int
    thresholds: Thresholds


def save_baskets(saving: Transaction, baskets: Baskets | None) -> None:
    _forget(saving, "baskets")
    if baskets is None:
        return
    saving.set_setting("baskets", _BasketsHeader(baskets.nodes.n_items, baskets.notes))
    _save_nodes(saving, "baskets", baskets.nodes)
    _save(saving, "baskets", _BASKETS, {"items": baskets.items})
    if baskets.amounts is not None:
        _save(saving, "baskets.amounts", _AMOUNTS, {"amount": baskets.amounts})
    if len(baskets.attributes.columns):
        table = pa.Table.from_pandas(baskets.attributes, preserve_index=False)
        _save_table(saving, "baskets.attributes", table.replace_schema_metadata())


def load_baskets(stored: Transaction) -> Baskets | None:
    header = stored.setting("baskets", _BasketsHeader)
    if header is None:
        return None
    nodes = _load_nodes(stored, "baskets", header.n_items)
    items = _ragged(_required(stored, "baskets", _BASKETS)["items"], nodes.n_items)
    amounts = _load(stored, "baskets.amounts", _AMOUNTS)
    attributes = _load(stored, "baskets.attributes")
    _require(amounts is None or len(amounts) == len(items.values), "amounts")
    _require(attributes is None or len(attributes) == len(items), "basket columns")
    return Baskets(
        items,
        nodes,
        pd.DataFrame() if attributes is None else attributes.to_pandas(ignore_metadata=True),
        None if amounts is None else np.array(amounts["amount"]),
        header.notes,
    )


def save_rules(saving: Transaction, name: str, rules: RuleSet | None) -> None:
    """Rules that have baskets share their nodes; others carry their own."""
    _forget(saving, name)
    if rules is None:
        return
    saving.set_setting(name, _RulesHeader(rules.nodes.n_items, rules.n_baskets, rules.thresholds))
    if rules.baskets is None:
        _save_nodes(saving, name, rules.nodes)
    _save(saving, name, _RULES, {column: getattr(rules, column) for column in _RULES.names})
    if rules.sources:
        _save(saving, f"{name}.members", _MEMBERS, {"members": rules.sources.members})
        save_rules(saving, f"{name}.specific", rules.sources.specific)


def load_rules(stored: Transaction, name: str, baskets: Baskets | None) -> RuleSet | None:
    header = stored.setting(name, _RulesHeader)
    if header is None:
        return None
    nodes = _load_nodes(stored, name, header.n_items) if baskets is None else baskets.nodes
    table = _required(stored, name, _RULES)
    lhs, rhs = (_ragged(table[side], len(nodes)) for side in ("lhs", "rhs"))
    count, lhs_count, rhs_count = (np.array(table[column]) for column in _RULES.names[2:])
    cells = (count, lhs_count - count, rhs_count - count, header.n_baskets - lhs_count - rhs_count + count)
    _require(all(cell.min(initial=0) >= 0 for cell in cells), "counts")
    _require(baskets is None or len(baskets) == header.n_baskets, "counts")
    _require(all(side.lengths.min(initial=1) > 0 for side in (lhs, rhs)), "rules")
    sources = None
    if (specific := load_rules(stored, f"{name}.specific", baskets)) is not None:
        members = _ragged(_required(stored, f"{name}.members", _MEMBERS)["members"], len(specific))
        _require(len(members) == len(count), "generalized rules")
        sources = Sources(specific, members)
    return RuleSet(
        nodes, lhs, rhs, count, lhs_count, rhs_count, header.n_baskets, header.thresholds, baskets, sources
    )


def save_rows(saving: Transaction, name: str, rows: IntArray | None) -> None:
    _forget(saving, name)
    if rows is not None:
        _save(saving, name, _ROWS, {"row": rows})


def load_rows(stored: Transaction, name: str, bound: int) -> IntArray | None:
    table = _load(stored, name, _ROWS)
    if table is None:
        return None
    rows = np.array(table["row"])
    _require(bool(np.all((rows >= 0) & (rows < bound))), name)
    return rows


def _save_nodes(saving: Transaction, owner: str, nodes: Nodes) -> None:
    columns = {"name": nodes.names, "key": nodes.keys, "parents": nodes.parents}
    _save(saving, f"{owner}.nodes", _NODES, columns)


def _load_nodes(stored: Transaction, owner: str, n_items: int) -> Nodes:
    table = _required(stored, f"{owner}.nodes", _NODES)
    names, keys, size = table["name"].to_pylist(), table["key"].to_pylist(), len(table)
    parents = _ragged(table["parents"], size)
    _require(0 <= n_items <= size == len(set(names)) == len(set(keys)), "items")
    _require(bool(np.all((parents.values >= n_items) & (parents.values != parents.owners))), "categories")
    if len(parents.values):  # In a graph with no cycle, every node is a strong component of its own.
        _require(connected_components(parents.to_matrix(size), connection="strong")[0] == size, "categories")
    return Nodes(names, keys, n_items, parents)


def _forget(saving: Transaction, name: str) -> None:
    saving.execute("DELETE FROM part WHERE name = ?1 OR name LIKE ?1 || '.%'", (name,))
    saving.execute("DELETE FROM setting WHERE name = ?1 OR name LIKE ?1 || '.%'", (name,))


def _save(saving: Transaction, name: str, schema: pa.Schema, columns: Mapping[str, Any]) -> None:
    arrays = {
        column: pa.LargeListArray.from_arrays(cells.offsets, cells.values)
        if isinstance(cells, Ragged)
        else cells
        for column, cells in columns.items()
    }
    _save_table(saving, name, pa.table(arrays, schema))


def _save_table(saving: Transaction, name: str, table: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    saving.set_part(name, memoryview(sink.getvalue()))


def _load(stored: Transaction, name: str, schema: pa.Schema | None = None) -> pa.Table | None:
    content = stored.part(name)
    if content is None:
        return None
    try:
        _refuse_compressed(content)
        table = pa.ipc.open_stream(content).read_all()
        table.validate(full=True)
    except (pa.ArrowException, OSError) as error:
        raise DamagedError(f"its {name} cannot be read") from error
    if schema is not None:
        _require(table.schema.equals(schema) and not any(column.null_count for column in table.columns), name)
    return table


def _refuse_compressed(content: bytes) -> None:
    """A compressed stream could unpack to any size, and Arrow has no switch to refuse one.

    So read it once with every body blank: that costs nothing when it is plain, and fails when it is not.
    """
    source, blanked = pa.BufferReader(content), np.zeros(len(content), np.uint8)
    start = 0
    for message in pa.ipc.MessageReader.open_stream(source):
        body_start = source.tell() - message.body.size
        blanked[start:body_start] = np.frombuffer(content[start:body_start], np.uint8)
        start = source.tell()
    pa.ipc.open_stream(pa.py_buffer(blanked)).read_all()


def _required(stored: Transaction, name: str, schema: pa.Schema) -> pa.Table:
    table = _load(stored, name, schema)
    _require(table is not None, name)
    return table


def _ragged(column: pa.ChunkedArray, bound: int) -> Ragged:
    lists = column.combine_chunks()
    values = lists.flatten()
    _require(not values.null_count, "lists of ids")
    ragged = Ragged.from_lengths(np.array(lists.value_lengths()), np.array(values))
    _require(ragged.values.min(initial=0) >= 0 and ragged.values.max(initial=-1) < bound, "lists of ids")
    falls = np.flatnonzero(np.diff(ragged.values) <= 0) + 1
    starts_a_row = np.zeros(len(ragged.values) + 1, bool)
    starts_a_row[ragged.offsets] = True
    _require(bool(starts_a_row[falls].all()), "lists of ids")
    return ragged


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise DamagedError(f"its {what} do not fit together")
