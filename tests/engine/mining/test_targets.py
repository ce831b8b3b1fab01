from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.generate import retail
from benchmarks.workloads import WORKLOADS
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from tests.builders import as_dict, make_baskets
from tests.engine.mining.oracle import basket_rows, confidences, taxonomies

CONTROLS = ["lhs_only", "rhs_only", "lhs_contains", "rhs_contains"]


def filtered(rules, targets):
    nodes, kept = rules.nodes, as_dict(rules)
    for control, names in targets.items():
        side = control.startswith("rhs")
        groups = [
            {nodes.names[node] for node in nodes.under(nodes.ids([name])).nonzero()[0]} for name in names
        ]
        if control.endswith("only"):
            allowed = set().union(*groups)
            kept = {rule: counts for rule, counts in kept.items() if rule[side] <= allowed}
        else:
            kept = {
                rule: counts for rule, counts in kept.items() if all(rule[side] & group for group in groups)
            }
    return kept


@settings(max_examples=200)
@given(st.data(), basket_rows(longest=7), st.booleans(), confidences, st.integers(2, 5), st.integers(1, 3))
def test_targeting_equals_mining_and_then_filtering(
    data, rows, all_levels, min_confidence, max_length, max_rhs
):
    baskets = make_baskets(rows, data.draw(taxonomies(rows)))
    names = st.lists(st.sampled_from(baskets.nodes.names), min_size=1, max_size=3, unique=True)
    targets = data.draw(st.dictionaries(st.sampled_from(CONTROLS), names, min_size=1))
    whole = MiningSettings(
        min_count=data.draw(st.integers(1, 2)),
        min_confidence=min_confidence,
        max_length=max_length,
        max_rhs=max_rhs,
        all_levels=all_levels,
    )
    assert as_dict(mine(baskets, replace(whole, **targets))) == filtered(mine(baskets, whole), targets)


@pytest.mark.parametrize(
    "targets",
    [
        {"rhs_only": ["shelf 3*", "shelf 9*"]},
        {"lhs_only": ["aisle 0*"]},
        {"lhs_contains": ["aisle 0*", "aisle 1*"], "rhs_only": ["aisle 1*"]},
        {"rhs_contains": ["aisle 0*", "aisle 1*"]},
    ],
)
def test_targeting_in_many_baskets(targets):
    baskets = retail(30_000, 400, seed=2, mean_length=5)
    whole = MiningSettings(min_count=25, min_confidence=0.1, max_rhs=2)
    expected = filtered(mine(baskets, whole), targets)
    assert len(expected) > 20
    assert as_dict(mine(baskets, replace(whole, **targets))) == expected


def test_a_narrow_question_runs_where_the_whole_search_is_refused():
    baskets, whole = WORKLOADS["adult-paper"].read(), MiningSettings(min_count=50, max_itemsets=500_000)
    with pytest.raises(InputError, match="frequent itemsets"):
        mine(baskets, whole)
    assert len(mine(baskets, replace(whole, rhs_only="income=large"))) > 10_000


def test_an_unknown_name_is_refused():
    with pytest.raises(InputError, match="Did you mean 'milk'"):
        mine(make_baskets("milk, oat"), MiningSettings(rhs_only="mlik"))
