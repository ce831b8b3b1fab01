"""The limits, and finding the support for "about N rules"."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.generate import dense_records, retail
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from tests.builders import as_dict, brute_force_rules, make_baskets
from tests.engine.mining.oracle import basket_rows, confidences

FORTY = [f"item {number}" for number in range(40)]


@given(basket_rows(), st.integers(1, 60), confidences, st.integers(1, 2))
def test_about_gives_the_best_supported_with_ties(rows, wanted, min_confidence, max_rhs):
    every = brute_force_rules(rows, 1, min_confidence, max_rhs=max_rhs)
    best = sorted((counts[0] for counts in every.values()), reverse=True)[:wanted]
    last = best[-1] if len(best) == wanted else 1
    rules = mine(
        make_baskets(rows), MiningSettings(about=wanted, min_confidence=min_confidence, max_rhs=max_rhs)
    )
    assert as_dict(rules) == {rule: counts for rule, counts in every.items() if counts[0] >= last}
    assert rules.thresholds.min_count == last
    assert rules.selection is None


@pytest.mark.parametrize("make", [retail, dense_records])
@pytest.mark.parametrize("levels", [{}, {"all_levels": True, "min_interest": 1.1, "max_length": 4}])
def test_the_default_is_about_a_thousand_and_can_be_repeated_from_its_count(make, levels):
    baskets = make(5000)
    settings = (
        MiningSettings(**levels) if baskets.nodes.has_taxonomy else MiningSettings(max_rhs=1 + len(levels))
    )
    rules = mine(baskets, settings)
    min_count = rules.thresholds.min_count
    assert np.count_nonzero(rules.count > min_count) < 1000 <= len(rules)
    assert list(as_dict(rules).items()) == list(
        as_dict(mine(baskets, replace(settings, min_count=min_count))).items()
    )


def test_about_leaves_out_a_huge_tie():
    rules = mine(make_baskets([["fig", "oat"]] * 90 + [FORTY] * 50), MiningSettings())
    assert len(rules) == 2
    assert rules.thresholds.min_count == 51


def test_about_gives_a_large_tie_when_there_is_nothing_else():
    assert len(mine(make_baskets([FORTY[:15]]), MiningSettings(max_length=15))) == 15 * 2**14 - 15


@pytest.mark.parametrize("support", [{"min_count": 1}, {}])
def test_one_basket_of_forty_items_is_refused_at_the_rule_limit(support):
    with pytest.raises(InputError, match=r"more than 5,000,000 rules.*lower max_length"):
        mine(make_baskets([FORTY]), MiningSettings(max_length=40, **support))


def test_the_splits_of_one_itemset_can_meet_the_limit():
    with pytest.raises(InputError, match="more than 100,000 rules"):
        mine(
            make_baskets([FORTY[:16]]),
            MiningSettings(min_count=1, max_length=16, max_rhs=15, max_rules=100_000),
        )


@pytest.mark.parametrize("make", [retail, dense_records])
@pytest.mark.parametrize(("limit", "words"), [("max_rules", "rules"), ("max_itemsets", "frequent itemsets")])
def test_the_suggested_support_fits(make, limit, words):
    baskets, settings = make(3000), MiningSettings(min_count=1, **{limit: 5000})
    with pytest.raises(InputError, match=f"more than 5,000 {words}.*raise {limit}") as refusal:
        mine(baskets, settings)
    support, count = re.search(r"support of ([\d.]+) \(min_count=(\d+)\)", str(refusal.value)).groups()
    assert len(mine(baskets, replace(settings, min_count=int(count)))) > 0
    assert len(mine(baskets, replace(settings, min_count=None, min_support=float(support)))) > 0


@given(basket_rows(), confidences)
def test_a_limit_is_the_most_that_is_allowed(rows, min_confidence):
    rows = [*rows, ["x", "y"]]
    baskets, n_rules = make_baskets(rows), len(brute_force_rules(rows, 1, min_confidence))
    settings = MiningSettings(min_count=1, min_confidence=min_confidence, max_rules=n_rules)
    assert len(mine(baskets, settings)) == n_rules
    with pytest.raises(InputError, match="the limit"):
        mine(baskets, replace(settings, max_rules=n_rules - 1))


@pytest.mark.parametrize("support", [{"min_count": 1}, {}])
def test_a_refusal_says_when_the_support_that_fits_gives_no_rule(support):
    coin_tosses = np.random.default_rng(0).random((2000, 20)) < 0.5
    baskets = make_baskets([[FORTY[item] for item in np.flatnonzero(row)] for row in coin_tosses])
    with pytest.raises(InputError, match=r"fits, but gives no rule\. Lower min_confidence"):
        mine(baskets, MiningSettings(min_confidence=0.9, max_itemsets=1000, **support))
