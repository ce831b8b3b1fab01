"""The one Plotly template, and the one place where a graph is built."""

import html
from typing import Any

import plotly.graph_objects as go
from dash import dcc
from dash.development.base_component import Component
from dash.html import Button, Div

from rulee_garvis.dashboard.palette import ACCENT, FAINT, GRID, INK, MUTED

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif"
_AXIS = {
    "gridcolor": GRID,
    "linecolor": FAINT,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 12, "color": INK}},
}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 11, "color": MUTED},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": [ACCENT],
        "margin": {"l": 8, "r": 8, "t": 26, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "white", "bordercolor": FAINT, "font": {"color": INK}, "align": "left"},
        "modebar": {"bgcolor": "white", "color": "#8b93a5", "activecolor": ACCENT},
    }
}
SCALE = ["#8fd3c7", "#45a9c4", "#3572c0", "#3a3a9e", "#1f1454"]


def shortened(words: str, limit: int | None) -> str:
    return words[: limit - 1] + "…" if limit and len(words) > limit else words


def text(words: str, limit: int | None = None) -> str:
    """Users' words as Plotly must be given them, since it reads tags, entities and ``%{…}``."""
    return html.escape(shortened(words, limit), quote=False).replace("%{", "%&#123;")


def figure(traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
    """Unvalidated, which is many times quicker; a test validates every kind of figure instead."""
    return go.Figure({"data": traces, "layout": {"template": TEMPLATE, **layout}}, _validate=False)


def blank(message: str = "") -> go.Figure:
    hidden = {"visible": False}
    label = {
        "text": text(message),
        "showarrow": False,
        "font": {"size": 13},
        "xref": "paper",
        "yref": "paper",
    }
    return figure([], xaxis=hidden, yaxis=hidden, annotations=[label], dragmode=False)


def graph(
    graph_id: str, height: int | str, shown: go.Figure | None = None, *, brush: bool = False
) -> Component:
    config: Any = {
        "showSendToCloud": False,  # on by default, and uploads the chart
        "displaylogo": False,
        "showTips": False,
        "displayModeBar": brush,
        "modeBarButtons": [["select2d", "lasso2d", "zoom2d", "resetScale2d"]],
    }
    chart = dcc.Graph(
        id=graph_id, figure=shown or blank(), config=config, responsive=True, style={"height": height}
    )
    return downloadable(chart, graph_id)


def downloadable(chart: Component, name: str) -> Component:
    """``chart`` with the buttons that ``assets/pictures.js`` answers."""

    def saver(kind: str) -> Component:
        marks: dict[str, Any] = {"data-image": kind.lower(), "aria-label": f"Download as {kind}"}
        return Button(kind, type="button", title=f"Download as {kind}", **marks)

    named: dict[str, Any] = {"data-chart": name}
    return Div([chart, Div([saver("PNG"), saver("SVG")], className="chart-downloads")], **named)
