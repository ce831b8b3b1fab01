"""Adding to each basket the categories above its items."""

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import map_chunks, spans

BASKETS_PER_CHUNK = 2**15


def with_ancestors(items: Ragged, lineages: Ragged, progress: Progress | None = None) -> Ragged:
    """As ``items.through(lineages)``, but several times as fast, since the rows are left unsorted."""
    longest_lineage = lineages.lengths.max()
    offsets = np.zeros(len(items) + 1, np.int64)

    def widen(span: slice) -> IntArray:
        bounds = items.offsets[span.start : span.stop + 1]
        widened = np.empty((bounds[-1] - bounds[0]) * longest_lineage + 1, np.int32)
        last_seen = np.full(len(lineages), -1, np.int32)
        lengths = offsets[1:][span]
        _add_ancestors(bounds, items.values, lineages.offsets, lineages.values, last_seen, lengths, widened)
        return widened[: lengths.sum()]

    parts = map_chunks(widen, spans(len(items), BASKETS_PER_CHUNK), progress, "Adding categories")
    return Ragged(np.cumsum(offsets), np.concatenate([items.values[:0], *parts]))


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
