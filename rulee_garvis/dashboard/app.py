"""Assembles the dashboard."""

from importlib.util import find_spec
from pathlib import Path

from dash import Dash
from flask import Blueprint, Flask

from rulee_garvis.dashboard import entrance, shell
from rulee_garvis.dashboard.access import Gate, control_access
from rulee_garvis.dashboard.guards import guard
from rulee_garvis.dashboard.routes import api
from rulee_garvis.dashboard.site import Site
from rulee_garvis.dashboard.wiring import Wiring
from rulee_garvis.resources import ASSETS
from rulee_garvis.study.workspace import Workspace

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>{%favicon%}{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def create_app(workspace: Workspace, site: Site | None = None) -> Dash:
    site = site or Site()
    server = Flask(__name__, static_folder=None)
    server.register_blueprint(_bootstrap_files())
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="RulEE-GARVis",
        update_title=None,
        index_string=_PAGE,
        assets_folder=str(ASSETS),
        routes_pathname_prefix="/",
        requests_pathname_prefix=f"{site.prefix}/",
        external_stylesheets=[
            f"{site.prefix}/bootstrap/{name}.min.css" for name in ("bootstrap", "font/bootstrap-icons")
        ],
        # Steps are drawn on demand. A test checks that every id a callback names is on some page.
        suppress_callback_exceptions=True,
        enable_mcp=False,
        shared_storage=None,
    )
    ui = Wiring(app, workspace)
    app.layout = shell.layout(workspace.limits)
    shell.wire(ui)
    server.register_blueprint(api(ui))
    server.extensions["wiring"] = ui
    control_access(server, Gate(site, workspace.links), ui.callbacks_for_experts)
    guard(server, site, [*app.csp_hashes(), entrance.SCRIPT_HASH])
    return app


def _bootstrap_files() -> Blueprint:
    """Bootstrap's styles and icons, from the package that ships them, so no request leaves the machine."""
    package = find_spec("flask_bootstrap")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("Bootstrap-Flask is not installed")
    folder = Path(package.origin).parent / "static" / "bootstrap5" / "css"
    return Blueprint("bootstrap", __name__, static_folder=folder, static_url_path="/bootstrap")
