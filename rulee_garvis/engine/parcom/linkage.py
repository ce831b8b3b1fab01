"""Average, complete and single linkage for weighted points, by the nearest-neighbour chain."""

from dataclasses import dataclass

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.threads import spans

LINKAGES = ("average", "complete", "single")
AVERAGE, COMPLETE, SINGLE = range(3)
MERGES_BETWEEN_REPORTS = 256
FAR = 2**31 - 1  # above the bits of any distance


@dataclass(frozen=True, eq=False)
class Tree:
    """Merges from the lowest up. A cluster goes by its earliest point, so ``kept < absorbed``."""

    kept: IntArray
    absorbed: IntArray
    heights: FloatArray

    def cut(self, k: int) -> IntArray:
        """Each point's cluster with the last ``k - 1`` merges undone. Points at distance 0 stay together."""
        n = len(self.heights) + 1
        done = max(n - k, np.count_nonzero(self.heights == 0))
        roots = np.arange(n)
        roots[self.absorbed[:done]] = self.kept[:done]
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        return np.asarray(np.cumsum(roots == np.arange(n)) - 1)[roots]


def link(distances: FloatArray, weights: IntArray, linkage: str, progress: Progress) -> Tree:
    """The tree of ``weights[i]`` copies of each point. Works on a copy of the float32 ``distances``."""
    n = len(weights)
    work = distances.copy()
    # Floats that are not negative sort as their bits do, and a minimum of integers can be vectorized.
    as_bits = work.view(np.int32)
    np.fill_diagonal(as_bits, FAR)
    sizes, floors = weights.astype(np.float64), np.zeros(n, np.int32)
    chain, chain_length = np.zeros(n + 1, np.int64), 0
    merged, heights = np.empty((n - 1, 2), np.int64), np.empty(n - 1, np.float32)
    method = LINKAGES.index(linkage)
    for span in spans(n - 1, MERGES_BETWEEN_REPORTS):
        progress.report("Joining clusters", span.start / n)
        chain_length = _merge(
            work, as_bits, sizes, floors, method, chain, chain_length, merged[span], heights[span]
        )
    order = np.argsort(heights, kind="stable")
    return Tree(merged[order, 0], merged[order, 1], heights[order])


@kernel
def _merge(
    distances: FloatArray,
    as_bits: IntArray,
    sizes: FloatArray,
    floors: IntArray,
    method: int,
    chain: IntArray,
    length: int,
    merged: IntArray,
    heights: FloatArray,
) -> int:
    """Make the next merges, and return the chain's length. An absorbed cluster's floor is ``FAR``."""
    for merge in range(len(heights)):
        length = max(length, 1)  # Point 0 is never absorbed, and starts every chain.
        while True:
            tip = chain[length - 1]
            neighbour = _nearest(as_bits[tip], floors)
            if length > 1 and as_bits[tip, chain[length - 2]] == as_bits[tip, neighbour]:
                break
            chain[length] = neighbour
            length += 1
        length -= 2
        kept, absorbed = min(chain[length], tip), max(chain[length], tip)
        merged[merge, 0], merged[merge, 1], heights[merge] = kept, absorbed, distances[kept, absorbed]
        _join_rows(distances[kept], distances[absorbed], sizes[kept], sizes[absorbed], method)
        sizes[kept] += sizes[absorbed]
        floors[absorbed] = as_bits[kept, kept] = FAR
        for other in range(len(floors)):
            if floors[other] == 0:
                as_bits[other, kept] = as_bits[kept, other]
    return length


@kernel
def _nearest(row: IntArray, floors: IntArray) -> int:
    """The earliest of the nearest clusters."""
    least = np.int32(FAR)
    for other in range(len(row)):
        least = min(least, max(row[other], floors[other]))
    earliest = np.int32(FAR)
    for other in range(len(row)):
        earliest = min(earliest, np.int32(other if max(row[other], floors[other]) == least else FAR))
    return int(earliest)


@kernel
def _join_rows(
    kept: FloatArray, absorbed: FloatArray, kept_size: float, absorbed_size: float, method: int
) -> None:
    share = absorbed_size / (kept_size + absorbed_size)
    for other in range(len(kept)):
        own, theirs = np.float64(kept[other]), np.float64(absorbed[other])
        if method == AVERAGE:
            kept[other] = own + share * (theirs - own)
        elif method == COMPLETE:
            kept[other] = own if own > theirs else theirs
        else:
            kept[other] = own if own < theirs else theirs
