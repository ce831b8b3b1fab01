"""Exact t-SNE (van der Maaten and Hinton) for up to a few thousand points, with no randomness."""

import numpy as np
from scipy.linalg import eigh

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.progress import Progress

NEIGHBOURS = 12  # attraction falls by a factor of e over this many ranks
STEPS = 300
EARLY_STEPS = 100
EARLY_PULL = 4.0  # so that groups draw together before they spread out
FEWEST = 50  # points; fewer are placed by classical scaling alone


def embed(distances: FloatArray, progress: Progress) -> FloatArray:
    """An x and a y for each point, given Jaccard ``distances``."""
    n = len(distances)
    if n < FEWEST:
        return _classical_scaling(distances)
    affinities = _affinities(distances)
    places = np.ascontiguousarray(_classical_scaling(distances).T, np.float32)
    velocity = np.zeros_like(places)
    for step in range(STEPS):
        progress.report("Drawing the map", step / STEPS)
        pull, push = np.zeros_like(places), np.zeros_like(places)
        closeness = np.zeros(n, np.float32)
        _add_forces(affinities, places[0], places[1], pull[0], pull[1], push[0], push[1], closeness)
        strength = EARLY_PULL if step < EARLY_STEPS else 1
        velocity = 0.8 * velocity + n / (2 * strength) * (strength * pull + push / closeness.sum())
        places += velocity
    return places.T


def _affinities(distances: FloatArray) -> FloatArray:
    """By rank, because sparse data crowds all distances near 1. Points that share nothing do not attract."""
    ranks = np.array([np.searchsorted(np.sort(row), row) for row in distances])
    remoteness = ranks / min(NEIGHBOURS, len(distances) / 20)
    affinities = np.where((distances < 1) & (remoteness < 10), np.exp(-remoteness), 0)
    np.fill_diagonal(affinities, 0)
    affinities /= affinities.sum(axis=1, keepdims=True).clip(min=1e-9)
    return np.asarray((affinities + affinities.T) / (2 * len(distances)), np.float32)


def _classical_scaling(distances: FloatArray) -> FloatArray:
    """The starting places. Jaccard distances are the squares of Euclidean ones, which is what it takes."""
    n = len(distances)
    if n < 3:
        return np.column_stack([distances[0], np.zeros(n)])
    means = distances.mean(axis=0, dtype=np.float64)
    products = (means + means[:, None] - distances - means.mean()) / 2
    spreads, directions = eigh(products, subset_by_index=(n - 2, n - 1), driver="evx")
    signs = np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])  # Either way round is valid.
    return np.asarray((signs * directions * np.sqrt(spreads.clip(min=0)))[:, ::-1].round(6))


@kernel
def _add_forces(
    affinities: FloatArray,
    x: FloatArray,
    y: FloatArray,
    pull_x: FloatArray,
    pull_y: FloatArray,
    push_x: FloatArray,
    push_y: FloatArray,
    closeness: FloatArray,
) -> None:
    one = np.float32(1)
    for source in range(len(x)):
        source_x, source_y = x[source], y[source]
        for point in range(len(x)):
            across, up = source_x - x[point], source_y - y[point]
            # np.divide has no check for zero, which would keep the loop from being vectorized.
            close = np.divide(one, one + across * across + up * up)
            closeness[point] += close
            pull_x[point] += affinities[source, point] * close * across
            pull_y[point] += affinities[source, point] * close * up
            push_x[point] -= close * close * across
            push_y[point] -= close * close * up
