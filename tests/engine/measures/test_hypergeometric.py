from math import comb, log

import numpy as np
import pytest
from scipy import stats

from rulee_garvis.engine.measures import values
from rulee_garvis.engine.measures.contingency import Contingency, evaluate
from rulee_garvis.engine.measures.hypergeometric import log_upper_tail, quantile_99
from tests.engine.measures.tables import every_table, rules_of_cells


def ways(total, lhs, rhs, counts):
    return sum(comb(rhs, count) * comb(total - rhs, lhs - count) for count in counts)


@pytest.mark.parametrize("total", [1, 2, 9, 25])
def test_every_small_table_against_whole_numbers(total):
    cells = every_table(total)
    rules = rules_of_cells(cells)
    quantiles = evaluate(quantile_99, Contingency.of(rules))
    for row, (n11, n10, n01, _) in enumerate(cells):
        lhs, rhs = n11 + n10, n11 + n01
        fewer, everything = ways(total, lhs, rhs, range(n11)), comb(total, lhs)
        assert values(rules, "fisher_p")[row] == pytest.approx((everything - fewer) / everything, 1e-11, 0)
        assert values(rules, "hyper_confidence")[row] == pytest.approx(fewer / everything, 1e-11, 0)
        enough = (k for k in range(lhs + 1) if 100 * ways(total, lhs, rhs, range(k + 1)) >= 99 * everything)
        assert quantiles[row] == next(enough)


def test_a_tail_of_exactly_one_in_a_hundred():
    assert evaluate(quantile_99, Contingency.of(rules_of_cells((1, 0, 0, 99))))[0] == 0


def tables_near_chance(total, size):
    random = np.random.default_rng(total)
    lhs, rhs = (total * random.random((2, size)) ** 2).astype(np.int64) + 1
    spread = np.sqrt(lhs / total * rhs * (1 - lhs / total) * (1 - rhs / total))
    n11 = np.rint(lhs / total * rhs + spread * random.normal(0, 5, size)).astype(np.int64)
    n11 = n11.clip(np.maximum(lhs + rhs - total, 0), np.minimum(lhs, rhs))
    return rules_of_cells(np.column_stack([n11, lhs - n11, rhs - n11, total - lhs - rhs + n11]))


@pytest.mark.parametrize(
    ("total", "tolerance"), [(1000, 1e-10), (50_000, 1e-9), (10**6, 2e-6), (10**8, 2e-6)]
)
def test_agrees_with_scipy(total, tolerance):
    rules = tables_near_chance(total, 200 if total < 10**7 else 12)
    chance = stats.hypergeom(total, rules.lhs_count, rules.rhs_count)
    np.testing.assert_allclose(values(rules, "fisher_p"), chance.sf(rules.count - 1), rtol=tolerance)
    np.testing.assert_allclose(values(rules, "hyper_confidence"), chance.cdf(rules.count - 1), rtol=tolerance)
    quantiles = evaluate(quantile_99, Contingency.of(rules))
    assert (chance.sf(quantiles) <= 0.01).all()
    assert (chance.sf(quantiles - 1) > 0.01).all()


def test_the_centre_of_a_wide_distribution():
    rules = rules_of_cells(
        [(250_000 + step, 250_001 - step, 250_001 - step, 250_000 + step) for step in (0, 1, 2)]
    )
    expected = stats.hypergeom(1_000_002, 500_001, 500_001).sf(rules.count - 1)
    np.testing.assert_allclose(values(rules, "fisher_p"), expected, rtol=1e-7)


def test_the_logarithm_outlasts_underflow():
    found = evaluate(log_upper_tail, Contingency.of(rules_of_cells((2000, 0, 0, 8000))))
    assert found[0] == pytest.approx(-log(comb(10_000, 2000)), rel=1e-12)


@pytest.mark.parametrize("cells", [(12, 9, 2501, 7313), (3, 40, 50, 7), (1, 1, 1, 1)])
def test_the_tests_that_scipy_has(cells):
    rules, table = rules_of_cells(cells), np.reshape(cells, (2, 2))
    fisher = stats.fisher_exact(table, alternative="greater")
    assert values(rules, "fisher_p")[0] == pytest.approx(fisher.pvalue)
    assert values(rules, "odds_ratio")[0] == pytest.approx(fisher.statistic)
    assert values(rules, "chi_squared")[0] == pytest.approx(stats.chi2_contingency(table, False).statistic)
