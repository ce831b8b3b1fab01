"""The item network."""

from typing import Annotated, Any

import dash_cytoscape
from dash import Input, Output, html, remount
from pydantic import Field

from rulee_garvis.dashboard.components.pictures import parts
from rulee_garvis.dashboard.figures import network, shading
from rulee_garvis.dashboard.figures.theme import downloadable
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, Wiring
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.scope import Scope

_NETWORK, _SIZE, _COUNT, _PLACE = "network", "network-size", "network-count", "network-place"


def controls(desk: Desk) -> list[Any]:
    return [parts.measure_field(desk, "Size", _SIZE, "support"), parts.count_picker(_COUNT, 50)]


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
        maxZoom=1.3,
        responsive=True,
    )
    named, key = None, "Darker dots are stronger rules, and larger ones are seen in more baskets."
    if desk.is_analyst:
        named, span = measure, shading.span(shown[measure], measure)
        key = (
            f"Darker is better {resolve(measure).label.lower()} ({span}), "
            f"and larger is more {resolve(size).label.lower()}."
        )
    caption = (
        f"{parts.how_many(len(shown), len(ranked), named)} Each dot is a rule: baskets with the items on its "
        f"lines also hold the one at its arrow. {key} Pick an item or a dot to single it out."
    )
    return [
        html.P(caption, className="caption", role="status"),
        remount(downloadable(drawing, _NETWORK)),
        parts.rule_list("In this picture", shown, named),
    ]


def wire(ui: Wiring) -> None:
    # The larger bundle has the SVG writer. As a dynamic resource it is served but left out of
    # the page, and ``assets/pictures.js`` fetches it when a picture is first opened.
    dash_cytoscape.load_extra_layouts()
    dash_cytoscape._js_dist[0]["dynamic"] = True
    pickers = [parts.SCOPE, parts.RANKING, Input(_SIZE, "value"), Input(_COUNT, "value")]
    # A new drawing would undo any dragging and zooming, so starring a rule leaves this one as it is.
    ui.draw(_draw, Output(_PLACE, "children"), *pickers, when=[FOCUS_CHANGED])
    ui.in_browser("openNode", Input(_NETWORK, "tapNodeData"))
    ui.in_browser("describeNode", Input(_NETWORK, "mouseoverNodeData"))
