"""Who is asking, and whether they may. When sharing, whatever is not opened to experts is the analyst's."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import timedelta
from typing import NoReturn

from flask import Flask, Response, abort, current_app, g, jsonify, make_response, request, session

from rulee_garvis.dashboard import entrance
from rulee_garvis.dashboard.addresses import address, step_address
from rulee_garvis.dashboard.site import Site
from rulee_garvis.study.judgements import ANALYST
from rulee_garvis.study.links import Link, Links, ticket_for

JOIN = "/join"
NOT_YOURS = "Your link does not open this. Ask the analyst."
_NO_LINK = "This browser has no working link. Open yours in a new tab, or ask the analyst for a new one"
_MOST_TICKETS = 30  # a cookie holds 4 KB
_CALLBACKS = "/_dash-update-component"
# The page's empty frame and its code, which hold nothing of any study, and routes that ask for a desk.
_ROUTES_FOR_EXPERTS = {
    "/",
    "/<path:path>",
    "/_dash-layout",
    "/_dash-dependencies",
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>",
    "/assets/<path:filename>",
    "/bootstrap/<path:filename>",
    "/api/status",
    "/api/actions/<name>",
}


@dataclass(frozen=True)
class Visitor:
    links: tuple[Link, ...] = ()

    @property
    def is_analyst(self) -> bool:
        return any(link.is_analysts for link in self.links)

    def name_in(self, study_id: str) -> str | None:
        """Whose judgements they make in a study, or None if it is closed to them."""
        if self.is_analyst:
            return ANALYST
        return next((link.reviewer for link in self.links if link.study_id == study_id), None)


@dataclass(frozen=True)
class Gate:
    site: Site
    links: Links

    def identify(self) -> Visitor:
        if not self.site.shared:
            return Visitor((Link("", ANALYST),))
        return Visitor(tuple(self._held().values()))

    def join(self) -> Response:
        """Trade a link's token for a ticket in the cookie. A browser is one person in each study."""
        if request.method != "POST":
            return entrance.joining()
        ticket, held = ticket_for(request.form.get("token", "")), self._held()
        link = self.links.honoured([ticket]).get(ticket)
        if link is None:
            return jsonify(
                problem="This link is incomplete, or has been revoked or replaced. Ask for a new one."
            )
        if not link.is_analysts and Visitor(tuple(held.values())).is_analyst:
            return jsonify(
                problem="This browser is the analyst’s. Open an expert’s link in a private window."
            )
        others = [kept for kept, other in held.items() if other.study_id != link.study_id]
        session["tickets"] = [*others, ticket][-_MOST_TICKETS:]
        session.permanent = True
        return jsonify(go=address() if link.is_analysts else step_address(link.study_id, "review"))

    def _held(self) -> dict[str, Link]:
        tickets = session.get("tickets")
        return self.links.honoured(tickets) if tickets else {}


def gate() -> Gate:
    found: Gate = current_app.extensions["gate"]
    return found


def visitor() -> Visitor:
    if "visitor" not in g:
        g.visitor = gate().identify()
    found: Visitor = g.visitor
    return found


def refuse(problem: str = NOT_YOURS, status: int = 403) -> NoReturn:
    """``assets/actions.js`` keeps trying after a 401, since opening a link mends it."""
    abort(make_response(jsonify(problem=problem), status))


def control_access(server: Flask, keeper: Gate, callbacks_for_experts: Container[str]) -> None:
    server.extensions["gate"] = keeper
    if not keeper.site.shared:
        return
    secret = keeper.links.secret()
    server.config.update(
        SECRET_KEY=secret,
        # Cookies ignore ports, so two dashboards on one machine need different names.
        SESSION_COOKIE_NAME=f"rulee-{ticket_for(secret)[:12]}",
        SESSION_COOKIE_PATH=keeper.site.prefix or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=keeper.site.secure,
        PERMANENT_SESSION_LIFETIME=timedelta(days=90),
        # Or a late reply to one tab would put back the cookie that another tab has just added to.
        SESSION_REFRESH_EACH_REQUEST=False,
    )
    server.add_url_rule(JOIN, "join", keeper.join, methods=["GET", "POST"])

    def admit() -> Response | None:
        route = request.url_rule and request.url_rule.rule
        if route == JOIN or visitor().is_analyst:
            return None
        if not visitor().links:
            if "text/html" in request.accept_mimetypes.values():
                return entrance.closed()
            refuse(_NO_LINK, 401)
        if route == _CALLBACKS:
            body = request.get_json()
            if not (isinstance(body, dict) and str(body.get("output")) in callbacks_for_experts):
                refuse()
        elif route not in _ROUTES_FOR_EXPERTS:
            refuse()
        return None

    server.before_request_funcs.setdefault(None, []).insert(0, admit)
