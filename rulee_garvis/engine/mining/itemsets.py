"""Finding the frequent itemsets: sharing the roots among threads, and giving each search its memory."""

from itertools import pairwise

import numpy as np

from rulee_garvis.engine.arrays import IntArray, WordArray
from rulee_garvis.engine.compiled import VECTOR_WORDS
from rulee_garvis.engine.mining import eclat
from rulee_garvis.engine.mining.index import Index
from rulee_garvis.engine.mining.limits import Allowance, enlarged
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.threads import core_count, map_chunks

# A longer itemset has more subsets than the largest limit allows, so this never cuts a result short.
LONGEST_ITEMSET = 31
CHUNKS_PER_CORE = 8
CELLS_PER_CHUNK = 2**15
# Work is counted in words intersected. A call takes some tens of milliseconds at most, so a cancel is prompt.
WORK_PER_CALL = 30_000_000
QUICK_WORK = 3_000_000
NO_ITEMSETS = np.empty((0, 5), np.int32)


def bounds_of(settings: MiningSettings, min_count: int) -> eclat.Bounds:
    max_length = min(settings.max_length, LONGEST_ITEMSET)
    return eclat.Bounds(
        min_count, settings.min_confidence, max_length, settings.max_rhs, settings.is_targeted
    )


def find_itemsets(index: Index, settings: MiningSettings, progress: Progress) -> IntArray:
    """The tree of frequent itemsets, laid out as ``eclat`` describes. Raises ``LimitError``."""
    census, bounds = index.census, bounds_of(settings, index.min_count)
    holders, ancestors = index.holders, census.ancestors.take(index.nodes)
    data = eclat.Data(
        starts=census.starts,
        ranks=index.ranks,
        holder_offsets=holders.offsets,
        holders=holders.values,
        counts=index.counts,
        roles=index.roles,
        ancestor_offsets=ancestors.offsets,
        # An ancestor ranks before its node, unless no rule may use it. The node itself then stands in.
        ancestors=np.minimum(index.rank_of[ancestors.values], ancestors.owners),
        n_relevant=census.n_relevant,
    )
    itemsets, rules = Allowance("itemsets", settings.max_itemsets), Allowance("rules", settings.max_rules)

    def grow(roots: range, only_if_quick: bool = False) -> IntArray:
        space = _workspace(index, roots, bounds.max_length)
        state, stop, size = space.state, roots.stop, 0
        tree = np.empty((2 * stop + 2**14, 5), np.int32)
        while state[eclat.NEXT_ROOT] < stop or state[eclat.DEPTH] >= 0:
            progress.check()
            if size + stop >= len(tree):
                tree = enlarged(tree, size, 4 * len(tree))
            eclat.search(data, bounds, space, tree, stop, QUICK_WORK if only_if_quick else WORK_PER_CALL)
            if only_if_quick:
                stop = int(state[eclat.NEXT_ROOT])
            if not census.is_targeted:
                # An itemset whose last node follows from the rest is a rule, so this limit can be met early.
                rules.spend(int(state[eclat.SURE_RULES]))
            itemsets.spend(int(state[eclat.SIZE]) - size)
            size = int(state[eclat.SIZE])
        return tree[:size]

    # A small search is over before threads could start, so the first roots are taken here.
    head = grow(range(len(index.bitsets)), only_if_quick=True) if len(index.bitsets) else NO_ITEMSETS
    chunks = _share_roots(index, first=int(np.count_nonzero(head[:, eclat.TO_PARENT] == 0)))
    return np.concatenate([head, *map_chunks(grow, chunks, progress, "Finding frequent itemsets")])


def _share_roots(index: Index, first: int) -> list[range]:
    """Runs of ranks from ``first`` on, of roughly equal work. None mixes common roots with the rest."""
    n_roots, n_common, running = len(index.nodes), len(index.bitsets), np.cumsum(index.counts[first:])
    if first == n_roots:
        return []
    wanted = n_common - first + len(index.holders.values) // CELLS_PER_CHUNK + 1
    n_chunks = min(CHUNKS_PER_CORE * core_count(), wanted)
    work = 0.85 * running / running[-1] + 0.15 * np.arange(1, len(running) + 1) / len(running)
    cuts = first + np.searchsorted(work, np.arange(n_chunks) / n_chunks)
    return [range(*pair) for pair in pairwise(sorted({*cuts.tolist(), n_common, n_roots}))]


def _workspace(index: Index, roots: range, max_length: int) -> eclat.Workspace:
    """Room for the largest search that these roots could need. Pages that it never reaches cost nothing."""
    census = index.census
    levels = min(max_length, roots.stop) + 1
    state = np.zeros(8, np.int64)
    state[eclat.NEXT_ROOT], state[eclat.DEPTH] = roots.start, -1
    if roots.start < len(index.bitsets):
        n_baskets, n_cells, words = 0, 0, index.bitsets.shape[1]
        slots = np.empty((levels * roots.stop, 4), np.int32)
        slots[: roots.stop, eclat.SLOT_RANK] = np.arange(roots.stop)
        bits = _aligned_words(len(slots) * words)
        bits[: roots.stop * words] = index.bitsets[: roots.stop].ravel()
        state[eclat.WORDS] = words
        state[eclat.RELEVANT_WORDS] = census.n_relevant // 64 if census.is_targeted else words
    else:
        counts = index.counts[roots.start : roots.stop]
        n_baskets = int(counts[0])
        n_cells = min(n_baskets * census.longest_row, len(census.values))
        # A companion ranks before the root, and fills ``min_count`` cells or more.
        level_slots = np.arange(roots.start, roots.stop).clip(max=n_cells // index.min_count) + 2
        slots = np.empty((levels * level_slots[-1], 4), np.int32)
        bits = _aligned_words(levels * (level_slots * (counts // 64 + 1 + VECTOR_WORDS)).max())
    return eclat.Workspace(
        state=state,
        stack=np.empty((levels, 3), np.int64),
        slots=slots,
        bits=bits,
        by_rank=np.zeros((4, roots.stop), np.int32),
        offsets=np.empty(n_baskets + 1, np.int64),
        cells=np.empty(n_cells, np.int32),
        owners=np.empty(n_cells, np.int32),
    )


def _aligned_words(size: int) -> WordArray:
    words = np.empty(size + VECTOR_WORDS, np.uint64)
    return words[-words.ctypes.data // words.itemsize % VECTOR_WORDS :]
