import numpy as np
import pytest
from hypothesis import given

from rulee_garvis.engine import counting
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import baskets_with, count_itemsets, count_nodes
from rulee_garvis.engine.errors import CancelledError
from rulee_garvis.engine.nodes import Node, Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from tests.builders import make_baskets
from tests.engine.related.shops import shops


@given(shops())
def test_counts_match_brute_force(shop):
    itemsets = [shop.some(0, 5) for _ in range(80)]
    counts = count_itemsets(shop.baskets, Ragged.from_lists(map(shop.baskets.nodes.ids, itemsets)))
    assert counts.tolist() == [shop.count(itemset) for itemset in itemsets]


@pytest.fixture
def many_chunks(monkeypatch):
    monkeypatch.setattr(counting, "CHUNK_STEPS", 5_000)
    rng = np.random.default_rng(0)
    held = rng.random((20_001, 10)) < np.linspace(0, 1, 10)
    baskets = Baskets(Ragged.from_pairs(*held.nonzero(), len(held)), Nodes.of_items(list("abcdefghij")))
    return held, baskets, Ragged.from_lists(rng.integers(10, size=(400, 3)).tolist())


def test_counts_add_up_over_blocks_and_chunks(many_chunks):
    held, baskets, itemsets = many_chunks
    shares = []
    counts = count_itemsets(baskets, itemsets, Progress(lambda _, share: shares.append(share)))
    assert counts.tolist() == [held[:, itemset].all(axis=1).sum() for itemset in itemsets]
    assert len(shares) > 10
    assert shares[-1] == 1


def test_counting_can_be_cancelled_midway(many_chunks):
    _, baskets, itemsets = many_chunks
    progress = Progress(lambda _, share: share > 0 and progress.cancel())
    with pytest.raises(CancelledError):
        count_itemsets(baskets, itemsets, progress)


def test_no_itemsets():
    assert count_itemsets(make_baskets("fig"), Ragged.from_lists([])).tolist() == []


def test_no_basket_holds_a_node_that_the_data_lacks():
    baskets = make_baskets("fig, oat; oat; fig")
    assert baskets_with(baskets, [baskets.nodes[0]]).tolist() == [0, 2]
    assert baskets_with(baskets, [baskets.nodes[0], Node("i:rye", "rye")]).tolist() == []


def test_a_category_counts_once_in_a_basket():
    baskets = make_baskets("apple, pear; pear; apple", {"fruit": "apple, pear"})
    assert count_nodes(baskets, np.array([0, 1])).tolist() == [1, 2, 2]
