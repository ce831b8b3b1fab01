from dataclasses import replace
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.related.exceptions import exceptions
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import shops, sides_of

# N 1000, A 400, B 500, AB 200, Z 250, AZ 90, BZ 100, ABZ 20
CELLS = {"abz": 20, "ab": 180, "az": 70, "bz": 80, "a": 130, "b": 220, "z": 80, "": 220}
BASKETS = make_baskets([list(names) for names, count in CELLS.items() for _ in range(count)])
RULE = make_rules(BASKETS, ["a => b"]).rule(0)


def test_worked_example():
    (found,) = exceptions(BASKETS, RULE, 10)
    assert found.rule == make_rules(BASKETS, ["a, z => b"]).rule(0)
    assert (found.probe.name, found.positive, found.im, found.du, found.expected) == (
        "z",
        False,
        0.6,
        0.4,
        50,
    )


def test_thresholds_are_inclusive_and_exact():
    assert exceptions(BASKETS, RULE, 90, min_im=0.6, min_du=0.4)
    assert not exceptions(BASKETS, RULE, 91)
    assert not exceptions(BASKETS, RULE, 90, min_im=0.6000000001)
    assert not exceptions(BASKETS, RULE, 90, min_du=0.4000000001)


def test_a_rule_that_the_data_lacks_has_none():
    assert exceptions(BASKETS, replace(RULE, lhs=(*RULE.lhs, Node("i:new", "new"))), 1) == []


@given(
    shops(n_rules=8, longest=3), st.sampled_from([0, 5]), st.sampled_from([("0.3", "0.1"), ("0.05", "-1")])
)
def test_exceptions_match_brute_force(shop, min_count, thresholds):
    count, n = shop.count, len(shop.rows)
    for row, (lhs, rhs) in enumerate(shop.sides):
        expected = {}
        for probe in shop.names:
            if any(probe in shop.lineage(node) or node in shop.above(probe) for node in lhs | rhs):
                continue
            ratios = [
                Fraction(count({*x, probe}) * n, count(x) * count({probe})) for x in (lhs, rhs, lhs | rhs)
            ]
            positive = ratios[2] > 1
            of_lhs, of_rhs, im = (1 - 1 / ratio if positive else 1 - ratio for ratio in ratios)
            du, actual = im - max(of_lhs, of_rhs), count({*lhs, *rhs, probe})
            if (
                min(count({*lhs, probe}), count({*rhs, probe})) >= min_count
                and max(actual, actual / ratios[2]) >= 5
                and im >= Fraction(thresholds[0])
                and du >= Fraction(thresholds[1])
            ):
                expected[lhs | {probe}, rhs] = (positive, float(im), float(du), actual, count({*lhs, probe}))
        min_im, min_du = map(float, thresholds)
        found = exceptions(shop.baskets, shop.rules.rule(row), min_count, min_im=min_im, min_du=min_du)
        assert {
            sides_of(e.rule): (e.positive, e.im, e.du, e.rule.count, e.rule.lhs_count) for e in found
        } == expected
        assert [e.du for e in found] == sorted((e.du for e in found), reverse=True)
