"""The SQL box, with its columns and examples at hand."""

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, form, problem
from rulee_garvis.dashboard.views.focus.builder import PROBLEM, add
from rulee_garvis.dashboard.wiring import Attributes, Wiring, does, sets
from rulee_garvis.engine.measures import MEASURES, available
from rulee_garvis.engine.query import COLUMNS, sql_text
from rulee_garvis.study.columns import SUBJECTIVE
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Sql, digest

_BOX = "focus-sql"


def layout(desk: Desk) -> Component:
    running = does(filter_by_sql, reads={"sql": _BOX}, problem=PROBLEM)
    examples = [
        button(html.Code(sql), sets({_BOX: {"value": sql}}), look="example") for sql in _examples(desk)
    ]
    meanings = COLUMNS | {measure.name: measure.meaning for measure in available(desk.rules)}
    meanings |= {name: MEASURES[name].meaning for name in SUBJECTIVE}
    meanings["is_new"] = "Whether the study lacked the rule before its rules last changed."
    columns = [html.Code(name, title=meaning) for name, meaning in meanings.items()]
    labelled: Attributes = {"htmlFor": _BOX, "className": "label"}
    return form(
        html.Label("A condition, or a whole SELECT over the table rules", **labelled),
        dbc.Textarea(
            id=_BOX, value=desk.focus.sql, rows=2, spellcheck=False, class_name="sql", autofocus=True
        ),
        problem(PROBLEM),
        box("row-of", button("Run", running, look="primary"), html.Span("Ctrl + Enter", className="caption")),
        box("row-of", html.Span("Examples", className="label"), *examples),
        html.Details([html.Summary("Columns"), box("columns", *columns)]),
    )


def _examples(desk: Desk) -> list[str]:
    """They name this study's own items, so each one runs as it stands."""
    examples, rules = ["lift > 2 AND confidence >= 0.4"], desk.rules
    if len(rules):
        outcome = int(rules.rhs[0][0])
        examples.append(f"{sql_text(rules.nodes.names[outcome])} IN rhs")
        if len(above := rules.nodes.ancestors[outcome]):
            examples.append(f"{sql_text(rules.nodes.names[above[-1]])} IN lhs_under")
    return [*examples, "SELECT * FROM rules ORDER BY leverage DESC LIMIT 50"]


def filter_by_sql(desk: Desk, sql: str | None = None) -> None:
    if sql and sql.strip():
        add(desk, Sql(sql))
    else:
        desk.study.change_focus(lambda focus: focus.removing(digest(Sql(focus.sql))))


def wire(ui: Wiring) -> None:
    ui.offer(filter_by_sql)
