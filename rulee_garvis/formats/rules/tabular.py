"""From a table with one row a rule to a ``Listing``, whichever tool named its columns."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulee_garvis.engine import measures
from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import spans
from rulee_garvis.formats.columns import LIST_MARK, Column
from rulee_garvis.formats.findings import Findings
from rulee_garvis.formats.rules.listing import FIGURES, SHARES, Listing
from rulee_garvis.formats.rules.notation import split_side
from rulee_garvis.formats.rules.sides import KnownNames, Splitter, choose_splitter, split_rule
from rulee_garvis.formats.values import NumberReader

NAME_LISTS = pa.large_list(pa.large_string())
SIDES = ("lhs", "rhs", "lhs_keys", "rhs_keys")
_HEADINGS = {
    "lhs": "lhs antecedent antecedents lefthandside premise",
    "rhs": "rhs consequent consequents righthandside conclusion",
    "rule": "rule rules",
    "lhs_keys": "lhskeys",
    "rhs_keys": "rhskeys",
    "n_baskets": "nbaskets",
}
_ROLE_OF_HEADING = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def heads_side(heading: str) -> bool:
    return _plain(heading) in _ROLE_OF_HEADING


def find_roles(headings: Iterable[str]) -> dict[str, str]:
    """The heading of each column that matters, by its role. Empty unless the columns hold rules."""
    found: dict[str, str] = {}
    for heading in headings:
        plain = _plain(heading)
        measure = measures.find(plain)
        if role := measure.name if measure and measure.name in FIGURES else _ROLE_OF_HEADING.get(plain):
            found.setdefault(role, heading)
    if "lhs" in found and "rhs" in found:
        found.pop("rule", None)
        return found
    return {role: heading for role, heading in found.items() if role not in SIDES} if "rule" in found else {}


def list_rules(
    table: pa.Table, known: Nodes | None, decimal: str | None, findings: Findings, progress: Progress
) -> Listing:
    """``table`` has a column for each role: text, numbers, or for a side ``NAME_LISTS``."""
    lists = {role: table[role].combine_chunks() for role in SIDES if role in table.column_names}
    if "lhs" not in lists or lists["lhs"].type != NAME_LISTS:
        lists = _split_cells(table, None if known is None else KnownNames(known), findings, progress)
    spelled = pa.concat_arrays([lists["lhs"].flatten(), lists["rhs"].flatten()]).fill_null("")
    encoded = spelled.dictionary_encode()
    places, names = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()

    sides, start = [], 0
    for role in ("lhs", "rhs"):
        owners = pc.list_parent_indices(lists[role]).to_numpy()
        members, start = places[start : start + len(owners)], start + len(owners)
        named = members != (names.index("") if "" in names else -1)
        sides.append(Ragged.from_pairs(owners[named], members[named], len(table)))

    keys: list[str | None] = [None] * len(names)
    if "lhs_keys" in lists and "rhs_keys" in lists:
        for role in ("lhs", "rhs"):
            if not pc.list_value_length(lists[role]).equals(pc.list_value_length(lists[f"{role}_keys"])):
                raise InputError(f"{role} and {role}_keys do not match. Delete both columns of keys.")
        listed = pa.concat_arrays([lists["lhs_keys"].flatten(), lists["rhs_keys"].flatten()])
        keys = listed.take(np.unique(places, return_index=True)[1]).to_pylist()
    ours = "lhs_count" in table.column_names
    return Listing(names, keys, sides[0], sides[1], _figures(table, decimal), stars_mark_categories=ours)


def _split_cells(
    table: pa.Table, known: KnownNames | None, findings: Findings, progress: Progress
) -> dict[str, pa.Array]:
    roles = table.column_names
    columns = {role: Column.of_arrow(table[role]) for role in ("rule", *SIDES) if role in roles}
    if (rules := columns.pop("rule", None)) is not None:
        halves = [split_rule(text, known) if text else ("", "") for text in rules.texts]
        for half, role in enumerate(("lhs", "rhs")):
            columns[role] = Column.of_texts(rules.codes, [sides[half] for sides in halves])
    texts = columns["lhs"].texts, columns["rhs"].texts
    if "n_baskets" in roles and not any(cell.endswith(LIST_MARK) for cell in texts[1]):
        split: Splitter = split_side  # our own export, whose names may look like anything
    else:
        split = choose_splitter(*texts, known, findings, counted="lhs_count" in roles)
    return {role: _split_column(column, split, progress) for role, column in columns.items()}


def _split_column(column: Column, split: Splitter, progress: Progress) -> pa.Array:
    def names(cell: str) -> list[str]:
        try:
            found = split(cell)
            "".join(found).encode()  # an escape can spell half a character
        except ValueError:
            raise InputError(
                f"Cannot read the names in {cell[:120]!r}. Check its quotes and brackets."
            ) from None
        return found

    parts = [pa.array([], NAME_LISTS)]
    for rows in spans(len(column.texts), 50_000):
        progress.report("Reading rules", rows.start / len(column.texts))
        parts.append(pa.array([names(cell) for cell in column.texts[rows]], NAME_LISTS))
    return pa.concat_arrays(parts).take(column.codes)


def _figures(table: pa.Table, decimal: str | None) -> dict[str, FloatArray]:
    given = {role: table[role] for role in FIGURES if role in table.column_names}
    texts = {role: Column.of_arrow(cells) for role, cells in given.items() if cells.type != pa.float64()}
    # A share has no thousands, so a comma in one is the decimal mark.
    shares = [column.labels for role, column in texts.items() if role in SHARES]
    if decimal is None and shares:
        decimal = "," if any(_holds(labels, ",").any() for labels in shares) else "."
    figures = {role: cells.to_numpy() for role, cells in given.items() if role not in texts}
    for role, column in texts.items():
        try:
            numbers = NumberReader(decimal).read(column, role)
        except InputError as error:
            raise InputError(f"{str(error).rpartition('. ')[0]}. Correct the value.") from None
        figures[role] = np.where(_holds(column.labels, "%"), numbers / 100, numbers)[column.codes]
    return figures


def _holds(labels: pa.Array, text: str) -> Any:
    return pc.match_substring(labels, text).to_numpy(False)
