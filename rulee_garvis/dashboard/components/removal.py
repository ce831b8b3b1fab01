"""Removing the rules that resemble an irrelevant one: the question first, then the list of what went."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button
from rulee_garvis.dashboard.components.rule_text import chip, rule_chips, rule_line
from rulee_garvis.dashboard.wiring import Properties, Reply, Wiring, does, sets
from rulee_garvis.dashboard.words import counted, listed
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import Removal, Sides, from_handle, to_handle

REMOVING = "removing"  # a store: the handle of the rule being asked about
_DIALOG, _NODES, _OTHER_SIDES = "removal-dialog", "removal-nodes", "removal-other-sides"
_CLOSE: Properties = {_DIALOG: {"is_open": False}}


def dialog() -> list[Component]:
    return [dcc.Store(REMOVING), dbc.Modal(id=_DIALOG, centered=True, fade=False, labelledby="removal-title")]


def _question(desk: Desk, handle: str | None) -> tuple[bool, Any]:
    if not handle:
        return False, None
    rule = desk.rule(from_handle(handle))
    options = [
        {"label": [chip(node), html.Small(f" on the {side}")], "value": node.key}
        for side, nodes in (("left", rule.lhs), ("right", rule.rhs))
        for node in nodes
    ]
    reads = {"nodes": _NODES, "other_sides": _OTHER_SIDES}
    remove = does(remove_similar, handle=handle, reads=reads) | {"data-key": "Enter"}
    return True, box(
        "dialog",
        html.H2("Remove similar rules too?", id="removal-title"),
        rule_chips(rule),
        html.P("What makes this rule irrelevant? Rules that hold everything you tick are removed with it."),
        dbc.Checklist(options, [option["value"] for option in options], id=_NODES),
        html.P(id="removal-count", className="lead-in"),
        dbc.Checkbox(id=_OTHER_SIDES, value=False),
        box(
            "row-of end",
            button("Only this rule", sets(_CLOSE), id="removal-decline"),
            button("Remove", remove, look="primary", id="removal-confirm", disabled=True),
        ),
    )


def _counts(desk: Desk, nodes: list[str], other_sides: bool, handle: str) -> tuple[str | bool, ...]:
    key = from_handle(handle)
    try:
        same, other = desk.similar_rows(review.blamed(Sides.of(desk.rule(key)), nodes))
    except InputError as error:
        return str(error), "Also on other sides", True, "Remove", True, "Enter"
    same = same[desk.in_focus[same] & (same != desk.rules.find([key])[0])]
    other = other[desk.in_focus[other]]
    total = len(same) + len(other) * other_sides
    return (
        f"With them on the same sides: {counted(len(same), 'other rule')}."
        if len(same)
        else "No other rule has them on the same sides.",
        f"Also remove the {counted(len(other), 'rule')} with them on other sides",
        not len(other),
        f"Remove {counted(total, 'rule')}" if total else "Remove",
        not total,
        "" if total else "Enter",  # with nothing to remove, Enter closes the question
    )


def remove_similar(desk: Desk, handle: str, nodes: list[str], other_sides: bool) -> Reply:
    review.remove_similar(desk, from_handle(handle), nodes, other_sides)
    gone = int(desk.in_focus.sum() - Desk(desk.study, desk.reviewer).in_focus.sum())
    return Reply(f"{counted(gone, 'similar rule')} removed.", set=_CLOSE)


def restore_similar(desk: Desk, handle: str) -> Reply:
    review.restore_similar(desk, from_handle(handle))
    return Reply("The similar rules are back.")


def removal_lines(desk: Desk) -> list[Component]:
    """Each irrelevant rule, with what it removed and why."""
    lines = []
    for judgement, rows in desk.removals:
        handle = to_handle(judgement.rule.key)
        if judgement.removal:
            why = f"Removes {counted(len(rows), 'rule')} with {_reason(judgement.removal)}."
            change = button("Bring back", does(restore_similar, handle=handle), look="quiet")
        else:
            why = "Removes only itself."
            change = button("Remove similar…", sets({REMOVING: {"data": handle}}), look="quiet")
        lines.append(rule_line(judgement.rule, why, change))
    return lines


def _reason(removal: Removal) -> str:
    left, right = ([node.name for node in side] for side in (removal.nodes.lhs, removal.nodes.rhs))
    if removal.other_sides:
        return f"{listed(left + right)} on any side"
    return ", and ".join(
        f"{listed(names)} on the {side}" for side, names in (("left", left), ("right", right)) if names
    )


def wire(ui: Wiring) -> None:
    ui.offer(remove_similar, restore_similar)
    ui.draw(
        _question,
        [Output(_DIALOG, "is_open"), Output(_DIALOG, "children")],
        Input(REMOVING, "data"),
        at_first=False,
    )
    ui.draw(
        _counts,
        [
            Output("removal-count", "children"),
            Output(_OTHER_SIDES, "label"),
            Output(_OTHER_SIDES, "disabled"),
            Output("removal-confirm", "children"),
            Output("removal-confirm", "disabled"),
            Output("removal-decline", "data-key"),
        ],
        Input(_NODES, "value"),
        Input(_OTHER_SIDES, "value"),
        State(REMOVING, "data"),
    )
