"""The frame around every step: routing, the rail, and the places for progress and messages."""

from typing import Any

from dash import Input, Output, dcc, html, remount
from dash.development.base_component import Component

from rulee_garvis.dashboard import addresses, rail, sharing
from rulee_garvis.dashboard.access import NOT_YOURS, visitor
from rulee_garvis.dashboard.components import export_menu, inspector, pictures, removal, verdict
from rulee_garvis.dashboard.components.controls import (
    EXPERT_STEPS,
    box,
    button,
    empty_state,
    problem,
    step_link,
)
from rulee_garvis.dashboard.steps import STEPS, Step, steps_of
from rulee_garvis.dashboard.views import home, review
from rulee_garvis.dashboard.wiring import INSPECTED, STUDY, TROUBLE, Wiring, does, stamps
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.limits import Limits
from rulee_garvis.study.uploads import too_large

_RELOAD = "reload"  # a store: ``assets/actions.js`` sets it to have the page drawn afresh


def layout(limits: Limits) -> Component:
    return html.Div(
        [
            dcc.Location(id="address"),
            dcc.Store(_RELOAD),
            dcc.Store(TROUBLE),
            dcc.Store(
                "upload-limit", data={"bytes": limits.size_limit, "refusal": too_large(limits.size_limit)}
            ),
            html.Div(id="page"),
            html.Div(id="connection", role="alert"),
            html.Div(id="toast", role="status"),
        ]
    )


def _page(ui: Wiring, pathname: str) -> Component:
    place = addresses.parse(pathname)
    if place is None:
        return (
            home.layout(ui.workspace) if visitor().is_analyst else home.invitations(ui.workspace, visitor())
        )
    if visitor().name_in(place[0]) is None:
        return _closed(NOT_YOURS)
    try:
        desk = ui.desk(place[0])
    except InputError as error:
        return _closed(str(error) if visitor().is_analyst else "It is not here now. Ask the analyst.")
    return _study(desk, place[1])


def _closed(reason: str) -> Component:
    back = dcc.Link("Your studies", href=addresses.address(), className="button primary")
    return html.Main(empty_state("question-circle", "This study cannot be opened", reason, back))


def _study(desk: Desk, name: str) -> Component:
    if name not in steps_of(desk):
        name = "review" if not desk.is_analyst else "focus" if desk.has_rules else "data"
    step = STEPS[name]
    introduction = sharing.introduction(desk) if name == "review" and not desk.is_analyst else None
    return box(
        "study",
        dcc.Store(STUDY, data=desk.study.id),
        dcc.Store("reviewer", data=desk.reviewer),
        dcc.Store(INSPECTED, data=step.first_rule(desk)),
        *(dcc.Store(stamp, data=value) for stamp, value in stamps(desk).items()),
        rail.layout(desk, name),
        html.Main([_job_bar(), problem("job-problem"), introduction, *_step(desk, step)]),
        inspector.layout(desk, step.origin) if step.origin and desk.has_rules else None,
        *removal.dialog(),
        *pictures.dialog(),
    )


def _step(desk: Desk, step: Step) -> list[Any]:
    if desk.has_rules or step.origin is None:
        return step.layout(desk)
    if desk.study.busy:
        return [
            empty_state("hourglass-split", "Getting the rules ready", "They will appear here in a moment.")
        ]
    if not desk.is_analyst:
        return [empty_state(step.icon, "No rules yet", "The analyst is still preparing this study.")]
    onward = (
        step_link(desk, "rules", "Get rules")
        if desk.contents.baskets
        else step_link(desk, "data", "Load data")
    )
    advice = f"{step.title} works on rules. Mine or import some first."
    return [empty_state(step.icon, "No rules yet", advice, onward)]


def _job_bar() -> Component:
    """``assets/status.js`` fills it in and shows it."""
    return box(
        "job",
        html.Span(id="job-stage", role="status"),
        html.Progress(id="job-share", max="1"),
        button("Cancel", does(cancel_job)),
        id="job",
        hidden=True,
    )


def cancel_job(desk: Desk) -> None:
    if desk.study.job:
        desk.study.job.progress.cancel()


def wire(ui: Wiring) -> None:
    """Decides who may use what. ``ui`` is the analyst's alone."""
    everyone = ui.for_experts()

    def show_page(pathname: str | None, _reloads: object) -> Any:
        return remount(_page(everyone, str(pathname)))

    inputs = [Input("address", "pathname"), Input(_RELOAD, "data")]
    everyone.callback(show_page, output=Output("page", "children"), inputs=inputs)
    ui.in_browser("showTrouble", Input(TROUBLE, "data"))
    ui.offer(cancel_job, review.take_off_queue)
    for part in (home, rail, sharing):
        part.wire(ui)
    for component in (inspector, verdict, removal, export_menu, pictures):
        component.wire(everyone)
    for name, step in STEPS.items():
        step.wire(everyone if name in EXPERT_STEPS else ui)
