"""The command line. Heavy libraries load inside the commands, so that ``--help`` answers at once."""

import sys

import typer

from rulee_garvis.cli import dashboard, report, rules, terminal
from rulee_garvis.cli.options import GroupedHelp, as_typed
from rulee_garvis.engine.errors import CancelledError, InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(dashboard.start)
app.command("open")(dashboard.open_file)
app.command(cls=GroupedHelp)(rules.mine)
app.command(cls=GroupedHelp)(rules.cluster)
app.command()(report.report)


def main() -> None:
    try:
        app(prog_name="rulee-garvis")
    except InputError as error:
        terminal.say("rulee-garvis: " + as_typed(str(error)))
        sys.exit(2)
    except CancelledError:
        sys.exit(130)
