"""The top of a linkage's tree, ready to draw as a dendrogram."""

from dataclasses import dataclass

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom.clusterer import clusterer_of
from rulee_garvis.engine.parcom.clusters import Clusters
from rulee_garvis.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Nodes are the leaves from left to right, then the merges from the lowest up.

    Merge ``i`` is node ``n_leaves + i``, and joins the two nodes ``children[i]``. The other arrays have one
    entry a node.
    """

    children: IntArray
    positions: FloatArray  # leaves stand at 0, 1, 2 …, and a merge midway between its children
    heights: FloatArray  # 0 for a leaf
    sizes: IntArray  # in rules
    clusters: IntArray  # the cluster that a node falls in, or -1 above the cut
    cut_height: float
    leaf_of_rule: IntArray

    @property
    def n_leaves(self) -> int:
        return len(self.children) + 1


def dendrogram(clusters: Clusters, *, leaves: int = 40, progress: Progress | None = None) -> Dendrogram:
    """The last merges of the tree behind ``clusters``: down to ``leaves`` branches, or to k if more."""
    settings, progress = clusters.settings, progress or Progress()
    if settings.algorithm == "pam":
        raise InputError("PAM builds no tree. For a dendrogram, use average, complete or single linkage.")
    clusterer = clusterer_of(clusters.rules, settings, progress)
    tree, point_of_itemset = clusterer.hierarchy(settings.algorithm, progress)
    branch_of_point = tree.cut(max(leaves, settings.k))
    n_leaves = int(branch_of_point.max()) + 1
    last = slice(len(tree.heights) - (n_leaves - 1), None)
    merges = np.column_stack([branch_of_point[tree.kept[last]], branch_of_point[tree.absorbed[last]]])

    node_of_branch = np.argsort(_left_to_right(merges))
    leaf_of_rule = node_of_branch[branch_of_point[point_of_itemset]][clusterer.itemsets.of_rule]
    positions = np.arange(2 * n_leaves - 1, dtype=float)
    sizes = np.bincount(leaf_of_rule, minlength=len(positions))
    labels = np.full(len(positions), -1)
    labels[leaf_of_rule] = clusters.labels
    children = np.empty_like(merges)
    for merge, branches in enumerate(merges):
        node, pair = n_leaves + merge, node_of_branch[branches]
        children[merge], node_of_branch[branches[0]] = pair, node
        positions[node], sizes[node] = positions[pair].mean(), sizes[pair].sum()
        if labels[pair[0]] == labels[pair[1]]:
            labels[node] = labels[pair[0]]

    # Midway between the last merge made and the first undone; distances run from 0 to 1.
    levels = np.concatenate([[0], tree.heights, [1]])
    cut_height = float(levels[-len(clusters) - 1] + levels[-len(clusters)]) / 2
    heights = np.concatenate([np.zeros(n_leaves), tree.heights[last]])
    return Dendrogram(children, positions, heights, sizes, labels, cut_height, leaf_of_rule)


def _left_to_right(merges: IntArray) -> list[int]:
    """The order of the branches in which no lines cross."""
    below = {branch: [branch] for branch in range(len(merges) + 1)}
    for kept, absorbed in merges.tolist():
        below[kept] += below.pop(absorbed)
    return below[0]
