"""The routes beside Dash's own: actions, uploads, and a study's status."""

from dataclasses import asdict
from functools import partial
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request
from pydantic import ValidationError

from rulee_garvis.dashboard.access import refuse, visitor
from rulee_garvis.dashboard.addresses import step_address
from rulee_garvis.dashboard.wiring import Reply, Wiring, checked, stamps
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.file import NotSavedError
from rulee_garvis.study.intake import receive_into, receive_new
from rulee_garvis.study.memo import Memo

_MAX_JSON_BYTES = 2**21
_REPLIES_KEPT = 1024
_QUICK_JOB_SECONDS = 0.4  # a job that ends this soon never shows a progress bar


def api(ui: Wiring) -> Blueprint:
    routes, answered = Blueprint("api", __name__), Memo(_REPLIES_KEPT)

    def tabs_desk() -> Desk:
        desk = ui.for_experts().desk(request.args["study"])
        # Opening someone else's link in this browser must not put this tab's work under their name.
        if request.args.get("reviewer", desk.reviewer) != desk.reviewer:
            refuse("This browser has since opened someone else’s link. Open yours again in a new tab", 401)
        return desk

    @routes.before_app_request
    def cap_the_body() -> None:
        if request.endpoint != "api.upload":
            request.max_content_length = _MAX_JSON_BYTES

    @routes.get("/api/status")
    def status() -> Response:
        return jsonify(_status(tabs_desk()))

    @routes.post("/api/actions/<name>")
    def act(name: str) -> Response:
        action = ui.actions.get(name) or abort(404)
        if not (action.for_experts or visitor().is_analyst):
            refuse()
        arguments = request.get_json()
        if not isinstance(arguments, dict):
            abort(400)
        desk = None if action.on_workspace else tabs_desk()
        earlier_job = desk and desk.study.job
        run = partial(checked(action.run), desk or ui.workspace, **arguments)
        # The browser asks again when a reply is lost, and Undo, for one, must not happen twice.
        serial = request.headers.get("X-Serial")
        reply = (answered.get((desk and desk.reviewer, name, serial), run) if serial else run()) or Reply()
        if isinstance(reply, Response):
            return reply
        return jsonify(
            asdict(reply) | (_status(desk, started=desk.study.job is not earlier_job) if desk else {})
        )

    @routes.post("/api/upload/<kind>")
    def upload(kind: str) -> Response:
        name = request.args["name"]
        if kind == "study":
            study, step = receive_new(ui.workspace, name, request.stream)
            return jsonify(asdict(Reply(go=step_address(study.id, step))))
        desk = ui.desk(request.args["study"])
        receive_into(desk.study, kind, name, request.stream)
        return jsonify(_status(desk, started=True))

    @routes.errorhandler(InputError)
    def decline(error: InputError) -> Response:
        # A refusal is an ordinary answer; as an HTTP error the browser would log it as a fault.
        return jsonify(problem=str(error))

    @routes.errorhandler(ValidationError)
    def explain(error: ValidationError) -> Response:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        name = str(first["loc"][-1] if first["loc"] else "value").replace("_", " ")
        return jsonify(
            problem=str(cause) if isinstance(cause, InputError) else f"Check “{name}”. {first['msg']}."
        )

    @routes.errorhandler(NotSavedError)
    @routes.errorhandler(OSError)
    def ask_to_retry(error: Exception) -> tuple[Response, int]:
        return jsonify(problem=getattr(error, "strerror", None) or str(error)), 503

    return routes


def _status(desk: Desk, *, started: bool = False) -> dict[str, Any]:
    """The study as it is now. ``started`` says that this request began its job."""
    job = desk.study.job if desk.is_analyst else None
    if job and started:
        job.wait(_QUICK_JOB_SECONDS)
    # The job is read before the stamps, so one that has ended is never reported with the old stamps.
    running = bool(job and job.running)
    state = job and {
        "id": job.id,
        "running": running,
        "title": job.title,
        "stage": job.progress.stage,
        "share": job.progress.share,
        "problem": job.problem,
        "cancelled": job.cancelled,
    }
    now = Desk(desk.study, desk.reviewer)
    is_empty = now.contents.baskets is None and not now.has_rules
    return {
        "study": now.study.id,
        "job": state,
        "started_job": started,
        "is_empty": is_empty,
        "stamps": stamps(now),
    }
