"""Parallel coordinates."""

from typing import Annotated, Any

import plotly.graph_objects as go
from dash import Input, Output, State, html, set_props
from pydantic import Field

from rulee_garvis.dashboard.components.controls import field
from rulee_garvis.dashboard.components.pickers import measure_picker
from rulee_garvis.dashboard.components.pictures import parts
from rulee_garvis.dashboard.figures.parallel import MAX_AXES, parallel
from rulee_garvis.dashboard.figures.theme import blank, graph
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, REVIEW_CHANGED, Wiring
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle, to_handle
from rulee_garvis.study.scope import Scope

_GRAPH, _AXES, _COUNT = "parallel", "parallel-axes", "parallel-count"
_CAPTION, _LIST = "parallel-caption", "parallel-list"


def controls(desk: Desk) -> list[Any]:
    axes = measure_picker(desk, _AXES, ["support", "confidence", "lift", "leverage", "conviction"])
    return [field("Axes", axes, class_name="inline"), parts.count_picker(_COUNT, 100)]


def layout() -> list[Any]:
    return [
        html.P(id=_CAPTION, className="caption", role="status"),
        graph(_GRAPH, parts.HEIGHT),
        html.Div(id=_LIST),
    ]


def _draw(
    desk: Desk,
    scope: Scope,
    measure: str,
    count: Annotated[int, Field(ge=1, le=parts.MOST_DRAWN)],
    axes: list[str],
    handle: str | None,
) -> tuple[go.Figure, str, Any]:
    ranked = desk.excerpt(scope).sorted_by(measure)
    if not len(shown := ranked.take(slice(count))):
        return blank("No rules are left."), "", None
    place = int(shown.places([from_handle(handle)])[0]) if handle else -1
    caption = f"{parts.how_many(len(shown), len(ranked), measure)} Each line is a rule."
    caption += f" The first {MAX_AXES} measures are drawn." * (len(axes) > MAX_AXES)
    figure = parallel(shown, axes, measure, place if place >= 0 else None)
    return figure, caption, parts.rule_list("In this picture", shown, measure)


def _open(desk: Desk, clicked: dict[str, Any], scope: Scope, measure: str) -> None:
    ranked, place = desk.excerpt(scope).sorted_by(measure), clicked["points"][0].get("customdata")
    if isinstance(place, int) and 0 <= place < len(ranked):
        set_props(INSPECTED, {"data": to_handle(ranked.rule(place).key)})


def wire(ui: Wiring) -> None:
    outputs = [Output(_GRAPH, "figure"), Output(_CAPTION, "children"), Output(_LIST, "children")]
    pickers = [parts.SCOPE, parts.RANKING, Input(_COUNT, "value"), Input(_AXES, "value")]
    ui.draw(_draw, outputs, *pickers, Input(INSPECTED, "data"), when=[FOCUS_CHANGED, REVIEW_CHANGED])
    drawn = [State(picker.component_id, picker.component_property) for picker in pickers[:2]]
    ui.draw(_open, [], Input(_GRAPH, "clickData"), *drawn, at_first=False)
