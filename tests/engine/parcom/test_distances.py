import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.generalize import generalize
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.parcom import SIMILARITIES, distances, overlaps
from rulee_garvis.engine.parcom.clusterer import space_of
from rulee_garvis.engine.parcom.itemsets import Itemsets
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import read_baskets
from tests.builders import SAMPLES, make_baskets, make_rules
from tests.engine.parcom.plain import rule_distances

NAMES = "abcdefg"


@pytest.fixture(scope="module", autouse=True, params=["by word", "by list"])
def each_way_of_counting(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(overlaps, "WORDS_PER_STEP", 1e9 if request.param == "by word" else 1e-9)
        yield


def engine_distances(rules, similarity):
    space = space_of(rules, similarity)
    return space.between(space.itemsets.of_rule, space.itemsets.of_rule, Progress())


def test_rules_of_one_itemset_are_grouped_in_order_of_appearance():
    rules = make_rules(make_baskets("a, b, c; a, b"), ["b => c", "a => b", "c => b", "a, b => c", "b => a"])
    itemsets = Itemsets.of(rules)
    assert itemsets.of_rule.tolist() == [0, 1, 0, 2, 1]
    assert itemsets.weights.tolist() == [2, 2, 1]
    assert itemsets.counts.tolist() == [1, 2, 1]


def test_a_case_solved_by_hand():
    rules = make_rules(make_baskets("a, b, c; a, b; a, b; b, c; d"), ["a => b", "b => c"])
    assert engine_distances(rules, "items")[0] == pytest.approx([0, 2 / 3])
    assert engine_distances(rules, "transactions")[0] == pytest.approx([0, 3 / 4])


@pytest.mark.parametrize("similarity", SIMILARITIES)
@given(
    kinds=st.lists(st.tuples(st.sets(st.sampled_from(NAMES)), st.integers(1, 70)), max_size=12),
    itemsets=st.lists(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True), min_size=1),
)
def test_distances_equal_scipys(similarity, kinds, itemsets):
    """Baskets repeat, left sides may be empty, and some itemsets are in no basket."""
    rows = [[name] for name in NAMES] + [sorted(kind) for kind, repeats in kinds for _ in range(repeats)]
    rules = make_rules(make_baskets(rows), [f"{','.join(names[1:])} => {names[0]}" for names in itemsets])
    found = engine_distances(rules, similarity)
    np.testing.assert_allclose(found, rule_distances(rules, similarity), atol=1e-6)
    assert np.array_equal(found, found.T)


def test_a_category_matches_the_baskets_of_its_items():
    baskets = make_baskets("apple, jam; pear, jam; apple, pear, jam; apple; jam", {"fruit": "apple, pear"})
    rules = make_rules(baskets, ["fruit* => jam", "apple => jam", "pear => jam"])
    assert engine_distances(rules, "transactions")[0] == pytest.approx([0, 1 / 3, 1 / 3])


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_blocks_tiles_and_batches_join_up(similarity, monkeypatch):
    monkeypatch.setattr(distances, "BLOCK_WORDS", 2)
    monkeypatch.setattr(distances, "BATCH_CELLS", 100_000)
    random = np.random.default_rng(0)
    rows = [[f"i{item}" for item in random.choice(150, 40)] for _ in range(300)]
    pairs = sorted({tuple(sorted(random.choice(150, 2, replace=False))) for _ in range(600)})
    rules = make_rules(make_baskets(rows), [f"i{left} => i{right}" for left, right in pairs])
    everything = np.arange(len(rules))
    assert len(rules) > overlaps.TILE_COLUMNS
    batches = list(space_of(rules, similarity).batches(everything, everything, Progress()))
    assert len(batches) > 1
    np.testing.assert_allclose(np.concatenate(batches), rule_distances(rules, similarity), atol=1e-6)


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_generalized_groceries(similarity):
    baskets = read_baskets(SAMPLES / "groceries.csv", taxonomy=SAMPLES / "groceries-taxonomy.csv")
    rules = generalize(mine(baskets, MiningSettings(min_support=0.015, min_confidence=0.2)))
    assert rules.lhs.values.max() >= baskets.nodes.n_items
    np.testing.assert_allclose(
        engine_distances(rules, similarity), rule_distances(rules, similarity), atol=1e-6
    )
