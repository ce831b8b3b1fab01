from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.compare import compare, compare_groups
from rulee_garvis.engine.evidence.groups import find_grouping
from tests.builders import as_dict, make_baskets, make_rules


def table(both, left, right, neither):
    return make_baskets([["a", "b"]] * both + [["a"]] * left + [["b"]] * right + [["c"]] * neither)


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ((115, 85, 100, 700), "held"),
        ((180, 20, 100, 700), "strengthened"),
        ((70, 130, 100, 700), "weakened"),
        ((20, 180, 100, 700), "vanished"),
        ((0, 200, 100, 700), "vanished"),
        ((0, 200, 0, 700), "absent"),
        ((0, 0, 100, 700), "absent"),
        ((2, 1, 100, 700), "too few baskets"),
        ((4, 8, 200, 700), "too few baskets"),
        ((0, 0, 1, 3), "absent"),
    ],
)
def test_verdicts(after, verdict):
    found = compare(make_rules(table(120, 80, 100, 700), ["a => b"]), table(*after))
    assert list(found.verdicts) == [verdict]
    assert found.summary()[verdict] == 1


def test_an_item_that_only_the_new_baskets_have_does_not_strengthen_a_rule():
    rules = make_rules(table(120, 80, 100, 700), ["a => b"])
    none = np.zeros(1, np.int64)
    unsold = replace(rules, count=none, lhs_count=none)
    assert list(compare(unsold, table(120, 80, 100, 700)).verdicts) == ["only here"]


def test_the_frame_has_both_counts_and_scipys_p_value():
    found = compare(make_rules(table(12, 8, 10, 70), ["a => b", "b => a"]), table(7, 13, 10, 70))
    row = found.to_frame().iloc[0]
    assert (row.lhs, row.rhs, row.count_before, row.count_after) == (("a",), ("b",), 12, 7)
    assert (row.confidence_before, row.confidence_after) == (0.6, 0.35)
    assert row.p_value == pytest.approx(fisher_exact([[12, 8], [7, 13]]).pvalue)
    assert row.p_adjusted == pytest.approx(2 * row.p_value)
    assert found.to_frame(np.array([1])).lhs.tolist() == [("b",)]


@pytest.mark.parametrize(("taxonomy", "count"), [(None, 2), ({"fruit": "apple, pear, fig"}, 3)])
def test_nodes_are_matched_by_key_and_a_missing_taxonomy_is_carried_over(taxonomy, count):
    rules = make_rules(make_baskets("apple, pear, jam", {"fruit": "apple, pear"}), ["fruit* => jam"])
    after = compare(rules, make_baskets("APPLE, Pear, jam; Pear, jam; fig, jam; Aniseed", taxonomy)).after
    assert as_dict(after) == {(frozenset({"fruit*"}), frozenset({"jam"})): (count, count, 3)}
    assert after.n_baskets == 4


def stores(planted):
    """Three stores with the same habits, but for a ⇒ b in the north if it is planted."""
    rng = np.random.default_rng(1)
    names = np.array(list("abcdefghijklmno"))
    store = rng.choice(["north", "south", "west"], 6000)
    held = rng.random((len(store), len(names))) < 0.2
    held[:, 3] |= held[:, 2] & (rng.random(len(store)) < 0.6)
    held[:, 1] |= held[:, 0] & (store == "north") & (rng.random(len(store)) < 0.3) & planted
    baskets = make_baskets([names[row].tolist() for row in held])
    baskets = replace(baskets, attributes=pd.DataFrame({"store": store}))
    return make_rules(baskets, map(" => ".join, permutations(names, 2))), find_grouping(baskets, "store")


def changes(comparison):
    frame = comparison.to_frame().query("p_adjusted <= 0.05")
    return {row.lhs + row.rhs: row.verdict for row in frame.itertuples()}


def test_a_rule_planted_in_one_group_is_found():
    rules, grouping = stores(planted=True)
    north = compare_groups(rules, grouping, "north")
    assert changes(north) == {("a", "b"): "strengthened", ("b", "a"): "strengthened"}
    assert (north.before.count + north.after.count).tolist() == rules.count.tolist()
    assert changes(compare_groups(rules, grouping, "south", "north"))["a", "b"] in ("weakened", "vanished")
    assert changes(compare_groups(rules, grouping, "south", "west")) == {}


def test_groups_with_the_same_habits_show_no_change():
    rules, grouping = stores(planted=False)
    found = compare_groups(rules, grouping, "north")
    assert changes(found) == {}
    assert found.to_frame().set_index(["lhs", "rhs"]).verdict[("c",), ("d",)] == "held"


def test_no_rules():
    assert compare(make_rules(table(1, 1, 1, 1), []), table(1, 1, 1, 1)).to_frame().empty


def test_what_cannot_be_compared_is_refused():
    rules, grouping = stores(planted=False)
    with pytest.raises(InputError, match="share no item"):
        compare(rules, make_baskets("fig, oat"))
    with pytest.raises(InputError, match="itself"):
        compare_groups(rules, grouping, "north", "north")
    with pytest.raises(InputError, match="without baskets"):
        compare_groups(replace(rules, baskets=None), grouping, "north")
