"""The top of the file, and the baskets that it became."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box
from rulee_garvis.dashboard.components.rule_text import chip
from rulee_garvis.dashboard.views.data.labels import LABELS
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.formats.columns import as_text
from rulee_garvis.study.contents import DataRecord
from rulee_garvis.study.correcting import ROLES

_MAX_ROWS = 20
_MAX_COLUMNS = 24
_MAX_CELL = 80
_MAX_BASKETS = 20
_MAX_CHIPS = 14


def scrolling(label: str, *children: Any) -> Component:
    """A pane that the keyboard can scroll too."""
    return box("pane", *children, tabIndex=0, role="region", **{"aria-label": label})


def raw_rows(record: DataRecord) -> Component:
    top, settled = record.preview, record.settled
    width = max(map(len, top.rows), default=0)
    columns = top.columns[: min(width, _MAX_COLUMNS)]
    parts = dict.fromkeys(settled.ignore, "Ignored")
    for role in ROLES.get(settled.layout or "lines", ()):
        named = getattr(settled, role)
        parts |= dict.fromkeys(named if isinstance(named, tuple) else [named], LABELS[role])
    headings = [
        html.Th([html.Small(parts.get(name, "")), name[:_MAX_CELL]], className="used" * (name in parts))
        for name in columns
    ]
    rows = [
        html.Tr(
            [html.Td(_clipped(cell)) for cell in (*row, *[""] * len(columns))[: len(columns)]],
            className="skipped" * (number < top.data_start),
        )
        for number, row in enumerate(top.rows[: top.data_start + _MAX_ROWS])
        if number != top.data_start - 1 or row != top.columns[: len(row)]
    ]
    cut = f"{len(columns)} of {width:,} columns" if width > len(columns) else ""
    table = html.Table([html.Thead(html.Tr(headings)), html.Tbody(rows)], className="raw")
    title = html.H3(["The first rows of the file", html.Span(cut)])
    return box("stack tight", title, scrolling("The first rows of the file", table))


def first_baskets(record: DataRecord, baskets: Baskets) -> Component:
    keys = [name for name in record.settled.basket if name in baskets.attributes]
    lines = []
    for row in range(min(len(baskets), _MAX_BASKETS)):
        items = baskets.items[row]
        label = " · ".join(as_text(baskets.attributes[name].iloc[row]) for name in keys) or str(row + 1)
        chips = [chip(baskets.nodes[item]) for item in items[:_MAX_CHIPS].tolist()]
        more = len(items) - len(chips)
        rest = html.Small(f"and {more:,} more" if more else "" if chips else "No items", className="caption")
        lines.append(
            box("basket-line", html.Small(_clipped(label)), html.Span([*chips, rest], className="rule"))
        )
    words = "The first baskets that are kept" if record.settled.where else "The baskets that they became"
    title = html.H3([words, html.Span(f"{len(lines)} of {len(baskets):,}")])
    return box("stack tight", title, scrolling(words, *lines))


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_CELL else text[: _MAX_CELL - 1] + "…"
