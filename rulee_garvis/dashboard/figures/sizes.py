"""How many baskets there are of each size."""

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.theme import figure
from rulee_garvis.engine.arrays import IntArray

_MAX_BARS = 40


def basket_sizes(sizes: IntArray) -> go.Figure:
    """A bar for each size, or for each run of sizes where there are many."""
    smallest = int(sizes.min())
    step = -(-(int(sizes.max()) - smallest + 1) // _MAX_BARS)
    counts = np.bincount((sizes - smallest) // step)
    lows = smallest + step * np.arange(len(counts))
    trace = {
        "type": "bar",
        "x": (lows + (step - 1) / 2).tolist(),
        "y": counts.tolist(),
        "width": 0.85 * step,
        "hovertext": [f"{low:,}" if step == 1 else f"{low:,} to {low + step - 1:,}" for low in lows],
        "hovertemplate": "Size %{hovertext}: %{y:,} baskets<extra></extra>",
    }
    across = {"title": {"text": "Items in the basket"}, "showgrid": False, "fixedrange": True}
    if len(counts) < 10:  # or Plotly would mark halves, and stretch a lone bar
        across |= {"dtick": 1, "range": [smallest - 2, smallest + len(counts) + 1]}
    up = {"title": {"text": "Baskets"}, "fixedrange": True}
    return figure([trace], xaxis=across, yaxis=up, margin={"t": 8})
