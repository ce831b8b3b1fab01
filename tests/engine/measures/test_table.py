"""The formulas, against arules, mlxtend and their definitions in exact arithmetic."""

import math
import subprocess
import sys
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.measures import MEASURES, resolve, values
from tests.engine.measures.tables import every_table, rules_of_cells

ROOT = Path(__file__).parents[3]
# Groceries rules, measured by arules 1.7.14.
ARULES = pd.read_csv(ROOT / "tests/reference/measures-groceries.csv")
ARULES_CELLS = ["table.n11", "table.n10", "table.n01", "table.n00"]
# Ten tables after Tan, Kumar and Srivastava, measured to five digits by the formulas in docs/measures.md.
TAN = pd.read_csv(ROOT / "tests/reference/measures-tan.csv", index_col="table")
OF_COUNTS = [name for name, measure in MEASURES.items() if measure.from_counts]

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("name", ARULES.columns.drop(ARULES_CELLS))
def test_agrees_with_arules(name):
    ours, known = values(rules_of_cells(ARULES[ARULES_CELLS]), name), ARULES[name].notna()
    np.testing.assert_allclose(ours[known], ARULES[name][known], rtol=1e-9)
    assert not np.isnan(ours).any()  # where arules has no value, there is a limit


@pytest.mark.parametrize("name", TAN.columns[4:])
def test_agrees_on_the_tables_of_tan(name):
    np.testing.assert_allclose(values(rules_of_cells(TAN.iloc[:, :4]), name), TAN[name], rtol=5e-5)


def by_definition(cells):
    """The formulas as they are written, to sixty digits."""
    with localcontext(prec=60):
        n11, n10, n01, n00 = map(Decimal, cells)
        n = n11 + n10 + n01 + n00
        s, a, b = n11 / n, (n11 + n10) / n, (n11 + n01) / n
        c, d, odds = s / a, (b - s) / (1 - a), n11 * n00 / (n10 * n01)
        po, pe = s + n00 / n, a * b + (1 - a) * (1 - b)
        phi = (s - a * b) / (a * b * (1 - a) * (1 - b)).sqrt()
        entropy_a, entropy_b, joint = (
            -sum(share * share.ln() for share in shares)
            for shares in ([a, 1 - a], [b, 1 - b], [n11 / n, n10 / n, n01 / n, n00 / n])
        )
        return {
            "lift": s / (a * b),
            "leverage": s - a * b,
            "conviction": (1 - b) / (1 - c),
            "certainty": (c - b) / (1 - b),
            "gini": a * (c**2 + (1 - c) ** 2) + (1 - a) * (d**2 + (1 - d) ** 2) - b**2 - (1 - b) ** 2,
            "phi": phi,
            "kappa": (po - pe) / (1 - pe),
            "odds_ratio": odds,
            "yule_q": (odds - 1) / (odds + 1),
            "yule_y": (odds.sqrt() - 1) / (odds.sqrt() + 1),
            "collective_strength": po / pe * (1 - pe) / (1 - po),
            "klosgen": s.sqrt() * (c - b),
            "j_measure": s * (c / b).ln() + (a - s) * ((1 - c) / (1 - b)).ln(),
            "mutual_information": (entropy_a + entropy_b - joint) / min(entropy_a, entropy_b),
            "kulczynski": (s / a + s / b) / 2,
            "zhang": (s - a * b) / max(s * (1 - a), a * (b - s)),
            "relative_risk": c / d,
            "confidence_difference": c - d,
            "lerman": n.sqrt() * (s - a * b) / (a * b).sqrt(),
            "implication_index": (n10 - n * a * (1 - b)) / (n * a * (1 - b)).sqrt(),
            "chi_squared": n * phi**2,
        }


@given(st.tuples(*[st.integers(1, 50) | st.integers(1, 500_000_000)] * 4))
def test_no_overflow_or_cancellation_up_to_two_billion_baskets(cells):
    rules = rules_of_cells(cells)
    for name, exact in by_definition(cells).items():
        assert values(rules, name)[0] == pytest.approx(float(exact), rel=1e-11, abs=1e-45), name


def test_a_link_of_one_basket_in_a_hundred_million_keeps_its_digits():
    cells = (25_000_001, 24_999_999, 24_999_999, 25_000_001)
    for name, exact in by_definition(cells).items():
        assert values(rules_of_cells(cells), name)[0] == pytest.approx(float(exact), rel=1e-12, abs=0), name


@pytest.mark.parametrize("scale", [1, 7, 1_000_003, 19_999_999])
def test_independence_is_exact(scale):
    rules = rules_of_cells(np.array([21, 9, 49, 21]) * scale)
    for name in ["lift", "conviction", "odds_ratio", "collective_strength", "relative_risk"]:
        assert values(rules, name)[0] == 1, name
    zeros = "leverage phi kappa certainty added_value gini yule_q yule_y klosgen j_measure mutual_information"
    for name in [*zeros.split(), "zhang", "lerman", "implication_index", "chi_squared"]:
        assert str(values(rules, name)[0]) == "0.0", name


@given(st.integers(1, 19_999_999))
def test_a_round_value_equals_the_decimal_that_is_typed(scale):
    rules = rules_of_cells(np.array([33, 7, 42, 18]) * scale)
    assert [values(rules, name)[0] for name in ("support", "confidence", "lift")] == [0.33, 0.825, 1.1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((2, 0, 2, 0), {"conviction": math.nan, "phi": math.nan, "odds_ratio": math.nan, "j_measure": 0}),
        ((2, 0, 2, 1), {"conviction": math.inf, "sebag": math.inf, "yule_q": 1, "yule_y": 1, "certainty": 1}),
        ((3, 0, 0, 4), {"mutual_information": 1, "phi": 1, "kappa": 1, "collective_strength": math.inf}),
        ((0, 3, 4, 0), {"lift": 0, "phi": -1, "yule_y": -1, "zhang": -1, "fisher_p": 1}),
        ((0, 0, 3, 4), {"confidence": math.nan, "lift": math.nan, "support": 0, "hyper_lift": math.nan}),
    ],
)
def test_limits(cells, expected):
    np.testing.assert_equal({name: values(rules_of_cells(cells), name)[0] for name in expected}, expected)


@pytest.mark.parametrize("name", OF_COUNTS)
def test_stays_in_its_range(name):
    for total in (0, 1, 2, 12):
        found = values(rules_of_cells(every_table(total)), name)
        assert not ((found < MEASURES[name].low) | (found > MEASURES[name].high)).any()


def test_no_two_measures_share_a_name():
    for measure in MEASURES.values():
        assert all(resolve(name) is measure for name in (measure.name, *measure.aliases))
    assert len({measure.label for measure in MEASURES.values()}) == len(MEASURES)


def test_reading_the_table_loads_nothing_heavy():
    code = "import sys, rulee_garvis.engine.measures; print({'numba', 'scipy.stats'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
