"""What lies inside a general rule: each child's share of its baskets, and the rules that it stands for."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box
from rulee_garvis.dashboard.components.rule_text import rule_line
from rulee_garvis.dashboard.figures.bars import bars
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.words import counted, percent
from rulee_garvis.engine.generalize import child_shares
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.desk import Desk

_MAX_CHILDREN = 12
_MAX_SOURCES = 50


def applies(desk: Desk, rule: Rule) -> bool:
    general = any(node.is_category for node in (*rule.lhs, *rule.rhs))
    return general and rule.count > 0 and desk.rules.baskets is not None


def layout(desk: Desk, rule: Rule) -> Component:
    baskets = desk.rules.baskets
    shares = child_shares(baskets, rule) if baskets else {}
    charts = [
        _shares(rule, category, children, rank) for rank, (category, children) in enumerate(shares.items())
    ]
    return box("", *charts, *_sources(desk, rule))


def _sources(desk: Desk, rule: Rule) -> list[Component]:
    sources, row = desk.rules.sources, int(desk.rules.find([rule.key])[0])
    if sources is None or row < 0 or not len(members := sources.members[row]):
        return []
    lines = [
        rule_line(
            source, f"{percent(source.count / source.lhs_count)} of {counted(source.lhs_count, 'basket')}"
        )
        for source in map(sources.specific.rule, members[:_MAX_SOURCES].tolist())
    ]
    count = f"{len(lines)} of {len(members):,}" if len(members) > len(lines) else len(lines)
    return [box("section", html.H3(["Stands for", html.Span(count)]), *lines)]


def _shares(rule: Rule, category: Node, children: list[tuple[Node, int]], rank: int) -> Component:
    shown = children[:_MAX_CHILDREN]
    shares = [count / rule.count for _, count in shown]
    chart = bars(
        [child.name for child, _ in shown], shares, [percent(share) for share in shares], label_width=22
    )
    count: Any = f"{len(shown)} of {len(children):,}" if len(children) > len(shown) else ""
    return box(
        "section",
        html.H3([f"Within {category.name}", html.Span(count)]),
        html.P(
            f"Share of the rule’s {counted(rule.count, 'basket')}. One may hold several.", className="caption"
        ),
        graph(f"child-shares-{rank}", 20 + 24 * max(4, len(shown)), chart),
    )
