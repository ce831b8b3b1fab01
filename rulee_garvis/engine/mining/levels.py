"""Preparing baskets for mining across all levels of a taxonomy."""

import numpy as np
from numpy import uint64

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
    """The offsets and values of ``baskets.all_levels``, made more quickly by leaving rows unsorted."""
    items, lineages = baskets.items, baskets.nodes.lineages
    longest_lineage = lineages.lengths.max()
    offsets = np.zeros(len(baskets) + 1, np.int64)

    def widen(span: slice) -> IntArray:
        bounds = items.offsets[span.start : span.stop + 1]
        widened = np.empty((bounds[-1] - bounds[0]) * longest_lineage + 1, np.int32)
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
            item = items[uint64(cell)]
            link, stop = uint64(lineage_offsets[uint64(item)]), uint64(lineage_offsets[uint64(item + 1)])
            while link < stop:
                widened[uint64(size)] = node = uint64(lineages[link])
                link += uint64(1)
                size += last_seen[node] != basket
                last_seen[node] = basket
        lengths[basket] = size - start
