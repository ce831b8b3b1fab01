"""Counting given itemsets and rules in the baskets."""

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet, Thresholds


def baskets_holding(baskets: Baskets, itemset: IntArray) -> IntArray:
    """The ids of the baskets that hold every node of ``itemset``."""
    lists = sorted((baskets.holders[node] for node in itemset), key=len)
    held = lists[0] if lists else np.arange(len(baskets), dtype=np.int32)
    for other in lists[1:]:
        held = held[np.isin(held, other, kind="table")]
    return held


def count_itemsets(baskets: Baskets, itemsets: Ragged, progress: Progress | None = None) -> IntArray:
    """How many baskets hold each itemset."""
    return np.array([len(baskets_holding(baskets, itemset)) for itemset in itemsets], np.int64)


def count_rules(
    baskets: Baskets, lhs: Ragged, rhs: Ragged, thresholds: Thresholds, progress: Progress | None = None
) -> RuleSet:
    """The rules with these sides, given in the ids of ``baskets.nodes``, counted in the baskets."""
    counts = count_itemsets(baskets, Ragged.concatenate([lhs.union(rhs), lhs, rhs]), progress)
    count, lhs_count, rhs_count = counts.reshape(3, len(lhs))
    return RuleSet(baskets.nodes, lhs, rhs, count, lhs_count, rhs_count, len(baskets), thresholds, baskets)
