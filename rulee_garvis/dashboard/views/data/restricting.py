"""Keeping only some baskets, by what else the file says of them."""

from dataclasses import replace
from itertools import islice
from typing import Any

import dash_bootstrap_components as dbc
import pandas as pd
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, card, field, form, problem, select
from rulee_garvis.dashboard.views.data.items import removable
from rulee_garvis.dashboard.views.data.rereading import can_reread, record_of, reread
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import fold
from rulee_garvis.formats.columns import as_text
from rulee_garvis.study.desk import Desk

_MAX_VALUES = 200
_FEW_NUMBERS = 30  # such as stores or weekdays, which are picked rather than given as a range
_PROBLEM = "restrict-problem"
_FIELDS = ("values", "low", "high")


def layout(desk: Desk) -> Component | None:
    columns = _columns(desk) if can_reread(desk) else []
    if not columns:
        return card("Keep only some baskets", restrictions(desk)) if record_of(desk).chosen.where else None
    restricting = does(
        restrict_baskets, reads={name: f"restrict-{name}" for name in ("column", *_FIELDS)}, problem=_PROBLEM
    )
    values = dcc.Dropdown([], [], id="restrict-values", multi=True, placeholder="Choose…", maxHeight=260)
    ends = (
        field(label, dbc.Input(id=f"restrict-{end}", size="sm", step="any"))
        for end, label in (("low", "From"), ("high", "Up to and including"))
    )
    return card(
        "Keep only some baskets",
        form(
            box(
                "row-of bottom",
                field(
                    "By", select("restrict-column", {name: name for name in columns}, columns[0]), "", "grow"
                ),
                button("Keep these", restricting, look="plain submit"),
            ),
            html.Div(field("Values to keep", values), id="restrict-some", hidden=True),
            box("halves", *ends, id="restrict-range", hidden=True),
        ),
        restrictions(desk),
        class_name="stack",
    )


def restrictions(desk: Desk) -> Component:
    chips = []
    for column, values in record_of(desk).chosen.where:
        lifting = does(lift_restriction, column=column, problem=_PROBLEM) if can_reread(desk) else None
        words = f"{column}: {', '.join(value.replace('..', ' … ') for value in values)}"
        chips.append(removable(words, f"Remove the restriction on {column}", lifting))
    listed = box("row-of", html.Span("Kept", className="label"), *chips) if chips else None
    return box("stack tight unless-empty", listed, problem(_PROBLEM))


def _columns(desk: Desk) -> list[str]:
    """The columns that describe baskets, less one that only numbers them. Parts of the key go last."""
    baskets, key = desk.contents.baskets, record_of(desk).settled.basket
    names = [] if baskets is None else [name for name in baskets.attributes.columns if (name,) != key]
    return sorted(names, key=lambda name: name in key and _attribute(desk, name).dtype.kind != "M")


def _attribute(desk: Desk, column: str) -> "pd.Series[Any]":
    baskets = desk.contents.baskets
    if baskets is None or column not in baskets.attributes:
        raise InputError("The baskets have no such column. Choose another.")
    return baskets.attributes[column]


def _tallies(desk: Desk, column: str) -> "pd.Series[int]":
    return desk.contents.large.get(("values of", column), _attribute(desk, column).value_counts)


def _takes_range(desk: Desk, column: str) -> bool:
    kind = _attribute(desk, column).dtype.kind
    return kind == "M" or (kind in "if" and len(_tallies(desk, column)) > _FEW_NUMBERS)


def _show_fields(desk: Desk, column: str) -> list[Any]:
    attribute, ranged = _attribute(desk, column), _takes_range(desk, column)
    is_date = attribute.dtype.kind == "M"
    ends = (
        [as_text(end)[: 10 if is_date else None] for end in attribute.agg(["min", "max"])]
        if ranged
        else ["", ""]
    )
    return [ranged, not ranged, [], *ends, *["date" if is_date else "number"] * 2]


def _offer_values(desk: Desk, column: str, text: str | None, chosen: list[str] | None) -> list[Any]:
    if _takes_range(desk, column):
        return []
    wanted, tallies = fold(text or ""), _tallies(desk, column).items()
    offered = ((as_text(value), f"{as_text(value)} ({count:,})") for value, count in tallies)
    labels = dict(
        islice(((value, label) for value, label in offered if wanted in label.casefold()), _MAX_VALUES)
    )
    labels |= {value: value for value in chosen or () if value not in labels}
    return [{"label": label, "value": value} for value, label in labels.items()]


def restrict_baskets(
    desk: Desk, column: str, values: list[str] | None, low: str | float | None, high: str | float | None
) -> None:
    if _takes_range(desk, column):
        ends = ["" if end is None else as_text(end) for end in (low, high)]
        values = ["..".join(ends)] if any(ends) else []
    if not values:
        raise InputError("Choose which baskets to keep.")
    chosen = record_of(desk).chosen
    where = dict(chosen.where) | {column: tuple(values)}
    reread(desk, "Restricting the baskets", replace(chosen, where=tuple(where.items())))


def lift_restriction(desk: Desk, column: str) -> None:
    chosen = record_of(desk).chosen
    where = tuple(restriction for restriction in chosen.where if restriction[0] != column)
    reread(desk, "Removing a restriction", replace(chosen, where=where))


def wire(ui: Wiring) -> None:
    ui.offer(restrict_baskets, lift_restriction)
    column = Input("restrict-column", "value")
    outputs = [
        *(Output(f"restrict-{part}", "hidden") for part in ("some", "range")),
        *(Output(f"restrict-{name}", "value") for name in _FIELDS),
        *(Output(f"restrict-{end}", "type") for end in ("low", "high")),
    ]
    ui.draw(_show_fields, outputs, column)
    searched, chosen = Input("restrict-values", "search_value"), State("restrict-values", "value")
    ui.draw(_offer_values, Output("restrict-values", "options"), column, searched, chosen)
