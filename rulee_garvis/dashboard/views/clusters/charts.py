"""Four views of the clusters: the X-Y plot, the map, the choice of k, and the dendrogram."""

from typing import Any

import numpy as np
from dash import Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component
from pydantic import BaseModel, Field

from rulee_garvis.dashboard.components.colourings import cluster_groups, cluster_look
from rulee_garvis.dashboard.components.controls import box, button, empty_state, segments
from rulee_garvis.dashboard.components.rule_plot import RulePlot
from rulee_garvis.dashboard.components.rule_table import scope_store
from rulee_garvis.dashboard.figures.clusters import against_k, cluster_map, tree
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.views.clusters import work
from rulee_garvis.dashboard.views.clusters.settings import change_cluster_setting
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, WORK_CHANGED, Wiring, does
from rulee_garvis.engine.parcom import dendrogram
from rulee_garvis.study import clustering
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.grouping import Grouping
from rulee_garvis.study.judgements import to_handle
from rulee_garvis.study.scope import InClusters, Scope

_PLOT = RulePlot("clusters-plot", "clusters-plot-scope", "Every rule here has been removed as irrelevant.")
_VIEW, _DRAWN = "clusters-view", "clusters-view-drawn"
_MAP, _SWEEP, _PICKER = "clusters-map", "clusters-sweep", "clusters-k-picker"
_VIEWS = {"plot": "X-Y plot", "map": "Map", "sweep": "Choose k", "tree": "Dendrogram"}
_HEIGHT = 310


class _Point(BaseModel):
    x: float
    customdata: int | None = None


class _Click(BaseModel):
    points: list[_Point] = Field(min_length=1)


def layout(desk: Desk, grouping: Grouping) -> Component:
    return box(
        "panel stack",
        scope_store(_PLOT.scope, Scope(clusters=InClusters(grouping.id))),
        dcc.Store(_DRAWN),
        segments(_VIEW, _VIEWS, "plot", persistence=desk.study.id, persistence_type="session"),
        html.Div(id="clusters-chart"),
    )


def _draw(desk: Desk, view: str, scope: Scope, drawn: str | None) -> tuple[Any, Any]:
    grouping = work.showing(desk, scope)
    showing = f"{view}:{desk.focus_stamp}" if view == "map" else view
    if showing == drawn:
        return no_update, no_update
    if view == "plot":
        measure = grouping.found.settings.measure  # up the side, so that the stars stand clear
        across = "support" if measure == "confidence" else "confidence"
        return _PLOT.layout(desk, across, measure, "cluster", _HEIGHT - 16), showing
    if view == "tree":
        return _tree(grouping), showing
    name: clustering.Chart = "map" if view == "map" else "sweep"
    ready = clustering.chart(grouping, name)
    if ready is None:
        return work.ask_for(desk, name) or html.P("Working it out…", className="empty caption"), None
    return (_map(desk, grouping, ready) if name == "map" else _sweep(grouping, ready)), showing


def _captioned(graph_id: str, figure: Any, caption: str) -> list[Component]:
    return [graph(graph_id, _HEIGHT, figure), html.P(caption, className="caption")]


def _map(desk: Desk, grouping: Grouping, places: Any) -> list[Component]:
    staying = np.flatnonzero(desk.in_focus[grouping.pool.rows])
    excerpt = Excerpt(desk.columns(), grouping.pool.rows[staying])
    return _captioned(_MAP, *cluster_map(excerpt, places[staying], cluster_groups(grouping, excerpt.rows)))


def _sweep(grouping: Grouping, sweep: Any) -> list[Component]:
    settings = grouping.found.settings
    picking = does(pick_k, reads={"click": f"{_SWEEP}.clickData"}, grouping=grouping.id)
    caption = "Click to pick k. A good one keeps all three lines high."
    return [
        *_captioned(_SWEEP, against_k(sweep, settings.k, settings.h), caption),
        html.Button(id=_PICKER, hidden=True, **picking),
    ]


def _tree(grouping: Grouping) -> Any:
    if grouping.found.settings.algorithm == "pam":
        linking = button(
            "Use average linkage", does(change_cluster_setting, name="algorithm", text="average")
        )
        return empty_state(
            "diagram-3", "PAM builds no tree", "A dendrogram shows how a linkage joins rules.", linking
        )
    drawn = dendrogram(grouping.found)
    figure = tree(drawn, lambda number: cluster_look(grouping, number))
    caption = (
        "Each mark is a branch of rules, larger for more. The dashed line cuts the tree into the clusters."
    )
    return _captioned("clusters-tree", figure, caption)


def _open_rule(desk: Desk, click: _Click | None) -> None:
    row = click.points[0].customdata if click else None
    if row is not None and 0 <= row < len(desk.rules):
        set_props(INSPECTED, {"data": to_handle(desk.rules.rule(row).key)})


def pick_k(desk: Desk, grouping: str, click: _Click) -> None:
    """The chart was drawn for one similarity, so that is settled too."""
    similarity = clustering.named(desk, grouping).found.settings.similarity
    clustering.choose(desk, k=click.points[0].x, similarity=similarity)


def wire(ui: Wiring) -> None:
    ui.offer(pick_k)
    outputs = [Output("clusters-chart", "children"), Output(_DRAWN, "data")]
    inputs = Input(_VIEW, "value"), State(_PLOT.scope, "data"), State(_DRAWN, "data")
    ui.draw(_draw, outputs, *inputs, when=[WORK_CHANGED, FOCUS_CHANGED])
    ui.draw(_open_rule, [], Input(_MAP, "clickData"), at_first=False)
    ui.in_browser("pressFor", Input(_SWEEP, "clickData"), State(_PICKER, "id"))
    _PLOT.wire(ui)
