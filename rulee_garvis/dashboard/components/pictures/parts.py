"""What the pictures share."""

from typing import Any

from dash import Input, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, field, select
from rulee_garvis.dashboard.components.rule_text import rule_line
from rulee_garvis.dashboard.words import counted, number
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt

SCOPE = Input("pictures-scope", "data")
RANKING = Input("pictures-ranking", "value")
HEIGHT = "max(440px, min(100dvh - 260px, 660px))"
MOST_DRAWN = 200
_MOST_LISTED = 50


def count_picker(control_id: str, usual: int) -> Component:
    counts = {count: str(count) for count in (10, 25, 50, 100, MOST_DRAWN)}
    return field("Rules", select(control_id, counts, usual), class_name="inline count")


def how_many(shown: int, total: int, measure: str) -> str:
    if shown == total:
        return f"{counted(total, 'rule')}."
    return f"{shown:,} of {total:,} rules: the best by {resolve(measure).label.lower()}."


def rule_list(title: str, ranked: Excerpt, measure: str, *tools: Any) -> Component:
    """The first rules as buttons, which is also the way to them by keyboard."""
    listed = ranked.take(slice(_MOST_LISTED))
    count = f"{len(listed)} of {len(ranked):,}" if len(listed) < len(ranked) else str(len(ranked))
    lines = [
        rule_line(
            rule, None, html.Span(f"{resolve(measure).label} {number(value, measure)}", className="status")
        )
        for rule, value in zip(listed.rules(), listed[measure], strict=True)
    ]
    return box("pictured", box("card-head", html.H2([title, html.Span(count)]), *tools), *lines)
