"""A measure as colours and sizes, with room for infinite and undefined values."""

from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from rulee_garvis.dashboard.figures.theme import SCALE
from rulee_garvis.dashboard.palette import FAINT
from rulee_garvis.dashboard.words import number
from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.brushing import place
from rulee_garvis.engine.measures import resolve


def shares(values: FloatArray) -> FloatArray:
    """Where each value lies between the least (0) and the greatest (1). Undefined ones stay NaN."""
    positions = place(values).positions
    low, high = extremes(positions)
    return (positions - low) / (high - low) if high > low else positions * 0 + 0.5


def extremes(values: FloatArray) -> tuple[float, float]:
    """The least and greatest defined values, or NaN if there are none."""
    return float(np.fmin.reduce(values, initial=np.nan)), float(np.fmax.reduce(values, initial=np.nan))


def span(values: FloatArray, measure: str) -> str:
    return " to ".join(dict.fromkeys(number(value, measure) for value in extremes(values)))


def colours(values: FloatArray, measure: str) -> list[str]:
    """The better a value, the darker. Undefined ones are grey."""
    along = shares(values)
    sampled = sample_colorscale(_scale(measure), np.nan_to_num(along).tolist())
    return [FAINT if np.isnan(share) else colour for share, colour in zip(along, sampled, strict=True)]


def diameters(values: FloatArray, least: float, most: float) -> list[float]:
    """Area grows with the value."""
    areas = least**2 + np.nan_to_num(shares(values)) * (most**2 - least**2)
    return [round(float(diameter), 1) for diameter in np.sqrt(areas)]


def colour_key(values: FloatArray, measure: str) -> list[dict[str, Any]]:
    """A trace that draws only the key to ``colours``, or none if the values do not differ."""
    low, high = extremes(values)
    if not high > low:
        return []
    bar = {
        "title": {"text": resolve(measure).label, "side": "right"},
        "tickvals": [0, 1],
        "ticktext": [number(low, measure), number(high, measure)],
        "thickness": 10,
        "len": 0.6,
        "outlinewidth": 0,
    }
    steps = [[step / (len(SCALE) - 1), colour] for step, colour in enumerate(_scale(measure))]
    marker = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": steps, "showscale": True, "colorbar": bar}
    return [{"type": "scatter", "mode": "markers", "x": [None], "y": [None], "marker": marker}]


def _scale(measure: str) -> list[str]:
    return SCALE if resolve(measure).higher_is_better else SCALE[::-1]
