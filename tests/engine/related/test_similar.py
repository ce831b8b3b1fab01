import pytest
from hypothesis import given

from rulee_garvis.engine.related.similar import similar
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import keys_of, shops


@given(shops())
def test_similar_rules_match_brute_force(shop):
    left, right = shop.some(1, 2), shop.some(0, 1)

    def holds(side, picks):
        return all(any(pick in shop.lineage(node) for node in side) for pick in picks)

    same = [holds(lhs, left) and holds(rhs, right) for lhs, rhs in shop.sides]
    other = [holds(lhs | rhs, left + right) and not same[row] for row, (lhs, rhs) in enumerate(shop.sides)]
    assert [mask.tolist() for mask in similar(shop.rules, shop.keys(left), shop.keys(right))] == [same, other]


@pytest.mark.parametrize("lhs", [[], ["i:a", "i:new"]])
def test_no_nodes_or_an_unknown_one_remove_nothing(lhs):
    rules = make_rules(make_baskets("a, b"), ["a => b", "b => a"])
    assert [mask.tolist() for mask in similar(rules, lhs, [])] == [[False, False]] * 2


def test_more_picks_than_a_word_has_bits():
    names = [f"n{number:02}" for number in range(70)]
    baskets = make_baskets([[*names, "z"]])
    every, most = ",".join(names), ",".join(names[:-1])
    rules = make_rules(baskets, [f"{every} => z", f"{most} => z", f"{most}, z => n69"])
    same, other = similar(rules, keys_of(baskets, names), ["i:z"])
    assert (same.tolist(), other.tolist()) == ([True, False, False], [False, False, True])
