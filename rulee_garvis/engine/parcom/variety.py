"""A short list of strong rules that differ from each other."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np

from rulee_garvis.engine import measures
from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom.clusterer import space_of
from rulee_garvis.engine.parcom.clusters import Clusters
from rulee_garvis.engine.progress import Progress

CANDIDATES = 100  # of each cluster; the last counts half as strong as the first


def varied_rules(
    clusters: Clusters,
    n: int = 12,
    among: Iterable[int] | None = None,
    *,
    skip: Iterable[int] = (),
    progress: Progress | None = None,
) -> IntArray:
    """The rows of up to ``n`` rules from the clusters ``among``, by default the shown ones.

    Clusters take turns to give their rule with the highest strength times distance from those already
    chosen. Rules that are redundant or improve on no simpler rule come only when no others remain. The rows
    in ``skip``, such as rules already judged, never come.
    """
    if n < 0:
        raise InputError(f"n, the number of rules to suggest, cannot be {n}. Ask for 0 or more.")
    rules, progress = clusters.rules, progress or Progress()
    groups = [
        clusters.rows_of(cluster) for cluster in dict.fromkeys(clusters.shown if among is None else among)
    ]
    allowed = np.ones(len(rules), bool)
    allowed[list(skip)] = False
    progress.report("Finding redundant rules")
    adds_nothing = (measures.values(rules, "redundant") > 0) | (measures.values(rules, "improvement") <= 0)

    chosen: list[int] = []
    for eligible in (allowed & ~adds_nothing, allowed & adds_nothing):
        if len(chosen) < n and any(eligible[rows].any() for rows in groups):
            _take_turns(clusters, groups, eligible, n, chosen, progress)
    return np.array(chosen, np.int64)


def _take_turns(
    clusters: Clusters,
    groups: list[IntArray],
    eligible: BoolArray,
    n: int,
    chosen: list[int],
    progress: Progress,
) -> None:
    """Extend ``chosen`` to ``n`` rows, or with all that are eligible."""
    depth = max(CANDIDATES, n)
    pools = [rows[eligible[rows]][:depth] for rows in groups]
    candidates = np.concatenate(pools)
    owners = np.repeat(np.arange(len(pools)), [len(pool) for pool in pools])
    strengths = np.concatenate([1 - np.arange(len(pool)) / (2 * depth) for pool in pools])
    # Rules should differ in their words and, where the clusters went by baskets, in those too.
    spaces = [space_of(clusters.rules, name) for name in {"items", clusters.settings.similarity}]
    of_rule = spaces[0].itemsets.of_rule

    def distances_from(rows: list[int]) -> FloatArray:
        each = [space.between(of_rule[rows], of_rule[candidates], progress) for space in spaces]
        return np.asarray(np.mean(each, axis=0).min(axis=0))

    novelty = distances_from(chosen) if chosen else np.ones(len(candidates))
    is_left = np.ones(len(candidates), bool)
    turns = cycle(range(len(pools)))
    while len(chosen) < n and is_left.any():
        # A cluster with nothing new to give passes, unless none has.
        is_new = is_left & (novelty > 0)
        own = np.flatnonzero((is_new if is_new.any() else is_left) & (owners == next(turns)))
        if len(own):
            best = own[(strengths[own] * novelty[own]).argmax()]
            chosen.append(int(candidates[best]))
            is_left[best] = False
            novelty = np.minimum(novelty, distances_from(chosen[-1:]))
