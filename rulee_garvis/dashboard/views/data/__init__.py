"""Data: how the file was read, what is in it, and the taxonomy."""

from typing import Any

import numpy as np
from dash import Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    empty_state,
    figures,
    notice,
    page_head,
    problem,
    step_link,
    upload_button,
)
from rulee_garvis.dashboard.figures.sizes import basket_sizes
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.views.data import items, previews, reading, restricting, taxonomy
from rulee_garvis.dashboard.views.data.labels import LABELS, choice, on_screen
from rulee_garvis.dashboard.views.data.rereading import can_reread
from rulee_garvis.dashboard.views.home import delete_study
from rulee_garvis.dashboard.wiring import WORK_CHANGED, Wiring, does
from rulee_garvis.dashboard.words import listed
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.study import preparing
from rulee_garvis.study.contents import DataRecord
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.wording import mentioned

_PURPOSE = "Check that the file was read as you meant it, and leave out what does not belong."
_PROBLEM = "data-problem"


def tally(desk: Desk) -> str:
    return "" if desk.contents.baskets is None else f"{len(desk.contents.baskets):,}"


def layout(desk: Desk) -> list[Any]:
    recipe, baskets = desk.contents.recipe, desk.contents.baskets
    if recipe.pending_data:
        return _pending(desk, recipe.pending_data)
    if baskets is None or recipe.data is None:
        return [
            page_head("Data", _PURPOSE),
            problem(_PROBLEM),
            card(None, _no_data(desk), id="no-data"),
            taxonomy.layout(desk) if desk.has_rules or recipe.taxonomy_name else None,
        ]
    record = recipe.data
    onward = step_link(desk, "rules", "Rules" if desk.has_rules else "Find the rules")
    sizes = card("Basket sizes", graph("basket-sizes", 200, basket_sizes(baskets.items.lengths)))
    return [
        page_head("Data", _PURPOSE, upload_button("Load another file", "baskets", _PROBLEM), onward),
        problem(_PROBLEM),
        _doubts(record) if record.doubts else None,
        *(
            notice(note, tone="warning")
            for note in recipe.notes
            if not desk.has_rules or recipe.pending_rules
        ),
        items.placeholders(desk),
        _numbers_only(baskets) if not recipe.taxonomy_name else None,
        _summary(record, baskets),
        card(
            "How it was read",
            reading.layout(record) if can_reread(desk) else _file_is_elsewhere(record),
            box("columns-of", previews.raw_rows(record), previews.first_baskets(record, baskets)),
            class_name="stack",
        ),
        box("columns-of wide-first", items.layout(desk), box("stack loose", sizes, restricting.layout(desk))),
        taxonomy.layout(desk),
    ]


def _no_data(desk: Desk) -> Component:
    if desk.study.busy:
        return empty_state("hourglass-split", "Reading the file", "The baskets will appear here in a moment.")
    loading = upload_button("Load the baskets", "baskets", _PROBLEM, look="primary")
    if desk.has_rules or desk.contents.recipe.pending_rules:
        advice = (
            "With the baskets that they were mined from, the rules are counted afresh, and you can "
            "generalize them, find their exceptions and cluster them by transactions."
        )
        return empty_state("basket", "The rules came without their baskets", advice, loading)
    advice = "Load baskets, order lines or records, as CSV, Excel, Parquet, JSON lines or ARFF."
    deleting = button("Delete this study", does(delete_study, study_id=desk.study.id), look="quiet")
    return empty_state("basket", "No data yet", advice, loading, deleting)


def _pending(desk: Desk, record: DataRecord) -> list[Any]:
    earlier = desk.contents.recipe.data
    meanwhile = (
        f" Until then the study keeps the baskets that it read from {earlier.upload.name}." if earlier else ""
    )
    return [
        page_head(
            "Data",
            _PURPOSE,
            upload_button("Load another file", "baskets", _PROBLEM),
            button("Keep the earlier data" if earlier else "Discard the file", does(discard_pending_data)),
        ),
        problem(_PROBLEM),
        notice(
            html.Strong(f"{record.upload.name} needs a correction before it can be read."),
            meanwhile,
            html.P(on_screen(record.problem)),
            tone="warning",
        ),
        card(
            "How to read it",
            reading.layout(record) if can_reread(desk) else _file_is_elsewhere(record),
            restricting.restrictions(desk),
            items.excluded(desk),
            previews.raw_rows(record),
            class_name="stack",
        ),
        taxonomy.layout(desk) if desk.contents.recipe.taxonomy_name else None,
    ]


def _doubts(record: DataRecord) -> Component:
    doubts = [html.P(on_screen(doubt)) for doubt in record.doubts]
    guesses = [
        f"“{LABELS[option]}” as {choice(option, value)}"
        for option in dict.fromkeys(mentioned(" ".join(record.doubts), LABELS))
        if (value := getattr(record.settled, option)) not in (None, ())
    ]
    guess = f"It was read with {listed(guesses)}. " if guesses else ""
    advice = f"{guess}Compare the rows with the baskets below, then confirm the guess or change it."
    words = box("grow", html.Strong("This file can be read in more than one way."), *doubts, html.P(advice))
    confirming = button("The guess is right", does(confirm_reading, problem=_PROBLEM), symbol="check2")
    return notice(box("row-of", words, confirming, id="doubts"), tone="warning")


def _numbers_only(baskets: Baskets) -> Component | None:
    if not all(name.isdigit() for name in baskets.nodes.names):
        return None
    words = "The items are only numbers. A table of products can give them names and categories."
    naming = upload_button("Add the names", "taxonomy", _PROBLEM)
    return notice(box("row-of", html.Span(words, className="grow"), naming))


def _summary(record: DataRecord, baskets: Baskets) -> Component:
    sizes = baskets.items.lengths
    facts = figures(
        (f"{len(baskets):,}", "basket" if len(baskets) == 1 else "baskets"),
        (f"{baskets.nodes.n_items:,}", "item" if baskets.nodes.n_items == 1 else "items"),
        (f"{np.mean(sizes):,.1f}", "items in a basket, on average"),
    )
    notes = [html.Li(on_screen(note)) for note in baskets.notes]
    changes = html.Ul(notes, id="reading-notes") if notes else html.P("Nothing.", className="caption")
    return card(
        None,
        box(
            "columns-of summary",
            box("stack tight", html.H2(record.upload.name), facts),
            box("stack tight", html.H3("What was dropped or merged"), changes),
        ),
    )


def _file_is_elsewhere(record: DataRecord) -> Component:
    return notice(
        f"The original {record.upload.name} is not on this machine, since a study travels without it. "
        "Load it again to read it another way, exclude items or restrict the baskets."
    )


def confirm_reading(desk: Desk) -> None:
    desk.study.prepare("Confirming the guess", preparing.confirm_reading)


def discard_pending_data(desk: Desk) -> None:
    desk.study.prepare("Discarding the file", preparing.forget_pending_data)


def wire(ui: Wiring) -> None:
    ui.offer(confirm_reading, discard_pending_data)
    ui.draw(_no_data, Output("no-data", "children"), when=[WORK_CHANGED], at_first=False)
    for part in (reading, items, restricting, taxonomy):
        part.wire(ui)
