"""The form that shows each guess about the file, and changes it."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, field, form, number_box, problem, select
from rulee_garvis.dashboard.views.data.labels import CHOICES, LABELS, on_screen
from rulee_garvis.dashboard.views.data.rereading import record_of, reread
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.study import correcting
from rulee_garvis.study.contents import DataRecord
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.wording import mentioned, refusing_in

_USUAL = ("sheet", "layout", "basket", "item", "item_separator", "quantity", "price", "bins")
_RARE = (
    *("item_name", "amount", "categories", "ignore"),
    *("header", "skip_rows", "separator", "encoding", "decimal", "day_first"),
)
_FIELDS = (*_USUAL, *_RARE)
_ONE_COLUMN = ("item", "item_name", "quantity", "price", "amount")
_SEVERAL_COLUMNS = ("basket", "categories", "ignore")
_NUMBERS = ("bins", "skip_rows")
_PROBLEM = "read-problem"
_UNSET = "∅"  # a select shows no label for an empty value


def layout(record: DataRecord) -> Component:
    shown = _shown(record, record.settled.layout)

    def fields(options: tuple[str, ...]) -> Component:
        return box("reading-fields", *(_field(record, option, option in shown) for option in options))

    asked_for = mentioned(" ".join([*record.doubts, record.problem]), _RARE)
    merging = dbc.Switch(id="read-merge_names", label=LABELS["merge_names"], value=record.settled.merge_names)
    reads = {option: f"read-{option}" for option in (*_FIELDS, "merge_names")}
    more = html.Details(
        [html.Summary("More options"), box("stack", fields(_RARE), merging)], open=bool(asked_for)
    )
    rereading = does(correct_reading, reads=reads, problem=_PROBLEM)
    buttons = box(
        "row-of",
        correcting.is_corrected(record)
        and button("Back to the guesses", does(guess_again, problem=_PROBLEM), look="quiet"),
        button("Read it this way", rereading, look="primary" if record.problem else "plain submit"),
    )
    return form(fields(_USUAL), box("reading-foot", more, buttons), problem(_PROBLEM))


def _shown(record: DataRecord, layout: str | None) -> set[str]:
    """The options that matter for this layout, in this kind of file."""
    settled = record.settled
    shown = {"layout", "ignore", "header", "skip_rows", "decimal", "day_first"}
    shown |= set(correcting.ROLES.get(layout or "lines", ()))
    if len(record.preview.sheets) > 1:
        shown.add("sheet")
    # A file that failed has no guesses, so it may need any of these.
    shown |= {option for option in ("separator", "encoding") if getattr(settled, option) or record.problem}
    if layout in ("matrix", "records"):
        shown.add("bins")
    if layout == "baskets" and (settled.item or settled.layout != layout or record.problem):
        shown.add("item_separator")
    if layout == settled.layout == "baskets" and not (settled.item or settled.header or settled.basket):
        shown -= {"decimal", "day_first"}  # every cell is an item
    return shown


def _field(record: DataRecord, option: str, is_shown: bool) -> Component:
    control_id, value = f"read-{option}", getattr(record.settled, option)
    columns, unset = list(record.preview.columns), "Guess" if record.problem else "None"
    control: Any
    if option in _NUMBERS:
        control = number_box(control_id, value, placeholder="Guess")
    elif option in _SEVERAL_COLUMNS:
        placeholder = "None" if option == "ignore" else unset
        offered: Any = list(dict.fromkeys([*columns, *value]))
        control = dcc.Dropdown(offered, list(value), id=control_id, multi=True, placeholder=placeholder)
    else:
        if option in _ONE_COLUMN:
            across = option == "item" and record.settled.layout == "baskets" and not value
            choices = {_UNSET: "Every cell" if across else unset} | {column: column for column in columns}
        elif option == "sheet":
            choices = {sheet: sheet for sheet in record.preview.sheets}
        else:
            choices = {str(choice): label for choice, label in CHOICES[option].items()}
        chosen = _UNSET if value is None else str(value)
        unlisted = {} if chosen in choices else {chosen: "Guess" if value is None else chosen}
        control = select(control_id, unlisted | choices, chosen)
    return html.Div(field(LABELS[option], control), id=f"{control_id}-field", hidden=not is_shown)


def _show_fields(desk: Desk, layout: str | None) -> list[bool]:
    shown = _shown(record_of(desk), None if layout == _UNSET else layout)
    return [option not in shown for option in _FIELDS]


def correct_reading(desk: Desk, merge_names: bool, **typed: int | str | list[str] | None) -> None:
    values: dict[str, Any] = {
        option: None if typed.get(option) in ("", _UNSET) else typed.get(option) for option in _FIELDS
    }
    for option in ("header", "day_first"):
        values[option] = {"True": True, "False": False}.get(str(values[option]))
    record = record_of(desk)
    with refusing_in(on_screen):
        options = correcting.corrected(record, values | {"merge_names": merge_names})
    reread(desk, f"Reading {record.upload.name} again", options)


def guess_again(desk: Desk) -> None:
    reread(desk, "Going back to the guesses", correcting.guessed_again(record_of(desk)))


def wire(ui: Wiring) -> None:
    ui.offer(correct_reading, guess_again)
    hidden = [Output(f"read-{option}-field", "hidden") for option in _FIELDS]
    ui.draw(_show_fields, hidden, Input("read-layout", "value"), at_first=False)
