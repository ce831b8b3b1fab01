"""Importing rules: matching their names to nodes, dropping what is no rule, and counting the rest."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import ranking
from rulee_garvis.engine.nodes import ITEM_PREFIX, Node, Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet, Thresholds
from rulee_garvis.formats.findings import Findings, some
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.rules.counts import count_changed, recover_counts
from rulee_garvis.formats.rules.files import contents_of, file_tables, frame_table, is_xml
from rulee_garvis.formats.rules.listing import Listing
from rulee_garvis.formats.rules.pmml import read_pmml
from rulee_garvis.formats.rules.tabular import list_rules

RuleSource = str | os.PathLike[str] | pd.DataFrame
_UNSET = Thresholds(1, 0.0, 2, 1, 2)


def read_rules(
    source: RuleSource,
    *,
    baskets: Baskets | None = None,
    n_baskets: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> RuleSet:
    """The rules of ``import_rules``, without its notes."""
    return import_rules(source, baskets=baskets, n_baskets=n_baskets, options=options, progress=progress)[0]


def import_rules(
    source: RuleSource,
    *,
    baskets: Baskets | None = None,
    n_baskets: int | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> tuple[RuleSet, tuple[str, ...]]:
    """Read rules from arules, mlxtend, PMML, Spark or our own export, with notes on what was dropped.

    With ``baskets``, every rule is counted afresh. Without, the counts come from the file, and one that has
    only shares needs ``n_baskets``. Of ``options``, only those about the file itself apply: ``sheet``,
    ``separator``, ``encoding``, ``decimal``, ``merge_names`` and ``size_limit``.
    """
    from rulee_garvis.engine.counting import count_rules  # loads Numba

    n_baskets = _checked(n_baskets, baskets)
    findings, options, progress = Findings(), options or ReadOptions(), progress or Progress()
    known = None if baskets is None else baskets.nodes
    listing = _list(source, known, options, findings, progress)
    nodes, node_of_name = (
        _own_nodes(listing, options.merge_names, findings) if known is None else _known_nodes(listing, known)
    )
    lhs, rhs = (
        Ragged.from_pairs(side.owners, node_of_name[side.values], len(side))
        for side in (listing.lhs, listing.rhs)
    )
    rows = _proper_rows(lhs, rhs, findings)
    lhs, rhs = lhs.take(rows), rhs.take(rows)
    if baskets is None:
        table, in_doubt = recover_counts(listing, rows, n_baskets)
        findings.count("Rules whose counts are estimates, since the file's figures are rounded", in_doubt)
        rules = RuleSet(nodes, lhs, rhs, table.n11, table.lhs, table.rhs, table.n, _UNSET)
    else:
        rules = count_rules(baskets, lhs, rhs, _UNSET, progress)
        findings.count(
            "Rules whose support in these baskets is not the file's", count_changed(listing, rows, rules)
        )
    return replace(rules, thresholds=_thresholds(rules, listing.n_items)), tuple(findings.notes)


def _checked(n_baskets: object, baskets: Baskets | None) -> int | None:
    if n_baskets is None:
        return None
    if not isinstance(n_baskets, int | float | np.integer) or n_baskets < 1 or n_baskets % 1 != 0:
        raise InputError(f"n_baskets takes a whole number above 0, not {n_baskets!r}.")
    if baskets is not None and n_baskets != len(baskets):
        raise InputError(f"There are {len(baskets):,} baskets, not {n_baskets:,}. Leave n_baskets out.")
    return int(n_baskets)


def _list(
    source: RuleSource, known: Nodes | None, options: ReadOptions, findings: Findings, progress: Progress
) -> Listing:
    if isinstance(source, pd.DataFrame):
        tables = [frame_table(source)]
    elif isinstance(source, str | os.PathLike):
        tables = []
        for content in contents_of(Path(source).expanduser(), options, progress):
            if is_xml(content):
                with content.open() as stream:
                    return read_pmml(stream, progress)
            tables += file_tables(content, options, findings, progress)
    else:
        raise InputError(f"Cannot read rules from a {type(source).__name__}. Give a path or a DataFrame.")
    try:
        table = pa.concat_tables([table for table in tables if len(table)] or tables[:1])
    except pa.ArrowInvalid:
        raise InputError("The sheets or parts have different columns. Import them one at a time.") from None
    return list_rules(table, known, options.decimal, findings, progress)


def _used(listing: Listing) -> list[int]:
    """The places of the names that the rules hold, commonest first."""
    uses = np.bincount(np.concatenate([listing.lhs.values, listing.rhs.values]))
    return list(ranking(uses)[: np.count_nonzero(uses)].tolist())


def _known_nodes(listing: Listing, nodes: Nodes) -> tuple[Nodes, IntArray]:
    """The baskets' node for each name: by its key if the file has one, else by the name."""
    node_of_name, unknown = np.zeros(len(listing.names), np.int32), []
    for place in _used(listing):
        name = listing.names[place]
        node = nodes.id_of_key.get(listing.keys[place] or "", nodes.find(name))
        if node is None:
            unknown.append(name)
        else:
            node_of_name[place] = node
    if unknown:
        starred = any(name.endswith("*") for name in unknown)
        raise InputError(
            f"The baskets lack {len(unknown):,} of the names in the rules: {some(sorted(unknown))}. Give the "
            f"baskets that they were mined from{', with the taxonomy' * starred}, or import without baskets."
        )
    return nodes, node_of_name


