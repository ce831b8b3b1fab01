"""A shared dashboard in a process of its own, on loopback, and people who use it over HTTP."""

import json
import multiprocessing
from pathlib import Path
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from rulee_garvis.dashboard.serving import serve
from rulee_garvis.dashboard.site import Site
from rulee_garvis.study.workspace import Workspace

_PATIENCE_SECONDS = 120


class Served:
    """Servers are forked from one that has done its imports, so that hundreds of starts take little time."""

    def __init__(self, home: Path) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["benchmarks.warmed"])
        hearing, telling = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(home, telling), daemon=True)
        self._process.start()
        telling.close()
        self.url, self.analysts_token = hearing.recv().split("/join#")

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(home: Path, telling: Any) -> None:
    serve(Workspace(home), Site(share=True), port=0, browser=False, announce=telling.send)


class Person:
    """Raises OSError or HTTPException if the server is away, and RuntimeError if it declines."""

    def __init__(self, server: Served, token: str, study_id: str) -> None:
        self._url, self._study_id = server.url, study_id
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self._ask(Request(f"{self._url}/join", f"token={token}".encode()))

    def act(self, action: str, **arguments: Any) -> Any:
        return self._post(f"/api/actions/{action}?study={self._study_id}", arguments)

    def status(self) -> Any:
        return self._ask(Request(f"{self._url}/api/status?study={self._study_id}"))

    def draw_form(self, handle: str) -> Any:
        """The callback that a browser runs after each verdict."""
        stores = {"review-cursor": handle, "stamp-review": "", "study": self._study_id}
        *inputs, state = ({"id": name, "property": "data", "value": value} for name, value in stores.items())
        output = {"output": "review-form.children", "outputs": {"id": "review-form", "property": "children"}}
        return self._post("/_dash-update-component", output | {"inputs": inputs, "state": [state]})

    def mine(self, min_count: int, max_length: int) -> Any:
        settings = {"min_count": min_count, "min_confidence": 10, "max_length": max_length}
        return self.act("mine", basis="min_count", all_levels=False, **settings)

    def _post(self, path: str, body: object) -> Any:
        headers = {"Content-Type": "application/json"}
        return self._ask(Request(self._url + path, json.dumps(body).encode(), headers))

    def _ask(self, request: Request) -> Any:
        with self._opener.open(request, timeout=_PATIENCE_SECONDS) as response:
            reply = json.load(response)
        if problem := reply.get("problem") or (reply.get("job") or {}).get("problem"):
            raise RuntimeError(problem)
        return reply
