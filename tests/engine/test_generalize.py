from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.generalize import MEASURES, SIDES, child_shares, generalize
from rulee_garvis.engine.progress import Progress
from tests.builders import as_dict, make_baskets, make_rules
from tests.engine.related.shops import shops, sides_of

JAM = make_baskets(
    "apple, jam; apple, jam; pear, jam; pear, jam; pear; plum; oats, jam; oats",
    {"fruit": "apple, pear, plum"},
)
JAM_RULES = ["apple => jam", "pear => jam", "oats => jam"]


def listing(rules):
    return {str(rules.rule(row)): rules.sources.members[row].tolist() for row in range(len(rules))}


def test_worked_example_by_support():
    rules = make_rules(JAM, JAM_RULES)
    general = generalize(rules)
    assert list(listing(general).items()) == [("fruit* ⇒ jam", [0, 1]), ("oats ⇒ jam", [])]
    assert (general.count[0], general.lhs_count[0]) == (4, 6)
    assert general.sources.specific is rules


def test_worked_example_by_confidence():
    rules = make_rules(JAM, JAM_RULES)
    assert as_dict(generalize(rules, measure="confidence")) == as_dict(rules)


@pytest.mark.parametrize(("min_confidence", "n_rules"), [(2 / 3, 2), (0.67, 3)])
def test_a_general_rule_needs_the_mined_confidence(min_confidence, n_rules):
    assert len(generalize(make_rules(JAM, JAM_RULES, min_confidence=min_confidence))) == n_rules


@pytest.mark.parametrize(("gain", "n_rules"), [(0.1, 1), (0.10000000000000002, 2)])
def test_the_gain_is_inclusive_and_exact(gain, n_rules):
    baskets = make_baskets([["apple", "jam"]] * 50 + [["pear", "jam"]] * 5, {"fruit": "apple, pear"})
    assert len(generalize(make_rules(baskets, JAM_RULES[:2]), gain=gain)) == n_rules


def test_a_general_rule_already_in_the_set_need_not_beat_itself():
    rules = make_rules(JAM, ["apple => jam", "fruit* => jam"])
    assert listing(generalize(rules, gain=0.5)) == {"fruit* ⇒ jam": [0, 1]}


def test_two_groups_that_end_as_one_rule():
    baskets = make_baskets(
        "apple, tea, jam; pear, tea, jam", {"fruit": "apple, pear", "hot": "tea", "wet": "tea"}
    )
    rules = make_rules(baskets, ["apple, tea => jam", "pear, tea => jam"])
    assert listing(generalize(rules)) == {"tea + fruit* ⇒ jam": [0, 1]}


def by_definition(shop, standing, side, measure, gain):
    """``standing`` maps each rule's sides to the original rows that it stands for."""
    heights = dict(zip(shop.names, shop.baskets.nodes.heights.tolist(), strict=True))

    def clashes(places):
        return any(x in shop.lineage(y) or y in shop.lineage(x) for (_, x), (_, y) in combinations(places, 2))

    def score(rule, by):
        return Fraction(shop.count(rule[0] | rule[1]), shop.count(rule[0]) if by == "confidence" else 1)

    def choices(at, node, height):
        reach = {node} | {
            up for up in shop.above(node) if heights[up] <= height and side in (SIDES[at], "both")
        }
        return [(at, top) for top in reach if not shop.above(top) & reach]

    for height in range(1, max(heights.values()) + 1):
        groups = defaultdict(dict)
        for rule in standing:
            places = [(at, node) for at in (0, 1) for node in sorted(rule[at], key=shop.names.index)]
            options = [
                sorted(choices(*place, height), key=lambda p: shop.names.index(p[1])) for place in places
            ]
            for backwards in product(*options[::-1]):
                if not clashes(backwards):
                    groups[frozenset(backwards)].setdefault(
                        rule, dict(zip(backwards[::-1], places, strict=True))
                    )
        merged, gone = defaultdict(set), set()
        for candidate, group in groups.items():
            origins = {place: {origin[place] for origin in group.values()} for place in candidate}
            places = [min(nodes) if len(nodes) == 1 else place for place, nodes in origins.items()]
            general = tuple(frozenset(node for at, node in places if at == each) for each in (0, 1))
            if (
                len(group) > 1
                and not clashes(places)
                and all(
                    score(general, measure) >= (1 + gain) * score(r, measure) for r in group if r != general
                )
                and score(general, "confidence") >= shop.rules.thresholds.min_confidence
            ):
                merged[general].update(*(standing[rule] for rule in group))
                gone.update(group)
        for rule in standing.keys() - gone:
            merged[rule] |= standing[rule]
        standing = merged
    return standing


