"""Work that the step begins by itself, as a job that shows its progress and can be cancelled."""

import uuid
from collections.abc import Callable

from dash import Input, State, dcc, html, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.components.controls import button, empty_state
from rulee_garvis.dashboard.wiring import Reply, Wiring, does
from rulee_garvis.dashboard.words import counted
from rulee_garvis.engine.progress import Progress
from rulee_garvis.study import clustering
from rulee_garvis.study.clustering import Part
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.grouping import Grouping
from rulee_garvis.study.scope import Scope

_WANTED = "clusters-wanted"  # a store: the part that is missing
_STARTER = "clusters-starter"
_QUICK_SECONDS = 1.0


def layout() -> list[Component]:
    starting = does(begin_cluster_work, reads={"wanted": f"{_WANTED}.data"})
    return [dcc.Store(_WANTED), html.Button(id=_STARTER, hidden=True, **starting)]


def showing(desk: Desk, scope: Scope) -> Grouping:
    """The grouping that ``scope`` is about, provided that it is still the current one."""
    grouping = clustering.trail(desk).current
    if not grouping or not scope.clusters or scope.clusters.grouping != grouping.id:
        raise PreventUpdate  # The whole step is about to be drawn again.
    return grouping


def ask_for(desk: Desk, part: Part) -> Component | None:
    """Have ``part`` begun. If it was stopped before, return an offer to try again instead."""
    if clustering.was_stopped(desk, part):
        job = desk.study.job
        again = button("Try again", does(begin_cluster_work, wanted=[part, ""]), symbol="arrow-repeat")
        advice = (job and job.problem) or "A smaller focus set is quicker."
        return empty_state("stop-circle", "Stopped", advice, again)
    if not desk.study.busy:
        set_props(_WANTED, {"data": [part, uuid.uuid4().hex]})
    return None


def begin_cluster_work(desk: Desk, wanted: tuple[Part, str]) -> None:
    if not desk.study.busy:  # When that job ends, the step asks again.
        clustering.work_out(desk, wanted[0])


def queueing(desk: Desk, enqueue: Callable[[Progress], int]) -> Reply:
    """Finding which rules are redundant takes a while among a million, so this is a job too."""
    outcome: list[int] = []

    def work(progress: Progress) -> None:
        progress.report("Finding redundant rules")
        outcome.append(enqueue(progress))

    desk.study.start("Picking rules to review", work).wait(_QUICK_SECONDS)
    return Reply(f"{counted(outcome[0], 'rule')} sent to review." if outcome else "")


def wire(ui: Wiring) -> None:
    ui.offer(begin_cluster_work)
    ui.in_browser("pressFor", Input(_WANTED, "data"), State(_STARTER, "id"))
