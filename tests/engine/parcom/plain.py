"""Distances by SciPy, with none of the engine's shortcuts."""

import numpy as np
from scipy.spatial.distance import cdist


def incidence(rules, similarity):
    """A boolean row for each rule: its nodes, or the baskets that hold them all."""
    width = len(rules.nodes)
    nodes = (rules.lhs.to_matrix(width) + rules.rhs.to_matrix(width)).toarray()
    if similarity == "items":
        return nodes
    holders = np.ascontiguousarray(rules.baskets.all_levels.to_matrix(width).toarray().T)
    return np.array([holders[row].all(axis=0) for row in nodes])


def rule_distances(rules, similarity):
    rows = incidence(rules, similarity)
    return cdist(rows, rows, "jaccard")


def mean_distance_to_medoid(found, rows):
    """``rows`` is the rules' ``incidence``."""
    packed = np.packbits(rows, axis=1)
    medoids = packed[found.medoids[found.labels]]
    shared, either = (np.bitwise_count(bits).sum(axis=1) for bits in (packed & medoids, packed | medoids))
    return np.mean(1 - shared / either)


def same_partition(labels, others):
    return len(set(zip(labels, others, strict=True))) == len(set(labels)) == len(set(others))
