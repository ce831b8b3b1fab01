"""The GARVis and evidence algorithms on the sample data."""

from dataclasses import replace

import numpy as np
import pytest

from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.evidence.compare import compare
from rulee_garvis.engine.evidence.groups import subset
from rulee_garvis.engine.generalize import generalize
from rulee_garvis.engine.measures import values
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.related.redundancy import improvement, redundant
from rulee_garvis.formats import read_baskets
from tests.builders import SAMPLES, as_dict

DEEP = MiningSettings(min_support=0.001, min_confidence=0.5, max_length=10)
SAMPLE = MiningSettings(min_support=0.005, min_confidence=0.1, max_length=5)


@pytest.fixture(scope="module")
def groceries():
    return read_baskets(SAMPLES / "groceries.csv", taxonomy=SAMPLES / "groceries-taxonomy.csv")


def redundancy_counts(rules):
    return len(rules), redundant(rules).sum(), (improvement(rules) <= 0).sum()


def test_redundancy_in_groceries(groceries):
    assert redundancy_counts(mine(groceries, DEEP)) == (5668, 2, 572)


def test_redundancy_in_adult():
    settings = MiningSettings(min_support=0.1, min_confidence=0.5, max_length=5)
    assert redundancy_counts(mine(read_baskets(SAMPLES / "adult.csv.gz"), settings)) == (6508, 62, 5474)


def test_counting_agrees_with_the_miner_at_all_levels(groceries):
    rules = mine(groceries, replace(SAMPLE, min_support=0.02, all_levels=True))
    assert as_dict(count_rules(groceries, rules.lhs, rules.rhs, rules.thresholds)) == as_dict(rules)


def test_generalizing_groceries_loses_no_rule(groceries):
    rules = mine(groceries, SAMPLE)
    general = generalize(rules)
    members = general.sources.members
    kept = general.take(np.flatnonzero(members.lengths == 0))
    assert len(general) < len(rules) == 1574
    assert sorted([*members.values, *rules.find_sides(kept.lhs, kept.rhs)]) == list(range(len(rules)))
    assert (general.count[members.owners] >= rules.count[members.values]).all()
    assert values(general, "confidence").min() >= 0.1


@pytest.mark.parametrize("seed", range(3))
def test_the_chance_filter_leaves_next_to_nothing_of_shuffled_baskets(groceries, seed):
    rng, n = np.random.default_rng(seed), len(groceries)
    counts = groceries.node_counts[: groceries.nodes.n_items]
    holders = np.concatenate([rng.choice(n, count, replace=False) for count in counts])
    shuffled = replace(
        groceries, items=Ragged.from_pairs(holders, np.repeat(np.arange(len(counts)), counts), n)
    )
    settings = replace(SAMPLE, min_support=0.001)
    for rules in (mined := mine(shuffled, settings), generalize(mined)):
        assert len(rules) > 1000
        assert (values(rules, "p_adjusted") <= 0.05).sum() <= 2
    assert (values(mine(groceries, settings), "p_adjusted") <= 0.05).sum() > 1000


@pytest.mark.parametrize("settings", [DEEP, SAMPLE])
def test_rules_mined_from_a_random_half_do_not_change_in_the_other(groceries, settings):
    halves = np.array_split(np.random.default_rng(0).permutation(len(groceries)), 2)
    first, second = (subset(groceries, ids) for ids in halves)
    found = compare(mine(first, settings), second)
    assert (found.p_adjusted <= 0.05).sum() <= 2
    assert found.summary()["held"] > 1000