@settings(max_examples=120)
@given(shops(longest=3), st.permutations(SIDES), st.sampled_from(MEASURES), st.sampled_from(["0", "0.2"]))
def test_generalizing_once_and_again_matches_the_definition(shop, sides, measure, gain):
    rules, standing = shop.rules, {rule: {row} for row, rule in enumerate(shop.sides)}
    for side in sides[:2]:
        rules = generalize(rules, side=side, measure=measure, gain=float(gain))
        standing = by_definition(shop, standing, side, measure, Fraction(gain))
        counts = {(a, b): (shop.count(a | b), shop.count(a), shop.count(b)) for a, b in standing}
        assert as_dict(rules) == counts
        assert rules.sources.specific is shop.rules
        for row, members in enumerate(rules.sources.members):
            stands_for = standing[sides_of(rules.rule(row))]
            assert set(members.tolist()) == (stands_for if len(stands_for) > 1 else set())
        assert set().union(*standing.values()) == set(range(len(shop.rules)))


@pytest.mark.parametrize("texts", [[], ["apple => jam"]])
def test_no_rule_and_one_rule(texts):
    assert list(listing(generalize(make_rules(JAM, texts))).values()) == [[]] * len(texts)


def test_a_filtered_set_becomes_a_whole_one():
    general = generalize(make_rules(JAM, JAM_RULES).take(np.array([2, 0])))
    assert general.selection is None
    assert listing(general) == {"oats ⇒ jam": [], "apple ⇒ jam": []}


def test_the_correction_for_chance_counts_the_categories():
    rules = make_rules(JAM, JAM_RULES)
    rules = replace(rules, thresholds=replace(rules.thresholds, n_nodes=5))
    assert generalize(rules).thresholds.n_nodes == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"side": "left"}, "'lhs'"),
        ({"measure": "lift"}, "'support'"),
        ({"gain": -1}, "gain"),
        ({"gain": np.nan}, "gain"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        generalize(make_rules(JAM, JAM_RULES), **options)


def test_baskets_and_a_taxonomy_are_needed():
    with pytest.raises(InputError, match="with their baskets"):
        generalize(replace(make_rules(JAM, JAM_RULES), baskets=None))
    with pytest.raises(InputError, match="Load a taxonomy"):
        generalize(make_rules(make_baskets("a, b"), ["a => b"]))


def test_too_many_choices_of_parent_are_refused():
    names = [f"n{number}" for number in range(70)]
    baskets = make_baskets([[*names, "z"]], {"one": ",".join(names), "two": ",".join(names)})
    with pytest.raises(InputError, match="fewer parents"):
        generalize(make_rules(baskets, [f"{','.join(names)} => z"]))


def test_generalizing_can_be_cancelled():
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(CancelledError):
        generalize(make_rules(JAM, JAM_RULES), progress=progress)


def test_child_shares_count_the_supporting_baskets():
    baskets = make_baskets("apple, pear, jam; pear, jam; apple; plum", {"fruit": "apple, pear, plum"})
    shares = child_shares(baskets, make_rules(baskets, ["fruit* => jam"]).rule(0))
    named = {node.name: [(child.name, count) for child, count in found] for node, found in shares.items()}
    assert named == {"fruit*": [("pear", 2), ("apple", 1), ("plum", 0)]}
