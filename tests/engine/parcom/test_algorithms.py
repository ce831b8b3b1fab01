from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from rulee_garvis.engine.parcom import linkage, pam
from rulee_garvis.engine.progress import Progress
from tests.engine.parcom.plain import same_partition


@st.composite
def weighted_points(draw, levels):
    """Distances drawn from ``levels`` values: few give many ties, and ``None`` gives none."""
    n, random = draw(st.integers(2, 22)), np.random.default_rng(draw(st.integers(0, 2**32)))
    pairs = n * (n - 1) // 2
    values = (
        random.uniform(0.01, 1, pairs) if levels is None else random.integers(1, levels + 1, pairs) / levels
    )
    return squareform(values).astype(np.float32), random.integers(1, 5, n)


def cost(distances, weights, medoids):
    return weights @ distances[medoids].min(axis=0).astype(float)


@pytest.mark.parametrize("method", linkage.LINKAGES)
@given(points=weighted_points(None))
def test_weighted_linkage_equals_scipys_on_repeated_points(method, points):
    distances, weights = points
    copies = np.repeat(np.arange(len(weights)), weights)
    expected = hierarchy.linkage(squareform(distances[np.ix_(copies, copies)].astype(float)), method)
    tree = linkage.link(distances, weights, method, Progress())
    np.testing.assert_allclose(tree.heights, expected[1 - len(weights) :, 2], atol=1e-6)
    for k in range(1, len(weights) + 1):
        assert same_partition(tree.cut(k)[copies], hierarchy.fcluster(expected, k, "maxclust"))


@pytest.mark.parametrize("method", linkage.LINKAGES)
@given(points=weighted_points(3))
def test_with_ties_every_merge_joins_a_closest_pair(method, points):
    distances, weights = points
    members = {point: [point] * weight for point, weight in enumerate(weights)}
    combine = {"average": np.mean, "complete": np.max, "single": np.min}[method]

    def apart(one, other):
        return combine(distances[np.ix_(members[one], members[other])].astype(float))

    tree = linkage.link(distances, weights, method, Progress())
    for kept, absorbed, height in zip(tree.kept, tree.absorbed, tree.heights, strict=True):
        assert len(set(tree.cut(len(members)))) == len(members)
        closest = min(apart(*pair) for pair in combinations(members, 2))
        assert (apart(kept, absorbed), height) == pytest.approx((closest, closest), abs=1e-6)
        members[kept] += members.pop(absorbed)


@given(points=weighted_points(None) | weighted_points(4), k=st.integers(1, 6))
def test_no_single_swap_improves_pam(points, k):
    distances, weights = points
    built = pam.build(distances, weights, k, Progress())
    medoids = pam.swap(distances, weights, built, Progress())
    assert len(set(medoids)) == min(k, len(weights))
    least = cost(distances, weights, medoids)
    assert least <= cost(distances, weights, built)
    for slot, point in product(range(len(medoids)), range(len(weights))):
        assert cost(distances, weights, [*np.delete(medoids, slot), point]) >= least - 1e-8


@given(points=weighted_points(4))
def test_build_adds_the_best_point_and_the_earliest_of_equals(points):
    distances, weights = points
    built = pam.build(distances, weights, 5, Progress()).tolist()
    for size, medoid in enumerate(built):
        costs = [cost(distances, weights, [*built[:size], point]) for point in range(len(weights))]
        assert medoid == np.argmin(costs)


def test_weight_moves_a_medoid():
    places = np.array([0, 1, 2, 7, 8], np.float32) / 8
    distances, labels = np.abs(places - places[:, None]), np.array([1, 1, 1, 0, 0])
    assert pam.medoids_of(distances, np.array([1, 1, 1, 1, 1]), labels).tolist() == [3, 1]
    assert pam.medoids_of(distances, np.array([5, 1, 1, 1, 2]), labels).tolist() == [4, 0]
