"""One comparison: the verdicts, a before-and-after plot and a table."""

from functools import partial
from typing import Any

import numpy as np
from dash import Input, Output, State, html, remount, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from flask import Response

from rulee_garvis.dashboard.components.controls import box, button, card, empty_state, menu, segments
from rulee_garvis.dashboard.components.export_menu import download_rules, format_items
from rulee_garvis.dashboard.components.rule_grid import (
    BlockRequest,
    RuleGrid,
    number_column,
    rule_cells,
    side_columns,
)
from rulee_garvis.dashboard.figures.evidence import POINTS_A_VERDICT, VERDICT_LOOKS, before_and_after
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.wiring import INSPECTED, Wiring, does
from rulee_garvis.dashboard.words import counted, number, percent
from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import comparing
from rulee_garvis.study.comparing import FIGURES, Answer, Question
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import to_handle

QUESTION = "compare-question"  # a store: what the results on the screen answer
_VERDICT, _PLOT = "compare-verdict", "compare-plot"
_GRID = RuleGrid("compare-table")
_ALL = "all"
_TINY_P = 0.001  # smaller ones would not fit their column
_TEST = (
    "Fisher’s exact test of the change in confidence, corrected for the number of rules. "
    "At 0.05 or below, it is unlikely to be chance."
)


def layout(desk: Desk, question: Question, n_rules: int) -> Component:
    answer = comparing.answer(desk, question)
    if answer is None:
        starting = does(start_comparing, reads={"question": f"{QUESTION}.data"})
        go = button("Compare", starting, look="primary", disabled=desk.study.busy)
        advice = "That takes a moment. Comparing fewer rules also detects smaller changes."
        return card(None, empty_state("arrow-left-right", f"Recount {counted(n_rules, 'rule')}", advice, go))
    found, (before, after) = answer.comparison, _names(desk, question)
    verdicts = {_ALL: f"All {len(found):,}"} | {
        name: f"{VERDICT_LOOKS[name].label} {count:,}" for name, count in found.summary().items() if count
    }
    reads = {"question": f"{QUESTION}.data", "verdict": _VERDICT}
    return card(
        None,
        html.P(
            [
                *(html.Strong("Before: "), f"{before} ({counted(found.before.n_baskets, 'basket')}). "),
                *(html.Strong("After: "), f"{after} ({counted(found.after.n_baskets, 'basket')})."),
            ],
            className="sentence",
        ),
        box(
            "row-of",
            box("grow", segments(_VERDICT, verdicts, _ALL)),
            menu("Export", *format_items(export_comparison, reads, without="pmml"), symbol="download"),
        ),
        html.Div(id="compare-details"),
        class_name="stack",
    )


def _names(desk: Desk, question: Question) -> tuple[str, str]:
    if question.by:
        return question.against or "the other groups", question.group
    second = comparing.second_file(desk)
    return "this study", second.record.name if second else ""


def _ready(desk: Desk, question: Question) -> Answer:
    answer = comparing.answer(desk, question)
    if answer is None:
        raise InputError("The rules have changed since they were compared. Compare them again.")
    return answer


def _details(desk: Desk, verdict: str, question: Question) -> Any:
    if question.is_overview:
        raise PreventUpdate
    answer, verdict = _ready(desk, question), verdict if verdict in VERDICT_LOOKS else ""
    chart, drawn = before_and_after(answer, verdict, _names(desk, question))
    total = len(answer.places(verdict))
    notes = [
        f"{VERDICT_LOOKS[verdict].meaning}." if verdict else "Rules on the dotted line did not change.",
        f"The plot has {drawn:,} of {total:,}: up to {POINTS_A_VERDICT:,} a verdict, and none whose left "
        "side is missing before or after. The table has them all." * (drawn < total),
    ]
    columns = [
        *side_columns(),
        number_column("outcome", "Verdict", "What became of the rule")
        | {"cellRenderer": "Outcome", "cellDataType": False, "type": None, "width": 144},
        *(
            number_column(name, f"{measure.capitalize()} {side}", f"The rule’s {measure} {side}")
            | {"width": 86 if measure == "confidence" else 60}
            for name, (measure, side) in FIGURES.items()
        ),
        number_column("p_adjusted", "Test (p)", _TEST),
    ]
    table = box("rule-table", _GRID.layout(columns, 54 + 48 * min(max(total, 3), 8)))
    caption = html.P(" ".join(notes), className="caption")
    return remount(box("stack tight", box("", graph(_PLOT, 300, chart), caption, hidden=not drawn), table))


def _block(desk: Desk, request: BlockRequest, verdict: str, question: Question) -> dict[str, Any]:
    answer = _ready(desk, question)
    places = answer.places(verdict if verdict in VERDICT_LOOKS else "", *request.order or ("", False))
    rows = []
    for place in places[request.rows].tolist():
        row = rule_cells(answer.excerpt.rule(place))
        row["outcome"] = VERDICT_LOOKS[answer.comparison.verdicts[place]]._asdict()
        chance = answer["p_adjusted"][place]
        row["p_adjusted"] = f"< {_TINY_P}" if chance < _TINY_P else number(chance, "p_adjusted")
        for name, (measure, _) in FIGURES.items():
            value = answer[name][place]
            row[name] = (
                "–"
                if np.isnan(value)
                else percent(value)
                if measure == "confidence"
                else number(value, measure)
            )
        rows.append(row)
    return {"rowData": rows, "rowCount": len(places)}


def _open_rule(desk: Desk, clicked: dict[str, Any], question: Question) -> None:
    excerpt, place = _ready(desk, question).excerpt, clicked["points"][0].get("customdata")
    if isinstance(place, int) and 0 <= place < len(excerpt):
        set_props(INSPECTED, {"data": to_handle(excerpt.rule(place).key)})


def start_comparing(desk: Desk, question: Question) -> None:
    comparing.start(desk, question)


def export_comparison(desk: Desk, question: Question, verdict: str, file_format: str) -> Response:
    write = partial(_ready(desk, question).write, verdict)
    return download_rules(f"{desk.study.name} - compared rules", file_format, write)


def wire(ui: Wiring) -> None:
    question = State(QUESTION, "data")
    ui.offer(start_comparing, export_comparison)
    ui.draw(_details, Output("compare-details", "children"), Input(_VERDICT, "value"), question)
    _GRID.wire(ui, _block, State(_VERDICT, "value"), question)
    ui.draw(_open_rule, [], Input(_PLOT, "clickData"), question, at_first=False)
