"""The command line. Heavy libraries load inside the commands, so that ``--help`` answers at once."""

import sys

import typer

from rulee_garvis.cli import dashboard
from rulee_garvis.engine.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(dashboard.start)
app.command("open")(dashboard.open_file)


def main() -> None:
    try:
        app(prog_name="rulee-garvis")
    except InputError as error:
        print(f"rulee-garvis: {error}", file=sys.stderr)
        sys.exit(2)
