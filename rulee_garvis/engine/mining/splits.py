"""Splitting frequent itemsets into the two sides of confident rules.

Every subset of a frequent itemset is in the tree, so a side's count is looked up, never counted again.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.compiled import kernel, step
from rulee_garvis.engine.mining.eclat import COUNT, N_CHILDREN, RANK, TO_CHILDREN, TO_PARENT, Bounds
from rulee_garvis.engine.mining.itemsets import LONGEST_ITEMSET, bounds_of
from rulee_garvis.engine.mining.limits import Allowance, enlarged
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.mining.targets import MAY_LEFT, MAY_RIGHT, MEETS_LEFT, MEETS_RIGHT
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.threads import map_chunks, spans

# The columns of a table of splits. RIGHT has a bit for each place on the itemset's path, the root's lowest.
ITEMSET, RIGHT, LHS_COUNT, RHS_COUNT = range(4)
EMPTY = -1  # the itemset above the roots
ITEMSETS_PER_CHUNK = 2**14
STEPS_PER_CALL = 500_000


class Splits(NamedTuple):
    """A run of rules, and how many nodes their left and right sides hold in all."""

    table: IntArray
    lhs_cells: int
    rhs_cells: int


def find_splits(
    tree: IntArray, roles: IntArray, min_count: int, settings: MiningSettings, progress: Progress
) -> list[Splits]:
    """The rules of the itemsets in ``tree``, in its order. ``roles`` is by rank. Raises ``LimitError``."""
    bounds = bounds_of(settings, min_count)
    roots = np.flatnonzero(tree[:, TO_PARENT] == 0)
    required = (2 ** len(settings.lhs_contains) - 1, 2 ** len(settings.rhs_contains) - 1)
    rules = Allowance("rules", settings.max_rules)

    def split(span: slice) -> Splits:
        table = np.empty((8 * (span.stop - span.start), 4), np.int32)
        start, size, lhs_cells, rhs_cells = span.start, 0, 0, 0
        while start < span.stop:
            progress.check()
            scratch = np.full((LONGEST_ITEMSET + 3, LONGEST_ITEMSET), EMPTY, np.int64)
            start, found, lefts, rights, overflow = _split_itemsets(
                tree, roots, roles, required, bounds, start, span.stop, scratch, table[size:]
            )
            rules.spend(found)
            size, lhs_cells, rhs_cells = size + found, lhs_cells + lefts, rhs_cells + rights
            if overflow:
                table = enlarged(table, size, 4 * len(table))
        return Splits(table[:size], lhs_cells, rhs_cells)

    return map_chunks(split, spans(len(tree), ITEMSETS_PER_CHUNK), progress, "Forming rules")


@kernel
def _split_itemsets(
    tree: IntArray,
    roots: IntArray,
    roles: IntArray,
    required: tuple[int, int],
    bounds: Bounds,
    start: int,
    stop: int,
    scratch: IntArray,
    table: IntArray,
) -> tuple[int, int, int, int, bool]:
    """Fill ``table`` from the itemsets at ``start`` onwards, for a bounded time or until it is full.

    Returns the next itemset, the rules found, the nodes on their left and right, and whether it is full.
    """
    path, ranks, chosen, without = scratch[0], scratch[1], scratch[2], scratch[3:]
    size = lhs_cells = rhs_cells = steps = length = 0
    for itemset in range(start, stop):
        if steps > STEPS_PER_CALL:
            return itemset, size, lhs_cells, rhs_cells, False
        length = _visit(tree, roots, itemset, length, path, ranks, without)
        if length < 2 or (bounds.is_targeted and not _is_possible(roles, required, ranks, length, 0, -1)):
            continue

        # Try right sides depth first. Confidence only falls as one grows, so a failure ends its branch.
        count, most_right = tree[itemset, COUNT], min(bounds.max_rhs, length - 1)
        found = found_right = right = n_right = place = 0
        while place < length or n_right:
            if place == length:
                n_right -= 1
                place = chosen[n_right]
                right ^= 1 << place
            elif roles[ranks[place], MAY_RIGHT]:
                trial, steps = right | 1 << place, steps + 1
                lhs, rhs = without[length - 1, place], roots[ranks[place]]
                if n_right:
                    lhs, rhs = _both_sides(tree, roots, ranks, length, trial)
                if count / tree[lhs, COUNT] >= bounds.min_confidence:
                    if not bounds.is_targeted or _is_possible(roles, required, ranks, length, trial, 0):
                        if size + found == len(table):
                            return itemset, size, lhs_cells, rhs_cells, True
                        rule = uint64(size + found)
                        table[rule, ITEMSET], table[rule, RIGHT] = itemset, trial
                        table[rule, LHS_COUNT], table[rule, RHS_COUNT] = tree[lhs, COUNT], tree[rhs, COUNT]
                        found, found_right = found + 1, found_right + n_right + 1
                    if n_right + 1 < most_right and (
                        not bounds.is_targeted
                        or _is_possible(roles, required, ranks, length, trial, -2 << place)
                    ):
                        chosen[n_right] = place
                        right, n_right = trial, n_right + 1
            place += 1
        size, rhs_cells = size + found, rhs_cells + found_right
        lhs_cells += found * length - found_right
    return stop, size, lhs_cells, rhs_cells, False


@step
def _visit(
    tree: IntArray,
    roots: IntArray,
    itemset: int,
    length: int,
    path: IntArray,
    ranks: IntArray,
    without: IntArray,
) -> int:
    """Move on to ``itemset`` from the one before it, which had ``length`` nodes. Returns the new length.

    ``path`` and ``ranks`` lead from the root to the itemset, and ``without[depth, place]`` is ``path[depth]``
    less its node at ``place``. Neighbours share most of their path, so only its end is looked up afresh.
    """
    if length < 2 or itemset - tree[itemset, TO_PARENT] != path[length - 2]:
        length, above = 1, itemset
        while tree[above, TO_PARENT]:
            length, above = length + 1, above - tree[above, TO_PARENT]
    known, above = length, itemset
    while known and path[known - 1] != above:
        known -= 1
        path[known], ranks[known] = above, tree[above, RANK]
        above -= tree[above, TO_PARENT]
    for depth in range(known, length):
        for place in range(depth):
            without[depth, place] = _child(tree, roots, without[depth - 1, place], ranks[depth])
        without[depth, depth] = path[depth - 1] if depth else EMPTY
    return length


@step
def _both_sides(tree: IntArray, roots: IntArray, ranks: IntArray, length: int, right: int) -> tuple[int, int]:
    lhs = rhs = EMPTY
    for place in range(length):
        if right >> place & 1:
            rhs = _child(tree, roots, rhs, ranks[place])
        else:
            lhs = _child(tree, roots, lhs, ranks[place])
    return lhs, rhs


@step
def _child(tree: IntArray, roots: IntArray, parent: int, rank: int) -> int:
    """The itemset that adds ``rank`` to ``parent``, by binary search among its children."""
    if parent == EMPTY:
        return roots[rank]  # type: ignore[no-any-return]
    child, width = parent + tree[uint64(parent), TO_CHILDREN], tree[uint64(parent), N_CHILDREN]
    if rank < width:
        # Children often run from rank 0 with few gaps, and none lies further on than its rank.
        if tree[uint64(child + rank), RANK] == rank:
            return child + rank  # type: ignore[no-any-return]
        width = rank
    while width > 1:
        half = width >> 1
        child += half * (tree[uint64(child + half), RANK] <= rank)
        width -= half
    return child  # type: ignore[no-any-return]


@step
def _is_possible(
    roles: IntArray, required: tuple[int, int], ranks: IntArray, length: int, right: int, undecided: int
) -> bool:
    """Whether the targets could be met, with each place in neither mask on the left."""
    met_left = met_right = 0
    for place in range(length):
        rank = uint64(ranks[place])
        if (right | undecided) >> place & 1:
            met_right |= roles[rank, MEETS_RIGHT]
        elif not roles[rank, MAY_LEFT]:
            return False
        if not right >> place & 1:
            met_left |= roles[rank, MEETS_LEFT]
    return met_left == required[0] and met_right == required[1]
