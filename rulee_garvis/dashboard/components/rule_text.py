"""A rule as chips, and what a reviewer said of it."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, icon
from rulee_garvis.dashboard.palette import CLASS_LOOKS
from rulee_garvis.dashboard.wiring import inspects
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.judgements import RuleClass, Sides, to_handle


def chip(node: Node) -> Component:
    if node.is_category:
        return html.Span(node.name, className="chip category", title="A category: anything under it counts")
    return html.Span(node.name, className="chip")


def rule_chips(rule: Rule | Sides, class_name: str = "") -> Component:
    arrow = [html.Span("⇒", className="arrow")] if rule.rhs and rule.lhs else []
    return html.Span([*map(chip, rule.lhs), *arrow, *map(chip, rule.rhs)], className=f"rule {class_name}")


def rule_button(rule: Rule | Sides) -> Component:
    """The rule's chips, which open it in the inspector."""
    return html.Button(
        rule_chips(rule), type="button", className="rule-button", **inspects(to_handle(rule.key))
    )


def rule_line(rule: Rule | Sides, detail: Any, *tools: Any) -> Component:
    """One entry in a list of rules."""
    return box("rule-line", box("grow", rule_button(rule), box("detail", detail)), *tools)


def class_tag(name: RuleClass) -> Component:
    look = CLASS_LOOKS[name]
    colour: Any = {"--tone": look.colour}
    return html.Span([icon(look.icon), look.label], className="tag", style=colour, title=look.meaning)
