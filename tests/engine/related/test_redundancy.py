from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.related import subsets
from rulee_garvis.engine.related.redundancy import improvement, redundant, redundant_with, weaker_mirror
from rulee_garvis.engine.rules import Rule
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import make_shop, shops


def confidences(rules):
    return [Fraction(int(both), int(left)) for both, left in zip(rules.count, rules.lhs_count, strict=True)]


def check_against_all_pairs(shop):
    rules, sides, confidence = shop.rules, shop.sides, confidences(shop.rules)
    counts = list(zip(rules.count.tolist(), rules.lhs_count.tolist(), strict=True))
    rows = range(len(rules))
    causes = [
        [
            o
            for o in rows
            if o != row and counts[o] == counts[row] and sides[o][0] <= lhs and sides[o][1] <= rhs
        ]
        for row, (lhs, rhs) in enumerate(sides)
    ]
    assert redundant(rules).tolist() == [bool(found) for found in causes]
    for row in rows[:10]:
        because_of, makes = redundant_with(rules, rules.rule(row))
        assert because_of.tolist() == causes[row]
        assert makes.tolist() == [other for other in rows if row in causes[other]]

    best = [
        max((confidence[o] for o in rows if sides[o][1] == rhs and sides[o][0] < lhs), default=0)
        for lhs, rhs in sides
    ]
    assert improvement(rules).tolist() == [float(confidence[row] - best[row]) for row in rows]

    assert weaker_mirror(rules).tolist() == [
        any(sides[o] == (rhs, lhs) and (confidence[o], -o) > (confidence[row], -row) for o in rows)
        for row, (lhs, rhs) in enumerate(sides)
    ]


@given(shops(n_rules=120, longest=7))
def test_sets_with_gaps_match_all_pairs(shop):
    check_against_all_pairs(shop)


@pytest.mark.parametrize("seed", range(4))
def test_chunks_do_not_change_the_result(monkeypatch, seed):
    monkeypatch.setattr(subsets, "CHUNK_ROWS", 7)
    check_against_all_pairs(make_shop(seed, n_rules=400, longest=6))


def test_long_rules_find_far_shorter_ones():
    names = [f"n{number}" for number in range(200)]
    baskets = make_baskets([[*names, "z"], names, ["z"]])
    rules = make_rules(baskets, [f"{','.join(part)} => z" for part in (names, names[::2], names[1:2])])
    assert redundant(rules).tolist() == [True, False, False]
    assert improvement(rules).tolist() == [0, 0.5, 0.5]


def test_an_imported_rule_with_an_empty_left_side_is_a_shorter_rule():
    rules = make_rules(make_baskets("a, b, z; z; c; c"), ["a, b => z", " => z", "c => z"])
    assert improvement(rules).tolist() == [0.5, 0.5, -0.5]


def test_a_left_side_that_never_occurs_has_no_improvement():
    assert np.isnan(improvement(make_rules(make_baskets("a, z; b"), ["a, b => z", "a => z"]))[0])


def test_a_filter_does_not_change_the_columns():
    rules = make_rules(make_baskets("a, b, z; z"), ["a => z", "a, b => z", "z => a"])
    focus = rules.take(np.array([2, 1]))
    assert redundant(focus).tolist() == [False, True]
    assert improvement(focus).tolist() == [0.5, 0]
    assert weaker_mirror(focus).tolist() == [True, False]


def test_a_rule_with_an_unknown_node_can_only_be_made_redundant():
    rules = make_rules(make_baskets("a, b, z"), ["a => z", "a, b => z"])
    known = rules.rule(0)
    rule = Rule((*known.lhs, Node("i:new", "new")), known.rhs, 1, 1, 1, 1)
    assert [rows.tolist() for rows in redundant_with(rules, rule)] == [[0], []]


@pytest.mark.parametrize(("texts", "gains"), [([], []), (["a => b"], [1])])
def test_no_rule_and_one_rule(texts, gains):
    rules = make_rules(make_baskets("a, b"), texts)
    assert improvement(rules).tolist() == gains
    assert redundant(rules).tolist() == weaker_mirror(rules).tolist() == [False] * len(texts)
