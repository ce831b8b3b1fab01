from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.revenue import revenue
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import shops


def priced(rows, amounts):
    return replace(make_baskets(rows), amounts=np.array(amounts, float))


def test_worked_example():
    baskets = priced("bread, jam; bread, jam; bread; bread; jam", [1, 3, 1, 5, 1, 1, 10])
    earned, at_stake = revenue(make_rules(baskets, ["bread => jam"]))
    assert (earned[0], at_stake[0]) == (3 + 5, 2 * (3 + 5 + 10) / 3)


@given(shops(n_rules=25))
def test_revenue_matches_brute_force_with_overlapping_categories(shop):
    items = shop.baskets.items
    amounts = np.array([shop.random.choice([0, 0.5, 2, 7.25]) for _ in items.values])
    lines = list(zip(items.owners, [shop.lineage(shop.names[i]) for i in items.values], amounts, strict=True))

    def spend(held, bought):
        return sum(amount for basket, names, amount in lines if held <= shop.rows[basket] and names & bought)

    earned, at_stake = revenue(replace(shop.rules, baskets=replace(shop.baskets, amounts=amounts)))
    for row, (lhs, rhs) in enumerate(shop.sides):
        assert earned[row] == spend(lhs | rhs, rhs)
        missed = shop.count(lhs) - shop.count(lhs | rhs)
        assert at_stake[row] == pytest.approx(missed * spend(rhs, rhs) / shop.count(rhs))


def test_more_baskets_than_one_block():
    rows = [["bread", "jam"], ["cake", "jam"]] * 9_000
    earned, _ = revenue(make_rules(priced(rows, range(36_000)), ["bread => jam"]))
    assert earned[0] == sum(range(1, 36_000, 4))


def test_a_missing_price_adds_nothing():
    assert revenue(make_rules(priced("a, b; a, b", [1, np.nan, 1, 4]), ["a => b"]))[0].tolist() == [4]


def test_no_rules():
    assert [len(column) for column in revenue(make_rules(priced("a", [1]), []))] == [0, 0]


def test_baskets_without_prices_are_refused():
    with pytest.raises(InputError, match="price"):
        revenue(make_rules(make_baskets("a, b"), ["a => b"]))
