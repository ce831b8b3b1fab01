"""The reviewers together: their progress, their agreement, and the rules that they dispute."""

from collections.abc import Callable, Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, card
from rulee_garvis.dashboard.components.rule_text import rule_line
from rulee_garvis.dashboard.palette import CLASS_LOOKS
from rulee_garvis.dashboard.views.results.findings import MOST_SHOWN, notes, shown_count, who_said
from rulee_garvis.dashboard.words import counted, sentence
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study.agreement import Verdicts, agreement, disputed
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import Judgement, RuleClass


def layout(desk: Desk, said: Mapping[RuleKey, Verdicts]) -> list[Any]:
    lines = [progress_line(Desk(desk.study, name)) for name in desk.study.ledger.reviewers]
    return [box("columns-of", card("Progress", *lines), _agreement(said)), _disputes(desk, said)]


def progress_line(desk: Desk, *tools: Component) -> Component:
    done, total = len(desk.queue) - len(desk.waiting), len(desk.queue)
    return box(
        "reviewer",
        html.Strong(desk.reviewer),
        html.Progress(value=str(done), max=str(total or 1), title=f"{desk.reviewer}’s progress"),
        html.Span(f"{done:,} of {total:,} judged", className="caption"),
        *tools,
    )


def _ticked(name: RuleClass) -> Callable[[Judgement], bool]:
    return lambda judgement: name in judgement.classes


def _agreement(said: Mapping[RuleKey, Verdicts]) -> Component:
    questions = {"Interesting": lambda judgement: judgement.interesting} | {
        look.label: _ticked(name) for name, look in CLASS_LOOKS.items()
    }
    answers = {label: found for label, ask in questions.items() if (found := agreement(said, ask))}
    if not answers:
        return card(
            "Agreement", html.P("It appears once two people judge the same rule.", className="caption")
        )
    main = answers["Interesting"]
    name = "Cohen’s kappa" if main.statistic == "Cohen" else "Fleiss’ kappa"
    rows = [
        html.Tr(
            [
                html.Th(label, scope="row"),
                html.Td(f"{found.observed:.0%}"),
                html.Td("–" if found.kappa is None else f"{found.kappa:.2f}".replace("-", "−")),
            ]
        )
        for label, found in answers.items()
    ]
    head = html.Thead(html.Tr([html.Th("Question"), html.Th("Same answer"), html.Th(name)]))
    caption = (
        f"{main.n_reviewers} reviewers, on the {counted(main.n_rules, 'rule')} that two or more judged. "
        "Kappa is 1 for full agreement and 0 for no more than chance; a dash means that no answer varied."
    )
    table = html.Table([head, html.Tbody(rows)], className="agreement")
    return card("Agreement", table, html.P(caption, className="caption"), class_name="stack")


def _disputes(desk: Desk, said: Mapping[RuleKey, Verdicts]) -> Component | None:
    keys = disputed(said)
    if not keys:
        return None
    lines = []
    for rule in desk.loose(keys[:MOST_SHOWN]).rules():
        sides = [
            who_said(label, {name: one for name, one in said[rule.key].items() if one.interesting == keen})
            for label, keen in (("Interesting to", True), ("Not to", False))
        ]
        lines.append(rule_line(rule, [sentence(rule), *sides, *notes(said[rule.key])]))
    meaning = html.Span("Interesting to some and not to others", className="caption")
    return card(["Disputed", shown_count(len(keys))], *lines, tools=[meaning], id="results-disputed")
