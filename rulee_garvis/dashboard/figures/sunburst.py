"""The taxonomy as a sunburst."""

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.theme import figure, text
from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.rules import RuleSet

# A browser takes seconds to fit the labels of a thousand sectors, most of them too thin to see.
MAX_CATEGORIES = 300
MAX_ITEMS = 170
_TINTS = ["#b9c4f0", "#a9dcd3", "#f3d3a1", "#e5bfd6", "#b5d9f2", "#cfe0a9", "#f2bca6", "#cdc2ea", "#c9ced9"]


def rule_counts(rules: RuleSet) -> IntArray:
    """How many rules speak of each node, or of anything under it: the sizes to draw with no baskets."""
    return np.bincount(
        rules.lhs.union(rules.rhs).through(rules.nodes.lineages).values, minlength=len(rules.nodes)
    )


def sunburst(nodes: Nodes, counts: IntArray, unit: str) -> go.Figure:
    """A sector's angle adds up its items' ``counts``, and hovering gives its own count.

    A node with several parents is drawn under the first. ``customdata`` is a node's id.
    """
    has_parent = nodes.parents.lengths > 0
    parent = np.full(len(nodes), -1)
    parent[has_parent] = nodes.parents.values[nodes.parents.offsets[:-1][has_parent]]
    angles = np.where((np.arange(len(nodes)) < nodes.n_items) & has_parent, counts, 0)
    for height in range(int(nodes.heights.max(initial=0))):
        level = np.flatnonzero((nodes.heights == height) & has_parent)
        np.add.at(angles, parent[level], angles[level])
    # A parent is at least as wide as its child, and higher, so it is always kept first.
    widest = np.lexsort((-nodes.heights, -angles))
    widest = widest[angles[widest] > 0]
    categories = widest[widest >= nodes.n_items][:MAX_CATEGORIES]
    items = widest[(widest < nodes.n_items) & np.isin(parent[widest], categories)][:MAX_ITEMS]
    drawn = [*categories.tolist(), *items.tolist()]
    trace = {
        "type": "sunburst",
        "ids": [str(node) for node in drawn],
        "parents": [str(parent[node]) if has_parent[node] else "" for node in drawn],
        "labels": [text(nodes.names[node], 40) for node in drawn],
        "values": angles[drawn].tolist(),
        "customdata": drawn,
        "hovertext": [f"{counts[node]:,} {unit}" for node in drawn],
        "hovertemplate": "<b>%{label}</b><br>%{hovertext}<extra></extra>",
        "branchvalues": "total",
        "maxdepth": 3,
        "insidetextorientation": "auto",
        "marker": {"line": {"color": "white", "width": 1}},
    }
    margin = {"l": 0, "r": 0, "t": 4, "b": 4}
    return figure([trace], sunburstcolorway=_TINTS, margin=margin, uniformtext={"minsize": 9, "mode": "hide"})
