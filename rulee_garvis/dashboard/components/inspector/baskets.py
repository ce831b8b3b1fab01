"""The inspector's baskets: a mosaic of them all, then those that support the rule and those that break it."""

from typing import Any

import pandas as pd
from dash import Input, Output, State, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.components.controls import box, field, select
from rulee_garvis.dashboard.figures.evidence import mosaic
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.wiring import INSPECTED, Wiring
from rulee_garvis.dashboard.words import spoken
from rulee_garvis.engine.arrays import BoolArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import known_ids
from rulee_garvis.engine.evidence.compare import own_baskets
from rulee_garvis.engine.evidence.examples import examples
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle

_LENGTH = "inspector-basket-count"
_LENGTHS = {length: f"{length} of each kind" for length in (3, 20, 100)}
_MAX_OTHER_ITEMS = 8
_MAX_FACTS = 2


def layout(desk: Desk, rule: Rule) -> Component:
    if desk.rules.baskets is None:
        listing = [
            html.P("These rules came without their baskets, so none can be listed.", className="caption")
        ]
        return box("stack", _mosaic(rule) if rule.lhs_count else None, *listing)
    length = select(_LENGTH, _LENGTHS, min(_LENGTHS), persistence=True, persistence_type="session")
    return box(
        "stack", _mosaic(rule), html.Div(id="inspector-baskets"), field("Show", length, class_name="inline")
    )


def _mosaic(rule: Rule) -> Component:
    chart, widened = mosaic(rule)
    caption = (
        f"On the left are the baskets with {spoken(rule.lhs)}, and on the right the rest. "
        f"The blue share of each holds {spoken(rule.rhs)}."
    )
    return box(
        "",
        graph("mosaic", 150, chart),
        html.P(caption + " The thin column is widened to be seen." * widened, className="caption sentence"),
    )


def _lists(desk: Desk, length: int, handle: str | None) -> list[Component]:
    if not handle:
        raise PreventUpdate
    baskets, rule = own_baskets(desk.rules), desk.rule(from_handle(handle))
    in_rule = baskets.nodes.under(known_ids(baskets.nodes, [*rule.key.lhs, *rule.key.rhs]))
    left, right = spoken(rule.lhs), spoken(rule.rhs)
    kinds = {
        "Support it": f"They hold {left}, and also {right}.",
        "Break it": f"They hold {left}, but not {'all of ' * (len(rule.rhs) > 1)}{right}.",
    }
    n_facts = _MAX_FACTS if desk.is_analyst else 0  # a basket's other columns may identify a customer
    sections = []
    for (title, meaning), ids in zip(kinds.items(), examples(baskets, rule), strict=True):
        shown = ids[: min(length, max(_LENGTHS))].tolist()
        count = f"{len(shown)} of {len(ids):,}" if len(ids) > len(shown) else str(len(ids))
        sections.append(
            box(
                "section",
                html.H3([title, html.Span(count)]),
                html.P(meaning if shown else "No basket does.", className="caption sentence"),
                *(_basket(baskets, basket, in_rule, n_facts) for basket in shown),
            )
        )
    return sections


def _basket(baskets: Baskets, basket: int, in_rule: BoolArray, n_facts: int) -> Component:
    items, names = baskets.items[basket], baskets.nodes.names
    own, others = items[in_rule[items]], items[~in_rule[items]]
    parts: list[Any] = [html.Strong(", ".join(names[item] for item in own))]
    parts += [f", {names[item]}" for item in others[:_MAX_OTHER_ITEMS]]
    parts += [f" and {len(others) - _MAX_OTHER_ITEMS:,} more"] * (len(others) > _MAX_OTHER_ITEMS)
    facts = [
        f"{name} {str(column.iloc[basket]).removesuffix(' 00:00:00')}"
        for name, column in baskets.attributes.iloc[:, :n_facts].items()
        if pd.notna(column.iloc[basket])
    ]
    return box("basket", box("detail", " · ".join(facts) or f"Basket {basket + 1:,}"), html.P(parts))


def wire(ui: Wiring) -> None:
    ui.draw(
        _lists, Output("inspector-baskets", "children"), Input(_LENGTH, "value"), State(INSPECTED, "data")
    )
