"""What a screen shows of the clusters: words, cards, the map, the dendrogram and rules to review."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

from rulee_garvis.engine import measures
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom import SIMILARITIES, dendrogram, layout, map_layout, parcom, varied_rules
from tests.builders import make_baskets, make_rules
from tests.engine.parcom.plain import rule_distances, same_partition


@pytest.fixture
def shop():
    """By lift: the two rules of gin, the three of tea, then the one of oats."""
    baskets = make_baskets("gin, ice; tea, jam, ice; tea, jam, ice; tea, jam" + "; oat, rye" * 6)
    texts = ["oat => rye", "tea => jam", "jam => tea", "ice, tea => jam", "gin => ice", "ice => gin"]
    return make_rules(baskets, texts)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"h": 1}, "Read this group: 3 of 6 rules. It holds the top rule and the next one."),
        ({"h": 2}, "Read this group: 3 of 6 rules. It holds both top rules and 1 of the next 2."),
        ({"h": 3}, "Read this group: 3 of 6 rules. It holds all 3 top rules and none of the next 3."),
        ({"h": 5}, "Read these 2 groups: 5 of 6 rules. They hold all 5 top rules and not the next one."),
        ({"h": 6, "m": 2}, "Read these 2 groups: 5 of 6 rules. They hold 5 of the 6 top rules."),
    ],
)
def test_the_summary(shop, options, expected):
    found = parcom(shop, k=3, **options)
    assert found.summary == expected
    assert repr(found) == f"<3 clusters (pam on transactions, ranked by lift). {expected}>"


def test_the_summary_of_one_rule(shop):
    assert (
        parcom(shop.take(np.arange(1)), k=1).summary == "Read this group: 1 of 1 rule. It holds the top rule."
    )


def test_cards(shop):
    found = parcom(shop, k=3, h=4, m=2)
    assert [node.name for node in found.label_items(2)] == ["gin", "ice"]
    assert [(node.name, share) for node, share in found.commonest_items(1)] == [
        ("jam", 1),
        ("tea", 1),
        ("ice", 1 / 3),
    ]
    assert found.rows_of(1).tolist() == [1, 2, 3]
    assert parcom(found.rules_of(1), k=2).sizes.sort_values().tolist() == [1, 2]
    frame = found.to_frame()
    assert frame.iloc[0].tolist() == [1, True, 3, 3, 0, ("jam", "tea", "ice"), "tea ⇒ jam", "tea ⇒ jam"]
    assert frame["shown"].tolist() == [True, True, False]
    with pytest.raises(InputError, match="numbered 1 to 3"):
        found.rows_of(0)


@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("landmarks", [1_000, 60, 20])
def test_neighbours_on_the_map_are_alike(rules, similarity, landmarks, monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", landmarks)
    places = map_layout(rules, similarity=similarity)
    assert places.shape == (len(rules), 2)
    assert np.array_equal(places, map_layout(replace(rules), similarity=similarity))
    neighbours = cdist(places, places).argsort(axis=1)[:, 1:11]
    distances = rule_distances(rules, similarity)
    shoppers = np.array([str(rules.rule(row))[0] for row in range(len(rules))])
    assert (shoppers[neighbours] == shoppers[:, None]).all()
    within_shopper = distances[shoppers == shoppers[:, None]].mean()
    assert np.take_along_axis(distances, neighbours, axis=1).mean() < within_shopper


@pytest.mark.parametrize("n", [1, 2, 3, 80])
@pytest.mark.parametrize("alike", [False, True])
def test_a_map_with_no_structure_shows_every_rule(n, alike):
    rows = [[f"a{pair}", f"b{pair}"] for pair in range(n)]
    baskets = make_baskets([[name for row in rows for name in row]] if alike else rows)
    places = map_layout(make_rules(baskets, [" => ".join(row) for row in rows]))
    assert len(np.unique(places, axis=0)) == n
    assert np.abs(places).max() < 1.25


def test_rules_unlike_every_landmark_lie_on_the_rim(monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", 5)
    rows = [[f"a{pair}", f"b{pair}"] for pair in range(30)]
    places = map_layout(make_rules(make_baskets(rows), [" => ".join(row) for row in rows]))
    assert np.count_nonzero(np.linalg.norm(places, axis=1) > 1.08) == 25


@pytest.mark.parametrize("max_exact", [10_000, 40])
def test_the_dendrogram_adds_up_and_its_cut_gives_the_clusters(rules, max_exact):
    found = parcom(rules, algorithm="average", k=7, max_exact=max_exact)
    tree = dendrogram(found, leaves=20)
    assert tree.n_leaves == 20
    assert np.array_equal(tree.clusters[tree.leaf_of_rule], found.labels)
    assert np.array_equal(tree.sizes[20:], tree.sizes[tree.children].sum(axis=1))
    assert tree.sizes[-1] == len(rules)
    assert np.array_equal(tree.heights > tree.cut_height, tree.clusters == -1)
    assert np.count_nonzero(tree.clusters == -1) == 6
    as_scipy = np.column_stack([tree.children, tree.heights[20:], np.full(19, 2)])
    assert hierarchy.leaves_list(as_scipy).tolist() == list(range(20))


def test_the_dendrogram_is_the_top_of_scipys(rules):
    expected = hierarchy.linkage(squareform(rule_distances(rules, "transactions")), "average")
    tree = dendrogram(parcom(rules, algorithm="average", k=12), leaves=5)
    assert tree.heights[12:] == pytest.approx(expected[-11:, 2], abs=1e-6)
    assert same_partition(tree.leaf_of_rule, hierarchy.fcluster(expected, 12, "maxclust"))


def test_one_rule_is_one_leaf_and_pam_has_no_tree(shop):
    assert dendrogram(parcom(shop.take(np.arange(1)), algorithm="single")).sizes.tolist() == [1]
    with pytest.raises(InputError, match="PAM builds no tree"):
        dendrogram(parcom(shop))


def test_varied_rules_are_strong_useful_and_further_apart_than_the_top(paper_rules):
    rules = paper_rules("income")
    found = parcom(rules)
    rows = varied_rules(found)
    assert found.labels[rows].tolist() == found.shown.tolist() * 4
    assert not measures.values(rules, "redundant")[rows].any()
    assert measures.values(rules, "improvement")[rows].min() > 0
    assert measures.values(rules, "lift")[rows].min() > np.median(measures.values(rules, "lift"))
    for similarity in SIMILARITIES:
        ours, top = (
            squareform(rule_distances(rules.take(each), similarity)) for each in (rows, found.top_rows)
        )
        assert ours.min() > 0
        assert ours.mean() > top.mean()


def test_varied_rules_fall_back_on_repeats_and_then_on_rules_that_add_nothing(shop):
    found = parcom(shop, k=3)
    assert varied_rules(found, among=[1]).tolist() == [1, 2, 3]
    assert varied_rules(found, among=[1], skip=[1]).tolist() == [2, 3]
    assert varied_rules(found, 4).tolist() == [1, 4, 0, 2]
    assert varied_rules(found, among=[]).tolist() == varied_rules(found, 0).tolist() == []
