"""A weighted sample that stands in for more itemsets than can be clustered exactly."""

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.parcom.distances import Space
from rulee_garvis.engine.progress import Progress

SAMPLE_SIZE = 5_000
MAX_VOTERS = 40_000


def draw(weights: IntArray, size: int) -> IntArray:
    """Up to ``size`` different positions, sorted, drawn by weight with a fixed seed."""
    waits = np.random.default_rng(0).exponential(size=len(weights)) / weights
    return np.sort(np.argsort(waits)[:size])


def gathered_weights(space: Space, drawn: IntArray, progress: Progress) -> IntArray:
    """The rules nearest to each drawn itemset. Among very many itemsets, random rules vote for the rest."""
    itemsets = space.itemsets
    votes = itemsets.weights
    if len(itemsets) > MAX_VOTERS:
        voting_rules = np.random.default_rng(1).choice(itemsets.of_rule, MAX_VOTERS, replace=False)
        votes = np.bincount(voting_rules)
    voters = np.flatnonzero(votes)
    (nearest,) = space.nearest(voters, [drawn], progress)
    return np.bincount(nearest, votes[voters], len(drawn)).astype(np.int64).clip(min=1)
