"""What the pictures share."""

from typing import Any

from dash import Input, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, field, select
from rulee_garvis.dashboard.components.pickers import measure_picker
from rulee_garvis.dashboard.components.rule_text import rule_line
from rulee_garvis.dashboard.words import counted, number, sentence
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk

SCOPE = Input("pictures-scope", "data")
RANKING = Input("pictures-ranking", "value")
HEIGHT = "max(440px, min(100dvh - 260px, 660px))"
MOST_DRAWN = 200
_MOST_LISTED = 50


def measure_field(desk: Desk, label: str, control_id: str, usual: str) -> Component:
    """An expert has the usual measure, and no choice to puzzle over."""
    if not desk.is_analyst:
        return box("", select(control_id, {usual: ""}, usual), hidden=True)
    return field(label, measure_picker(desk, control_id, usual), class_name="inline")


def count_picker(control_id: str, usual: int) -> Component:
    counts = {count: str(count) for count in (10, 25, 50, 100, MOST_DRAWN)}
    return field("Rules", select(control_id, counts, usual), class_name="inline count")


def how_many(shown: int, total: int, measure: str | None) -> str:
    if shown == total:
        return f"{counted(total, 'rule')}."
    which = f"best by {resolve(measure).label.lower()}" if measure else "strongest"
    return f"{shown:,} of {total:,} rules: the {which}."


def rule_list(title: str, ranked: Excerpt, measure: str | None, *tools: Any) -> Component:
    """The first rules as buttons, for the keyboard. Each has its measure, or else its sentence."""
    listed = ranked.take(slice(_MOST_LISTED))
    count = f"{len(listed)} of {len(ranked):,}" if len(listed) < len(ranked) else str(len(ranked))
    if measure is None:
        lines = [rule_line(rule, sentence(rule)) for rule in listed.rules()]
    else:
        readings = (f"{resolve(measure).label} {number(value, measure)}" for value in listed[measure])
        lines = [
            rule_line(rule, None, html.Span(reading, className="status"))
            for rule, reading in zip(listed.rules(), readings, strict=True)
        ]
    return box("pictured", box("card-head", html.H2([title, html.Span(count)]), *tools), *lines)
