"""Finding the frequent itemsets: sharing the roots among threads, and giving each search its memory."""

from itertools import pairwise

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.mining import eclat
from rulee_garvis.engine.mining.index import Index
from rulee_garvis.engine.mining.limits import Allowance, enlarged
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import core_count, map_chunks

# A longer itemset has more subsets than the largest limit allows, so this never cuts a result short.
LONGEST_ITEMSET = 31
CHUNKS_PER_CORE = 8
CELLS_PER_CHUNK = 2**13


def bounds_of(index: Index, settings: MiningSettings) -> eclat.Bounds:
    max_length = min(settings.max_length, LONGEST_ITEMSET)
    return eclat.Bounds(
        index.min_count, settings.min_confidence, max_length, settings.max_rhs, index.census.is_targeted
    )


def find_itemsets(index: Index, settings: MiningSettings, progress: Progress) -> IntArray:
    """The tree of frequent itemsets, laid out as ``eclat`` describes. Raises ``LimitError``."""
    census, bounds = index.census, bounds_of(index, settings)
    holders = index.holders
    rows = eclat.Rows(
        census.starts,
        census.ends,
        census.values,
        index.rank_of,
        holders.offsets,
        holders.values,
        census.n_relevant,
    )
    ancestors = census.ancestors.take(index.nodes)
    ancestors = Ragged(ancestors.offsets, index.rank_of[ancestors.values])
    longest_row = int((census.ends - census.starts).max(initial=0))
    itemsets, rules = Allowance("itemsets", settings.max_itemsets), Allowance("rules", settings.max_rules)

    def grow(roots: range) -> IntArray:
        projection, state, stack, slots, bits = _workspace(index, roots, bounds.max_length, longest_row)
        last_below = np.full(len(index.nodes) + 1, -1, np.int32)
        tree = np.empty((2 * roots.stop + 2**14, 5), np.int32)
        size = 0
        while state[eclat.NEXT_ROOT] < roots.stop or state[eclat.DEPTH] >= 0:
            progress.check()
            if size + roots.stop >= len(tree):
                tree = enlarged(tree, size, 4 * len(tree))
            eclat.search(
                rows, projection, bounds, index.counts, index.roles, ancestors.offsets, ancestors.values,
                last_below, state, stack, slots, bits, tree, roots.stop,
            )  # fmt: skip
            if not census.is_targeted:
                # An itemset whose last node follows from the rest is a rule, so this limit can be met early.
                rules.spend(int(state[eclat.SURE_RULES]))
            itemsets.spend(int(state[eclat.SIZE]) - size)
            size = int(state[eclat.SIZE])
        return tree[:size]

    trees = map_chunks(grow, _share_roots(index), progress, "Finding frequent itemsets")
    return np.concatenate([np.empty((0, 5), np.int32), *trees])


def _share_roots(index: Index) -> list[range]:
    """Runs of ranks of roughly equal work, none of which mixes common roots with the rest."""
    n_roots, running = len(index.nodes), np.cumsum(index.counts)
    if not n_roots:
        return []
    n_chunks = min(CHUNKS_PER_CORE * core_count(), running[-1] // CELLS_PER_CHUNK + 1)
    work = running / running[-1] + np.arange(1, n_roots + 1) / n_roots
    cuts = np.searchsorted(work, np.arange(n_chunks) * 2 / n_chunks).tolist()
    return [range(*pair) for pair in pairwise(sorted({*cuts, len(index.bitsets), n_roots}))]


def _workspace(
    index: Index, roots: range, max_length: int, longest_row: int
) -> tuple[eclat.Projection, IntArray, IntArray, IntArray, np.ndarray]:
    """Room for the largest search that these roots could need. Pages that it never reaches cost nothing."""
    census = index.census
    levels = min(max_length, roots.stop) + 1
    state = np.zeros(7, np.int64)
    state[eclat.NEXT_ROOT], state[eclat.DEPTH] = roots.start, -1
    slots = np.empty((levels * (roots.stop + 1), 4), np.int32)
    if roots.start < len(index.bitsets):
        n_baskets, words = 0, index.bitsets.shape[1]
        bits = np.empty(len(slots) * words, np.uint64)
        bits[: roots.stop * words] = index.bitsets[: roots.stop].ravel()
        slots[: roots.stop, eclat.SLOT_RANK] = np.arange(roots.stop)
        state[eclat.WORDS], state[eclat.RELEVANT_WORDS] = words, -(-census.n_relevant // 64)
    else:
        n_baskets = int(index.counts[roots.start])
        words_by_root = index.counts[roots.start : roots.stop] // 64 + 2
        level_words = (words_by_root * np.arange(roots.start + 2, roots.stop + 2)).max()
        bits = np.empty(levels * level_words, np.uint64)
    n_cells = min(n_baskets * longest_row, len(census.values)) + 1
    projection = eclat.Projection(
        offsets=np.empty(n_baskets + 65, np.int64),
        ranks=np.empty(n_cells, np.int32),
        owners=np.empty(n_cells, np.int32),
        tally=np.zeros(roots.stop, np.int32),
    )
    return projection, state, np.empty((levels, 3), np.int64), slots, bits
