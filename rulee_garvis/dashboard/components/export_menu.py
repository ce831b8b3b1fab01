"""Downloading any selection of rules, whole."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, Any

import dash_bootstrap_components as dbc
from dash.development.base_component import Component
from flask import Response, send_file

from rulee_garvis.dashboard.components.controls import menu, menu_item
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.rules import EXPORT_FORMATS
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.exporting import write_excerpt
from rulee_garvis.study.scope import Scope

# Marks an action that changes nothing, so that others need not wait for it.
DOWNLOAD = {"data-download": ""}


def export_menu(reads: dict[str, str] | None = None, **arguments: Any) -> Any:
    """``reads`` and ``arguments`` supply the ``scope`` and any further ``measures`` of ``export``."""
    every_measure = does(export, reads=reads, file_format="csv", every_measure=True, **arguments)
    return menu(
        "Export",
        *format_items(export, reads, **arguments),
        dbc.DropdownMenuItem(divider=True),
        menu_item("CSV with every measure", every_measure | DOWNLOAD),
        symbol="download",
    )


def format_items(
    action: Callable[..., Response], reads: dict[str, str] | None, without: str = "", **arguments: Any
) -> list[Component]:
    """A menu item for each format, which runs ``action`` with that ``file_format``."""
    return [
        menu_item(details.label, does(action, reads=reads, file_format=name, **arguments) | DOWNLOAD)
        for name, details in EXPORT_FORMATS.items()
        if name != without
    ]


def export(
    desk: Desk, scope: Scope, file_format: str, measures: Sequence[str] = (), every_measure: bool = False
) -> Response:
    excerpt = desk.excerpt(scope).sorted_by("lift")
    write = partial(write_excerpt, desk, excerpt, further=measures, every_measure=every_measure)
    narrowings = {"ticked": scope.ticked, "brushed": scope.brush, "cluster": scope.clusters}
    part = next((name for name, narrowing in narrowings.items() if narrowing), scope.base)
    return download_rules(f"{desk.study.name} - {part} rules", file_format, write)


def download_rules(name: str, file_format: str, write: Callable[[IO[bytes], str], None]) -> Response:
    details = EXPORT_FORMATS.get(file_format)
    if details is None:
        raise InputError(f"Rules are exported as {', '.join(EXPORT_FORMATS)}.")
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write(spool, file_format)
    spool.seek(0)
    return attachment(spool, name + details.suffix, details.mime_type)


def attachment(stream: Any, name: str, mime_type: str) -> Response:
    safe = "".join(letter if letter.isprintable() and letter not in '\\/:*?"<>|' else "_" for letter in name)
    return send_file(stream, mime_type, as_attachment=True, download_name=safe)


def wire(ui: Wiring) -> None:
    ui.offer(export)
