"""The rail: the study's menu, its steps with their live counts, and Undo."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Output, dcc, html
from dash.development.base_component import Component
from flask import Response

from rulee_garvis.dashboard import sharing
from rulee_garvis.dashboard.addresses import address, step_address
from rulee_garvis.dashboard.components.controls import (
    EXPERT_STEPS,
    box,
    button,
    field,
    form,
    icon,
    menu,
    menu_item,
    modal,
    problem,
)
from rulee_garvis.dashboard.components.export_menu import DOWNLOAD, attachment
from rulee_garvis.dashboard.steps import STEPS, steps_of
from rulee_garvis.dashboard.views.home import brand, delete_study
from rulee_garvis.dashboard.views.review import CURSOR
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, REVIEW_CHANGED, Reply, Wiring, does, sets
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.file import SUFFIX
from rulee_garvis.study.judgements import to_handle

_RENAMING = "renaming"
_ANALYST_STEPS = [name for name in STEPS if name not in EXPERT_STEPS]


def layout(desk: Desk, current: str) -> Component:
    links = [
        dcc.Link(
            [icon(step.icon), html.Span(step.title), html.Small(_tally(desk, name), id=f"tally-{name}")],
            href=step_address(desk.study.id, name),
            className="step current" if name == current else "step",
        )
        for name, step in steps_of(desk).items()
    ]
    undoing = button("Undo", does(undo), look="quiet", symbol="arrow-counterclockwise", key="z", id="undo")
    foot = box("rail-foot", undoing, html.Span(id="save-state", role="status"))
    if desk.is_analyst:
        head, tools = _study_menu(desk), [sharing.share_button(), sharing.dialog(), _rename_dialog(desk)]
    else:
        head = box("rail-name", html.Strong(desk.study.name), html.Small(f"Reviewing as {desk.reviewer}"))
        tools = []
    return html.Nav([brand(), head, box("steps", *links), *tools, foot], className="rail")


def _study_menu(desk: Desk) -> Any:
    return menu(
        desk.study.name,
        menu_item("Rename…", sets({_RENAMING: {"is_open": True}})),
        menu_item("Download the study", does(download_study) | DOWNLOAD),
        menu_item("Delete", does(delete_study, study_id=desk.study.id)),
        dbc.DropdownMenuItem(divider=True),
        dbc.DropdownMenuItem("All studies", href=address()),
        at_end=False,
    )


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
    return modal(_RENAMING, "Rename", form(name, problem("rename-problem"), buttons))


def _tally(desk: Desk, name: str) -> str:
    return STEPS[name].tally(desk) if desk.has_rules or STEPS[name].origin is None else ""


def _refresh(desk: Desk) -> list[Any]:
    label = desk.history.next_label
    tallies = (_tally(desk, name) for name in EXPERT_STEPS)
    return [*tallies, not label, f"Undo {label} (Z)" if label else "Nothing to undo"]


def _refresh_analysts(desk: Desk) -> list[str]:
    return [_tally(desk, name) for name in _ANALYST_STEPS]


def undo(desk: Desk) -> Reply:
    step = desk.history.undo()
    shown = {"data": step.about and to_handle(step.about)}
    queued = {CURSOR: shown} if step.about in desk.queue else {}
    return Reply(
        f"Undid {step.label}. {step.remark}".strip(), set={INSPECTED: shown} | queued if step.about else {}
    )


def rename_study(desk: Desk, name: str) -> Reply:
    desk.study.rename(name)
    return Reply(set={_RENAMING: {"is_open": False}})


def download_study(desk: Desk) -> Response:
    return attachment(desk.study.file.snapshot(), desk.study.name + SUFFIX, "application/vnd.sqlite3")


def wire(ui: Wiring) -> None:
    changes = [FOCUS_CHANGED, REVIEW_CHANGED]
    ui.offer(rename_study, download_study)
    ui.draw(_refresh_analysts, [Output(f"tally-{name}", "children") for name in _ANALYST_STEPS], when=changes)

    everyone = ui.for_experts()
    everyone.offer(undo)
    tallies = (Output(f"tally-{name}", "children") for name in EXPERT_STEPS)
    everyone.draw(_refresh, [*tallies, Output("undo", "disabled"), Output("undo", "title")], when=changes)
