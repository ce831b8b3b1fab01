"""Applying the rules to a basket."""

from typing import Any

from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, card, field, select
from rulee_garvis.dashboard.components.pickers import NodePicker
from rulee_garvis.dashboard.components.rule_text import chip, rule_chips
from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.dashboard.words import number, sentence
from rulee_garvis.engine.evidence.suggest import Suggestion, suggest
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.desk import Desk

_BASKET = NodePicker("suggest-basket")
_MEASURE = "suggest-measure"
_MEASURES = ("confidence", "lift", "support")
_MAX_SHOWN = 10


def layout(desk: Desk) -> list[Any]:
    if not desk.has_rules or not len(desk.rules):
        return []
    measures = select(_MEASURE, {name: resolve(name).label for name in _MEASURES}, _MEASURES[0])
    controls = box(
        "row-of bottom",
        field("Items in the basket", _BASKET.layout(desk, placeholder="Choose items…"), class_name="grow"),
        field("Best by", measures),
    )
    intro = html.P("Name some items, and the rules suggest others.")
    return [card("Try a basket", intro, controls, html.Div(id="suggestions"), class_name="stack")]


def _suggestions(desk: Desk, names: list[str] | None, measure: str) -> Any:
    if not names:
        return None
    nodes = desk.rules.nodes
    given = [nodes.keys[node] for node in map(nodes.find, names) if node is not None]
    found = suggest(desk.rules, given, measure=measure, limit=None)
    if not found:
        advice = "No rule adds to this basket. Add more items, or mine with a lower support or confidence."
        return html.P(advice, className="caption")
    lines = [_line(desk, suggestion, measure) for suggestion in found[:_MAX_SHOWN]]
    if len(found) > len(lines):
        lines.append(html.P(f"The best {len(lines)} of {len(found):,}.", className="caption"))
    return lines


def _line(desk: Desk, suggestion: Suggestion, measure: str) -> Component:
    rule = desk.rules.rule(suggestion.row)
    return box(
        "rule-line suggestion",
        box("suggested", chip(suggestion.node)),
        box("grow", rule_chips(rule), box("detail", sentence(rule))),
        html.Span(f"{resolve(measure).label} {number(suggestion.score, measure)}", className="status"),
    )


def wire(ui: Wiring) -> None:
    _BASKET.wire(ui)
    ui.draw(
        _suggestions, Output("suggestions", "children"), Input(_BASKET.id, "value"), Input(_MEASURE, "value")
    )
