import numpy as np

from rulee_garvis.engine.rules import RuleKey
from tests.builders import make_baskets, make_rules


def test_a_rule_is_found_by_its_key_in_another_data_set():
    first = make_rules(make_baskets("Fig, oat; oat, rye"), ["oat => Fig", "Fig => oat", "oat => rye"])
    second = make_rules(make_baskets("ale, fig, oat"), ["ale => oat", "fig => oat", "oat => fig"])
    assert second.find([first.rule(row).key for row in range(3)]).tolist() == [2, 1, -1]


def test_an_empty_set_finds_nothing():
    rules = make_rules(make_baskets("fig, oat"), [])
    assert rules.find([RuleKey(("i:fig",), ("i:oat",))]).tolist() == [-1]


def test_a_selection_of_a_selection_points_at_the_whole():
    rules = make_rules(make_baskets("a, b, c; a, b"), ["a => b", "a, b => c", "c => a"])
    picked = rules.take(np.array([2, 1])).take(np.array([1]))
    assert picked.selection.whole is rules
    assert picked.selection.rows.tolist() == [1]
    assert str(picked.rule(0)) == "a + b ⇒ c"
    assert (picked.count[0], picked.lhs_count[0], picked.rhs_count[0]) == (1, 2, 1)
