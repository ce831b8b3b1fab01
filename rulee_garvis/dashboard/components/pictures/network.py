"""The item network."""

from typing import Annotated, Any

import dash_cytoscape
from dash import Input, Output, html, remount
from pydantic import Field

from rulee_garvis.dashboard.components.controls import field
from rulee_garvis.dashboard.components.pickers import measure_picker
from rulee_garvis.dashboard.components.pictures import parts
from rulee_garvis.dashboard.figures import network, shading
from rulee_garvis.dashboard.figures.theme import downloadable
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, Wiring
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.scope import Scope

_NETWORK, _SIZE, _COUNT, _PLACE = "network", "network-size", "network-count", "network-place"


def controls(desk: Desk) -> list[Any]:
    size = field("Size", measure_picker(desk, _SIZE, "support"), class_name="inline")
    return [size, parts.count_picker(_COUNT, 50)]


def layout() -> list[Any]:
    return [html.Div(id=_PLACE, className="stack")]


def _draw(
    desk: Desk, scope: Scope, measure: str, size: str, count: Annotated[int, Field(ge=1, le=parts.MOST_DRAWN)]
) -> list[Any]:
    ranked = desk.excerpt(scope).sorted_by(measure)
    shown = ranked.take(slice(count))
    drawing = dash_cytoscape.Cytoscape(
        id=_NETWORK,
        elements=network.elements(shown, measure, size),
        stylesheet=network.STYLESHEET,
        layout=network.LAYOUT,
        style={"width": "100%", "height": parts.HEIGHT},
        minZoom=0.1,
        maxZoom=1.6,
        responsive=True,
    )
    caption = (
        f"{parts.how_many(len(shown), len(ranked), measure)} Each dot is a rule, with an arrow to its right "
        f"side. Darker is better {resolve(measure).label.lower()} ({shading.span(shown[measure], measure)}), "
        f"and larger is more {resolve(size).label.lower()}."
    )
    return [
        html.P(caption, className="caption", role="status"),
        remount(downloadable(drawing, _NETWORK)),
        parts.rule_list("In this picture", shown, measure),
    ]


def wire(ui: Wiring) -> None:
    # The larger bundle has the layout and the SVG writer. As a dynamic resource it is served but left out of
    # the page, and ``assets/pictures.js`` fetches it when a picture is first opened.
    dash_cytoscape.load_extra_layouts()
    dash_cytoscape._js_dist[0]["dynamic"] = True
    pickers = [parts.SCOPE, parts.RANKING, Input(_SIZE, "value"), Input(_COUNT, "value")]
    # Each drawing moves every node, so starring a rule leaves this one as it is.
    ui.draw(_draw, Output(_PLACE, "children"), *pickers, when=[FOCUS_CHANGED])
    ui.in_browser("openNode", Input(_NETWORK, "tapNodeData"))
    ui.in_browser("describeNode", Input(_NETWORK, "mouseoverNodeData"))
