"""Where the rules go: a file, a pipe, or a table in the terminal."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rulee_garvis.cli import terminal
from rulee_garvis.cli.options import Given, as_typed
from rulee_garvis.engine import measures
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats.rules import EXPORT_FORMATS, write_rules


class Output:
    """Checks the options when it is made, so that a slip is refused before any long work."""

    def __init__(self, file: str, given: Given) -> None:
        self.quiet = bool(given["quiet"])
        self._format = given["format"]
        self._path: Path | None = given["output"] and given["output"].expanduser()
        self._measures = [name.strip() for names in given["measures"] or () for name in names.split(",")]
        for name in self._measures if self._measures != ["all"] else ():
            measures.resolve(name)
        if self._path:
            self._check_path(self._path, [Path(file), given["baskets"], given["taxonomy"]])
        elif self._format and sys.stdout.isatty():
            raise InputError("--format is for a file or a pipe. Name a file with -o.")
        self.is_table = not self._path and sys.stdout.isatty()

    def _check_path(self, path: Path, inputs: list[Path | None]) -> None:
        for source in (source.expanduser() for source in inputs if source):
            if source.exists() and path.exists() and path.samefile(source):
                raise InputError(f"-o would overwrite {source}, which is being read. Choose another name.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it, or give -o another place.")
        suffixes = [known.suffix for known in EXPORT_FORMATS.values()]
        if not self._format and path.suffix.lower() not in suffixes:
            raise InputError(f"End -o with one of {', '.join(suffixes)}, or give --format.")

    def note(self, message: str) -> None:
        if not self.quiet:
            terminal.say(as_typed(message))

    def deliver(self, rules: RuleSet, extra: Mapping[str, Any] | None = None, ranked_by: str = "") -> None:
        """Write every rule to the file of -o, or else to standard output."""
        common = [name for name, measure in measures.MEASURES.items() if measure.group == "common"]
        chosen = self.columns(common, ranked_by)
        # A bar would be drawn across whatever a pipe's other end prints.
        with terminal.watched(self.quiet or not self._path) as progress:
            destination = self._path or sys.stdout.buffer
            write_rules(
                rules, destination, format=self._format, measures=chosen, extra=extra, progress=progress
            )
        sys.stdout.flush()
        if self._path:
            self.note(f"Rules written to {self._path}: {len(rules):,}.")

    def columns(self, usual: Sequence[str], ranked_by: str) -> list[str]:
        """Those of --measures, or else the ``usual`` ones and the one that orders the rules."""
        return self._measures or list(dict.fromkeys(filter(None, [*usual, ranked_by])))
