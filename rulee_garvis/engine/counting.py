"""Counting given itemsets and rules in the baskets.

An itemset can only be in the baskets that hold its rarest node. So itemsets are grouped by that node, and
each group is counted in bitsets that span just those baskets, a block at a time, and just its own nodes.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import FloatArray, IntArray, WordArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.compiled import LOOKAHEAD, kernel, popcount, prefetch
from rulee_garvis.engine.nodes import Node, Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet, Thresholds
from rulee_garvis.engine.threads import map_chunks

BLOCK_WORDS = 128  # 8,192 baskets at a time: a kilobyte for each node
CHUNK_STEPS = 2**27  # roughly the word operations between two looks at a cancel
STEPS_PER_CELL = 4  # reading a basket's node costs about this many


def baskets_holding(baskets: Baskets, itemset: IntArray) -> IntArray:
    """The ids of the baskets that hold every node of ``itemset``."""
    lists = sorted((baskets.holders[node] for node in itemset), key=len)
    held = lists[0] if lists else np.arange(len(baskets), dtype=np.int32)
    for other in lists[1:]:
        marked = np.zeros(len(baskets), bool)
        marked[other] = True
        held = held[marked[held]]
    return held


def known_ids(nodes: Nodes, keys: Iterable[str]) -> IntArray:
    """The sorted ids of those ``keys`` that the data has."""
    return np.array(sorted({nodes.id_of_key[key] for key in keys if key in nodes.id_of_key}), np.int32)


def baskets_with(baskets: Baskets, nodes: Iterable[Node]) -> IntArray:
    """The ids of the baskets that hold all of ``nodes``: none, if the data lacks one of them."""
    keys = {node.key for node in nodes}
    itemset = known_ids(baskets.nodes, keys)
    return baskets_holding(baskets, itemset) if len(itemset) == len(keys) else np.empty(0, np.int32)


def count_nodes(baskets: Baskets, among: IntArray) -> IntArray:
    """For each node, how many of the baskets ``among`` hold it."""
    counts = np.zeros(len(baskets.nodes), np.int64)
    _add_nodes(baskets.all_levels.offsets, baskets.all_levels.values, among.astype(np.int32), counts)
    return counts


def count_itemsets(baskets: Baskets, itemsets: Ragged, progress: Progress | None = None) -> IntArray:
    """How many baskets hold each itemset."""
    labels, firsts = distinct_rows(itemsets)
    lengths = itemsets.lengths[firsts]
    counts = np.full(len(firsts), len(baskets), np.int64)
    node_counts = baskets.holders.lengths
    counts[lengths == 1] = node_counts[itemsets.values[itemsets.offsets[firsts[lengths == 1]]]]

    longer = itemsets.take(firsts[lengths > 1])
    by_rarity = np.argsort(node_counts)
    rarest = by_rarity[np.minimum.reduceat(np.argsort(by_rarity)[longer.values], longer.offsets[:-1])]
    counts[lengths > 1] = tally(baskets, longer, baskets.holders, rarest, progress=progress)
    return counts[labels]


def count_rules(
    baskets: Baskets, lhs: Ragged, rhs: Ragged, thresholds: Thresholds, progress: Progress | None = None
) -> RuleSet:
    """The rules with these sides, given in the ids of ``baskets.nodes``, counted in the baskets."""
    counts = count_itemsets(baskets, Ragged.concatenate([lhs.union(rhs), lhs, rhs]), progress)
    count, lhs_count, rhs_count = counts.reshape(3, len(lhs))
    return RuleSet(baskets.nodes, lhs, rhs, count, lhs_count, rhs_count, len(baskets), thresholds, baskets)


def random_words(n_ids: int) -> WordArray:
    """A 64-bit word for each id. Those of a set add up to a fingerprint, shared by chance once in 2**64."""
    return np.random.default_rng(0).integers(2**64, size=n_ids, dtype=np.uint64)


def distinct_rows(rows: Ragged) -> tuple[IntArray, IntArray]:
    """Number the rows so that equal ones agree, in order of appearance; and the first row of each number."""
    running = np.zeros(len(rows.values) + 1, np.uint64)
    np.cumsum(random_words(int(rows.values.max(initial=0)) + 1)[rows.values], out=running[1:])
    labels, _ = pd.factorize(np.diff(running[rows.offsets]))
    return labels, np.flatnonzero(np.diff(np.maximum.accumulate(labels), prepend=-1))


def tally(
    baskets: Baskets,
    itemsets: Ragged,
    pools: Ragged,
    pool_of: IntArray,
    weights: FloatArray | None = None,
    progress: Progress | None = None,
) -> FloatArray:
    """How many of the baskets in ``pools[pool_of[i]]`` hold ``itemsets[i]``, which is not empty.

    With ``weights``, one for each of ``pools.values``, it is the sum of those baskets' weights.
    """
    order = np.argsort(pool_of, kind="stable")
    pool_in_order = pool_of[order]
    starts_run = np.diff(pool_in_order, prepend=-1) != 0
    cells = baskets.all_levels
    steps_to_read = STEPS_PER_CELL * len(cells.values) / max(len(cells), 1)
    steps = pools.lengths[pool_in_order] * (itemsets.lengths[order] / 64 + starts_run * steps_to_read)
    chunk_starts = np.flatnonzero(np.diff(np.cumsum(steps) // CHUNK_STEPS, prepend=-1))
    weights = np.empty(0) if weights is None else weights
    totals = np.zeros(len(itemsets))

    def tally_chunk(chunk: tuple[int, int]) -> None:
        start, stop = chunk
        slots = np.zeros(len(baskets.nodes), np.int32)
        runs = [start, *(start + 1 + np.flatnonzero(starts_run[start + 1 : stop])).tolist(), stop]
        for first, last in pairwise(runs):
            pool = slice(*pools.offsets[pool_in_order[first] : pool_in_order[first] + 2])
            rows = order[first:last]
            n_slots = _assign_slots(itemsets.offsets, itemsets.values, rows, slots)
            bitsets = np.empty(
                (n_slots + 1, min(BLOCK_WORDS, (pool.stop - pool.start + 63) // 64)), np.uint64
            )
            _tally_pool(
                (cells.offsets, cells.values, pools.values[pool], weights[pool]),
                (itemsets.offsets, itemsets.values, rows, totals),
                slots,
                bitsets,
            )
            slots.fill(0)

    chunks = list(pairwise([*chunk_starts.tolist(), len(order)]))
    map_chunks(tally_chunk, chunks, progress, "Counting in the baskets")
    return totals


@kernel
def _assign_slots(offsets: IntArray, nodes: IntArray, rows: IntArray, slots: IntArray) -> int:
    """Number the nodes of ``rows`` from 1, and return how many there are."""
    n_slots = 0
    for row in rows:
        for place in range(offsets[row], offsets[row + 1]):
            if slots[nodes[place]] == 0:
                n_slots += 1
                slots[nodes[place]] = n_slots
    return n_slots


@kernel
def _tally_pool(
    baskets: tuple[IntArray, IntArray, IntArray, FloatArray],
    itemsets: tuple[IntArray, IntArray, IntArray, FloatArray],
    slots: IntArray,
    bitsets: WordArray,
) -> None:
    """Row ``slots[node]`` of ``bitsets`` has a bit for each basket of the block. Row 0 is scratch."""
    basket_offsets, basket_nodes, pool, weights = baskets
    offsets, nodes, rows, totals = itemsets
    one = np.uint64(1)
    shared = bitsets[0]
    for start in range(0, len(pool), 64 * BLOCK_WORDS):
        for slot in range(len(bitsets)):
            for word in range(len(shared)):
                bitsets[slot, word] = 0
        for rank in range(min(64 * len(shared), len(pool) - start)):
            if start + rank + 2 * LOOKAHEAD < len(pool):
                prefetch(basket_offsets, pool[start + rank + 2 * LOOKAHEAD])
                coming = basket_offsets[pool[start + rank + LOOKAHEAD]]
                for ahead in (0, 16, 32):  # a cache line each
                    prefetch(basket_nodes, coming + ahead)
            basket, column, bit = pool[start + rank], np.uint64(rank >> 6), one << np.uint64(rank & 63)
            # Unsigned indices spare Numba its check for negative ones.
            cell, stop = np.uint64(basket_offsets[basket]), np.uint64(basket_offsets[basket + 1])
            while cell < stop:
                bitsets[np.uint64(slots[np.uint64(basket_nodes[cell])]), column] |= bit
                cell += one

        for row in rows:
            for word in range(len(shared)):
                shared[word] = ~np.uint64(0)
            for place in range(offsets[row], offsets[row + 1]):
                holders = bitsets[slots[nodes[place]]]
                for word in range(len(shared)):
                    shared[word] &= holders[word]
            if len(weights) == 0:
                count = 0
                for word in range(len(shared)):
                    count += popcount(shared[word])
                totals[row] += count
            else:
                weight = 0.0
                for word in range(len(shared)):
                    bits = shared[word]
                    while bits:
                        weight += weights[start + 64 * word + popcount(~bits & (bits - one))]
                        bits &= bits - one
                totals[row] += weight


@kernel
def _add_nodes(offsets: IntArray, nodes: IntArray, among: IntArray, counts: IntArray) -> None:
    for basket in among:
        for place in range(offsets[basket], offsets[basket + 1]):
            counts[nodes[place]] += 1
