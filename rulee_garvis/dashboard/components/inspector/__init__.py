"""The rule inspector, which a click on any rule opens."""

from collections.abc import Callable
from typing import Any, NamedTuple

from dash import Input, Output, State, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, empty_state, icon_button, notice, segments
from rulee_garvis.dashboard.components.inspector import baskets, evidence, inside, measures, related
from rulee_garvis.dashboard.components.rule_text import class_tag, rule_chips
from rulee_garvis.dashboard.components.verdict import queue_button, star_button
from rulee_garvis.dashboard.wiring import INSPECTED, REVIEW_CHANGED, Wiring, sets
from rulee_garvis.dashboard.words import sentence
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import Origin, from_handle

_TAB = "inspector-tab"


class _Tab(NamedTuple):
    label: str
    layout: Callable[[Desk, Rule], Any]
    applies: Callable[[Desk, Rule], bool] = lambda _desk, _rule: True


_TABS = {
    "measures": _Tab("Measures", measures.layout),
    "evidence": _Tab("Evidence", evidence.layout),
    "baskets": _Tab("Baskets", baskets.layout),
    "related": _Tab("Related", related.layout),
    "inside": _Tab("Inside", inside.layout, inside.applies),
}


def layout(desk: Desk, origin: Origin) -> Component:
    """``origin`` is recorded for the rules that are marked or queued from here."""
    return html.Aside(
        [
            html.Div(id="inspector-head", **{"data-origin": origin}),  # type: ignore[arg-type]
            segments(_TAB, {}, _usual_tab(desk)),
            html.Div(id="inspector-body"),
        ],
        className="inspector",
        **{"aria-label": "Rule inspector"},  # type: ignore[arg-type]
    )


def _usual_tab(desk: Desk) -> str:
    return "measures" if desk.is_analyst else "baskets"


def _head(desk: Desk, handle: str | None, origin: Origin) -> Any:
    if not handle:
        return empty_state("cursor", "Pick a rule", "Click one in any plot or table to read it here.")
    key = from_handle(handle)
    rule, judgement = desk.rule(key), desk.judgements.get(key)
    outside = "Not among the study’s rules" + (": counted in the baskets." if desk.rules.baskets else ".")
    return box(
        "stack inspected",
        html.H2("This rule", className="visually-hidden"),
        box(
            "row-of top",
            rule_chips(rule, "grow"),
            icon_button("x-lg", "Close", sets({INSPECTED: {"data": None}})),
        ),
        html.P(sentence(rule), className="sentence"),
        notice(outside) if desk.gone([key]) else None,
        box("row-of", *map(class_tag, judgement.classes)) if judgement and judgement.classes else None,
        box("row-of", star_button(desk, key, origin), queue_button(desk, key, origin)),
    )


def _body(desk: Desk, handle: str | None, tab: str) -> tuple[list[dict[str, str]], str, Any]:
    if not handle:
        return [], tab, None
    rule = desk.rule(from_handle(handle))
    tabs = {name: offered for name, offered in _TABS.items() if offered.applies(desk, rule)}
    tab = tab if tab in tabs else _usual_tab(desk)
    return (
        [{"label": shown.label, "value": name} for name, shown in tabs.items()],
        tab,
        tabs[tab].layout(desk, rule),
    )


def wire(ui: Wiring) -> None:
    inspected = Input(INSPECTED, "data")
    origin = State("inspector-head", "data-origin")
    ui.draw(_head, Output("inspector-head", "children"), inspected, origin, when=[REVIEW_CHANGED])
    outputs = [Output(_TAB, "options"), Output(_TAB, "value"), Output("inspector-body", "children")]
    ui.draw(_body, outputs, inspected, Input(_TAB, "value"))
    for part in (measures, evidence, baskets, related):
        part.wire(ui)
