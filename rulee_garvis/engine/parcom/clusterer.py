"""Clusterings of one rule set, with the work that they share kept for the next call.

One distance matrix serves every algorithm and k, and one clustering every measure. Each result depends
only on its own settings, never on what was computed before.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom import pam
from rulee_garvis.engine.parcom.distances import Space
from rulee_garvis.engine.parcom.itemsets import Itemsets
from rulee_garvis.engine.parcom.linkage import Tree, link
from rulee_garvis.engine.parcom.sampling import SAMPLE_SIZE, draw, gathered_weights
from rulee_garvis.engine.parcom.settings import MAX_EXACT, MAX_K, ClusterSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.threads import map_chunks

LARGEST_MATRIX = 50_000  # itemsets: 10 GB
SPARE_MATRIX_BYTES = 2**27  # a matrix above this is dropped when another similarity is used
KEPT_LABEL_BYTES = 2**26
DRAWN_REPRESENTATIVES = 800


class Hierarchy(NamedTuple):
    tree: Tree
    point_of_itemset: IntArray


class Partition(NamedTuple):
    medoids: IntArray  # itemsets
    labels: IntArray  # one an itemset


class Clusterer:
    """Clusters the ``points``, which are all the itemsets or a sample, and labels every itemset."""

    def __init__(self, space: Space, size: int, progress: Progress) -> None:
        self.space = space
        self.itemsets = space.itemsets
        self.sampled = size < len(self.itemsets)
        self.points, self.weights = np.arange(size), self.itemsets.weights
        if self.sampled:
            self.points = draw(self.itemsets.weights, size)
            self.weights = gathered_weights(space, self.points, progress)
        self._matrix: FloatArray | None = None
        self._hierarchies: dict[str, Hierarchy] = {}
        self._partitions: dict[int, Partition] = {}

    def labels(self, algorithm: str, ks: Sequence[int], progress: Progress) -> list[IntArray]:
        """For each k, every itemset's cluster."""
        if algorithm == "pam":
            return [partition.labels for partition in self._around_medoids(ks, progress)]
        tree, point_of_itemset = self.hierarchy(algorithm, progress)
        return [tree.cut(k).astype(np.int16)[point_of_itemset] for k in ks]

    def partition(self, algorithm: str, k: int, progress: Progress) -> Partition:
        if algorithm == "pam":
            return self._around_medoids([k], progress)[0]
        (labels,) = self.labels(algorithm, [k], progress)
        medoids = pam.medoids_of(self._distances(progress), self.weights, labels[self.points])
        return Partition(self.points[medoids], labels)

    def hierarchy(self, linkage: str, progress: Progress) -> Hierarchy:
        if linkage not in self._hierarchies:
            tree = link(self._distances(progress), self.weights, linkage, progress)
            stand_ins = self._stand_ins(tree, progress) if self.sampled else self.points
            self._hierarchies[linkage] = Hierarchy(tree, stand_ins)
        return self._hierarchies[linkage]

    def drop_large_matrix(self) -> None:
        if 4 * len(self.points) ** 2 > SPARE_MATRIX_BYTES:
            self._matrix = None

    def _distances(self, progress: Progress) -> FloatArray:
        matrix = self._matrix
        if matrix is None:
            matrix = self._matrix = self.space.between(self.points, self.points, progress)
        return matrix

    def _stand_ins(self, tree: Tree, progress: Progress) -> IntArray:
        """Each itemset's nearest among some points that represent every cluster, whatever k is."""
        finest = pam.medoids_of(self._distances(progress), self.weights, tree.cut(MAX_K))
        chosen = np.union1d(finest, draw(self.weights, DRAWN_REPRESENTATIVES))
        (nearest,) = self.space.nearest(np.arange(len(self.itemsets)), [self.points[chosen]], progress)
        stand_ins = chosen[nearest]
        stand_ins[self.points] = np.arange(len(self.points))
        return stand_ins

    def _around_medoids(self, ks: Sequence[int], progress: Progress) -> list[Partition]:
        known = self._partitions
        if missing := sorted(set(ks) - set(known)):
            known = known | dict(zip(missing, self._run_pam(missing, progress), strict=True))
            room = max(1, KEPT_LABEL_BYTES // (2 * len(self.itemsets)))
            self._partitions = dict(list(known.items())[-room:])
        return [known[k] for k in ks]

    def _run_pam(self, ks: Sequence[int], progress: Progress) -> list[Partition]:
        distances = self._distances(progress)
        built = pam.build(distances, self.weights, max(ks), progress)
        found = map_chunks(
            lambda k: pam.swap(distances, self.weights, built[:k], progress),
            ks,
            progress,
            "Improving medoids",
        )
        medoids = [self.points[points] for points in found]
        if self.sampled:
            labels = self.space.nearest(np.arange(len(self.itemsets)), medoids, progress)
        else:
            labels = [distances[points].argmin(axis=0).astype(np.int16) for points in found]
        return list(map(Partition, medoids, labels))


def kept_with(rules: RuleSet) -> dict[Any, Any]:
    """PAR-COM's part of ``rules.cache``. Nothing in it refers to the rules, so it is freed with them."""
    kept: dict[Any, Any] = rules.cache.setdefault("parcom", {})
    return kept


def space_of(rules: RuleSet, similarity: str) -> Space:
    if not len(rules):
        raise InputError("There are no rules to cluster. Relax the filters, or mine with lower thresholds.")
    kept = kept_with(rules)
    if "itemsets" not in kept:
        kept["itemsets"] = Itemsets.of(rules)
    if ("space", similarity) not in kept:
        if similarity == "items":
            kept["space", similarity] = Space.of_items(kept["itemsets"])
        elif rules.baskets is None:
            raise InputError(
                "These rules came without their baskets, so they cannot be compared by transactions. "
                'Use similarity="items", or read the rules together with their baskets.'
            )
        else:
            kept["space", similarity] = Space.of_transactions(kept["itemsets"], rules.baskets)
    space: Space = kept["space", similarity]
    return space


def clusterer_of(rules: RuleSet, settings: ClusterSettings, progress: Progress) -> Clusterer:
    """The rule set's clusterer for these settings. It keeps one a similarity, and one large matrix in all."""
    progress.report("Finding the rules' itemsets")
    space = space_of(rules, settings.similarity)
    size = len(space.itemsets)
    if size > settings.max_exact:
        size = min(settings.max_exact, SAMPLE_SIZE)
    if size > LARGEST_MATRIX:
        raise InputError(
            f"Clustering {size:,} itemsets exactly would take {4 * size**2 / 1e9:,.0f} GB or more. "
            f"Lower max_exact to {LARGEST_MATRIX:,} at most; its default is {MAX_EXACT:,}."
        )
    clusterers: dict[str, Clusterer] = kept_with(rules).setdefault("clusterers", {})
    for similarity, other in list(clusterers.items()):
        if similarity != settings.similarity:
            other.drop_large_matrix()
    clusterer = clusterers.get(settings.similarity)
    if clusterer is None or len(clusterer.points) != size:
        clusterer = clusterers[settings.similarity] = Clusterer(space, size, progress)
    return clusterer
