"""Results: the interesting rules, by class and by how they were found."""

from collections.abc import Mapping
from typing import Any

from dash import Input, Output, html
from dash.development.base_component import Component

from rulee_garvis.dashboard import report
from rulee_garvis.dashboard.components.controls import (
    box,
    card,
    empty_state,
    figures,
    page_head,
    segments,
    step_link,
)
from rulee_garvis.dashboard.components.export_menu import export_menu
from rulee_garvis.dashboard.components.rule_plot import RuleBars
from rulee_garvis.dashboard.components.rule_table import scope_store
from rulee_garvis.dashboard.components.rule_text import class_tag, rule_line
from rulee_garvis.dashboard.figures.bars import bars, pie
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.palette import CLASS_LOOKS, ORIGIN_LOOKS, UNCLASSIFIED, Look
from rulee_garvis.dashboard.wiring import REVIEW_CHANGED, Wiring
from rulee_garvis.dashboard.words import sentence
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import Judgement
from rulee_garvis.study.scope import Scope

_INTERESTING = Scope("interesting")
_GROUPING = "results-grouping"
_BARS = RuleBars("results-bars", "results-scope")
_MAX_IN_A_GROUP = 50

Finding = tuple[Rule, Judgement]


def tally(desk: Desk) -> str:
    return f"{len(desk.interesting):,}" if desk.interesting else ""


def layout(desk: Desk) -> list[Any]:
    groupings = segments(_GROUPING, {"class": "By class", "origin": "By how found"}, "class")
    return [
        scope_store(_BARS.scope, _INTERESTING),
        page_head(
            "Results",
            "The rules marked interesting.",
            groupings,
            report.download_button(),
            export_menu(scope={"base": _INTERESTING.base}),
        ),
        html.Div(id="results-content"),
    ]


def grouped(desk: Desk, grouping: str) -> dict[Look, list[Finding]]:
    """The interesting rules, strongest first. One with several classes is under each of them."""
    findings = [
        (rule, desk.judgements[rule.key]) for rule in desk.excerpt(_INTERESTING).sorted_by("lift").rules()
    ]
    if grouping == "origin":
        return {
            look: [found for found in findings if found[1].origin == name]
            for name, look in ORIGIN_LOOKS.items()
        }
    groups = {
        look: [found for found in findings if name in found[1].classes]
        for name, look in reversed(CLASS_LOOKS.items())
    }
    return groups | {UNCLASSIFIED: [found for found in findings if not found[1].classes]}


def _content(desk: Desk, grouping: str) -> Any:
    if not desk.interesting:
        advice = "Tick “unexpected” or “useful” in Review, or star any rule, and it will appear here."
        return card(
            None,
            empty_state(
                "star", "Nothing is marked interesting yet", advice, step_link(desk, "review", "Review")
            ),
        )
    groups = {look: findings for look, findings in grouped(desk, grouping).items() if findings}
    narrowing = figures(
        (f"{len(desk.rules):,}", "rules"),
        (f"{desk.in_focus.sum():,}", "in focus"),
        (f"{len(desk.judged):,}", "judged"),
        (f"{len(desk.interesting):,}", "interesting"),
    )
    return [
        card(None, narrowing, _charts(groups, len(desk.interesting)), class_name="stack"),
        *(_group(desk, look, findings) for look, findings in groups.items()),
        card("Side by side", _BARS.layout(desk)),
    ]


def _charts(groups: Mapping[Look, list[Finding]], n_rules: int) -> Component:
    counts = {look: len(findings) for look, findings in groups.items()}
    labels, colours = [look.label for look in counts], [look.colour for look in counts]
    overlap = sum(counts.values()) > n_rules
    return box(
        "",
        box(
            "halves",
            graph(
                "results-bar",
                190,
                bars(labels, list(counts.values()), list(map(str, counts.values())), colours),
            ),
            graph("results-pie", 190, pie(counts)),
        ),
        overlap and html.P("A rule with several classes counts in each.", className="caption"),
    )


def _group(desk: Desk, look: Look, findings: list[Finding]) -> Component:
    shown = findings[:_MAX_IN_A_GROUP]
    gone = set(desk.gone([rule.key for rule, judgement in shown if judgement.origin != "related"]))
    lines = [
        rule_line(
            rule,
            [
                sentence(rule),
                html.Em(" No longer among the study’s rules.") if rule.key in gone else None,
                html.Blockquote(judgement.note) if judgement.note else None,
            ],
            box("row-of end", *map(class_tag, judgement.classes)),
        )
        for rule, judgement in shown
    ]
    count = (
        f"{len(shown)} of {len(findings):,}; the export has them all"
        if len(findings) > len(shown)
        else len(shown)
    )
    return card([look.label, html.Span(count)], *lines, tools=[html.Span(look.meaning, className="caption")])


def wire(ui: Wiring) -> None:
    ui.draw(_content, Output("results-content", "children"), Input(_GROUPING, "value"), when=[REVIEW_CHANGED])
    _BARS.wire(ui)
    report.wire(ui)
