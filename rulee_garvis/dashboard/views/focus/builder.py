"""The filter builder: a measure's range, items, length, and one-click filters for weak rules."""

from typing import Literal

import numpy as np
from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, field, form, number_box, problem, select
from rulee_garvis.dashboard.components.pickers import NodePicker, measure_picker
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, Reply, Wiring, does
from rulee_garvis.dashboard.words import number
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import (
    SIDE_WORDS,
    WEAKNESSES,
    Drop,
    DropReason,
    Filter,
    Holds,
    Range,
    Side,
    digest,
)

TOOL = "focus-tool"
CLOSE_TOOL = {TOOL: {"value": ""}}
PROBLEM = "filter-problem"

_NODES = NodePicker("filter-nodes")
Relation = Literal["above", "at least", "below", "at most", "between"]
_RELATIONS: tuple[Relation, ...] = ("above", "at least", "below", "at most", "between")


def _filter_form(behaviour: dict[str, str], *fields: Component, hint: Component | None = None) -> Component:
    return form(
        box("row-of bottom", *fields, button("Add filter", behaviour, look="primary")), hint, problem(PROBLEM)
    )


def measure_form(desk: Desk) -> Component:
    reads = {name: f"filter-{name}" for name in ("measure", "relation", "value", "upper")}
    return _filter_form(
        does(filter_by_measure, reads=reads, problem=PROBLEM),
        field("Measure", measure_picker(desk, "filter-measure", "lift"), class_name="wide"),
        field("Is", select("filter-relation", {name: name for name in _RELATIONS}, "above")),
        field("Value", number_box("filter-value", autoFocus=True), class_name="narrow"),
        html.Div(
            field("And", number_box("filter-upper"), class_name="narrow"), id="filter-second", hidden=True
        ),
        hint=html.P(id="filter-hint", className="caption"),
    )


def _describe(desk: Desk, measure: str, relation: Relation) -> tuple[str, bool]:
    values = desk.columns()[measure][desk.in_focus]
    values = values[~np.isnan(values)]
    span = len(values) and f" In focus: {number(values.min(), measure)} to {number(values.max(), measure)}."
    return resolve(measure).meaning + (span or ""), relation != "between"


def items_form(desk: Desk) -> Component:
    reads = {"names": _NODES.id, "wanted": "filter-wanted", "side": "filter-side"}
    return _filter_form(
        does(filter_by_items, reads=reads, problem=PROBLEM),
        field("Keep rules", select("filter-wanted", {"yes": "with all of", "no": "with none of"}, "yes")),
        field("Items or categories", _NODES.layout(desk), class_name="wide grow"),
        field("Where", select("filter-side", SIDE_WORDS, "either")),
    )


def length_form(desk: Desk) -> Component:
    lengths = desk.rules.lengths
    return _filter_form(
        does(filter_by_length, reads={"low": "filter-shortest", "high": "filter-longest"}, problem=PROBLEM),
        field("At least", number_box("filter-shortest"), class_name="narrow"),
        field("At most", number_box("filter-longest", autoFocus=True), class_name="narrow"),
        hint=html.P(
            f"Items on both sides together. The longest has {lengths.max(initial=0)}.", className="caption"
        ),
    )


def weak_rules(_desk: Desk) -> Component:
    return box("weaknesses", html.Span("Counting…", className="caption"), id="filter-weaknesses")


def _weaknesses(desk: Desk) -> list[Component]:
    buttons = []
    for reason, weakness in WEAKNESSES.items():
        if reason == "old" and desk.contents.new_rows is None:
            continue
        hidden = Drop(reason) in desk.focus.filters
        would_go = np.count_nonzero(desk.in_focus & ~desk.passing(Drop(reason)))
        label = [
            html.Strong(weakness.label.capitalize()),
            html.Span("Hidden" if hidden else f"Hide {would_go:,}"),
            html.Small(weakness.meaning),
        ]
        behaviour = does(hide_weak_rules, reason=reason, hidden=not hidden) | {
            "aria-pressed": str(hidden).lower()
        }
        buttons.append(button(label, behaviour, look="option", disabled=not hidden and not would_go))
    return buttons


def add(desk: Desk, *conditions: Filter) -> None:
    for condition in conditions:
        desk.passing(condition)  # one that cannot be answered is refused before it is saved
    desk.study.change_focus(lambda focus: focus.adding(*conditions))


def filter_by_measure(
    desk: Desk, measure: str, relation: Relation, value: float | None = None, upper: float | None = None
) -> Reply:
    if relation == "between" and None in (value, upper):
        raise InputError("Give both ends of the range.")
    low = None if relation in ("below", "at most") else value
    high = upper if relation == "between" else value if low is None else None
    add(desk, Range(resolve(measure).name, low, high, strict=relation in ("above", "below")))
    return Reply(set=CLOSE_TOOL)


def filter_by_items(desk: Desk, names: list[str], wanted: bool, side: Side) -> Reply:
    if not names:
        raise InputError("Choose an item or a category.")
    nodes = desk.rules.nodes
    add(desk, *(Holds(nodes[node], side, wanted) for node in nodes.ids(names)))
    return Reply(set=CLOSE_TOOL)


def filter_by_length(desk: Desk, low: int | None = None, high: int | None = None) -> Reply:
    add(desk, Range("length", low, high))
    return Reply(set=CLOSE_TOOL)


def hide_weak_rules(desk: Desk, reason: DropReason, hidden: bool) -> None:
    if hidden:
        add(desk, Drop(reason))
    else:
        desk.study.change_focus(lambda focus: focus.removing(digest(Drop(reason))))


def wire(ui: Wiring) -> None:
    ui.offer(filter_by_measure, filter_by_items, filter_by_length, hide_weak_rules)
    outputs = [Output("filter-hint", "children"), Output("filter-second", "hidden")]
    ui.draw(_describe, outputs, Input("filter-measure", "value"), Input("filter-relation", "value"))
    ui.draw(_weaknesses, Output("filter-weaknesses", "children"), when=[FOCUS_CHANGED])
    _NODES.wire(ui)
