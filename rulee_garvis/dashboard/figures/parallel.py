"""Parallel coordinates: an axis a measure, and a line a rule.

They are ordinary lines, because those of Plotly's own ``parcoords`` cannot be clicked.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures import shading
from rulee_garvis.dashboard.figures.theme import blank, figure, text
from rulee_garvis.dashboard.palette import FAINT, INK, MUTED
from rulee_garvis.dashboard.words import number
from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt

MAX_AXES = 8
_UNDEFINED = -0.14  # below the axes, which run from 0 to 1
_STEPS = 12  # only points take clicks, so each line has this many between two axes


def parallel(shown: Excerpt, measures: Sequence[str], colour: str, current: int | None = None) -> go.Figure:
    """``shown`` holds at least one rule, best first. ``customdata`` is the place."""
    measures = measures[:MAX_AXES]
    if len(measures) < 2:
        return blank("Choose at least two measures.")
    values = np.array([shown[measure] for measure in measures])
    heights = np.nan_to_num([shading.shares(column) for column in values], nan=_UNDEFINED)
    axes = np.arange(len(measures))
    across = np.linspace(0, axes[-1], axes[-1] * _STEPS + 1)
    colours = shading.colours(shown[colour], colour)

    def line(place: int) -> dict[str, Any]:
        readings = (
            f"{resolve(measure).label} {number(value, measure)}"
            for measure, value in zip(measures, values[:, place], strict=True)
        )
        chosen = place == current
        return {
            "type": "scatter",
            "mode": "lines+markers" if chosen else "lines",
            "x": across.round(3).tolist(),
            "y": np.interp(across, axes, heights[:, place]).round(4).tolist(),
            "customdata": [place] * len(across),
            "hovertemplate": "<br>".join([text(str(shown.rule(place)), 100), *readings]) + "<extra></extra>",
            "line": {"color": INK if chosen else colours[place], "width": 3 if chosen else 1.4},
            "opacity": 1 if chosen else 0.75 if current is None else 0.4,
        } | (
            {"marker": {"size": np.where(np.arange(len(across)) % _STEPS, 0, 10).tolist()}} if chosen else {}
        )

    best_on_top = sorted(range(len(shown)), key=lambda place: (place == current, -place))
    return figure(
        [*map(line, best_on_top), *shading.colour_key(shown[colour], colour)],
        xaxis={
            "tickvals": axes.tolist(),
            "ticktext": [resolve(measure).label for measure in measures],
            "tickfont": {"color": INK, "size": 12},
            "side": "top",
            "range": [-0.3, len(measures) - 0.7],
            "showgrid": False,
        },
        yaxis={"visible": False, "range": [_UNDEFINED - 0.08 if np.isnan(values).any() else -0.08, 1.08]},
        shapes=[
            {"type": "line", "x0": axis, "x1": axis, "y0": 0, "y1": 1, "line": {"color": FAINT, "width": 1.5}}
            for axis in axes.tolist()
        ],
        annotations=[
            label for axis, name in enumerate(measures) for label in _ends(axis, values[axis], name)
        ],
        showlegend=False,
        dragmode=False,
        hovermode="closest",
    )


def _ends(axis: int, values: FloatArray, measure: str) -> list[dict[str, Any]]:
    low, high = shading.extremes(values)
    labels = {} if np.isnan(low) else {-0.035: low, 1.035: high} if high > low else {0.535: low}
    if np.isnan(values).any():
        labels[_UNDEFINED - 0.035] = np.nan
    style = {"x": axis, "showarrow": False, "bgcolor": "white", "font": {"color": MUTED}}
    return [style | {"y": height, "text": number(value, measure)} for height, value in labels.items()]
