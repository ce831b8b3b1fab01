"""Filtering by the taxonomy: pick a category on the sunburst, or keep rules by where they are general."""

from typing import Any

import numpy as np
from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button
from rulee_garvis.dashboard.components.rule_text import chip
from rulee_garvis.dashboard.figures.sunburst import rule_counts, sunburst
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.views.focus.builder import CLOSE_TOOL, add
from rulee_garvis.dashboard.wiring import Attributes, Reply, Wiring, does
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import GENERALIZED_WORDS, SIDE_WORDS, Filter, Generalized, Holds

_SUNBURST = "focus-sunburst"


def layout(desk: Desk) -> Component:
    rules, baskets = desk.rules, desk.rules.baskets
    counts = rule_counts(rules) if baskets is None else baskets.node_counts
    return box(
        "halves",
        graph(_SUNBURST, 380, sunburst(rules.nodes, counts, "rules" if baskets is None else "baskets")),
        box(
            "stack",
            box(
                "stack tight",
                html.P("Click a category to filter by it.", className="caption"),
                id="focus-category",
            ),
            box(
                "stack tight",
                html.H3("Keep rules with"),
                *(_option(desk, words, Generalized(on)) for on, words in GENERALIZED_WORDS.items()),
            ),
        ),
    )


def _option(desk: Desk, label: str, condition: Holds | Generalized) -> Component:
    kept = np.count_nonzero(desk.in_focus & desk.passing(condition))
    behaviour: Attributes = does(filter_by_taxonomy, condition=vars(condition))
    return button([html.Strong(label), html.Span(f"{kept:,}")], behaviour, look="option", disabled=not kept)


def _category(desk: Desk, clicked: dict[str, Any]) -> list[Component]:
    node = desk.rules.nodes[int(clicked["points"][0]["customdata"])]
    return [
        html.H3(["Keep rules with anything under " if node.is_category else "Keep rules with ", chip(node)]),
        *(_option(desk, words, Holds(node, side)) for side, words in SIDE_WORDS.items()),
    ]


def filter_by_taxonomy(desk: Desk, condition: Filter) -> Reply:
    add(desk, condition)
    return Reply(set=CLOSE_TOOL)


def wire(ui: Wiring) -> None:
    ui.offer(filter_by_taxonomy)
    ui.draw(_category, Output("focus-category", "children"), Input(_SUNBURST, "clickData"), at_first=False)
