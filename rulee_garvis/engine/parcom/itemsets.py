"""The distinct itemsets of a rule set.

Both similarities see only a rule's nodes, not their sides. So clustering itemsets, each weighted by its
rules, has the same objective as clustering the rules, for far fewer pairs.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import IntArray, WordArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet


@dataclass(frozen=True, eq=False)
class Itemsets:
    """Itemsets in the order of their first rules."""

    used: IntArray  # the nodes in any rule
    members: Ragged  # each itemset's nodes, as positions in ``used``
    counts: IntArray  # the baskets that hold each
    weights: IntArray  # the rules made of each
    of_rule: IntArray

    @classmethod
    def of(cls, rules: RuleSet) -> Self:
        words = random_words(len(rules.nodes))
        of_rule, first, weights = group_equal(row_sums(rules.lhs, words) + row_sums(rules.rhs, words))
        nodes = rules.lhs.take(first).union(rules.rhs.take(first))
        is_used = np.bincount(nodes.values) > 0
        members = Ragged(nodes.offsets, (np.cumsum(is_used) - 1)[nodes.values])
        return cls(np.flatnonzero(is_used), members, rules.count[first], weights, of_rule)

    def __len__(self) -> int:
        return len(self.weights)


def random_words(n_nodes: int) -> WordArray:
    """A word for each node. The sums of two different sets of them agree by chance once in 2**64."""
    return np.random.default_rng(0).integers(2**64, size=n_nodes, dtype=np.uint64)


def row_sums(rows: Ragged, words: WordArray) -> WordArray:
    """For each row, the sum of its nodes' words."""
    sums = np.zeros(len(rows), np.uint64)
    _add_words(rows.offsets, rows.values, words, sums)
    return sums


def group_equal(keys: WordArray) -> tuple[IntArray, IntArray, IntArray]:
    """Each key's group, numbered by first appearance; then each group's first position, and its size."""
    groups = pd.factorize(keys)[0]
    is_first = np.diff(np.maximum.accumulate(groups), prepend=-1) > 0
    return groups, np.flatnonzero(is_first), np.bincount(groups)


@kernel
def _add_words(offsets: IntArray, nodes: IntArray, words: WordArray, sums: WordArray) -> None:
    for row in range(len(sums)):
        for place in range(offsets[row], offsets[row + 1]):
            sums[row] += words[nodes[place]]
