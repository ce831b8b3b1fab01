import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.taxonomy import missed_items
from tests.builders import make_baskets, make_taxonomy

CLOTHES = {"outerwear": "jacket, ski pants", "footwear": "shoes, boots", "clothes": "outerwear*, shirt"}


def test_a_category_counts_each_basket_once():
    baskets = make_baskets("jacket, ski pants; jacket, shirt; boots", CLOTHES)
    counts = dict(zip(baskets.nodes.names, baskets.node_counts, strict=True))
    assert (counts["outerwear*"], counts["clothes*"], counts["footwear*"]) == (2, 2, 1)


def test_heights_and_descendants():
    nodes = make_baskets("jacket, shirt, boots", CLOTHES).nodes
    assert dict(zip(nodes.names, nodes.heights, strict=True))["clothes*"] == 2
    under = nodes.under(nodes.ids(["Clothes*"]))
    assert {name for name, kept in zip(nodes.names, under, strict=True) if kept} == {
        "jacket",
        "shirt",
        "outerwear*",
        "clothes*",
    }


def test_a_category_takes_more_stars_when_its_name_is_taken():
    nodes = make_baskets("ham, ham*", {"ham": "ham"}).nodes
    assert nodes.names == ["ham", "ham*", "ham**"]
    assert missed_items(nodes) == ["ham*"]


def test_a_cycle_is_named():
    with pytest.raises(InputError, match=r"cycle: (a < b < a|b < a < b)"):
        make_taxonomy({"a": "b*, fig", "b": "a*"})


def test_a_taxonomy_that_matches_nothing_is_refused():
    with pytest.raises(InputError, match=r"matches no item.*'jacket'.*'fig'"):
        make_baskets("fig, oat", CLOTHES)


def test_an_unknown_name_suggests_a_known_one():
    with pytest.raises(InputError, match="Did you mean 'jacket'"):
        make_baskets("jacket").nodes.ids(["jackett"])
