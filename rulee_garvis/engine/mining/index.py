"""Counting the nodes, ranking the frequent ones, and listing the baskets that hold each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import IntArray, WordArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.compiled import VECTOR_WORDS, kernel
from rulee_garvis.engine.mining.choices import choose_nodes, rank_nodes
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.mining.targets import relevant_baskets, resolve_targets
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import map_chunks
from rulee_garvis.engine.widening import with_ancestors

CELLS_PER_BLOCK = 2**19
MOST_BLOCKS = 16
COMMON_SHARE = 1 / 16  # a node in this share of the baskets gets a bitset over all of them


@dataclass(frozen=True)
class Census:
    """What is known before the support is chosen.

    Row ``i`` is ``values[starts[i]:ends[i]]``. The rows below ``n_relevant`` are the baskets that could
    support a wanted rule; when others follow, empty rows pad the relevant ones to a whole word of 64.
    """

    starts: IntArray
    ends: IntArray
    values: IntArray
    longest_row: int
    n_relevant: int
    blocks: list[slice]  # of rows, each starting at a whole word
    block_counts: IntArray  # blocks × nodes
    ranked: IntArray  # the nodes that a rule may use, commonest first, and a category before its children
    relevant_counts: IntArray  # of ``ranked``, in the relevant baskets
    ancestors: Ragged
    roles: IntArray
    is_targeted: bool
    n_nodes: int


@dataclass(frozen=True)
class Index:
    """The frequent nodes by rank. The commonest have a bitset over the rows, and the rest a list of rows."""

    census: Census
    min_count: int
    nodes: IntArray
    rank_of: IntArray  # ``len(nodes)`` for a node that is not frequent
    counts: IntArray
    roles: IntArray
    bitsets: WordArray
    holders: Ragged
    # From each row's start, its common ranks and then its others in order. Empty if all are common.
    ranks: IntArray


def take_census(baskets: Baskets, settings: MiningSettings, progress: Progress) -> Census:
    nodes = baskets.nodes
    targets = resolve_targets(nodes, settings)
    cells = with_ancestors(baskets.items, nodes.lineages, progress) if settings.all_levels else baskets.items
    offsets, values = cells.offsets, cells.values
    starts, ends, n_relevant = offsets[:-1], offsets[1:], len(baskets)
    if targets.groups:
        relevant = relevant_baskets(baskets, targets)
        padding = np.zeros(-relevant.sum() % 64, np.int64)
        starts, ends = (np.concatenate([edge[relevant], padding, edge[~relevant]]) for edge in (starts, ends))
        n_relevant = int(relevant.sum()) + len(padding)

    n_blocks = min(2 ** (len(values) // CELLS_PER_BLOCK).bit_length(), MOST_BLOCKS)
    cuts = {len(starts) * block // n_blocks // 64 * 64 for block in range(n_blocks)}
    edges = sorted(cuts | {n_relevant, len(starts)})
    blocks = [slice(*pair) for pair in pairwise(edges)]
    block_counts = np.zeros((len(blocks), len(nodes)), np.int64)

    def count_block(block: int) -> None:
        firsts, lasts = starts[blocks[block]], ends[blocks[block]]
        if not targets.groups:  # The rows lie end to end, and one long row is quicker to count.
            firsts, lasts = firsts[:1], lasts[-1:]
        _count_nodes(firsts, lasts, values, block_counts[block])

    map_chunks(count_block, range(len(blocks)), progress, "Counting items")
    counts = block_counts.sum(axis=0)
    choices = choose_nodes(nodes, counts, targets, settings.all_levels)
    ranked = rank_nodes(nodes, counts, choices.usable, settings.all_levels)
    return Census(
        starts=starts,
        ends=ends,
        values=values,
        longest_row=int((ends - starts).max(initial=0)),
        n_relevant=n_relevant,
        blocks=blocks,
        block_counts=block_counts,
        ranked=ranked,
        relevant_counts=block_counts[: edges.index(n_relevant)].sum(axis=0)[ranked],
        ancestors=choices.ancestors,
        roles=targets.roles,
        is_targeted=bool(targets.groups),
        n_nodes=choices.n_nodes,
    )


def build_index(census: Census, min_count: int, progress: Progress) -> Index:
    nodes = census.ranked[census.relevant_counts >= min_count]
    rank_of = np.full(len(census.roles), len(nodes), np.int32)
    rank_of[nodes] = np.arange(len(nodes))
    block_counts = census.block_counts.take(nodes, axis=1)
    counts = block_counts.sum(axis=0)
    n_common = np.count_nonzero(counts >= COMMON_SHARE * len(census.starts))
    bitsets = np.zeros((n_common, -(-len(census.starts) // (64 * VECTOR_WORDS)) * VECTOR_WORDS), np.uint64)
    block_counts[:, :n_common] = 0
    lengths = block_counts.sum(axis=0)
    holders = Ragged.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
    cursors = holders.offsets[:-1] + np.cumsum(block_counts, axis=0) - block_counts

    ranks = np.empty(len(census.values) if len(holders.values) else 0, np.int32)

    def fill_block(block: int) -> None:
        rows, firsts, lasts = census.blocks[block], cursors[block], cursors[block].copy()
        starts, ends = census.starts[rows], census.ends[rows]
        filled = np.empty(len(starts), np.int64)
        _note_holders(
            starts, ends, census.values, rows.start, rank_of, bitsets, lasts, holders.values, ranks, filled
        )
        _append_ranks(firsts, lasts, holders.values, rows.start, ranks, filled)

    map_chunks(fill_block, range(len(census.blocks)), progress, "Indexing the baskets")
    return Index(census, min_count, nodes, rank_of, counts, census.roles[nodes], bitsets, holders, ranks)


# Unsigned indices spare Numba its check for negative ones.


@kernel
def _count_nodes(starts: IntArray, ends: IntArray, values: IntArray, counts: IntArray) -> None:
    for row in range(len(starts)):
        cell, stop = uint64(starts[row]), uint64(ends[row])
        while cell < stop:
            counts[uint64(values[cell])] += 1
            cell += uint64(1)


@kernel
def _note_holders(
    starts: IntArray,
    ends: IntArray,
    values: IntArray,
    first_row: int,
    rank_of: IntArray,
    bitsets: WordArray,
    cursors: IntArray,
    holders: IntArray,
    ranks: IntArray,
    filled: IntArray,
) -> None:
    """Note each row in its nodes' bitsets or lists, and start its ``ranks`` with the common ones."""
    for place in range(len(starts)):
        row, end = first_row + place, starts[place]
        word, bit = uint64(row >> 6), uint64(1) << uint64(row & 63)
        cell, stop = uint64(starts[place]), uint64(ends[place])
        while cell < stop:
            rank = rank_of[uint64(values[cell])]
            cell += uint64(1)
            if rank < len(bitsets):
                bitsets[uint64(rank), word] |= bit
                if len(ranks):
                    ranks[uint64(end)] = rank
                    end += 1
            elif rank < len(cursors):
                holders[uint64(cursors[uint64(rank)])] = row
                cursors[uint64(rank)] += 1
        filled[place] = end


@kernel
def _append_ranks(
    firsts: IntArray, lasts: IntArray, holders: IntArray, first_row: int, ranks: IntArray, filled: IntArray
) -> None:
    """Go through the lists in order, so that the rest of each row comes out sorted."""
    for rank in range(len(firsts)):
        for holder in range(firsts[rank], lasts[rank]):
            place = uint64(holders[uint64(holder)] - first_row)
            ranks[uint64(filled[place])] = rank
            filled[place] += 1
