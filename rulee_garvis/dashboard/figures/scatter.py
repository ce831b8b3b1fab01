"""Rules on X-Y plots: as points, or past ``MAX_POINTS`` as a density image under the strongest."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.theme import SCALE, figure, text
from rulee_garvis.dashboard.palette import ACCENT, FAINT, INK, MUTED, Look
from rulee_garvis.dashboard.words import counted
from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.brushing import Axis, place
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.scope import Axes

MAX_POINTS = 50_000
STRONGEST = 500
_MAX_NAMED = 3_000  # past this many points, hovering gives the values alone
_MAX_SVG = 2_000  # fewer points draw sooner without WebGL
_PANELS_IN_A_ROW = 3
_USUAL_TICKS = 7
_RING = {
    "type": "scatter",
    "marker": {"symbol": "circle-open", "size": 20, "color": INK, "line": {"width": 1.5}},
    "cliponaxis": False,
    "hoverinfo": "skip",
    "showlegend": False,
}


class Group(NamedTuple):
    """Rules that share a colour and a symbol."""

    look: Look
    members: BoolArray  # over the excerpt
    size: int = 0  # of its markers, if not the usual


class Scatter(NamedTuple):
    figure: go.Figure
    caption: str  # what is left out or pinned


def scatter(
    excerpt: Excerpt, panels: Sequence[Axes], colour: str | Sequence[Group], ringed: int | None = None
) -> Scatter:
    """One panel for each pair of axes. Each point's ``customdata`` is its place in the excerpt."""
    dense = len(excerpt) * len(panels) > MAX_POINTS
    drawn = _drawn_places(excerpt, colour) if dense else np.arange(len(excerpt))
    n_points = len(drawn) * len(panels)
    styles = _styles(excerpt, colour, drawn, size=8 if n_points < 200 else 6 if n_points < 3_000 else 4)
    names = (
        {at: text(str(excerpt.rule(at)), 110) for at in drawn.tolist()} if n_points <= _MAX_NAMED else None
    )

    n_ticks = _USUAL_TICKS if len(panels) == 1 else 3
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    undefined, pinned = np.zeros(len(excerpt), bool), False
    for number, axes in enumerate(panels):
        x, y = place(excerpt[axes.x], log=axes.log_x), place(excerpt[axes.y], log=axes.log_y)
        undefined |= np.isnan(x.positions) | np.isnan(y.positions)
        pinned |= x.pinned or y.pinned
        suffix = str(number + 1) if number else ""
        anchors = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        if dense:
            traces.append(_density(x, y, columns=220 if len(panels) == 1 else 80) | anchors)
        for places, style in styles:
            kind = {"type": "scatter" if n_points <= _MAX_SVG else "scattergl", "showlegend": number == 0}
            hover = _hover(axes, x, y, [names[at] for at in places.tolist()] if names else None)
            traces.append(_points(x, y, places) | kind | style | hover | anchors)
        if ringed is not None:
            traces.append(_points(x, y, np.array([ringed])) | _RING | anchors)
        across, up = _domains(number, len(panels))
        layout[f"xaxis{suffix}"] = _axis(x, axes.x, n_ticks) | {"domain": across, "anchor": f"y{suffix}"}
        if number + _PANELS_IN_A_ROW < len(panels):  # the panel below it has the same scale
            layout[f"xaxis{suffix}"] |= {"title": {}, "showticklabels": False}
        layout[f"yaxis{suffix}"] = _axis(y, axes.y, n_ticks) | {"domain": up, "anchor": f"x{suffix}"}

    notes = [
        dense and f"Shading shows all {len(excerpt):,} rules, and dots the strongest {len(drawn):,}.",
        pinned and "Values beyond the scale are pinned to its labelled edge.",
        undefined.any() and f"Undefined here, so not drawn: {counted(int(undefined.sum()), 'rule')}.",
    ]
    drawing = figure(
        traces,
        **layout,
        coloraxis=_colour_axis(excerpt, colour) if isinstance(colour, str) else {},
        # Margins that already fit spare Plotly from drawing everything a second time.
        margin={"l": 72, "r": 88 if isinstance(colour, str) else 12, "t": 34, "b": 46},
        dragmode="lasso",
        hovermode="closest",
        showlegend=not isinstance(colour, str),
        meta={"panels": [asdict(axes) for axes in panels]},  # tells the browser what an outline was drawn on
    )
    return Scatter(drawing, " ".join(note for note in notes if isinstance(note, str)))


