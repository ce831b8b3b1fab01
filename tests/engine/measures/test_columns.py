import math
from dataclasses import replace

import numpy as np
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import MEASURES, available, ranking, resolve, rule_values, values
from rulee_garvis.engine.rules import Thresholds
from tests.builders import make_baskets, make_rules
from tests.engine.measures.tables import rules_of_cells

BASKETS = make_baskets("fig, oat, rye; fig, oat, rye; fig, oat; oat; jam")
TEXTS = ["fig => rye", "fig, oat => rye", "oat => fig"]


@pytest.mark.parametrize(
    ("asked", "name"),
    [("LIFT", "lift"), ("oddsRatio", "odds_ratio"), ("antecedent support", "coverage"), ("Yule Q", "yule_q")],
)
def test_names_of_other_tools_in_any_case(asked, name):
    assert resolve(asked).name == name


def test_an_unknown_name_gets_the_nearest_or_the_list():
    with pytest.raises(InputError, match=r"'confidense'\. Did you mean 'confidence'"):
        resolve("confidense")
    with pytest.raises(InputError, match="Choose from support, confidence, lift"):
        resolve("qqq")


@pytest.mark.parametrize("n_rules", [0, 1, 3])
def test_every_available_measure_has_a_value_for_each_rule(n_rules):
    rules = make_rules(replace(BASKETS, amounts=np.ones(len(BASKETS.items.values))), TEXTS[:n_rules])
    assert len(available(rules)) == len(MEASURES) - 4
    for measure in available(rules):
        column = values(rules, measure.name)
        assert (column.shape, column.dtype) == ((n_rules,), np.float64)


def test_a_column_is_computed_once_and_cannot_be_changed():
    rules = make_rules(BASKETS, TEXTS)
    assert values(rules, "coverage") is values(rules, "antecedent support")
    with pytest.raises(ValueError, match="read-only"):
        values(rules, "lift")[0] = 0


def test_many_chunks_keep_their_order():
    n11 = np.arange(100_000)
    rules = rules_of_cells(np.column_stack([n11, 100_000 - n11, n11 * 0, n11 * 0]))
    np.testing.assert_array_equal(values(rules, "support"), n11 / 100_000)


def test_a_filter_does_not_change_what_compares_rules():
    longer = make_rules(BASKETS, TEXTS).take(np.array([2, 1])).take(np.array([1]))
    assert (values(longer, "redundant")[0], values(longer, "improvement")[0]) == (1, 0)
    assert values(make_rules(BASKETS, TEXTS[1:2]), "redundant")[0] == 0


def test_revenue_needs_prices():
    with pytest.raises(InputError, match="needs prices"):
        values(make_rules(BASKETS, TEXTS), "revenue")
    priced = make_rules(replace(BASKETS, amounts=np.full(len(BASKETS.items.values), 1.5)), TEXTS[:1])
    assert (values(priced, "revenue")[0], values(priced, "revenue_at_stake")[0]) == (3, 1.5)


def test_a_subjective_measure_needs_a_reviewer():
    with pytest.raises(InputError, match="what a reviewer knows"):
        values(make_rules(BASKETS, TEXTS), "conforming")


def test_one_rule_has_the_values_of_its_row():
    rules = make_rules(BASKETS, TEXTS)
    found = rule_values(rules.rule(1))
    assert set(found) == {measure.name for measure in available(rules) if measure.group != "evidence"}
    np.testing.assert_equal(found, {name: values(rules, name)[1] for name in found})


@pytest.mark.parametrize(("max_rhs", "splits"), [(1, 3), (2, 6), (9, 6)])
def test_p_adjusted_counts_the_whole_search(max_rhs, splits):
    baskets = make_baskets([["fig", "oat", "rye"]] * 20 + [["jam"]] * 20 + [["jam", "oat"]])
    rules = make_rules(baskets, ["fig, oat => rye", "jam => oat"])
    rules = replace(rules, thresholds=Thresholds(1, 0, 5, max_rhs, 100))
    expected = [math.comb(100, 3) * splits * 4 / math.comb(41, 20), 1]
    np.testing.assert_allclose(values(rules, "p_adjusted"), expected)


def test_p_adjusted_of_a_search_too_large_for_a_float():
    names = [f"n{rank}" for rank in range(100)]
    baskets = make_baskets([names] * 600 + [["jam"]] * 600)
    rules = make_rules(baskets, [f"{', '.join(names[1:])} => n0"])
    rules = replace(rules, thresholds=Thresholds(1, 0, 100, 1, 100_000))
    assert values(rules, "fisher_p")[0] == 0
    expected = math.comb(100_000, 100) * 100 * 99 / math.comb(1200, 600)
    assert values(rules, "p_adjusted")[0] == pytest.approx(expected, rel=1e-9, abs=0)


def test_ranking_puts_undefined_last_and_breaks_ties():
    column = np.array([2, np.nan, np.inf, 2, -np.inf, 2])
    assert ranking(column).tolist() == [2, 0, 3, 5, 4, 1]
    assert ranking(column, descending=False).tolist() == [4, 0, 3, 5, 2, 1]
    assert ranking(column, ties=np.array([1, 9, 0, 5, 0, 5])).tolist() == [2, 3, 5, 0, 4, 1]
