"""Downloading any selection of rules, whole."""

import tempfile
from collections.abc import Sequence
from typing import Any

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


def export_menu(reads: dict[str, str] | None = None, **arguments: Any) -> Component:
    """``reads`` and ``arguments`` supply the ``scope`` and any further ``measures`` of ``export``."""

    def item(label: str, file_format: str, **more: Any) -> Component:
        return menu_item(
            label, does(export, reads=reads, file_format=file_format, **arguments, **more) | DOWNLOAD
        )

    return menu(
        "Export",
        *(item(details.label, name) for name, details in EXPORT_FORMATS.items()),
        dbc.DropdownMenuItem(divider=True),
        item("CSV with every measure", "csv", every_measure=True),
        symbol="download",
    )


def export(
    desk: Desk, scope: Scope, file_format: str, measures: Sequence[str] = (), every_measure: bool = False
) -> Response:
    details = EXPORT_FORMATS.get(file_format)
    if details is None:
        raise InputError(f"Rules are exported as {', '.join(EXPORT_FORMATS)}.")
    spool = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_excerpt(desk, desk.excerpt(scope).sorted_by("lift"), spool, file_format, measures, every_measure)
    spool.seek(0)
    part = "ticked" if scope.ticked else "brushed" if scope.brush else scope.base
    return attachment(spool, f"{desk.study.name} - {part} rules{details.suffix}", details.mime_type)


def attachment(stream: Any, name: str, mime_type: str) -> Response:
    safe = "".join(letter if letter.isprintable() and letter not in '\\/:*?"<>|' else "_" for letter in name)
    return send_file(stream, mime_type, as_attachment=True, download_name=safe)


def wire(ui: Wiring) -> None:
    ui.offer(export)
