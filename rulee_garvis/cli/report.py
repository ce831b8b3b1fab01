"""The command that writes a study's report."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rulee_garvis.cli import terminal
from rulee_garvis.cli.dashboard import Home
from rulee_garvis.cli.options import QUERY_LIMITS, taking
from rulee_garvis.engine.errors import InputError

_PAGE_SUFFIXES = (".html", ".htm")


@taking(QUERY_LIMITS)
def report(
    context: typer.Context,
    study: Annotated[str, typer.Argument(help="A study file, or the name or id of a study in --home.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="An .html report, or the rules alone as .csv, .xlsx, .parquet, .jsonl or .pmml.",
        ),
    ],
    reviewer: Annotated[
        list[str] | None,
        typer.Option(help="Whose judgements to use; everyone's by default. Can be repeated."),
    ] = None,
    home: Home = None,
    **given: Any,
) -> None:
    """Write a study's interesting rules, with their evidence, as one HTML file."""
    from rulee_garvis.formats.rules import EXPORT_FORMATS
    from rulee_garvis.study.findings import Findings, reviewer_named
    from rulee_garvis.study.limits import Limits
    from rulee_garvis.study.study import Study

    output = output.expanduser()
    suffixes = [*_PAGE_SUFFIXES, *(known.suffix for known in EXPORT_FORMATS.values())]
    if output.suffix.lower() not in suffixes:
        raise InputError(
            f"End -o with one of {', '.join(suffixes)}. For a PDF, print the .html from a browser."
        )
    # Not through ``Workspace.open``, which tidies away uploads that a running dashboard may still need.
    opened = Study(
        _find(study, home or context.find_root().params.get("home")), Limits(**QUERY_LIMITS.pick(given))
    )
    if output.exists() and output.samefile(opened.file.path):
        raise InputError(f"-o would overwrite {study}, which is being read. Choose another name.")
    findings = Findings.of(opened, [reviewer_named(opened, name) for name in reviewer or ()])
    if output.suffix.lower() in _PAGE_SUFFIXES:
        from rulee_garvis.dashboard.report.page import render

        _write(output, render(findings))
    else:
        findings.export(output)
    terminal.say(f"Interesting rules written to {output}: {len(findings.interesting):,}.")


def _find(wanted: str, home: Path | None) -> Path:
    from rulee_garvis.engine.nodes import fold
    from rulee_garvis.study.file import SUFFIX
    from rulee_garvis.study.workspace import Workspace

    if (path := Path(wanted).expanduser()).is_file():
        return path
    workspace = Workspace(home and Path(home))
    listings = workspace.listings()
    found = [each for each in listings if each.id == wanted]
    found = found or [each for each in listings if fold(each.title.name) == fold(wanted)]
    if len(found) == 1:
        return workspace.home / "studies" / f"{found[0].id}{SUFFIX}"
    choices = "".join(
        f"\n  {each.id}  {each.title.name!r}  {each.changed:%Y-%m-%d %H:%M}" for each in found or listings
    )
    if found:
        raise InputError(f"Several studies are named {wanted!r}. Give one's id:{choices}")
    remedy = f"Its studies are:{choices}" if listings else "Give a study file, or set --home."
    raise InputError(f"There is no file {wanted!r}, and no such study in {workspace.home}. {remedy}")


def _write(path: Path, page: str) -> None:
    try:
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Give -o another place.") from None
