"""Itemsets counted elsewhere must make the very tree that the search grows."""

from collections import Counter
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.engine.mining.counted import Counted, tree_of
from rulee_garvis.engine.mining.eclat import COUNT, N_CHILDREN, RANK, TO_CHILDREN, TO_PARENT
from rulee_garvis.engine.mining.index import build_index, take_census
from rulee_garvis.engine.mining.itemsets import find_itemsets
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from tests.builders import make_baskets
from tests.engine.mining.oracle import basket_rows, taxonomies


@given(basket_rows(), st.data(), st.integers(1, 4), st.integers(2, 6), st.booleans())
def test_the_tree_is_the_one_that_the_search_grows(rows, data, min_count, max_length, all_levels):
    baskets = make_baskets(rows, data.draw(taxonomies(rows)))
    settings = MiningSettings(max_length=max_length, all_levels=all_levels)
    census = take_census(baskets, settings, Progress())
    index = build_index(census, min_count, Progress())
    counts = Counter(
        itemset
        for row in baskets.all_levels
        for length in range(1, max_length + 1)
        for itemset in combinations(np.intersect1d(row, census.ranked).tolist(), length)
    )
    counted = Counted(Ragged.from_lists(counts), np.array(list(counts.values())))

    tree = tree_of(counted, min_count, index.nodes, census.ancestors, Progress())

    grown = find_itemsets(index, settings, Progress())
    columns, has_children = [RANK, COUNT, TO_PARENT, N_CHILDREN], grown[:, N_CHILDREN] > 0
    assert tree[:, columns].tolist() == grown[:, columns].tolist()
    assert tree[has_children, TO_CHILDREN].tolist() == grown[has_children, TO_CHILDREN].tolist()
