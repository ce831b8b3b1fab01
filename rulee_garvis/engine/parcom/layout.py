"""A map on which like rules lie close together, by landmark multidimensional scaling."""

import numpy as np

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.parcom.clusterer import kept_with, space_of
from rulee_garvis.engine.parcom.distances import Space
from rulee_garvis.engine.parcom.sampling import draw
from rulee_garvis.engine.parcom.settings import ClusterSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet

LANDMARKS = 256
SCATTER = 0.006  # of the map's half-width


def map_layout(
    rules: RuleSet, *, similarity: str = "transactions", progress: Progress | None = None
) -> FloatArray:
    """An x and a y for each rule, from about -1 to 1. It does not depend on the algorithm, k or measure.

    Rules of one itemset are at distance 0, so they are scattered a little, to be seen and picked.
    """
    space = space_of(rules, ClusterSettings(similarity=similarity).similarity)
    kept = kept_with(rules)
    if ("map", similarity) not in kept:
        places = _scale(space, progress or Progress())[space.itemsets.of_rule]
        places += np.random.default_rng(0).normal(0, SCATTER, places.shape)
        kept["map", similarity] = places
    layout: FloatArray = kept["map", similarity]
    return layout


def _scale(space: Space, progress: Progress) -> FloatArray:
    """Jaccard distances are the squares of Euclidean ones, which is what classical scaling takes."""
    landmarks = draw(space.itemsets.weights, LANDMARKS)
    among = space.between(landmarks, landmarks, progress).astype(np.float64)
    means = among.mean(axis=0)
    spreads, directions = np.linalg.eigh((means + means[:, None] - among - means.mean()) / 2)

    axes = np.zeros((len(landmarks), 2))
    for axis, (spread, direction) in enumerate(zip(spreads[::-1][:2], directions.T[::-1], strict=False)):
        if spread > 1e-6:
            sign = np.sign(direction[np.abs(direction).argmax()])  # An eigenvector may come either way round.
            axes[:, axis] = sign * direction / np.sqrt(spread)

    batches = space.batches(np.arange(len(space.itemsets)), landmarks, progress)
    places = np.concatenate([means @ axes - distances @ axes.astype(np.float32) for distances in batches])
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return np.asarray(places / max(np.abs(places).max(), 1e-6), np.float32)
