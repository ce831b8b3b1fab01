"""How views are connected. Data moves one way:

    control → action → study → disk → stamps → callback → screen

An *action* changes a study. ``assets/actions.js`` sends actions one at a time, and retries until they are
saved. Each reply carries *stamps*, which change when the study does. A *callback* only reads: it draws part
of a page again when a stamp or one of the tab's own controls changes.

Both are the analyst's alone, unless they are registered with a ``Wiring`` that is open to experts.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

from dash import ClientsideFunction, Dash, Input, Output, State, set_props
from dash.dependencies import DashDependency
from dash.exceptions import PreventUpdate
from pydantic import ConfigDict, validate_call

from rulee_garvis.dashboard.access import refuse, visitor
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.workspace import Workspace

STUDY = "study"  # a store: the id of the study on the page
INSPECTED = "inspected"  # a store: the handle of the rule in the inspector
TROUBLE = "trouble"  # a store: a callback's complaint, shown as a message
FOCUS_CHANGED = Input("stamp-focus", "data")
REVIEW_CHANGED = Input("stamp-review", "data")
WORK_CHANGED = Input("stamp-work", "data")  # a job began or ended, or a step's settings changed

Attributes = dict[str, Any]
Properties = Mapping[str, Mapping[str, Any]]  # component id -> property -> value


@dataclass(frozen=True)
class Reply:
    """What the browser does once an action has succeeded."""

    message: str = ""
    go: str = ""  # an address
    set: Properties = field(default_factory=dict)


@dataclass(frozen=True)
class Action:
    run: Callable[..., Any]
    on_workspace: bool  # its first argument is the workspace rather than a desk
    for_experts: bool


def does(
    action: Callable[..., Any], *, reads: Mapping[str, str] | None = None, problem: str = "", **arguments: Any
) -> Attributes:
    """Attributes that make an element run ``action`` when clicked, or when a field in it is changed.

    ``reads`` maps further arguments to controls, as ``"id"`` or ``"id.property"``. A changed field gives
    its value as ``text``. ``problem`` is the id of the place where a refusal is shown.
    """
    request = {"name": action.__name__, "arguments": arguments, "reads": reads or {}, "problem": problem}
    return {"data-action": json.dumps(request)}


def sets(properties: Properties) -> Attributes:
    """Attributes that make an element set properties in this tab alone when clicked."""
    return {"data-set": json.dumps(properties)}


def inspects(handle: str) -> Attributes:
    return sets({INSPECTED: {"data": handle}})


def stamps(desk: Desk) -> dict[str, str]:
    study = desk.study
    # An expert's page shows nobody else's judgements, so it is not drawn again for them.
    review = (
        desk.revision if desk.is_analyst else hash((*desk.queue, *desk.judgements.values(), *desk.beliefs))
    )
    return {
        "stamp-work": f"{study.opening}:{study.job and study.job.id}:{study.busy}:{study.times_remembered}",
        "stamp-contents": f"{desk.contents.stamp}:{desk.study.name}",
        "stamp-focus": desk.focus_stamp,
        "stamp-review": f"{desk.study.opening}:{review}:{hash(tuple(desk.focus.saved))}",
    }


@cache
def checked(function: Callable[..., Any]) -> Callable[..., Any]:
    """``function``, with what the browser sent checked against its annotations and converted to them."""
    return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)


@dataclass(frozen=True)
class Wiring:
    """What a view registers its actions and callbacks with. Its variants share one register."""

    app: Dash
    workspace: Workspace
    open_to_experts: bool = False
    actions: dict[str, Action] = field(default_factory=dict)
    callbacks_for_experts: set[str] = field(default_factory=set)  # by Dash's name for their outputs

    def for_experts(self) -> Self:
        return replace(self, open_to_experts=True)

    def for_analyst(self) -> Self:
        return replace(self, open_to_experts=False)

    def desk(self, study_id: str) -> Desk:
        """The desk of whoever is asking, if their link opens it."""
        reviewer = visitor().name_in(study_id)
        if reviewer is None:
            refuse("Your link to this study no longer works. Ask the analyst for a new one", 401)
        if not (self.open_to_experts or visitor().is_analyst):
            refuse()
        return Desk(self.workspace.open(study_id), reviewer)

    def offer(self, *actions: Callable[..., Any], on_workspace: bool = False) -> None:
        """Register functions ``(desk, **arguments)`` that return a ``Reply``, a file's response, or None.

        An action that is offered twice is open to experts only if both offers are.
        """
        for action in actions:
            offered = Action(action, on_workspace, self.open_to_experts and not on_workspace)
            earlier = self.actions.get(action.__name__, offered)
            if earlier.run != action:
                raise ValueError(f"Two actions are named {action.__name__}")
            self.actions[action.__name__] = offered if earlier.for_experts else earlier

    def draw(
        self,
        callback: Callable[..., Any],
        outputs: Output | Sequence[Output],
        *arguments: Input | State,
        when: Sequence[Input] = (),
        at_first: bool = True,
    ) -> None:
        """Register ``callback(desk, *arguments)``. The inputs in ``when`` trigger it but are not passed."""

        def respond(values: list[Any], _triggers: list[Any], study_id: str) -> Any:
            try:
                return checked(callback)(self.desk(str(study_id)), *values)
            except InputError as error:
                set_props(TROUBLE, {"data": str(error)})
                raise PreventUpdate from None

        inputs = [list(arguments), list(when), State(STUDY, "data")]
        self.callback(respond, output=outputs, inputs=inputs, prevent_initial_call=not at_first)

    def callback(self, respond: Callable[..., Any], **wiring: Any) -> None:
        """Register a plain Dash callback."""
        earlier = set(self.app.callback_map)
        self.app.callback(**wiring)(respond)
        if self.open_to_experts:
            self.callbacks_for_experts.update(self.app.callback_map.keys() - earlier)

    def in_browser(self, function: str, *dependencies: DashDependency, at_first: bool = False) -> None:
        """Register a function of ``dash_clientside.rulee``, from ``assets/``."""
        self.app.clientside_callback(  # type: ignore[no-untyped-call]
            ClientsideFunction("rulee", function), *dependencies, prevent_initial_call=not at_first
        )
