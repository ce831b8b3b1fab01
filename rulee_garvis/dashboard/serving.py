"""Serving the dashboard with Waitress."""

import logging
import threading
import time
import webbrowser
from collections.abc import Callable

from waitress.server import create_server

from rulee_garvis.dashboard.app import create_app
from rulee_garvis.dashboard.guards import LOOPBACK_HOSTS
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.options import SIZE_LIMIT
from rulee_garvis.study.warming import warm_up
from rulee_garvis.study.workspace import Workspace

USUAL_PORT = 8050
_THREADS = 16
_TIDY_SECONDS = 60


def serve(
    workspace: Workspace,
    *,
    host: str,
    port: int | None,
    path: str = "/",
    browser: bool,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. With no ``port``, it is the usual one if that is free, else any."""
    if host not in LOOPBACK_HOSTS:
        raise InputError(f"The dashboard serves this machine only. Use --host {' or '.join(LOOPBACK_HOSTS)}.")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's callbacks arrive in a burst
    app = create_app(workspace).server
    for candidate in [USUAL_PORT, 0] if port is None else [port]:
        try:
            server = create_server(
                app, host=host, port=candidate, threads=_THREADS, max_request_body_size=SIZE_LIMIT
            )
            break
        except OSError as error:
            failure = error
    else:
        raise InputError(f"Port {port} cannot be used: {failure.strerror}. Choose another with --port.")
    address = f"http://{host}:{server.effective_port}{path}"  # type: ignore[union-attr]
    announce(address)
    threading.Thread(target=_look_after, args=(workspace,), daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()


def _look_after(workspace: Workspace) -> None:
    warm_up()
    while True:
        time.sleep(_TIDY_SECONDS)
        workspace.close_idle()
