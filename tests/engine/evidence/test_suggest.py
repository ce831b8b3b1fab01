import pytest
from hypothesis import given

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.suggest import suggest
from tests.builders import make_baskets, make_rules
from tests.engine.related.shops import shops

BASKETS = make_baskets("apple, jam, tea; pear, jam; apple, jam; jam; jam", {"fruit": "apple, pear"})
RULES = make_rules(BASKETS, ["apple => tea", "fruit* => jam", "jam => fruit*", "jam => apple"])


def names(*given, **options):
    return [(found.node.name, found.row) for found in suggest(RULES, given, **options)]


def test_categories_count_as_present():
    assert names("i:apple", "i:unknown") == [("jam", 1), ("tea", 0)]
    assert names("i:pear", "i:jam") == [("apple", 3)]
    assert names() == []


def test_another_measure_and_a_limit():
    assert names("i:apple", measure="lift", limit=1) == [("tea", 0)]
    assert names("i:apple", measure="fisher_p", limit=1) == [("tea", 0)]
    with pytest.raises(InputError, match="1 or more"):
        names("i:apple", limit=0)


@given(shops())
def test_suggestions_match_brute_force(shop):
    basket, rules = shop.some(1, 4), shop.rules
    present = set().union(*map(shop.lineage, basket))
    best, sides = {}, shop.sides
    for row in sorted(
        range(len(rules)), key=lambda r: (-rules.count[r] / rules.lhs_count[r], -rules.count[r])
    ):
        if sides[row][0] <= present:
            for node in sorted(sides[row][1] - present, key=shop.names.index):
                best.setdefault(node, row)
    found = suggest(rules, shop.keys(basket), limit=None)
    assert [(each.node.name, each.row) for each in found] == list(best.items())
