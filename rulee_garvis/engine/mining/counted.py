"""Laying out itemsets that were counted elsewhere as the tree that ``eclat`` would have grown."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.mining.eclat import COUNT, N_CHILDREN, RANK, TO_CHILDREN, TO_PARENT
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged


class Counted(NamedTuple):
    """Itemsets of node ids, in any order, with every subset of each."""

    itemsets: Ragged
    counts: IntArray


class _Level(NamedTuple):
    """The itemsets of one length, in order of parent and then rank."""

    parents: IntArray  # places in the level above
    ranks: IntArray
    counts: IntArray


def tree_of(
    counted: Counted, min_count: int, ranked: IntArray, ancestors: Ragged, progress: Progress
) -> IntArray:
    """The tree of the itemsets that reach ``min_count`` and hold no node together with its ancestor.

    ``ranked`` has the nodes that reach ``min_count``, a category before its children.
    """
    n_ranks, lengths = len(ranked), np.where(counted.counts >= min_count, counted.itemsets.lengths, 0)
    rank_of = np.full(len(ancestors), -1, np.int32)
    rank_of[ranked] = np.arange(n_ranks)
    lower, upper = rank_of[ancestors.owners].astype(np.int64), rank_of[ancestors.values]
    related = (lower * n_ranks + upper)[(lower >= 0) & (upper >= 0)]

    levels: list[_Level] = []
    keys: list[IntArray] = []  # for each level, parent × n_ranks + rank, ascending
    longest = int(lengths.max(initial=0))
    for length in range(1, longest + 1):
        progress.report("Arranging the itemsets", (length - 1) / longest)
        rows = np.flatnonzero(lengths == length)
        paths = -np.sort(-rank_of[counted.itemsets.take(rows).values].reshape(-1, length))
        if len(related):
            for first, second in zip(*np.triu_indices(length, 1), strict=True):
                apart = ~np.isin(paths[:, first].astype(np.int64) * n_ranks + paths[:, second], related)
                paths, rows = paths[apart], rows[apart]
        parents = np.zeros(len(rows), np.int64)
        for depth, known in enumerate(keys):
            parents = np.searchsorted(known, parents * n_ranks + paths[:, depth])
        key = parents * n_ranks + paths[:, -1]
        order = np.argsort(key)
        keys.append(key[order])
        levels.append(_Level(parents[order], paths[order, -1], counted.counts[rows[order]]))
    return _lay_out(levels) if levels else np.empty((0, 5), np.int32)


def _lay_out(levels: list[_Level]) -> IntArray:
    """An itemset's descendants lie together: its children, and then the descendants of each in turn."""
    descendants = [np.zeros(len(level.ranks), np.int64) for level in levels]
    for depth in range(len(levels) - 1, 0, -1):
        np.add.at(descendants[depth - 1], levels[depth].parents, descendants[depth] + 1)

    tree = np.zeros((sum(len(level.ranks) for level in levels), 5), np.int32)
    rows = _sums_before(descendants[0] + 1)
    starts = rows + 1  # of each itemset's descendants
    tree[rows, RANK], tree[rows, COUNT] = levels[0].ranks, levels[0].counts
    for level, below in zip(levels[1:], descendants[1:], strict=True):
        parents = level.parents
        n_children = np.bincount(parents, minlength=len(rows))
        tree[rows, TO_CHILDREN], tree[rows, N_CHILDREN] = starts - rows, n_children
        eldest, before = _sums_before(n_children)[parents], _sums_before(below)
        children = starts[parents] + np.arange(len(parents)) - eldest
        tree[children, RANK], tree[children, COUNT] = level.ranks, level.counts
        tree[children, TO_PARENT] = children - rows[parents]
        rows, starts = children, (starts + n_children)[parents] + before - before[eldest]
    return tree


def _sums_before(numbers: IntArray) -> IntArray:
    return np.asarray(np.cumsum(numbers) - numbers)
