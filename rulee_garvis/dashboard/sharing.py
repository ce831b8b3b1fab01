"""The analyst's Share dialog, and the introduction that an expert lands on."""

import uuid
from typing import Any
from urllib.parse import urlsplit

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html
from dash.development.base_component import Component
from flask import request

from rulee_garvis.dashboard.access import JOIN, gate
from rulee_garvis.dashboard.components.controls import box, button, field, form, modal, notice, problem
from rulee_garvis.dashboard.site import is_loopback
from rulee_garvis.dashboard.views.results.panel import progress_line
from rulee_garvis.dashboard.wiring import REVIEW_CHANGED, Reply, Wiring, does, sets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.links import MAX_NAME

_DIALOG, _NAME, _LINK, _LIST = "share-dialog", "share-name", "share-link", "share-list"
_FRESH, _FRESH_LABEL, _CHANGED = "share-fresh", "share-fresh-label", "share-changed"
_NO_FRESH_LINK: dict[str, dict[str, Any]] = {_FRESH: {"hidden": True}, _LINK: {"value": ""}}


def introduction(desk: Desk) -> Component:
    return notice(
        html.Strong(f"Welcome, {desk.reviewer}. "),
        "Each rule is a pattern found in the data. Your answers are saved as you go.",
    )


def share_button() -> Component:
    return button("Share", sets(_NO_FRESH_LINK | {_DIALOG: {"is_open": True}}), symbol="people")


def dialog() -> Any:
    close = box("row-of end", button("Close", sets({_DIALOG: {"is_open": False}})))
    body = _inviting() if gate().site.shared else _how_to_start()
    return modal(_DIALOG, "Share with experts", body, close)


def _how_to_start() -> list[Any]:
    return [
        html.P("Experts judge the queue in their own browsers, each with a link from you."),
        html.P("For now only this machine can reach the dashboard. Stop it, and start it again with:"),
        html.Code("rulee-garvis --share --host 0.0.0.0", className="command"),
        html.P(
            "Then open the link that it prints, and come back here. Beyond a network that you trust, "
            "put it behind an HTTPS proxy, as docs/sharing.md shows.",
            className="caption",
        ),
    ]


def _inviting() -> list[Any]:
    name = field("Expert’s name", dbc.Input(id=_NAME, maxLength=MAX_NAME, autoFocus=True), class_name="grow")
    inviting = does(invite_expert, reads={"name": _NAME}, problem="share-problem")
    fresh = box(
        "stack tight fresh-link",
        html.Label(id=_FRESH_LABEL, htmlFor=_LINK, className="lead-in"),
        box(
            "row-of",
            box("grow", dbc.Input(id=_LINK, readonly=True)),
            button("Copy", {"data-copies": _LINK}, symbol="clipboard"),
        ),
        html.Small("Copy it now: it is shown only once. Whoever has it judges under this name."),
        id=_FRESH,
        hidden=True,
    )
    return [
        html.P(
            "A link opens Review, Discover and Results in this study alone. Experts do not see each other."
        ),
        _reach(),
        form(
            box("row-of bottom", name, button("Make a link", inviting, look="primary")),
            problem("share-problem"),
        ),
        fresh,
        html.Div(id=_LIST),
        dcc.Store(_CHANGED),
    ]


def _reach() -> Component | None:
    if is_loopback(urlsplit(_site_address()).hostname or ""):
        return notice("These links work on this machine only. For others, start with --host or --public-url.")
    if not gate().site.secure:
        return notice("Without HTTPS, others on the network can read links and data.", tone="warning")
    return None


def _site_address() -> str:
    """The address that the analyst is using, if it would also do for others."""
    site = gate().site
    if site.public_url or is_loopback(urlsplit(request.host_url).hostname or ""):
        return site.address(request.environ["SERVER_PORT"])
    return request.host_url.rstrip("/")


def _invited(desk: Desk, is_open: bool | None, _changes: object) -> list[Component]:
    return [
        progress_line(
            Desk(desk.study, name),
            button(
                "Revoke", does(revoke_link, name=name) | {"aria-label": f"Revoke {name}’s link"}, look="quiet"
            ),
        )
        for name in (gate().links.invited(desk.study.id) if is_open else ())
    ]


def invite_expert(desk: Desk, name: str | None) -> Reply:
    if not gate().site.shared:
        raise InputError("Start RulEE-GARVis with --share first.")
    earlier = gate().links.invited(desk.study.id)
    name, token = gate().links.invite(desk.study.id, name or "", desk.study.ledger.reviewers)
    return Reply(
        f"{name}’s earlier link no longer works." if name in earlier else "",
        set={
            _NAME: {"value": ""},
            _FRESH: {"hidden": False},
            _FRESH_LABEL: {"children": f"Link for {name}"},
            _LINK: {"value": f"{_site_address()}{JOIN}#{token}"},
            _CHANGED: {"data": uuid.uuid4().hex},
        },
    )


def revoke_link(desk: Desk, name: str) -> Reply:
    gate().links.revoke(desk.study.id, name)
    message = f"{name}’s link no longer works. Their judgements are kept."
    return Reply(message, set=_NO_FRESH_LINK | {_CHANGED: {"data": uuid.uuid4().hex}})


def wire(ui: Wiring) -> None:
    ui.offer(invite_expert, revoke_link)
    inputs = Input(_DIALOG, "is_open"), Input(_CHANGED, "data")
    ui.draw(_invited, Output(_LIST, "children"), *inputs, when=[REVIEW_CHANGED])
