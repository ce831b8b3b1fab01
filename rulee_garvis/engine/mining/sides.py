"""Writing splits out as the columns of a rule set."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.compiled import kernel, lowest_bit, step
from rulee_garvis.engine.mining.eclat import COUNT, RANK, TO_PARENT
from rulee_garvis.engine.mining.itemsets import LONGEST_ITEMSET
from rulee_garvis.engine.mining.splits import ITEMSET, LHS_COUNT, RHS_COUNT, RIGHT, Splits
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.threads import map_chunks


class Columns(NamedTuple):
    lhs: Ragged
    rhs: Ragged
    count: IntArray  # type: ignore[assignment]
    lhs_count: IntArray
    rhs_count: IntArray


def write_columns(tree: IntArray, nodes: IntArray, runs: list[Splits], progress: Progress) -> Columns:
    """``nodes`` gives the node of each rank."""
    starts = np.cumsum([(0, 0, 0), *((len(run.table), run.lhs_cells, run.rhs_cells) for run in runs)], axis=0)
    n_rules, lhs_cells, rhs_cells = starts[-1]
    numbers = np.empty((5, n_rules + 1), np.int64)
    numbers[:, 0] = 0
    lhs, rhs = np.empty(lhs_cells, np.int32), np.empty(rhs_cells, np.int32)

    def write(run: int) -> None:
        scratch = np.empty((3, LONGEST_ITEMSET), np.int64)
        _write(tree, nodes, runs[run].table, tuple(starts[run]), scratch, lhs, rhs, numbers)

    map_chunks(write, range(len(runs)), progress, "Writing the rules")
    return Columns(Ragged(numbers[0], lhs), Ragged(numbers[1], rhs), *numbers[2:, 1:])


@kernel
def _write(
    tree: IntArray,
    nodes: IntArray,
    table: IntArray,
    starts: tuple[int, int, int],
    scratch: IntArray,
    lhs: IntArray,
    rhs: IntArray,
    numbers: IntArray,
) -> None:
    """After its leading 0, a row of ``numbers`` is a column: the two sides' ends, then the three counts."""
    rule, lhs_end, rhs_end = starts
    climbed, places, members = scratch[0], scratch[1], scratch[2]
    itemset, length = -1, 0
    for split in range(len(table)):
        if table[split, ITEMSET] != itemset:
            itemset = above = table[split, ITEMSET]
            length, distance = 0, 1
            while distance:
                climbed[uint64(length)] = nodes[uint64(tree[uint64(above), RANK])]
                distance = tree[uint64(above), TO_PARENT]
                length, above = length + 1, above - distance
            # Sort the nodes by id, by counting the smaller ones: there is no branch to guess wrongly.
            for height in range(length):
                place = 0
                for other in range(length):
                    place += climbed[other] < climbed[height]
                members[uint64(place)], places[uint64(length - 1 - height)] = climbed[height], place
        on_path, right = np.int64(table[split, RIGHT]), 0
        while on_path:
            right |= 1 << places[uint64(lowest_bit(on_path))]
            on_path &= on_path - 1
        lhs_end = _write_side(members, (1 << length) - 1 - right, lhs, lhs_end)
        rhs_end = _write_side(members, right, rhs, rhs_end)
        rule += 1
        column = uint64(rule)
        numbers[0, column], numbers[1, column], numbers[2, column] = lhs_end, rhs_end, tree[itemset, COUNT]
        numbers[3, column], numbers[4, column] = table[split, LHS_COUNT], table[split, RHS_COUNT]


@step
def _write_side(members: IntArray, chosen: int, side: IntArray, end: int) -> int:
    while chosen:
        side[uint64(end)] = members[uint64(lowest_bit(chosen))]
        end, chosen = end + 1, chosen & (chosen - 1)
    return end
