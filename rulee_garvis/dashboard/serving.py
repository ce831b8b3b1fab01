"""Serving the dashboard with Waitress."""

import errno
import logging
import threading
import time
import webbrowser
from collections.abc import Callable
from typing import Any

from waitress.server import BaseWSGIServer, MultiSocketServer, create_server

from rulee_garvis.dashboard.access import JOIN
from rulee_garvis.dashboard.app import create_app
from rulee_garvis.dashboard.site import Site
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.file import NotSavedError
from rulee_garvis.study.warming import warm_up
from rulee_garvis.study.workspace import Workspace

USUAL_PORT = 8050
_THREADS = 16
_CONNECTIONS = 300  # a browser keeps six open, so Waitress's 100 would shut out the seventeenth expert
_TIDY_SECONDS = 60


def serve(
    workspace: Workspace,
    site: Site,
    *,
    port: int | None,
    path: str = "/",
    browser: bool,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. With no ``port``, it is the usual one if that is free, else any."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's callbacks arrive in a burst
    try:
        server = _listen(create_app(workspace, site).server, site, port, workspace.limits.size_limit)
        # Only now: a start that fails must leave the link of a running dashboard alone.
        if site.shared:
            path = f"{JOIN}#{workspace.links.admit_analyst()}"
    except NotSavedError as error:
        raise InputError(f"Links cannot be kept in {workspace.home}: {error}. Set --home.") from None
    if isinstance(server, MultiSocketServer):  # a name such as localhost can stand for two addresses
        bound = server.effective_listen[0][1]
    else:
        bound = int(server.getsockname()[1])
    address = site.address(bound) + path
    announce(address)
    threading.Thread(target=_look_after, args=(workspace,), daemon=True).start()
    if browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()


def _listen(app: Any, site: Site, port: int | None, size_limit: int) -> BaseWSGIServer | MultiSocketServer:
    try:
        return create_server(
            app,
            host=site.host,
            port=USUAL_PORT if port is None else port,
            url_prefix=site.prefix,
            url_scheme="https" if site.secure else "http",
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            max_request_body_size=size_limit,
        )
    except (OSError, ValueError) as error:  # Waitress raises ValueError for a name that does not resolve
        if not isinstance(error, OSError) or error.errno == errno.EADDRNOTAVAIL:
            raise InputError(f"{site.host} is not an address of this machine. Check --host.") from None
        if port is None and not site.public_url:  # a proxy expects the usual port
            return _listen(app, site, 0, size_limit)
        raise InputError(
            f"Port {port or USUAL_PORT} cannot be used: {error.strerror}. Choose another with --port."
        ) from None


def _look_after(workspace: Workspace) -> None:
    warm_up()
    while True:
        time.sleep(_TIDY_SECONDS)
        workspace.close_idle()
