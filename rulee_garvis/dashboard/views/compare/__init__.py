"""Compare: whether the rules hold in a second file, or in each group of the study's own baskets."""

from dataclasses import asdict
from typing import Any

from dash import Input, Output, State, dcc, html, remount
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.components.controls import (
    box,
    card,
    empty_state,
    field,
    notice,
    page_head,
    problem,
    select,
    step_link,
    upload_button,
)
from rulee_garvis.dashboard.views.compare import overview, results
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, REVIEW_CHANGED, WORK_CHANGED, Wiring
from rulee_garvis.dashboard.words import counted
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import comparing
from rulee_garvis.study.comparing import Question
from rulee_garvis.study.desk import Desk

_BASE, _BY, _GROUP, _AGAINST = (f"compare-{name}" for name in ("base", "by", "group", "against"))
_DRAWN = "compare-drawn"  # a store: tells the results on the screen from others
# A choice is a prefix and a name, since a column or a group may be called anything.
_NONE, _NAMED = "none", "="


def tally(_desk: Desk) -> str:
    return ""


def layout(desk: Desk) -> list[Any]:
    bases = {"interesting": "The interesting rules", "focus": "The focus set"}
    ways = {_NAMED + name: name for name in comparing.groupings(desk)} | {_NONE: "A second file"}
    base = "interesting" if len(comparing.rules_of(desk, "interesting")) else "focus"
    usual = comparing.usual_grouping(desk)
    remembered = {"persistence": desk.contents.stamp, "persistence_type": "session"}
    controls = box(
        "fields",
        field("Rules", select(_BASE, bases, base, **remembered)),
        field("Compare by", select(_BY, ways, _NAMED + usual if usual else _NONE, **remembered)),
        box("", field("Group", select(_GROUP, {}, _NONE)), id=f"{_GROUP}-field", hidden=True),
        box("", field("Against", select(_AGAINST, {}, _NONE)), id=f"{_AGAINST}-field", hidden=True),
    )
    return [
        dcc.Store(results.QUESTION),
        dcc.Store(_DRAWN),
        page_head("Compare", "See whether rules hold in every month or store, or in a second file."),
        card(None, controls, problem("compare-problem"), class_name="stack compare-controls"),
        html.Div(id="compare-results"),
    ]


def _name(choice: str) -> str:
    return choice.removeprefix(_NAMED) if choice.startswith(_NAMED) else ""


def _choices(desk: Desk, by: str, group: str, against: str) -> list[Any]:
    """The groups of a column, keeping what was chosen where it still makes sense."""
    labels = comparing.grouping(desk, _name(by)).labels if _name(by) else []
    groups = [{"label": label, "value": _NAMED + label} for label in labels]
    group = group if _name(group) in labels else _NONE
    against = against if _name(against) in labels and group not in (_NONE, against) else _NONE
    others = [option for option in groups if option["value"] != group]
    return [
        *([{"label": "Every group", "value": _NONE}, *groups], group, not labels),
        *([{"label": "All the others", "value": _NONE}, *others], against, group == _NONE),
    ]


def _results(
    desk: Desk, base: comparing.Base, by: str, group: str, against: str, drawn: str | None
) -> tuple[Any, dict[str, str], str]:
    question = Question(base, _name(by), _name(group), _name(against))
    try:
        state = comparing.stamp(desk, question)
        if state == drawn:  # drawing again would lose the table's place
            raise PreventUpdate
        parts = _answered(desk, question)
    except InputError as error:
        again = None if question.by else box("row-of", _choose_file("Choose a file"))
        state, parts = "", [notice(str(error), tone="warning"), again]
    return remount(box("stack loose", *parts)), asdict(question), state


def _answered(desk: Desk, question: Question) -> list[Any]:
    second = None if question.by else comparing.second_file(desk)
    if not question.by and second is None:
        return [_no_file(desk)]
    n_rules = len(comparing.rules_of(desk, question.base))
    about = _about(desk, second) if second else None
    if not n_rules:
        step, advice = {
            "focus": ("focus", "The focus set is empty. Remove a filter."),
            "interesting": ("review", "Star some rules, or compare the focus set instead."),
        }[question.base]
        onward = step_link(desk, step, step.capitalize())
        return [about, card(None, empty_state("arrow-left-right", "No rules to compare", advice, onward))]
    return [about, (overview if question.is_overview else results).layout(desk, question, n_rules)]


def _choose_file(label: str, look: str = "plain") -> Component:
    return upload_button(label, "second", "compare-problem", look)


def _no_file(desk: Desk) -> Component:
    advice = (
        "Such as next month’s baskets. It is read the way that this study’s file was, and changes no rule."
    )
    if desk.rules.baskets is None:
        advice = "Any baskets with these items. To split by month or store, load the rules’ own in Data."
    elif not comparing.groupings(desk):
        advice += " This study’s baskets have no date, store or other column to split by."
    choosing = _choose_file("Choose a file", "primary")
    return card(None, empty_state("files", "Recount the rules on a second file", advice, choosing))


def _about(desk: Desk, second: comparing.Second) -> Component:
    notes = [html.P(note, className="caption") for note in second.baskets.notes]
    return card(
        [second.record.name, html.Span(counted(len(second.baskets), "basket"))],
        *(notice(caution, tone="warning") for caution in comparing.cautions(desk, second)),
        html.Details([html.Summary("How it was read"), *notes]) if notes else None,
        tools=[_choose_file("Choose another file")],
        class_name="stack tight",
    )


def wire(ui: Wiring) -> None:
    base, by, group, against = (Input(control, "value") for control in (_BASE, _BY, _GROUP, _AGAINST))
    pickers = [
        output
        for control in (_GROUP, _AGAINST)
        for output in (
            Output(control, "options"),
            Output(control, "value"),
            Output(f"{control}-field", "hidden"),
        )
    ]
    ui.draw(_choices, pickers, by, group, State(_AGAINST, "value"))
    outputs = [
        Output("compare-results", "children"),
        Output(results.QUESTION, "data"),
        Output(_DRAWN, "data"),
    ]
    changes = [FOCUS_CHANGED, REVIEW_CHANGED, WORK_CHANGED]
    ui.draw(_results, outputs, base, by, group, against, State(_DRAWN, "data"), when=changes)
    results.wire(ui)
