"""A map on which like rules lie close together: landmarks laid out by t-SNE, and the rest beside them."""

import numpy as np

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.parcom.clusterer import kept_with, space_of
from rulee_garvis.engine.parcom.distances import Space
from rulee_garvis.engine.parcom.sampling import draw
from rulee_garvis.engine.parcom.settings import ClusterSettings
from rulee_garvis.engine.parcom.tsne import embed
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet

LANDMARKS = 1_000
# As shares of the map's half-width:
SCATTER = 0.012
REACH = 0.2  # how far off a second landmark still draws an itemset towards it
RIM = 1.15


def map_layout(
    rules: RuleSet, *, similarity: str = "transactions", progress: Progress | None = None
) -> FloatArray:
    """An x and a y for each rule, within about 1 of the origin, whatever the algorithm, k and measure.

    Rules of one itemset are at distance 0, so they are scattered a little, to be seen and picked.
    Rules that have nothing in common with any landmark form a ring around the rest.
    """
    space = space_of(rules, ClusterSettings(similarity=similarity).similarity)
    kept = kept_with(rules)
    if ("map", similarity) not in kept:
        places = _place_itemsets(space, progress or Progress())[space.itemsets.of_rule]
        places += np.random.default_rng(0).normal(0, SCATTER, places.shape)
        kept["map", similarity] = places
    layout: FloatArray = kept["map", similarity]
    return layout


def _place_itemsets(space: Space, progress: Progress) -> FloatArray:
    landmarks = draw(space.itemsets.weights, LANDMARKS)
    anchors = _into_disc(embed(space.between(landmarks, landmarks, progress), progress))
    places = np.empty((len(space.itemsets), 2), np.float32)
    places[landmarks] = anchors
    others = np.setdiff1d(np.arange(len(places)), landmarks, assume_unique=True)
    if len(others):
        batches = space.batches(others, landmarks, progress)
        places[others] = np.concatenate([_beside(anchors, distances) for distances in batches])
    return places


def _into_disc(places: FloatArray) -> FloatArray:
    """Draw far points in, so that a few strays do not squeeze the rest."""
    places = places - places.mean(axis=0)
    radii = np.linalg.norm(places, axis=1, keepdims=True).clip(min=1e-4)
    return np.asarray(places / radii * np.tanh(radii / radii.mean() / 1.5))


def _beside(anchors: FloatArray, distances: FloatArray) -> FloatArray:
    """By the nearest anchor, and up to half way to the second nearest if that lies close by on the map."""
    rows = np.arange(len(distances))
    nearest = distances.argmin(axis=1)
    least = distances[rows, nearest]
    distances[rows, nearest] = np.inf
    second = distances.argmin(axis=1)
    way = anchors[second] - anchors[nearest]
    share = least / (least + distances[rows, second]).clip(min=1e-6)
    share *= np.exp(-((np.linalg.norm(way, axis=1) / REACH) ** 2))

    angles = rows * np.pi * (3 - np.sqrt(5))  # The golden angle spreads any number of them evenly.
    on_rim = RIM * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(np.where(least[:, None] < 1, anchors[nearest] + share[:, None] * way, on_rim))
