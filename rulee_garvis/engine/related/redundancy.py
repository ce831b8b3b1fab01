"""Rules that say no more than another rule in the set.

The three columns are defined on the whole mined, generalized or imported set: a filter does not change them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.counting import distinct_rows, known_ids
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.related.subsets import best_subsets
from rulee_garvis.engine.rules import Rule, RuleSet


def redundant(rules: RuleSet) -> BoolArray:
    """Whether another rule has a subset of each side, and the same ``count`` and ``lhs_count``."""
    return _on_whole_set(rules, _redundant)


def improvement(rules: RuleSet) -> FloatArray:
    """Confidence less the best among the rules with the same right side and a part of the left, if any."""
    return _on_whole_set(rules, _improvement)


def weaker_mirror(rules: RuleSet) -> BoolArray:
    """Whether the set has the rule's reverse with a higher confidence, or an equal one in an earlier row."""
    return _on_whole_set(rules, _weaker_mirror)


def redundant_with(rules: RuleSet, rule: Rule) -> tuple[IntArray, IntArray]:
    """The rows that make ``rule`` redundant, and the rows that it makes redundant."""
    rows = np.flatnonzero((rules.count == rule.count) & (rules.lhs_count == rule.lhs_count))
    within, around = np.ones((2, len(rows)), bool)
    for side, keys in zip((rules.lhs.take(rows), rules.rhs.take(rows)), rule.key, strict=True):
        shared = side.count_of(rules.nodes.mask(known_ids(rules.nodes, keys)))
        within &= shared == side.lengths
        around &= shared == len(keys)
    return rows[within & ~around], rows[around & ~within]


def _on_whole_set(rules: RuleSet, compute: Callable[[RuleSet], NDArray[Any]]) -> NDArray[Any]:
    whole = rules.selection.whole if rules.selection else rules
    if compute.__name__ not in whole.cache:
        whole.cache[compute.__name__] = compute(whole)
    column: NDArray[Any] = whole.cache[compute.__name__]
    return column[rules.selection.rows] if rules.selection else column.copy()


def _redundant(rules: RuleSet) -> BoolArray:
    same_counts, _ = pd.factorize(rules.count * (rules.n_baskets + 1) + rules.lhs_count)
    both_sides = rules.lhs.union(Ragged(rules.rhs.offsets, rules.rhs.values + len(rules.nodes)))
    return best_subsets(both_sides, same_counts, np.zeros(len(rules))) >= 0


def _improvement(rules: RuleSet) -> FloatArray:
    same_rhs, _ = distinct_rows(rules.rhs)
    best = best_subsets(rules.lhs, same_rhs, rules.count / np.maximum(rules.lhs_count, 1))
    best_count = np.where(best < 0, 0, rules.count[best])
    best_lhs_count = np.where(best < 0, 1, rules.lhs_count[best])
    # One division of whole numbers, so that a tie is exactly 0 and 3/5 − 1/2 is exactly 0.1.
    lead = rules.count * best_lhs_count - best_count * rules.lhs_count
    with np.errstate(invalid="ignore"):
        return np.asarray(lead / (rules.lhs_count * best_lhs_count))


def _weaker_mirror(rules: RuleSet) -> BoolArray:
    # Only a rule whose left side is no longer than some right side can have a mirror.
    rows = np.flatnonzero(rules.lhs.lengths <= rules.rhs.lengths.max(initial=0))
    short = rules.take(rows)
    mirror = short.find_sides(short.rhs, short.lhs)
    lead = short.count * short.lhs_count[mirror] - short.count[mirror] * short.lhs_count
    weaker = np.zeros(len(rules), bool)
    weaker[rows] = (mirror >= 0) & ((lead < 0) | ((lead == 0) & (mirror < np.arange(len(rows)))))
    return weaker
