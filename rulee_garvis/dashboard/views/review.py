"""Review, GARVis's second step: the expert classifies each rule in the queue."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    empty_state,
    icon,
    notice,
    page_head,
    segments,
    step_link,
)
from rulee_garvis.dashboard.components.pickers import table_measures
from rulee_garvis.dashboard.components.removal import removal_lines
from rulee_garvis.dashboard.components.rule_plot import RuleBars, RulePlot
from rulee_garvis.dashboard.components.rule_table import RuleTable, scope_store
from rulee_garvis.dashboard.components.rule_text import rule_chips
from rulee_garvis.dashboard.components.verdict import class_buttons, note_box, star_button
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, REVIEW_CHANGED, Reply, Wiring, does, sets
from rulee_garvis.dashboard.words import counted, sentence
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle, to_handle
from rulee_garvis.study.scope import Scope

CURSOR = "review-cursor"  # a store: the handle of the rule on the form
_QUEUE, _MODE, _LOWER = "review-scope", "review-mode", "review-lower"
_LIST = RuleTable("review-table", _QUEUE, origin=None, judging=True, also_sets=CURSOR)
_PLOT = RulePlot("review-plot", _QUEUE, "The queue is empty.", also_sets=CURSOR)
_BARS = RuleBars("review-bars", _QUEUE, also_sets=CURSOR)
_REMOVED = RuleTable("removed-table", "removed-scope", origin=None)


def tally(desk: Desk) -> str:
    return f"{len(desk.queue) - len(desk.waiting):,}/{len(desk.queue):,}" if desk.queue else ""


def first_rule(desk: Desk) -> str | None:
    """Where the reviewer left off."""
    return next(map(to_handle, [*desk.waiting, *desk.queue]), None)


def layout(desk: Desk) -> list[Any]:
    remembered = {"persistence": True, "persistence_type": "session"}
    modes = segments(_MODE, {"one": "One at a time", "list": "List"}, "one", **remembered)
    lower = {"plot": "Compare on X-Y", "bars": "Compare on bars", "removed": "Removed as irrelevant"}
    panes = segments(_LOWER, lower, "plot" if desk.is_analyst else "removed", **remembered)
    more = card(None, panes, html.Div(id="review-lower-pane"), class_name="stack")
    return [
        dcc.Store(CURSOR, data=first_rule(desk)),
        scope_store(_QUEUE, Scope("queue")),
        scope_store(_REMOVED.scope, Scope("removed")),
        page_head("Review", "Say what each rule is to you. Tick all that fit, then press Next.", modes),
        html.Div(id="review-progress"),
        html.Div(id="review-list"),
        html.Div(id="review-form"),
        more if desk.is_analyst else html.Details([html.Summary("Removed rules and charts"), more]),
    ]


def _progress(desk: Desk) -> Any:
    total, waiting = len(desk.queue), len(desk.waiting)
    if not total:
        return None
    if not waiting:
        done = html.Span(f"The queue is done: {counted(total, 'rule')} judged.", className="grow")
        onward = step_link(desk, "results", "Results", "plain"), step_link(desk, "discover", "Discover more")
        return notice(box("row-of", done, *onward), tone="good")
    label = f"{total - waiting:,} of {total:,} judged"
    return box(
        "row-of progress-line", html.Progress(value=str(total - waiting), max=str(total), title=label), label
    )


def _list(desk: Desk, mode: str) -> Any:
    if mode != "list" or not desk.queue:
        return None
    unqueue = button(
        "Take off the queue", does(take_off_queue, reads={"scope": f"{_LIST.chosen}.data"}), look="quiet"
    )
    return card(
        None,
        _LIST.layout(
            table_measures(desk), 38 + 48 * min(len(desk.queue), 7), [unqueue] if desk.is_analyst else []
        ),
    )


def _form(desk: Desk, handle: str | None) -> Component:
    if not desk.queue:
        remedy = "In Focus, brush or tick some rules and send them here."
        advice = (
            f"There is nothing to judge yet. {remedy if desk.is_analyst else 'The analyst will add rules.'}"
        )
        return card(
            None, empty_state("inbox", "The queue is empty", advice, step_link(desk, "focus", "Go to Focus"))
        )
    keys = list(desk.queue)
    key = from_handle(handle) if handle and from_handle(handle) in desk.queue else keys[0]
    place, rule = keys.index(key), desk.rule(key)
    # From the last rule, Next goes round to any that were skipped.
    following = next(iter(keys[place + 1 :] or [other for other in desk.waiting if other != key]), None)
    return card(
        None,
        box(
            "row-of",
            html.Span(f"Rule {place + 1:,} of {len(keys):,}", className="label grow"),
            _removed_tag(desk, key),
        ),
        rule_chips(rule, "large"),
        html.P(sentence(rule), className="sentence", role="status"),
        class_buttons(desk, key),
        note_box(desk, key),
        box(
            "row-of",
            star_button(desk, key, shortcut="i"),
            box("grow"),
            _move([icon("arrow-left"), "Back"], keys[place - 1] if place else None, "ArrowLeft", "plain"),
            _move(["Next", icon("arrow-right")], following, "ArrowRight", "primary"),
        ),
        class_name="stack review-form",
    )


def _removed_tag(desk: Desk, key: RuleKey) -> Component | None:
    row = desk.rules.find([key])[0]
    removed = row >= 0 and desk.removed[row] and key not in desk.judged
    return html.Span("Similar to a rule that you found irrelevant", className="status") if removed else None


def _move(label: list[Any], target: RuleKey | None, key: str, look: str) -> Component:
    shown = {"data": target and to_handle(target)}
    return button(label, sets({CURSOR: shown, INSPECTED: shown}), look=look, key=key, disabled=target is None)


def _lower_pane(desk: Desk, pane: str) -> Any:
    if pane == "removed":
        return [html.Div(id="review-removals"), _REMOVED.layout(table_measures(desk), 280)]
    return _BARS.layout(desk) if pane == "bars" else _PLOT.layout(desk, "confidence", "lift", "class", 280)


def _removals(desk: Desk) -> Any:
    advice = "When you find a rule irrelevant, the rules that go with it are listed here."
    return removal_lines(desk) or dbc.FormText(advice)


def take_off_queue(desk: Desk, scope: Scope) -> Reply:
    keys = [rule.key for rule in desk.excerpt(scope).rules()]
    review.dequeue(desk, keys)
    return Reply(f"{counted(len(keys), 'rule')} taken off the queue. Judgements are kept.")


def wire(ui: Wiring) -> None:
    ui.offer(take_off_queue)
    ui.draw(_progress, Output("review-progress", "children"), when=[REVIEW_CHANGED])
    ui.draw(_list, Output("review-list", "children"), Input(_MODE, "value"))
    ui.draw(_form, Output("review-form", "children"), Input(CURSOR, "data"), when=[REVIEW_CHANGED])
    ui.draw(_lower_pane, Output("review-lower-pane", "children"), Input(_LOWER, "value"))
    ui.draw(_removals, Output("review-removals", "children"), when=[FOCUS_CHANGED])
    for part in (_LIST, _PLOT, _BARS, _REMOVED):
        part.wire(ui)
