"""Bar and pie charts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.theme import blank, figure, text
from rulee_garvis.dashboard.palette import ACCENT, FAINT, INK, Look
from rulee_garvis.dashboard.words import number
from rulee_garvis.engine.brushing import place
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt

MAX_RULE_BARS = 20


def bars(
    labels: Sequence[str],
    lengths: Sequence[float],
    captions: Sequence[str],
    colours: str | Sequence[str] = ACCENT,
    title: str = "",
    label_width: int = 30,
) -> go.Figure:
    """Horizontal bars, the first on top, each with its caption at its end."""
    trace = _bar_trace(labels, lengths, captions, colours)
    return figure(
        [trace],
        xaxis=_length_axis(lengths, title),
        yaxis=_label_axis(labels, label_width),
        bargap=0.3,
        dragmode=False,
        margin={"t": 8},
    )


def rule_bars(excerpt: Excerpt, measures: Sequence[str], current: int | None = None) -> go.Figure:
    """The first rules of ``excerpt``, with a panel for each measure. ``customdata`` is the place."""
    shown = excerpt.take(slice(MAX_RULE_BARS))
    if not len(shown) or not measures:
        return blank("No rules to compare." if measures else "Choose a measure.")
    labels = [str(rule) for rule in shown.rules()]
    colours = [ACCENT if current in (None, place) else FAINT for place in range(len(shown))]
    if current is not None and current < len(labels):
        labels[current] = f"▸ {labels[current]}"
    traces, layout = [], {}
    for panel, measure in enumerate(measures):
        suffix, values = str(panel + 1) if panel else "", shown[measure]
        lengths = np.nan_to_num(place(values).positions).tolist()
        captions = [number(value, measure) for value in values]
        traces.append(_bar_trace(labels, lengths, captions, colours) | {"xaxis": f"x{suffix}"})
        domain = [panel / len(measures), (panel + 0.95) / len(measures)]
        layout[f"xaxis{suffix}"] = _length_axis(lengths, resolve(measure).label) | {"domain": domain}
    return figure(
        traces, **layout, yaxis=_label_axis(labels, 46), bargap=0.3, dragmode=False, showlegend=False
    )


def pie(counts: Mapping[Look, int]) -> go.Figure:
    kept = {look: count for look, count in counts.items() if count}
    trace = {
        "type": "pie",
        "labels": [look.label for look in kept],
        "values": list(kept.values()),
        "marker": {"colors": [look.colour for look in kept], "line": {"color": "white", "width": 2}},
        "hole": 0.55,
        "sort": False,
        "automargin": True,
        "texttemplate": "%{label}<br>%{percent:.0%}",
        "textposition": "outside",
        "hovertemplate": "%{label}: %{value}<extra></extra>",
    }
    return figure([trace], showlegend=False, margin={"t": 12, "b": 12})


def _bar_trace(
    labels: Sequence[str], lengths: Sequence[float], captions: Sequence[str], colours: str | Sequence[str]
) -> dict[str, Any]:
    # Bars sit at numbers, not at their labels: Plotly would merge equal labels, and read some as dates.
    return {
        "type": "bar",
        "orientation": "h",
        "x": list(lengths),
        "y": list(range(len(labels))),
        "customdata": list(range(len(labels))),
        "text": [text(caption) for caption in captions],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [text(label, 140) for label in labels],
        "hovertemplate": "%{hovertext}<br>%{text}<extra></extra>",
        "marker": {"color": colours if isinstance(colours, str) else list(colours), "cornerradius": 2},
    }


def _length_axis(lengths: Sequence[float], title: str) -> dict[str, Any]:
    low, high = min(0, *lengths, 0), max(0, *lengths, 0)
    room = (high - low or 1) * 0.4  # for the captions
    return {
        "range": [low - room if low else 0, high + room],
        "title": {"text": title, "standoff": 4},
        "side": "top",
        "showgrid": False,
        "showticklabels": False,
        "anchor": "y",
    }


def _label_axis(labels: Sequence[str], width: int) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [text(_shortened(label, width)) for label in labels],
        "tickfont": {"color": INK},
        "ticklabelstandoff": 6,
        "range": [max(len(labels), 4) - 0.5, -0.5],
        "showgrid": False,
    }


def _shortened(label: str, width: int) -> str:
    """Cut from the middle, since a rule's outcome is at its end."""
    return label if len(label) <= width else f"{label[: width // 2]}…{label[-(width // 2) + 1 :]}"
