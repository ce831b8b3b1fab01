"""The measures that ask whether a rule is real, new or worth money.

Their kernels are imported at the first call, so that reading the table of measures does not load Numba.
"""

import math

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray
from rulee_garvis.engine.measures.contingency import Contingency, evaluate
from rulee_garvis.engine.rules import RuleSet, Thresholds


def log_fisher_p(table: Contingency) -> FloatArray:
    from rulee_garvis.engine.measures.hypergeometric import log_upper_tail

    return log_upper_tail(table)


def hyper_lift(table: Contingency) -> FloatArray:
    from rulee_garvis.engine.measures.hypergeometric import quantile_99

    return table.n11 / quantile_99(table)


def p_adjusted(rules: RuleSet) -> FloatArray:
    # In logarithms: the number of candidates can overflow, and Fisher's p underflow.
    lengths = rules.lengths
    log_candidates = np.zeros(lengths.max(initial=0) + 1)
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        log_candidates[length] = math.log(_candidates(rules.thresholds, length))
    return np.exp(np.minimum(evaluate(log_fisher_p, Contingency.of(rules)) + log_candidates[lengths], 0))


def _candidates(search: Thresholds, length: int) -> int:
    """The rules of this length that the search could have found, times the lengths that it tried."""
    splits = sum(math.comb(length, size) for size in range(1, min(search.max_rhs, length - 1) + 1))
    return math.comb(max(search.n_nodes, length), length) * splits * (max(search.max_length, length) - 1)


def improvement(rules: RuleSet) -> FloatArray:
    from rulee_garvis.engine.related import redundancy

    return redundancy.improvement(rules)


def redundant(rules: RuleSet) -> BoolArray:
    from rulee_garvis.engine.related import redundancy

    return redundancy.redundant(rules)


def revenues(rules: RuleSet) -> tuple[FloatArray, FloatArray]:
    """What each rule earned, and what is at stake. One pass over the baskets gives both."""
    from rulee_garvis.engine.evidence.revenue import revenue

    if "measures.revenues" not in rules.cache:
        rules.cache["measures.revenues"] = revenue(rules)
    earned, at_stake = rules.cache["measures.revenues"]
    return earned, at_stake
