"""The rail: the study's menu, its steps with their live counts, and Undo."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Output, dcc, html
from dash.development.base_component import Component
from flask import Response

from rulee_garvis.dashboard.addresses import address, step_address
from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    field,
    form,
    icon,
    menu,
    menu_item,
    problem,
)
from rulee_garvis.dashboard.components.export_menu import DOWNLOAD, attachment
from rulee_garvis.dashboard.steps import STEPS
from rulee_garvis.dashboard.views.home import brand, delete_study
from rulee_garvis.dashboard.views.review import CURSOR
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, REVIEW_CHANGED, Reply, Wiring, does, sets
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.file import SUFFIX
from rulee_garvis.study.judgements import to_handle

_RENAMING = "renaming"


def layout(desk: Desk, current: str) -> Component:
    links = [
        dcc.Link(
            [icon(step.icon), html.Span(step.title), html.Small(tally, id=f"tally-{name}")],
            href=step_address(desk.study.id, name),
            className="step current" if name == current else "step",
        )
        for (name, step), tally in zip(STEPS.items(), _tallies(desk), strict=True)
    ]
    study_menu = menu(
        desk.study.name,
        menu_item("Rename…", sets({_RENAMING: {"is_open": True}})),
        menu_item("Download the study", does(download_study) | DOWNLOAD),
        menu_item("Delete", does(delete_study, study_id=desk.study.id)),
        dbc.DropdownMenuItem(divider=True),
        dbc.DropdownMenuItem("All studies", href=address()),
        at_end=False,
    )
    undoing = button("Undo", does(undo), look="quiet", symbol="arrow-counterclockwise", key="z", id="undo")
    foot = box("rail-foot", undoing, html.Span(id="save-state", role="status"))
    return html.Nav([brand(), study_menu, box("steps", *links), foot, _rename_dialog(desk)], className="rail")


def _rename_dialog(desk: Desk) -> Any:
    name = field(
        "Name of the study", dbc.Input(id="study-name", value=desk.study.name, maxLength=200, autoFocus=True)
    )
    renaming = does(rename_study, reads={"name": "study-name"}, problem="rename-problem")
    buttons = box(
        "row-of end",
        button("Cancel", sets({_RENAMING: {"is_open": False}})),
        button("Rename", renaming, look="primary"),
    )
    body = box("dialog", form(name, problem("rename-problem"), buttons))
    return dbc.Modal(body, id=_RENAMING, centered=True, fade=False)


def _tallies(desk: Desk) -> list[str]:
    return [step.tally(desk) if desk.has_rules or step.origin is None else "" for step in STEPS.values()]


def _refresh(desk: Desk) -> list[Any]:
    label = desk.history.next_label
    return [*_tallies(desk), not label, f"Undo {label} (Z)" if label else "Nothing to undo"]


def undo(desk: Desk) -> Reply:
    step = desk.history.undo()
    shown = {"data": step.about and to_handle(step.about)}
    queued = {CURSOR: shown} if step.about in desk.queue else {}
    return Reply(f"Undid {step.label}.", set={INSPECTED: shown} | queued if step.about else {})


def rename_study(desk: Desk, name: str) -> Reply:
    desk.study.rename(name)
    return Reply(set={_RENAMING: {"is_open": False}})


def download_study(desk: Desk) -> Response:
    return attachment(desk.study.file.snapshot(), desk.study.name + SUFFIX, "application/vnd.sqlite3")


def wire(ui: Wiring) -> None:
    ui.offer(undo, rename_study, download_study)
    outputs = [
        *(Output(f"tally-{name}", "children") for name in STEPS),
        Output("undo", "disabled"),
        Output("undo", "title"),
    ]
    ui.draw(_refresh, outputs, when=[FOCUS_CHANGED, REVIEW_CHANGED])
