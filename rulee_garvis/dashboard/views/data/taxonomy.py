"""The taxonomy: adding, replacing and removing it, and what it misses."""

from functools import partial

import numpy as np
from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import (
    box,
    button,
    card,
    figures,
    notice,
    problem,
    upload_button,
)
from rulee_garvis.dashboard.components.rule_text import chip
from rulee_garvis.dashboard.figures.sunburst import MAX_CATEGORIES, MAX_ITEMS, rule_counts, sunburst
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.views.data.items import frequency
from rulee_garvis.dashboard.views.data.rereading import start
from rulee_garvis.dashboard.wiring import Wiring, does
from rulee_garvis.dashboard.words import counted
from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.study import preparing
from rulee_garvis.study.desk import Desk

_MAX_MISSED = 30
_MAX_TOP_LEVEL = 10
_PROBLEM = "taxonomy-problem"


def layout(desk: Desk) -> Component:
    contents = desk.contents
    name, nodes = contents.recipe.taxonomy_name, contents.nodes
    tools = [
        upload_button("Replace the taxonomy" if name else "Add a taxonomy", "taxonomy", _PROBLEM),
        bool(name) and button("Remove", does(remove_taxonomy, problem=_PROBLEM), look="quiet"),
    ]
    title = ["Taxonomy", html.Span(name or "from the file’s columns" * nodes.has_taxonomy)]
    if not nodes.has_taxonomy or contents.recipe.pending_data:
        advice = (
            "Categories let rules speak of “any fruit”, and merge many rules into one. The file can hold "
            "child,parent pairs, or a row for each item with a column for each level."
        )
        waiting = (
            "It will be laid over the baskets." if contents.baskets is None else "It gives no categories."
        )
        text = advice if not name else None if contents.recipe.pending_data else waiting
        return card(
            title, html.P(text, className="caption"), problem(_PROBLEM), tools=tools, class_name="stack"
        )
    if contents.baskets is None:
        counts, unit, total = rule_counts(desk.rules), "rules", len(desk.rules)
    else:
        counts, unit, total = contents.baskets.node_counts, "baskets", len(contents.baskets)
    facts = figures(
        (f"{len(nodes) - nodes.n_items:,}", "categories"),
        (f"{nodes.heights.max():,}", "level" if nodes.heights.max() == 1 else "levels"),
    )
    hint = "Click a category in the chart to look inside it, and the centre to go back."
    if nodes.n_items > MAX_ITEMS or len(nodes) - nodes.n_items > MAX_CATEGORIES:
        hint += f" It draws at most the {MAX_CATEGORIES} largest categories and {MAX_ITEMS} items."
    return card(
        title,
        problem(_PROBLEM),
        box(
            "columns-of",
            graph("data-sunburst", 440, sunburst(nodes, counts, unit)),
            box(
                "stack",
                facts,
                *_missed(nodes, counts),
                _top_level(nodes, counts, unit, total),
                html.P(hint, className="caption"),
            ),
        ),
        tools=tools,
        class_name="stack",
    )


def _top_level(nodes: Nodes, counts: IntArray, unit: str, total: int) -> Component:
    tops = nodes.n_items + np.flatnonzero(nodes.parents.lengths[nodes.n_items :] == 0)
    largest = tops[np.argsort(-counts[tops], kind="stable")[:_MAX_TOP_LEVEL]].tolist()
    cut = f"{len(largest)} of {len(tops):,}" if len(largest) < len(tops) else ""
    rows = [frequency(nodes.names[node], counts[node], counts[largest[0]], total) for node in largest]
    return box("", html.H3([f"The top level, by {unit}", html.Span(cut)]), *rows)


def _missed(nodes: Nodes, counts: IntArray) -> list[Component]:
    missed = np.flatnonzero(nodes.parents.lengths[: nodes.n_items] == 0)
    if not len(missed):
        return [notice("Every item has a category.", tone="good")]
    commonest = missed[np.argsort(-counts[missed], kind="stable")[:_MAX_MISSED]]
    cut = f" Here are the commonest {len(commonest)}." if len(commonest) < len(missed) else ""
    words = (
        f"It misses {len(missed):,} of {counted(nodes.n_items, 'item')}, which are never generalized.{cut}"
    )
    chips = [chip(nodes[item]) for item in commonest.tolist()]
    return [notice(words, tone="warning"), box("rule", *chips, id="missed-items")]


def remove_taxonomy(desk: Desk) -> None:
    start(
        desk, "Removing the taxonomy", partial(preparing.set_taxonomy, path=None, uploads=desk.study.uploads)
    )


def wire(ui: Wiring) -> None:
    ui.offer(remove_taxonomy)
