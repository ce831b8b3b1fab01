import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from tests.builders import as_dict, make_baskets
from tests.engine.mining.oracle import (
    all_levels_rules,
    basket_rows,
    confidences,
    interesting_rules,
    taxonomies,
)

CLOTHES = make_baskets(
    "shirt; jacket, boots; ski pants, boots; shoes; shoes; jacket",
    {"outerwear": "jacket, ski pants", "clothes": "outerwear*, shirt", "footwear": "shoes, boots"},
)
FOUR = {"outerwear* ⇒ boots", "outerwear* ⇒ footwear*", "boots ⇒ outerwear*", "boots ⇒ clothes*"}


@pytest.mark.parametrize(
    ("min_interest", "dropped"),
    [
        (None, set()),
        (4 / 3, set()),  # boots ⇒ outerwear* has confidence 1 against 3/4
        (1.34, {"boots ⇒ outerwear*"}),
        (2, {"boots ⇒ outerwear*"}),  # outerwear* ⇒ boots has support 1/3 against 1/6
        (2.01, {"boots ⇒ outerwear*", "outerwear* ⇒ boots"}),
    ],
)
def test_the_clothes_example(min_interest, dropped):
    settings = MiningSettings(min_support=0.3, min_confidence=0.6, all_levels=True, min_interest=min_interest)
    rules = mine(CLOTHES, settings)
    assert {str(rules.rule(row)) for row in range(len(rules))} == FOUR - dropped
    assert rules.selection is None


def test_a_category_with_the_same_items_as_a_child_is_left_out():
    baskets = make_baskets(
        "fig, oat; plum, oat", {"fruit": "fig, plum", "fresh": "fruit*", "grain": "oat, rye"}
    )
    rules = mine(baskets, MiningSettings(min_count=1, all_levels=True))
    assert {name for sides in as_dict(rules) for side in sides for name in side} == {
        "fig",
        "plum",
        "oat",
        "fruit*",
    }
    assert rules.thresholds.n_nodes == 4


def test_all_levels_needs_a_taxonomy():
    with pytest.raises(InputError, match="needs a taxonomy"):
        mine(make_baskets("fig, oat"), MiningSettings(all_levels=True))


@given(
    st.data(), basket_rows(longest=4), st.integers(1, 3), confidences, st.integers(2, 5), st.integers(1, 3)
)
def test_all_levels_agrees_with_brute_force(data, rows, min_count, min_confidence, max_length, max_rhs):
    taxonomy = data.draw(taxonomies(rows))
    bounds = {
        "min_count": min_count,
        "min_confidence": min_confidence,
        "max_length": max_length,
        "max_rhs": max_rhs,
    }
    rules = mine(make_baskets(rows, taxonomy), MiningSettings(all_levels=True, **bounds))
    assert as_dict(rules) == all_levels_rules(rows, taxonomy, **bounds)


@given(
    st.data(), basket_rows(longest=4), confidences, st.integers(1, 2), st.sampled_from([0, 1, 1.1, 1.5, 2])
)
def test_interest_agrees_with_brute_force(data, rows, min_confidence, max_rhs, ratio):
    taxonomy = data.draw(taxonomies(rows))
    bounds = {"min_count": 1, "min_confidence": min_confidence, "max_length": 4, "max_rhs": max_rhs}
    rules = mine(make_baskets(rows, taxonomy), MiningSettings(all_levels=True, min_interest=ratio, **bounds))
    assert as_dict(rules) == interesting_rules(
        all_levels_rules(rows, taxonomy, **bounds), rows, taxonomy, ratio
    )
