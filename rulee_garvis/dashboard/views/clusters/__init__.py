"""Clusters: PAR-COM groups the focus set, and shows the few groups that hold its best rules."""

from typing import Any

from dash import Input, Output, State, dcc, html, no_update, remount, set_props
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    empty_state,
    icon,
    notice,
    page_head,
    step_link,
)
from rulee_garvis.dashboard.views.clusters import cards, charts, settings, work
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, WORK_CHANGED, Reply, Wiring, does
from rulee_garvis.dashboard.words import counted
from rulee_garvis.study import clustering
from rulee_garvis.study.clustering import Trail
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.grouping import Board, Grouping

_DRAWN = "clusters-drawn"  # a store: the id of the grouping that the body shows
_LUMPED = 0.3  # a reduction below this is hardly one
_FEW_RULES = 100


def tally(desk: Desk) -> str:
    groupings = clustering.trail(desk).groupings if Board.of(desk.rules).pool else ()
    return str(len(groupings[0].shown)) if groupings else ""


def layout(desk: Desk) -> list[Any]:
    suggesting = button(
        "Suggest rules to review",
        does(suggest_rules, reads={"grouping": f"{_DRAWN}.data"}),
        look="primary",
        id="clusters-suggest",
        title=f"Queue {clustering.SUGGESTED_RULES} strong, varied rules from these clusters",
        disabled=True,
    )
    purpose = "Read only the groups that hold the best rules."
    return [
        dcc.Store(_DRAWN),
        dcc.Store(cards.SPLIT),
        *work.layout(),
        page_head("Clusters", purpose, suggesting, step_link(desk, "review", "Review", "plain")),
        box(
            "panel stack",
            html.Div(id="clusters-answer", className="stack tight", role="status", tabIndex=-1),
            *settings.layout(),
        ),
        html.Div(id="clusters-body"),
    ]


def _draw(desk: Desk, drawn: str | None) -> list[Any]:
    trail = clustering.trail(desk)
    grouping = trail.current
    body: Any = no_update
    if not desk.in_focus.any():
        advice = "Remove or relax a filter, and the clusters will follow."
        grouping, answer = None, []
        body = empty_state("funnel", "No rules are in focus", advice, step_link(desk, "focus", "Focus"))
    elif grouping:
        answer = _answer(desk, trail, grouping)
        if grouping.id != drawn:
            parts = [charts.layout(desk, grouping), *cards.layout(desk, grouping), cards.table(grouping)]
            body = remount(box("stack loose", *parts))
    elif stopped := work.ask_for(desk, "clusters"):
        answer, body = [*_way_back(trail)], stopped
    else:
        answer = [*_way_back(trail), html.P("Finding the groups…", className="answer waiting")]
    # Until the new clusters are ready, the old ones hold their place, dimmed.
    outdated = not grouping and body is no_update
    set_props("tally-clusters", {"children": tally(desk)})
    drawn = grouping.id if grouping else drawn if outdated else None
    return [answer, body, "outdated" * outdated, drawn, not grouping, *settings.shown(desk, trail)]


def _answer(desk: Desk, trail: Trail, grouping: Grouping) -> list[Component]:
    found, choice = grouping.found, trail.choice
    notes = list(found.notes)
    if grouping.suggested:
        notes.append(f"The search saw the top {2 * choice.h} rules, so judge it by the coverage after those.")
    if found.reduction < _LUMPED and len(found.rules) > _FEW_RULES:
        notes.append("These settings leave most rules in the shown groups. Split the largest, or try PAM.")
    parts = [*_way_back(trail), html.P(found.headline, className="answer")]
    return [*parts, html.P(" ".join(notes), className="caption"), *_drift(desk, trail.groupings[0])]


def _way_back(trail: Trail) -> list[Component]:
    if not trail.plan.splits:
        return []
    splits = zip(trail.groupings, trail.plan.splits, strict=False)
    *above, here = ["Focus set", *(f"Cluster {grouping.name(split.number)}" for grouping, split in splits)]
    links = [
        part
        for depth, name in enumerate(above)
        for part in (button(name, does(leave_split, depth=depth), look="quiet"), icon("chevron-right"))
    ]
    label = trail.groupings[len(above) - 1].profile(trail.plan.splits[-1].number).label
    return [box("row-of way-back", *links, html.Strong(here), html.Span(label, className="caption"))]


def _drift(desk: Desk, grouping: Grouping) -> list[Component]:
    gone, back = clustering.drift(desk, grouping)
    if not gone and not back:
        return []
    changes = [
        f"removed {counted(gone, 'rule')}" * bool(gone),
        f"brought back {counted(back, 'rule')}" * bool(back),
    ]
    said = f"Judging has {' and '.join(filter(None, changes))} since these clusters were found."
    return [
        notice(box("row-of", html.Span(said, className="grow"), button("Cluster again", does(cluster_again))))
    ]


def suggest_rules(desk: Desk, grouping: str) -> Reply:
    found = clustering.named(desk, grouping)
    return work.queueing(desk, lambda progress: clustering.queue_varied(desk, found, progress))


def leave_split(desk: Desk, depth: int) -> None:
    clustering.go_up(desk, depth)


def cluster_again(desk: Desk) -> None:
    clustering.start_afresh(desk)


def wire(ui: Wiring) -> None:
    ui.offer(suggest_rules, leave_split, cluster_again)
    outputs = [
        Output("clusters-answer", "children"),
        Output("clusters-body", "children"),
        Output("clusters-body", "className"),
        Output(_DRAWN, "data"),
        Output("clusters-suggest", "disabled"),
        *settings.OUTPUTS,
    ]
    ui.draw(_draw, outputs, State(_DRAWN, "data"), when=[FOCUS_CHANGED, WORK_CHANGED])
    ui.in_browser("goTo", Input(cards.SPLIT, "data"), State("clusters-answer", "id"))
    for part in (work, settings, cards, charts):
        part.wire(ui)
