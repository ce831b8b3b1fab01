"""PAR-COM's pictures: the map, coverage and reduction against k, and the dendrogram."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.scatter import Group, Scatter
from rulee_garvis.dashboard.figures.theme import figure, text
from rulee_garvis.dashboard.palette import ACCENT, INK, MUTED, Look
from rulee_garvis.dashboard.words import counted
from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.parcom import Dendrogram
from rulee_garvis.study.columns import Excerpt

_MAX_MAP_POINTS = 30_000
_MAX_NAMED = 3_000
_MAX_SVG = 2_000


def cluster_map(excerpt: Excerpt, places: FloatArray, groups: Sequence[Group]) -> Scatter:
    """Each point's ``customdata`` is its rule's row. Of very many rules, a large group is thinned evenly."""
    room = _MAX_MAP_POINTS // len(groups) if len(excerpt) > _MAX_MAP_POINTS else len(excerpt)
    is_drawn = np.zeros(len(excerpt), bool)
    for group in groups:
        own = np.flatnonzero(group.members)
        is_drawn[own[:: max(1, -(-len(own) // max(room, 1)))]] = True
    traces = []
    for look, members, size in groups:
        if len(drawn := np.flatnonzero(members & is_drawn)):
            named = len(excerpt) <= _MAX_NAMED
            names = [text(str(excerpt.rule(at)), 110) for at in drawn.tolist()] if named else None
            traces.append(
                {
                    "type": "scatter" if len(excerpt) <= _MAX_SVG else "scattergl",
                    "mode": "markers",
                    "name": text(look.label),
                    "x": places[drawn, 0].astype(np.float32),
                    "y": places[drawn, 1].astype(np.float32),
                    "customdata": excerpt.rows[drawn].astype(np.int32),
                    "marker": {
                        "color": look.colour,
                        "symbol": look.symbol,
                        "size": size or 5,
                        "opacity": 0.8,
                    },
                    "text": names,
                    "hovertemplate": ("<b>%{text}</b>" if named else "Click to read the rule")
                    + "<extra></extra>",
                }
            )
    hidden = {"visible": False}
    drawing = figure(traces, xaxis=hidden, yaxis=hidden, hovermode="closest", dragmode=False, showlegend=True)
    thinned = f" {is_drawn.sum():,} of {len(excerpt):,} rules are drawn." * (not is_drawn.all())
    return Scatter(drawing, "Rules that lie close together are alike; long distances mean little." + thinned)


def against_k(sweep: pd.DataFrame, k: int, h: int) -> go.Figure:
    lines = (
        ("reduction", "Reduction: rules left unread", ACCENT, "solid", "circle"),
        ("top_coverage", f"Coverage of the top {h}", INK, "dash", "square"),
        ("next_coverage", f"Coverage of the next {h}", "#8b93a5", "dot", "diamond"),
    )
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": sweep["k"].tolist(),
            "y": sweep[column].tolist(),
            "line": {"color": colour, "dash": dash, "width": 1.5},
            "marker": {"symbol": symbol, "size": 5},
        }
        for column, name, colour, dash, symbol in lines
    ]
    chosen = {"type": "line", "x0": k, "x1": k, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    label = {"text": f"k = {k}", "x": k, "y": 0, "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return figure(
        traces,
        xaxis={"title": {"text": "Clusters (k)"}, "showline": True, "tickformat": "d"},
        yaxis={"range": [0, 1.04], "tickformat": ".0%"},
        shapes=[chosen | {"line": {"color": "#dbe1f7", "width": 8}}],
        annotations=[label | {"showarrow": False, "xshift": 4, "font": {"color": ACCENT, "size": 12}}],
        hovermode="x unified",
        dragmode=False,
    )


def tree(drawn: Dendrogram, look_of: Callable[[int], Look]) -> go.Figure:
    """``look_of`` takes a cluster's number. Each leaf stands for a branch of rules."""
    strokes: dict[str, tuple[list[Any], list[Any]]] = {}
    for parent, pair in enumerate(drawn.children.tolist(), drawn.n_leaves):
        for child in pair:
            label = int(drawn.clusters[child])
            across, up = strokes.setdefault(MUTED if label < 0 else look_of(label).colour, ([], []))
            across += [*drawn.positions[[child, child, parent]].tolist(), None]
            up += [*drawn.heights[[child, parent, parent]].tolist(), None]
    quiet = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    traces: list[dict[str, Any]] = [
        quiet | {"x": across, "y": up, "line": {"color": colour, "width": 1.6}}
        for colour, (across, up) in strokes.items()
    ]

    looks = [look_of(label) for label in drawn.clusters[: drawn.n_leaves].tolist()]
    leaves_of: dict[tuple[str, str], list[int]] = {}
    for leaf in sorted(range(len(looks)), key=lambda leaf: (len(looks[leaf].label), looks[leaf].label)):
        leaves_of.setdefault((looks[leaf].colour, looks[leaf].symbol), []).append(leaf)
    for (colour, symbol), leaves in leaves_of.items():
        names = {looks[leaf].label for leaf in leaves}
        sizes = 6 + 12 * np.sqrt(drawn.sizes[leaves] / drawn.sizes[: drawn.n_leaves].max())
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": names.pop() if len(names) == 1 else "Other clusters",
                "x": leaves,
                "y": [0] * len(leaves),
                "marker": {"color": colour, "symbol": symbol, "size": sizes.tolist(), "opacity": 1},
                "text": [
                    f"{looks[leaf].label}: {counted(int(drawn.sizes[leaf]), 'rule')}" for leaf in leaves
                ],
                "hovertemplate": "%{text} in this branch<extra></extra>",
            }
        )
    cut = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": drawn.cut_height, "y1": drawn.cut_height}
    return figure(
        traces,
        xaxis={"visible": False},
        yaxis={"title": {"text": "Distance"}, "range": [-0.06, 1.03], "showgrid": False, "showline": True},
        shapes=[cut | {"line": {"color": ACCENT, "dash": "dash", "width": 1}}],
        hovermode="closest",
        dragmode=False,
        showlegend=True,
    )
