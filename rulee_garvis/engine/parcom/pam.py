"""Partitioning Around Medoids (Kaufman and Rousseeuw) for weighted points: BUILD, then the best swaps.

The cost of every possible swap is kept in a table. A swap changes the two nearest medoids of only some
points, and only their share of the table is counted again.
"""

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.progress import Progress


class _Costs:
    """The weighted distance of all points to their medoids, were any one point made a medoid too."""

    def __init__(self, distances: FloatArray, weights: IntArray, k: int) -> None:
        n = len(weights)
        self.distances, self.weights = distances, weights.astype(np.float64)
        self.if_added = np.zeros(n)
        self.extra_if_dropped = np.zeros((k, n))  # what giving up each medoid then adds
        self.nearest = np.full(n, -1)  # -1 until the point is counted
        self.two_least = np.zeros((n, 2), np.float32)

    def update(self, medoids: IntArray) -> None:
        tables = self.if_added, self.extra_if_dropped
        _recount(self.distances, self.weights, medoids, self.nearest, self.two_least, *tables)

    def improves(self, medoids: IntArray, cost: float) -> bool:
        """Whether ``cost`` is lower than that of ``medoids``, by more than rounding."""
        return bool(cost < self.if_added[medoids[0]] - 1e-9)


def build(distances: FloatArray, weights: IntArray, k: int, progress: Progress) -> IntArray:
    """Up to ``k`` medoids, each the best addition to those before it. It stops once every point is on one."""
    costs = _Costs(distances, weights, k)
    medoids = np.empty(0, np.int64)
    while len(medoids) < k:
        progress.report("Choosing medoids", len(medoids) / k)
        costs.update(medoids)
        best = costs.if_added.argmin()
        if len(medoids) and not costs.improves(medoids, costs.if_added[best]):
            break
        medoids = np.append(medoids, best)
    return medoids


def swap(distances: FloatArray, weights: IntArray, medoids: IntArray, progress: Progress) -> IntArray:
    """Make the best swap of a medoid for another point until none helps. Returns the medoids, sorted."""
    costs = _Costs(distances, weights, len(medoids))
    medoids = medoids.copy()
    while True:
        progress.check()
        costs.update(medoids)
        if_swapped = costs.if_added + costs.extra_if_dropped.min(axis=0)
        best = if_swapped.argmin()
        if not costs.improves(medoids, if_swapped[best]):
            return np.sort(medoids)
        medoids[costs.extra_if_dropped[:, best].argmin()] = best


def medoids_of(distances: FloatArray, weights: IntArray, labels: IntArray) -> IntArray:
    """For each label in order, its point with the least weighted distance to the others."""
    totals = np.zeros(len(labels))
    _add_distances_within(distances, weights.astype(np.float64), labels.astype(np.int64), totals)
    order = np.lexsort((totals, labels))
    return order[np.diff(labels[order], prepend=-1) > 0]


@kernel
def _recount(
    distances: FloatArray,
    weights: FloatArray,
    medoids: IntArray,
    nearest: IntArray,
    two_least: FloatArray,
    if_added: FloatArray,
    extra_if_dropped: FloatArray,
) -> None:
    for point in range(len(weights)):
        slot, first, second = 0, np.float32(np.inf), np.float32(np.inf)
        for other in range(len(medoids)):
            distance = distances[medoids[other], point]
            if distance < first:
                slot, first, second = other, distance, first
            elif distance < second:
                second = distance
        old_slot, old_first, old_second = nearest[point], two_least[point, 0], two_least[point, 1]
        if slot == old_slot and first == old_first and second == old_second:
            continue
        row, weight = distances[point], weights[point]
        if old_slot >= 0:
            _count_point(row, -weight, old_first, old_second, if_added, extra_if_dropped[old_slot])
        _count_point(row, weight, first, second, if_added, extra_if_dropped[slot])
        nearest[point], two_least[point, 0], two_least[point, 1] = slot, first, second


@kernel
def _count_point(
    row: FloatArray,
    weight: float,
    first: np.float32,
    second: np.float32,
    if_added: FloatArray,
    extra_if_dropped: FloatArray,
) -> None:
    """Count what one point costs with each candidate: with its nearest medoid, and without."""
    for candidate in range(len(row)):
        distance = row[candidate]
        with_nearest = weight * (distance if distance < first else first)
        without = weight * (distance if distance < second else second)
        if_added[candidate] += with_nearest
        extra_if_dropped[candidate] += without - with_nearest


@kernel
def _add_distances_within(
    distances: FloatArray, weights: FloatArray, labels: IntArray, totals: FloatArray
) -> None:
    for point in range(len(labels)):
        label, weight = labels[point], weights[point]
        for other in range(len(labels)):
            totals[other] += weight * distances[point, other] * (labels[other] == label)
