"""How many baskets there are of each size."""

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.theme import figure
from rulee_garvis.engine.arrays import IntArray

_MAX_BARS = 40


def basket_sizes(sizes: IntArray) -> go.Figure:
    """A bar for each size, or for each run of sizes where there are many. The last gathers any giants."""
    smallest, largest = int(sizes.min()), int(sizes.max())
    end = min(largest, max(smallest + _MAX_BARS - 1, int(np.percentile(sizes, 98))))
    step = -(-(end - smallest + 1) // _MAX_BARS)
    counts = np.bincount((sizes.clip(max=end) - smallest) // step)
    lows = smallest + step * np.arange(len(counts))
    highs = [*(lows[1:] - 1), largest]
    runs = [
        f"{low:,}" if low == high else f"{low:,} to {high:,}" for low, high in zip(lows, highs, strict=True)
    ]
    trace = {
        "type": "bar",
        "x": (lows + (step - 1) / 2).tolist(),
        "y": counts.tolist(),
        "width": 0.85 * step,
        "hovertext": runs,
        "hovertemplate": "Size %{hovertext}: %{y:,} baskets<extra></extra>",
    }
    title = "Items in the basket" + f" (last bar: {runs[-1]})" * (end < largest)
    across = {"title": {"text": title}, "showgrid": False, "fixedrange": True}
    if len(counts) < 10:  # or Plotly would mark halves, and stretch a lone bar
        across |= {"dtick": 1, "range": [max(smallest - 2, -0.6), smallest + len(counts) + 1]}
    up = {"title": {"text": "Baskets"}, "fixedrange": True}
    return figure([trace], xaxis=across, yaxis=up, margin={"t": 8})
