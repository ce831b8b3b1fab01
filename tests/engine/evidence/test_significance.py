from itertools import product

import numpy as np
import pytest
from scipy.stats import fisher_exact

from rulee_garvis.engine.evidence.significance import fisher_two_sided, holm


def test_fisher_agrees_with_scipy():
    rng = np.random.default_rng(0)
    tables = list(product(range(4), repeat=4))
    for size in (30, 1000, 10**6):
        for _ in range(40):
            trials = rng.integers(1, size, 2)
            hits = rng.binomial(trials, (rng.random() + rng.normal(0, 2 / size**0.5, 2)).clip(0, 1))
            tables.append((hits[0], trials[0] - hits[0], hits[1], trials[1] - hits[1]))
    tables += [(400, 0, 0, 400), (10**6, 0, 0, 10**6), (490, 510, 510, 490)]
    a, b, c, d = np.array(tables).T
    expected = [fisher_exact(np.reshape(table, (2, 2))).pvalue for table in tables]
    assert fisher_two_sided(a, a + b, c, c + d) == pytest.approx(expected, rel=1e-6, abs=1e-280)


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6, 0.9])) == pytest.approx([0.12, 0.05, 0.12, 1, 1])