def _own_nodes(listing: Listing, merge_names: bool, findings: Findings) -> tuple[Nodes, IntArray]:
    """Nodes made from the names alone. Categories stay categories, but have nothing under them."""
    found = {place: listing.node(place) for place in _used(listing)}
    spellings = Counter(node.key for node in found.values())
    alike = [place for place, node in found.items() if spellings[node.key] > 1]
    if merge_names:
        merged = sorted({found[place].key: found[place].name for place in reversed(alike)}.values())
        findings.count("Items whose spellings differ in case or spacing, merged", len(merged), merged)
    else:
        found |= {place: Node(ITEM_PREFIX + listing.names[place], listing.names[place]) for place in alike}
    commonest = {node.key: node for node in reversed(found.values())}
    ordered = sorted(commonest.values(), key=lambda node: (node.is_category, node))
    nodes = Nodes.of_items([node.name for node in ordered], [node.key for node in ordered])
    nodes = replace(nodes, n_items=sum(not node.is_category for node in ordered))
    node_of_name = np.zeros(len(listing.names), np.int32)
    node_of_name[list(found)] = [nodes.id_of_key[node.key] for node in found.values()]
    return nodes, node_of_name


def _proper_rows(lhs: Ragged, rhs: Ragged, findings: Findings) -> IntArray:
    from rulee_garvis.engine.counting import distinct_rows

    if not len(lhs):
        raise InputError("There are no rules to import, only headings. Mine again with lower thresholds.")
    faults = {
        "Rules with an empty left side, dropped": lhs.lengths == 0,
        "Rules with an empty right side, dropped": rhs.lengths == 0,
        "Rules with a name on both sides, dropped": lhs.union(rhs).lengths < lhs.lengths + rhs.lengths,
        "Repeats of a rule, dropped": pd.Index(
            distinct_rows(lhs)[0].astype(np.int64) * len(lhs) + distinct_rows(rhs)[0]
        ).duplicated(),
    }
    kept = np.ones(len(lhs), bool)
    for note, faulty in faults.items():
        findings.count(note, int((kept & faulty).sum()))
        kept &= ~faulty
    if not kept.any():
        raise InputError(f"No rule is left to import. {' '.join(findings.notes)} Check the file's columns.")
    return np.flatnonzero(kept)


def _thresholds(rules: RuleSet, n_items: int) -> Thresholds:
    """The narrowest search that finds these rules."""
    nodes = rules.nodes
    has_categories = max(rules.lhs.values.max(), rules.rhs.values.max()) >= nodes.n_items
    applies = rules.lhs_count > 0
    return Thresholds(
        min_count=max(1, int(rules.count.min())),
        min_confidence=float((rules.count[applies] / rules.lhs_count[applies]).min(initial=1)),
        max_length=int(rules.lengths.max()),
        max_rhs=int(rules.rhs.lengths.max()),
        n_nodes=max(len(nodes) if has_categories else nodes.n_items, n_items * (rules.baskets is None)),
    )
