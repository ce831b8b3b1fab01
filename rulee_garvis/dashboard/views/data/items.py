"""How often each item is bought, and leaving some out."""

from dataclasses import replace
from itertools import islice
from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, card, field, icon_button, notice, problem
from rulee_garvis.dashboard.components.pickers import NodePicker
from rulee_garvis.dashboard.views.data.previews import scrolling
from rulee_garvis.dashboard.views.data.rereading import can_reread, record_of, reread
from rulee_garvis.dashboard.wiring import Attributes, Wiring, does
from rulee_garvis.dashboard.words import counted, listed, percent
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import fold
from rulee_garvis.study.desk import Desk

_MAX_LISTED = 40
_PICKER = NodePicker("exclude-names")
_PROBLEM = "exclude-problem"
_PLACEHOLDERS = ("none", "null", "nan", "n/a", "na", "unknown", "-", "?")


def layout(desk: Desk) -> Component:
    named: Attributes = {"aria-label": "Find an item"}
    search = dbc.Input(id="item-search", type="search", placeholder="Find an item", size="sm", debounce=250)
    excluding = does(exclude_items, reads={"names": _PICKER.id}, problem=_PROBLEM)
    picking = box(
        "row-of bottom",
        field("Exclude items or categories", _PICKER.layout(desk, (), "Such as bags or postage"), "", "grow"),
        button("Exclude", excluding),
    )
    return card(
        "Items",
        box("stack tight", *_frequencies(desk, ""), id="item-list"),
        can_reread(desk) and picking,
        excluded(desk),
        tools=[html.Label(search, **named)],
        class_name="stack",
    )


def placeholders(desk: Desk) -> Component | None:
    """Offers to exclude the items that may only say that there was no item."""
    nodes = desk.contents.nodes
    found = (nodes.find(word) for word in _PLACEHOLDERS)
    names = [nodes[node].name for node in found if node is not None and node < nodes.n_items]
    if not names or not can_reread(desk):
        return None
    words = (
        f"{listed([f'“{name}”' for name in names])} may stand for no item at all, but will turn up in rules."
    )
    excluding = button(f"Exclude {listed(names)}", does(exclude_items, names=names))
    return notice(box("row-of", html.Span(words, className="grow"), excluding), tone="warning")


def removable(words: str, title: str, removing: Attributes | None) -> Component:
    cross = icon_button("x", title, removing) if removing else None
    return html.Span([html.Span(words, title=words), cross], className="filter-chip")


def excluded(desk: Desk) -> Component:
    names, changeable = record_of(desk).chosen.exclude, can_reread(desk)
    chips = [
        removable(
            name, f"Put {name} back", does(include_item, name=name, problem=_PROBLEM) if changeable else None
        )
        for name in names
    ]
    row = box("row-of", html.Span("Excluded", className="label"), *chips) if chips else None
    return box("stack tight unless-empty", row, problem(_PROBLEM))


def frequency(name: str, count: int, largest: int, total: int, tool: Any = None) -> Component:
    bar = box("bar", html.Div(style={"width": f"{100 * count / max(largest, 1):.1f}%"}))
    share = html.Small(percent(count / max(total, 1)))
    return box("frequency", html.Span(name, title=name), bar, html.Span(f"{count:,}"), share, tool)


def _frequencies(desk: Desk, text: str | None) -> list[Any]:
    baskets = desk.contents.baskets
    if baskets is None:
        return []
    counts, wanted = desk.contents.small.get("item counts", baskets.item_counts), fold(text or "")
    matching = counts[[wanted in name.casefold() for name in counts.index]] if wanted else counts
    changeable, rows = can_reread(desk), []
    for name, count in islice(matching.items(), _MAX_LISTED):
        excluding = does(exclude_items, names=[name], problem=_PROBLEM)
        tool = changeable and icon_button("slash-circle", f"Exclude {name}", excluding)
        rows.append(frequency(str(name), count, counts.iloc[0], len(baskets), tool))
    found = counted(len(matching), "matching item" if wanted else "item")
    found = f"The commonest {len(rows)} of {found}" if len(rows) < len(matching) else found
    caption = f"{found}, with the baskets that hold each." if rows else "No item has that in its name."
    return [html.P(caption, className="caption"), scrolling("Items by frequency", *rows)]


def exclude_items(desk: Desk, names: list[str] | None = None) -> None:
    if not names:
        raise InputError("Choose the items or categories to exclude.")
    desk.contents.nodes.ids(names)  # refuses an unknown one
    chosen = record_of(desk).chosen
    reread(desk, "Excluding items", replace(chosen, exclude=(*chosen.exclude, *names)))


def include_item(desk: Desk, name: str) -> None:
    chosen = record_of(desk).chosen
    others = tuple(other for other in chosen.exclude if other != name)
    reread(desk, "Putting an item back", replace(chosen, exclude=others))


def wire(ui: Wiring) -> None:
    ui.offer(exclude_items, include_item)
    ui.draw(_frequencies, Output("item-list", "children"), Input("item-search", "value"), at_first=False)
    _PICKER.wire(ui)
