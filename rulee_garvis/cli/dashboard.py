"""The commands that start the dashboard."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from rulee_garvis.cli.options import LIMITS, taking
from rulee_garvis.engine.errors import InputError

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="8050 by default, or any free port if that is taken.")
]
Host = Annotated[
    str, typer.Option(help="The address to listen on. Any but this machine’s own implies --share.")
]
Home = Annotated[
    Path | None,
    typer.Option(envvar="RULEE_GARVIS_HOME", help="The folder for studies; your data folder by default."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
Share = Annotated[bool, typer.Option("--share", help="Require access links, and let you invite experts.")]
PublicUrl = Annotated[
    str, typer.Option(help="The address of a proxy in front, with any path prefix. It implies --share.")
]
LOOPBACK = "127.0.0.1"


@taking(LIMITS)
def start(
    context: typer.Context,
    port: Port = None,
    host: Host = LOOPBACK,
    home: Home = None,
    no_browser: NoBrowser = False,
    share: Share = False,
    public_url: PublicUrl = "",
    **given: Any,
) -> None:
    """Turn thousands of association rules into the few worth acting on. By default, open the dashboard."""
    limits = LIMITS.pick(given)
    if context.invoked_subcommand is None:
        _serve(None, None, port, host, home, no_browser, share, public_url, limits)
    elif limits or (port, host, no_browser, share, public_url) != (None, LOOPBACK, False, False, ""):
        raise InputError(f"Put the options after the command: rulee-garvis {context.invoked_subcommand} …")


@taking(LIMITS)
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
    share: Share = False,
    public_url: PublicUrl = "",
    **given: Any,
) -> None:
    """Open the dashboard on a study, basket or rule file."""
    home = home or context.find_root().params["home"]
    _serve(file, taxonomy, port, host, home, no_browser, share, public_url, LIMITS.pick(given))


def _serve(
    file: Path | None,
    taxonomy: Path | None,
    port: int | None,
    host: str,
    home: Path | None,
    no_browser: bool,
    share: bool,
    public_url: str,
    limits: dict[str, Any],
) -> None:
    from rulee_garvis.dashboard.addresses import step_address
    from rulee_garvis.dashboard.serving import serve
    from rulee_garvis.dashboard.site import Site
    from rulee_garvis.study.intake import open_path
    from rulee_garvis.study.limits import Limits
    from rulee_garvis.study.workspace import Workspace

    site = Site(host, share, public_url)
    workspace, path = Workspace(home and Path(home), Limits(**limits)), "/"
    if file:
        study, step = open_path(workspace, file, taxonomy)
        path = step_address(study.id, step)

    def announce(address: str) -> None:
        print(
            f"RulEE-GARVis is at {address}\nStudies are in {workspace.home}. Ctrl+C stops it.",
            file=sys.stderr,
        )
        if site.shared:
            print(
                "That link is yours alone. To invite an expert, open a study and press Share.",
                file=sys.stderr,
            )

    serve(workspace, site, port=port, path=path, browser=not no_browser, announce=announce)
