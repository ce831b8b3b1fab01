"""What the expert knows: their judged rules by class, and the beliefs that they type."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    field,
    form,
    icon_button,
    problem,
    segments,
)
from rulee_garvis.dashboard.components.knowledge import against_rule, known_rules
from rulee_garvis.dashboard.components.pickers import NodePicker
from rulee_garvis.dashboard.components.rule_plot import RulePlot
from rulee_garvis.dashboard.components.rule_table import scope_store
from rulee_garvis.dashboard.components.rule_text import class_tag, rule_chips
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, Reply, Wiring, does, sets
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.focus import ALL_KNOWLEDGE
from rulee_garvis.study.judgements import CLASSES, to_handle
from rulee_garvis.study.scope import Scope

AGAINST = "discover-against"  # a store: what this tab's questions compare with
_PANE, _CLICKED = "known-pane", "known-clicked"
_PLOT = RulePlot("known-plot", "known-scope", "No rule is judged yet.", also_sets=_CLICKED)
_LHS, _RHS = NodePicker("belief-lhs"), NodePicker("belief-rhs")
_MAX_IN_A_CLASS = 50


def layout(_desk: Desk) -> Component:
    return card(
        "What you know",
        dcc.Store(AGAINST, data=ALL_KNOWLEDGE),
        dcc.Store(_CLICKED),
        scope_store(_PLOT.scope, Scope("judged")),
        html.Div(id="known-content"),
        tools=[segments(_PANE, {"list": "By class", "plot": "Plot", "belief": "Add a belief"}, "list")],
    )


def _content(desk: Desk, pane: str) -> Component:
    if pane == "plot":
        return _PLOT.layout(desk, "confidence", "lift", "class", 220)
    return _belief_form(desk) if pane == "belief" else box("known", id="known-list")


def _list(desk: Desk, against: str) -> list[Any]:
    def choice(label: Any, value: str, handle: str | None = None) -> Component:
        chosen = {AGAINST: {"data": value}} | ({INSPECTED: {"data": handle}} if handle else {})
        return button(label, sets(chosen) | {"aria-pressed": str(value == against).lower()}, look="choice")

    known, rows = known_rules(desk), []
    for name in reversed(CLASSES):
        if rules := [judgement.rule for judgement in known if name in judgement.classes]:
            shown = [
                choice(rule_chips(rule), against_rule(rule), to_handle(rule.key))
                for rule in rules[:_MAX_IN_A_CLASS]
            ]
            rest = len(rules) > len(shown) and html.Small(f"{len(shown)} of {len(rules):,}")
            rows += [choice(class_tag(name), f"class:{name}"), box("row-of", *shown, rest)]
    beliefs = [
        box(
            "row-of joined",
            choice(
                [rule_chips(belief.rule), "" if belief.directed else html.Small("go together")],
                f"belief:{number}",
            ),
            icon_button("x", "Delete this belief", does(delete_belief, number=number)),
        )
        for number, belief in desk.beliefs.items()
    ]
    if beliefs:
        rows += [choice(html.Span("Beliefs", className="tag"), "beliefs"), box("row-of", *beliefs)]
    if not rows:
        return [
            html.P(
                "Rules that you classify in Review appear here, with any beliefs that you add.",
                className="caption",
            )
        ]
    return [choice(html.Span("Everything", className="tag"), ALL_KNOWLEDGE), html.Span(), *rows]


def _belief_form(desk: Desk) -> Component:
    reads = {"lhs": _LHS.id, "rhs": _RHS.id, "undirected": "belief-undirected"}
    return form(
        box(
            "halves",
            field("I expect baskets with", _LHS.layout(desk, placeholder="Items or categories")),
            field("to also hold", _RHS.layout(desk, placeholder="Items or categories")),
        ),
        box(
            "row-of",
            dbc.Switch(
                id="belief-undirected",
                label="No direction: they just go together",
                value=False,
                class_name="grow",
            ),
            button("Add belief", does(add_belief, reads=reads, problem="belief-problem"), look="primary"),
        ),
        problem("belief-problem"),
    )


def _pick(_desk: Desk, handle: str | None) -> str:
    if not handle:
        raise PreventUpdate
    return f"rule:{handle}"


def add_belief(desk: Desk, lhs: list[str], rhs: list[str], undirected: bool) -> Reply:
    number = review.believe(desk, lhs, rhs, directed=not undirected)
    return Reply(set={AGAINST: {"data": f"belief:{number}"}, _PANE: {"value": "list"}})


def delete_belief(desk: Desk, number: int) -> Reply:
    review.retract(desk, number)
    return Reply(set={AGAINST: {"data": ALL_KNOWLEDGE}})


def wire(ui: Wiring) -> None:
    ui.offer(add_belief, delete_belief)
    ui.draw(_content, Output("known-content", "children"), Input(_PANE, "value"))
    ui.draw(_list, Output("known-list", "children"), Input(AGAINST, "data"), when=[FOCUS_CHANGED])
    ui.draw(_pick, Output(AGAINST, "data"), Input(_CLICKED, "data"), at_first=False)
    for part in (_PLOT, _LHS, _RHS):
        part.wire(ui)
