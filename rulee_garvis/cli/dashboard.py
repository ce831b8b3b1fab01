"""The commands that start the dashboard."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rulee_garvis.engine.errors import InputError

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="8050 by default, or any free port if that is taken.")
]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Home = Annotated[
    Path | None,
    typer.Option(envvar="RULEE_GARVIS_HOME", help="The folder for studies; your data folder by default."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
LOOPBACK = "127.0.0.1"


def start(
    context: typer.Context,
    port: Port = None,
    host: Host = LOOPBACK,
    home: Home = None,
    no_browser: NoBrowser = False,
) -> None:
    """Turn thousands of association rules into the few worth acting on. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        _serve(None, None, port, host, home, no_browser)
    elif (port, host, no_browser) != (None, LOOPBACK, False):
        raise InputError(f"Put the options after the command: rulee-garvis {context.invoked_subcommand} …")


def open_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A study, basket or rule file.")],
    taxonomy: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A taxonomy file.")
    ] = None,
    port: Port = None,
    host: Host = LOOPBACK,
    home: Home = None,
    no_browser: NoBrowser = False,
) -> None:
    """Open the dashboard on a study, basket or rule file."""
    _serve(file, taxonomy, port, host, home or context.find_root().params["home"], no_browser)


def _serve(
    file: Path | None, taxonomy: Path | None, port: int | None, host: str, home: Path | None, no_browser: bool
) -> None:
    from rulee_garvis.dashboard.addresses import step_address
    from rulee_garvis.dashboard.serving import serve
    from rulee_garvis.study.intake import open_path
    from rulee_garvis.study.workspace import Workspace

    workspace, path = Workspace(home and Path(home)), "/"
    if file:
        study, step = open_path(workspace, file, taxonomy)
        path = step_address(study.id, step)

    def announce(address: str) -> None:
        print(
            f"RulEE-GARVis is at {address}\nStudies are in {workspace.home}. Ctrl+C stops it.",
            file=sys.stderr,
        )

    serve(workspace, host=host, port=port, path=path, browser=not no_browser, announce=announce)
