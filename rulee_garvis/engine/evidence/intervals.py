"""95% intervals for a rule's confidence and lift."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.rules import Rule

Z = NormalDist().inv_cdf(0.975)


def wilson(hits: ArrayLike, trials: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Wilson's score interval for each share ``hits / trials``. With no trials it is 0 to 1."""
    hits, trials = np.asarray(hits, float), np.asarray(trials, float)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    margin = Z * np.sqrt(hits * (trials - hits) / np.maximum(trials, 1) + Z**2 / 4) / (trials + Z**2)
    return np.where(hits == 0, 0.0, centre - margin), np.where(hits == trials, 1.0, centre + margin)


def confidence_interval(rule: Rule) -> tuple[float, float]:
    """Wilson's interval."""
    low, high = wilson(rule.count, rule.lhs_count)
    return float(low), float(high)


def lift_interval(rule: Rule) -> tuple[float, float]:
    """The delta method on log lift, with half a basket added to each of the four cells (Haldane-Anscombe).

    It is widened, if need be, to hold the observed lift. If a side never occurs, it is 0 to infinity.
    """
    if not rule.lhs_count or not rule.rhs_count:
        return 0.0, math.inf
    both, left, right, n = rule.count + 0.5, rule.lhs_count + 1, rule.rhs_count + 1, rule.n_baskets + 2
    variance = 1 / both - 1 / left - 1 / right + 2 * both / (left * right) - 1 / n
    centre, spread = both * n / (left * right), math.exp(Z * math.sqrt(max(variance, 0)))
    observed = rule.count * rule.n_baskets / (rule.lhs_count * rule.rhs_count)
    return min(centre / spread, observed), max(centre * spread, observed)
