"""The small building blocks of every page. Bootstrap's components have no types, hence ``Any``."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.addresses import step_address
from rulee_garvis.dashboard.wiring import Attributes
from rulee_garvis.study.desk import Desk

EXPERT_STEPS = ("review", "discover", "results")


def box(class_name: str, *children: Any, **attributes: Any) -> Component:
    """A ``div``. Lists among its children are spread out, and None and False are left out."""
    spread = (part for child in children for part in (child if isinstance(child, list) else [child]))
    kept = [child for child in spread if child is not None and child is not False]
    return html.Div(kept, className=class_name, **attributes)


def icon(name: str) -> Component:
    hidden: Attributes = {"aria-hidden": "true"}
    return html.I(className=f"bi bi-{name}", **hidden)


def button(
    label: Any, behaviour: Attributes, *, look: str = "plain", symbol: str = "", key: str = "", **more: Any
) -> Component:
    """``behaviour`` comes from ``does`` or ``sets``. ``look`` names its style; ``key`` is a shortcut."""
    shortcut: Attributes = {"data-key": key, "aria-keyshortcuts": key} if key else {}
    children = [icon(symbol), label] if symbol else label
    return html.Button(children, type="button", className=f"button {look}", **behaviour, **shortcut, **more)


def icon_button(symbol: str, title: str, behaviour: Attributes, **more: Any) -> Component:
    return button(icon(symbol), behaviour | {"aria-label": title}, look="quiet icon", title=title, **more)


def step_link(desk: Desk, step: str, label: str, look: str = "primary") -> Component | None:
    """None for an expert, unless the step is one of theirs."""
    if not desk.is_analyst and step not in EXPERT_STEPS:
        return None
    href = step_address(desk.study.id, step)
    return dcc.Link([label, icon("arrow-right")], href=href, className=f"button {look}")


def menu(label: str, *items: Component, symbol: str = "", at_end: bool = True) -> Any:
    look = f"button plain bi bi-{symbol}" if symbol else "button plain"  # its label can only be text
    return dbc.DropdownMenu(list(items), label=label, color="link", toggle_class_name=look, align_end=at_end)


def menu_item(label: Any, behaviour: Attributes, **more: Any) -> Component:
    return html.Div(dbc.DropdownMenuItem(label, **more), **behaviour)


def field(label: str, control: Any, hint: str = "", class_name: str = "") -> Component:
    parts = [html.Label(label, htmlFor=control.id), control, html.Small(hint) if hint else None]
    return box(f"field {class_name}", *parts)


def select(control_id: str, options: Mapping[Any, str], value: Any, **more: Any) -> Any:
    choices = [{"label": label, "value": choice} for choice, label in options.items()]
    return dbc.Select(choices, value, id=control_id, size="sm", **more)


def number_box(control_id: str, value: float | None = None, **more: Any) -> Any:
    # With a numeric step, a value between two steps would arrive as None.
    return dbc.Input(id=control_id, type="number", value=value, step="any", size="sm", **more)


def segments(control_id: str, options: Mapping[str, str], value: str, **more: Any) -> Any:
    """Radio buttons that look like one divided button."""
    return dbc.RadioItems(
        [{"label": label, "value": choice} for choice, label in options.items()],
        value,
        id=control_id,
        class_name="segments",
        input_class_name="btn-check",
        **more,
    )


def form(*children: Any, **attributes: Any) -> Component:
    """Enter in one of its fields presses its primary button."""
    return box("form", *children, **{"data-form": ""}, **attributes)


def problem(slot_id: str) -> Component:
    """Where an action's refusal appears."""
    return html.Div(id=slot_id, className="problem", role="alert")


def notice(*children: Any, tone: str = "info") -> Component:
    symbol = {"info": "info-circle", "warning": "exclamation-triangle", "good": "check-circle"}[tone]
    return box(f"notice {tone}", icon(symbol), box("grow", *children))


def card(
    title: Any, *children: Any, tools: Sequence[Any] = (), class_name: str = "", **more: Any
) -> Component:
    head = box("card-head", html.H2(title), box("row-of", *tools)) if title is not None else None
    return box(f"panel {class_name}", head, *children, **more)


def modal(modal_id: str, title: str, *children: Any) -> Any:
    body = box("dialog", html.H2(title, id=f"{modal_id}-title"), *children)
    return dbc.Modal(body, id=modal_id, centered=True, fade=False, labelledby=f"{modal_id}-title")


def page_head(title: str, purpose: str, *tools: Any) -> Component:
    return box("page-head", box("grow", html.H1(title), html.P(purpose)), box("row-of", *tools))


def empty_state(symbol: str, title: str, advice: str, *actions: Any) -> Component:
    return box("empty", icon(symbol), html.H2(title), html.P(advice), box("row-of", *actions))


def figures(*pairs: tuple[str, str]) -> Component:
    """Headline numbers, each over its label."""
    return box("figures", *(box("", html.Strong(value), html.Span(label)) for value, label in pairs))


def upload_button(label: Any, kind: str, problem_id: str, look: str = "plain") -> Component:
    """Takes a file by click or drop. ``kind`` is study, baskets, taxonomy, rules or second."""
    return button(label, {"data-upload": kind, "data-problem": problem_id}, look=look, symbol="upload")
