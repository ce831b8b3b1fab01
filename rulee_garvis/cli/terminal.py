"""Standard error: notes, refusals and progress."""

import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rulee_garvis.engine.progress import Progress

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """``text`` with anything that a terminal would obey written out, as in ``\\x1b``."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(message: str) -> None:
    print(*map(harmless, message.split("\n")), sep="\n", file=sys.stderr)


@contextmanager
def watched(quiet: bool) -> Iterator[Progress]:
    """Work that shows its progress, and that Ctrl+C stops without a traceback."""
    with _bar(quiet) as progress:

        def interrupt(_signal: int, _frame: object) -> None:
            progress.cancel()
            raise KeyboardInterrupt

        earlier = signal.signal(signal.SIGINT, interrupt)
        try:
            yield progress
        except Exception:
            # DuckDB and Numba turn the interrupt into an error of their own, which this replaces.
            progress.check()
            raise
        finally:
            signal.signal(signal.SIGINT, earlier)


@contextmanager
def _bar(quiet: bool) -> Iterator[Progress]:
    """A progress bar that goes when the work ends. Only a terminal gets one."""
    if quiet or not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield Progress(lambda stage, share: bar.update(task, description=harmless(stage), completed=share))
