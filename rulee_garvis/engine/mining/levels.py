"""Preparing baskets for mining across all levels of a taxonomy."""

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.threads import map_chunks, spans

BASKETS_PER_CHUNK = 2**15


def distinct_nodes(nodes: Nodes, counts: IntArray) -> BoolArray:
    """Every node but the categories that have the same items as a child, among the items that occur."""
    lineages = nodes.lineages.take(np.flatnonzero(counts[: nodes.n_items]))
    items_under = np.bincount(lineages.values, minlength=len(nodes))
    children, parents = nodes.parents.owners, nodes.parents.values
    return ~nodes.mask(parents[items_under[children] == items_under[parents]])


def with_ancestors(baskets: Baskets, progress: Progress) -> tuple[IntArray, IntArray]:
    """Offsets and values like those of ``baskets.all_levels``, but quicker to make, as rows are not sorted."""
    items, lineages = baskets.items, baskets.nodes.lineages
    lineage_lengths = lineages.lengths
    offsets = np.zeros(len(baskets) + 1, np.int64)

    def widen(span: slice) -> IntArray:
        bounds = items.offsets[span.start : span.stop + 1]
        widened = np.empty(lineage_lengths.take(items.values[bounds[0] : bounds[-1]]).sum() + 1, np.int32)
        last_seen = np.full(len(lineages), -1, np.int32)
        lengths = offsets[1:][span]
        _add_ancestors(bounds, items.values, lineages.offsets, lineages.values, last_seen, lengths, widened)
        return widened[: lengths.sum()]

    parts = map_chunks(widen, spans(len(baskets), BASKETS_PER_CHUNK), progress, "Adding categories")
    return np.cumsum(offsets), np.concatenate([items.values[:0], *parts])


@kernel
def _add_ancestors(
    bounds: IntArray,
    items: IntArray,
    lineage_offsets: IntArray,
    lineages: IntArray,
    last_seen: IntArray,
    lengths: IntArray,
    widened: IntArray,
) -> None:
    size = 0
    for basket in range(len(lengths)):
        start = size
        for cell in range(bounds[basket], bounds[basket + 1]):
            for link in range(lineage_offsets[items[cell]], lineage_offsets[items[cell] + 1]):
                node = lineages[link]
                widened[size] = node
                size += last_seen[node] != basket
                last_seen[node] = basket
        lengths[basket] = size - start
