from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.related.complements import complements
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import shops

BASKETS = make_baskets(
    "apple, pear, leek, jam", {"fruit": "apple, pear", "greens": "leek", "fresh": "fruit*, greens*"}
)
RULES = make_rules(BASKETS, ["pear => jam", "leek => jam", "fruit* => jam", "jam => pear"])
APPLE = make_rules(BASKETS, ["apple => jam"]).rule(0)


def named(found):
    return [(each.row, each.side, each.replaced.name, each.by.name, each.shared.name) for each in found]


def test_widening_by_a_level_adds_cousins_but_no_ancestor():
    sibling = (0, "lhs", "apple", "pear", "fruit*")
    assert named(complements(RULES, APPLE)) == [sibling]
    assert named(complements(RULES, APPLE, levels=2)) == [sibling, (1, "lhs", "apple", "leek", "fresh*")]


@given(shops(n_rules=150, longest=3), st.integers(1, 3))
def test_complements_match_brute_force(shop, levels):
    def within(node, steps):
        return {up for p in shop.parents[node] for up in {p} | within(p, steps - 1)} if steps else set()

    sides = shop.sides
    for row, own in enumerate(sides[:10]):
        expected = {}
        for other, theirs in enumerate(sides):
            for at, side in enumerate(("lhs", "rhs")):
                old, new = own[at] - theirs[at], theirs[at] - own[at]
                if own[1 - at] == theirs[1 - at] and len(old) == len(new) == 1:
                    (old,), (new,) = old, new
                    shared = within(old, levels) & within(new, levels)
                    if shared and old not in shop.above(new) and new not in shop.above(old):
                        expected[other, side, old, new] = shared
        found = named(complements(shop.rules, shop.rules.rule(row), levels))
        assert [each[:4] for each in found] == list(expected)
        assert all(each[4] in expected[each[:4]] for each in found)


def test_nothing_to_find():
    assert complements(RULES, replace(APPLE, lhs=(*APPLE.lhs, Node("i:new", "new")))) == []
    assert complements(make_rules(BASKETS, []), APPLE) == []
    assert complements(make_rules(make_baskets("apple, pear, jam"), ["pear => jam"]), APPLE) == []


def test_levels_start_at_one():
    with pytest.raises(InputError, match="1 or more"):
        complements(RULES, APPLE, levels=0)
