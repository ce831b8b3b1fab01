"""The inspector's contingency table and measures."""

from collections.abc import Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box
from rulee_garvis.dashboard.wiring import INSPECTED, Wiring
from rulee_garvis.dashboard.words import number
from rulee_garvis.engine.measures import MEASURES, available, rule_values
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.columns import SUBJECTIVE
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle

_EVERY = "inspector-every-measure"


def layout(desk: Desk, rule: Rule) -> Component:
    values = rule_values(rule)
    return box(
        "stack",
        _contingency(rule),
        _list(desk, {name: value for name, value in values.items() if MEASURES[name].group == "common"}),
        dbc.Switch(id=_EVERY, label="Every measure", value=False),
        html.Div(id="inspector-other-measures"),
    )


def _contingency(rule: Rule) -> Component:
    both, left, right, total = rule.count, rule.lhs_count, rule.rhs_count, rule.n_baskets
    rows = {
        "With left side": (both, left - both, left),
        "Without": (right - both, total - left - right + both, total - left),
        "All": (right, total - right, total),
    }
    head = html.Tr(
        [html.Th(title, scope="col") for title in ("Baskets", "With right side", "Without", "All")]
    )
    body = [
        html.Tr([html.Th(title, scope="row"), *(html.Td(f"{cell:,}") for cell in cells)])
        for title, cells in rows.items()
    ]
    return html.Table([html.Thead(head), html.Tbody(body)], className="contingency")


def _list(desk: Desk, values: Mapping[str, float]) -> Component:
    """An expert reads each meaning in place, since a touch screen has no hover."""
    entries = []
    for name, value in values.items():
        entries += [html.Dt(MEASURES[name].label, title=MEASURES[name].meaning), html.Dd(number(value, name))]
        entries += [] if desk.is_analyst else [html.Dd(MEASURES[name].meaning, className="meaning")]
    return html.Dl(entries, className="measure-list")


def _others(desk: Desk, wanted: bool, handle: str | None) -> Any:
    if not wanted or not handle:
        return None
    excerpt = desk.loose([from_handle(handle)])
    own = rule_values(excerpt.rule(0))
    names = [
        *(SUBJECTIVE if excerpt.columns.knowledge else ()),
        *(measure.name for measure in available(desk.rules)),
    ]
    shown = [name for name in names if MEASURES[name].group not in ("common", "counts")]
    return _list(desk, {name: own[name] if name in own else excerpt[name][0] for name in shown})


def wire(ui: Wiring) -> None:
    ui.draw(
        _others,
        Output("inspector-other-measures", "children"),
        Input(_EVERY, "value"),
        State(INSPECTED, "data"),
        at_first=False,
    )