def _drawn_places(excerpt: Excerpt, colour: str | Sequence[Group]) -> IntArray:
    if isinstance(colour, str):
        return np.sort(excerpt.best(colour, STRONGEST))
    members = (np.flatnonzero(group.members) for group in colour)
    best = [places[excerpt.take(places).best("lift", STRONGEST // len(colour))] for places in members]
    return np.unique(np.concatenate(best))


def _styles(
    excerpt: Excerpt, colour: str | Sequence[Group], drawn: IntArray, size: int
) -> list[tuple[IntArray, dict[str, Any]]]:
    """The places and look of each trace."""
    if not isinstance(colour, str):
        return [
            (places, _marker(look.label, color=look.colour, symbol=look.symbol, size=own_size or size))
            for look, members, own_size in colour
            if len(places := drawn[members[drawn]])
        ]
    shades = place(excerpt[colour]).positions
    known = drawn[~np.isnan(shades[drawn])]
    known = known[np.argsort(shades[known], kind="stable")]  # the darkest are drawn last, on top
    styles = [
        (drawn[np.isnan(shades[drawn])], _marker("", color=FAINT, size=size)),
        (known, _marker("", color=shades[known].astype(np.float32), coloraxis="coloraxis", size=size)),
    ]
    return [(places, style) for places, style in styles if len(places)]


def _marker(name: str, **marker: Any) -> dict[str, Any]:
    return {
        "name": text(name),
        "marker": {"opacity": 0.85, **marker},
        "selected": {"marker": {"opacity": 1, "size": max(7, marker["size"])}},
        "unselected": {"marker": {"color": FAINT, "opacity": 0.5}},
    }


def _points(x: Axis, y: Axis, places: IntArray) -> dict[str, Any]:
    across, up = (_in_data_units(axis, axis.positions[places]) for axis in (x, y))
    return {"mode": "markers", "x": across, "y": up, "customdata": places.astype(np.int32)}


def _hover(axes: Axes, x: Axis, y: Axis, names: list[str] | None) -> dict[str, Any]:
    # A pinned point's position is not its value, so an axis with pins is left to the inspector.
    values = " · ".join(
        f"{resolve(measure).label} %{{{letter}:.3~g}}"
        for letter, measure, axis in (("x", axes.x, x), ("y", axes.y, y))
        if not axis.pinned
    )
    if names:
        return {"text": names, "hovertemplate": f"<b>%{{text}}</b><br>{values}<extra></extra>"}
    return {"hovertemplate": f"{values}<br>Click to read the rule<extra></extra>"}


def _density(x: Axis, y: Axis, columns: int) -> dict[str, Any]:
    rows, placed = columns // 2, ~(np.isnan(x.positions) | np.isnan(y.positions))
    cell = np.zeros(np.count_nonzero(placed), np.int64)
    for axis, bins in ((y, rows), (x, columns)):
        low, high = axis.extent
        cell = cell * bins + ((axis.positions[placed] - low) * (bins / (high - low))).astype(np.int64)
    counts = np.bincount(cell, minlength=rows * columns).reshape(rows, columns)
    return {
        "type": "heatmap",
        "x": _in_data_units(x, np.linspace(*x.extent, columns + 1)),
        "y": _in_data_units(y, np.linspace(*y.extent, rows + 1)),
        "z": np.where(counts > 0, np.log(np.maximum(counts, 1)), np.nan).astype(np.float32),
        "colorscale": [[0, "#dde1ea"], [1, MUTED]],
        "showscale": False,
        "hoverinfo": "skip",
    }


def _in_data_units(axis: Axis, positions: FloatArray) -> FloatArray:
    return 10**positions if axis.log else positions


def _axis(axis: Axis, measure: str, n_ticks: int) -> dict[str, Any]:
    return {
        "title": {"text": resolve(measure).label},
        "type": "log" if axis.log else "linear",
        "range": list(axis.extent),
        "showline": True,
        "tickangle": 0,
        **(_ticks(axis, n_ticks) if axis.log or axis.pinned else {"nticks": n_ticks + 2}),
    }


def _ticks(axis: Axis, n_ticks: int = _USUAL_TICKS) -> dict[str, Any]:
    """Round values between the ends, and a label at each pinned edge."""
    ticks = {at: f"{10**at if axis.log else at:.6g}" for at in _round_positions(axis, n_ticks)}
    if axis.low_pin is not None:
        ticks[axis.low_pin] = "≤ 0" if axis.log else "−∞"
    if axis.high_pin is not None:
        ticks[axis.high_pin] = "∞"
    values = _in_data_units(axis, np.array(list(ticks))).tolist()
    return {"tickvals": values, "ticktext": list(ticks.values())}


def _round_positions(axis: Axis, at_most: int) -> list[float]:
    span = axis.high - axis.low
    if axis.log and span >= 0.7:
        decades = range(math.floor(axis.low), math.ceil(axis.high) + 1, math.ceil(span / at_most))
        steps = (1, 2, 5) if 3 * span <= at_most + 1 else (1,)
        candidates = [decade + math.log10(step) for decade in decades for step in steps]
    elif span > 1e-9 * abs(axis.high):
        low, high = (10**axis.low, 10**axis.high) if axis.log else (axis.low, axis.high)
        unit = 10 ** math.floor(math.log10((high - low) / at_most))
        step = next((unit * size for size in (1, 2, 5) if high - low <= at_most * unit * size), unit * 10)
        values = [step * multiple for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]
        candidates = [math.log10(value) for value in values] if axis.log else values
    else:
        candidates = [] if axis.empty else [axis.low]
    return [at for at in candidates if axis.low - 1e-12 <= at <= axis.high + 1e-12]


def _colour_axis(excerpt: Excerpt, measure: str) -> dict[str, Any]:
    shades = place(excerpt[measure])
    bar = {"title": {"text": resolve(measure).label, "side": "right", "font": {"size": 12, "color": INK}}}
    bar |= _ticks(shades) if shades.pinned else {}
    scale = SCALE if shades.high > shades.low else [ACCENT, ACCENT]
    stops = [[rank / (len(scale) - 1), shade] for rank, shade in enumerate(scale)]
    return {"colorscale": stops, "colorbar": bar | {"thickness": 10, "outlinewidth": 0, "xpad": 4}}


def _domains(number: int, n_panels: int) -> tuple[list[float], list[float]]:
    if n_panels == 1:
        return [0, 1], [0, 1]
    n_rows = math.ceil(n_panels / _PANELS_IN_A_ROW)
    row, column = divmod(number, _PANELS_IN_A_ROW)
    width, height = 1.1 / _PANELS_IN_A_ROW, 1.05 / n_rows  # each with its gap
    across = [column * width, min(1, (column + 1) * width - 0.1)]
    return across, [max(0, 1 - (row + 1) * height + 0.05), 1 - row * height]
