"""The steps of a study, in the order of the rail."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rulee_garvis.dashboard.components.controls import EXPERT_STEPS
from rulee_garvis.dashboard.views import clusters, compare, data, discover, focus, results, review, rules
from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import Origin


class Step(NamedTuple):
    title: str
    icon: str
    layout: Callable[[Desk], list[Any]]
    wire: Callable[[Wiring], None]
    tally: Callable[[Desk], str]  # its count in the rail
    # Steps that work on rules have the inspector, and this says how a rule picked there was found.
    origin: Origin | None = None
    first_rule: Callable[[Desk], str | None] = lambda _desk: None  # the handle that the inspector opens on


STEPS = {
    "data": Step("Data", "basket", data.layout, data.wire, data.tally),
    "rules": Step("Rules", "diagram-2", rules.layout, rules.wire, rules.tally),
    "focus": Step("Focus", "funnel", focus.layout, focus.wire, focus.tally, "objective"),
    "clusters": Step(
        "Clusters", "bounding-box-circles", clusters.layout, clusters.wire, clusters.tally, "cluster"
    ),
    "review": Step(
        "Review", "ui-checks", review.layout, review.wire, review.tally, "objective", review.first_rule
    ),
    "discover": Step("Discover", "compass", discover.layout, discover.wire, discover.tally, "subjective"),
    "results": Step("Results", "star", results.layout, results.wire, results.tally, "objective"),
    "compare": Step("Compare", "arrow-left-right", compare.layout, compare.wire, compare.tally, "objective"),
}


def steps_of(desk: Desk) -> dict[str, Step]:
    return {name: step for name, step in STEPS.items() if desk.is_analyst or name in EXPERT_STEPS}
