import math

import numpy as np
import pytest
from scipy.stats import binomtest

from rulee_garvis.engine.evidence.intervals import confidence_interval, lift_interval
from rulee_garvis.engine.rules import Rule


def counted(*counts):
    return Rule((), (), *map(int, counts))


@pytest.mark.parametrize(
    ("hits", "trials"), [(0, 1), (0, 40), (3, 4), (99, 170), (25, 25), (10**6, 3 * 10**6)]
)
def test_confidence_agrees_with_scipy(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert confidence_interval(counted(hits, trials, hits, trials)) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(
    ("n", "left", "right", "lift"),
    [
        (10_000, 0.017, 0.26, 2.3),
        (10_000, 0.002, 0.25, 2),
        (10_000, 0.01, 0.01, 10),
        (10_000, 0.05, 0.05, 0.3),
        (50_000, 0.6, 0.9, 1.02),
        (500, 0.1, 0.3, 3),
        (100, 0.3, 0.4, 1),
    ],
)
def test_lift_interval_covers_the_truth_about_95_times_in_100(n, left, right, lift):
    both = lift * left * right
    tables = np.random.default_rng(0).multinomial(n, [both, left - both, right - both, 0], size=4000)
    intervals = [lift_interval(counted(ab, ab + a, ab + b, n)) for ab, a, b, _ in tables]
    assert 0.93 <= np.mean([low <= lift <= high for low, high in intervals]) <= 0.98


@pytest.mark.parametrize(
    "counts", [(0, 5, 5, 20), (5, 5, 5, 20), (5, 5, 20, 20), (1, 1, 1, 1), (1, 1, 1, 10**6)]
)
def test_lift_interval_holds_the_observed_lift(counts):
    low, high = lift_interval(counted(*counts))
    assert 0 <= low <= counts[0] * counts[3] / (counts[1] * counts[2]) <= high < math.inf


def test_a_left_side_that_never_occurs_says_nothing():
    assert confidence_interval(counted(0, 0, 5, 20)) == (0, 1)
    assert lift_interval(counted(0, 0, 5, 20)) == (0, math.inf)
