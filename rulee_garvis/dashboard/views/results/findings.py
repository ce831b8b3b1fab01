"""The interesting rules, by class or by how they were found."""

from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, card, empty_state, figures, step_link
from rulee_garvis.dashboard.components.rule_text import class_tag, rule_line
from rulee_garvis.dashboard.figures.bars import bars, pie
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.palette import CLASS_LOOKS, ORIGIN_LOOKS, UNCLASSIFIED, Look
from rulee_garvis.dashboard.words import sentence
from rulee_garvis.engine.rules import Rule, RuleKey
from rulee_garvis.study.agreement import Verdicts
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import CLASSES, Judgement

MOST_SHOWN = 50

Finding = tuple[Rule, Verdicts]  # with the verdicts of those who find it interesting


def findings(
    desk: Desk, said: Mapping[RuleKey, Verdicts], grouping: str, onward: Any = None, named: bool = False
) -> list[Any]:
    """``onward`` is the next step, offered if there are rules. ``named`` says who gave each verdict."""
    keen = {key: {name: one for name, one in every.items() if one.interesting} for key, every in said.items()}
    keys = [key for key in keen if keen[key]]
    if not keys:
        advice = "A rule appears here once it is ticked “unexpected” or “useful” in Review, or starred."
        review = None if named else step_link(desk, "review", "Review")
        return [card(None, empty_state("star", "Nothing is marked interesting yet", advice, review))]
    found: list[Finding] = [(rule, keen[rule.key]) for rule in desk.loose(keys).sorted_by("lift").rules()]
    groups = _grouped(found, grouping)
    narrowing = figures(
        (f"{len(desk.rules):,}", "rules"),
        *([(f"{desk.in_focus.sum():,}", "in focus")] if desk.is_analyst or named else []),
        (f"{len(said):,}", "judged"),
        (f"{len(keys):,}", "interesting"),
    )
    head = box("card-head", narrowing, onward)
    return [
        card(None, head, [*groups] != [UNCLASSIFIED] and _charts(groups, len(keys)), class_name="stack"),
        *(_group(desk, look, members, named) for look, members in groups.items()),
    ]


def _grouped(found: list[Finding], grouping: str) -> dict[Look, list[Finding]]:
    """A rule with several classes is under each of them."""

    def looks(judgement: Judgement) -> list[Look]:
        if grouping == "origin":
            return [ORIGIN_LOOKS[judgement.origin]]
        return [CLASS_LOOKS[name] for name in judgement.classes] or [UNCLASSIFIED]

    order = (*ORIGIN_LOOKS.values(), *reversed(CLASS_LOOKS.values()), UNCLASSIFIED)
    groups: dict[Look, list[Finding]] = {look: [] for look in order}
    for rule, said in found:
        for look in {look for judgement in said.values() for look in looks(judgement)}:
            groups[look].append((rule, said))
    return {look: members for look, members in groups.items() if members}


def _charts(groups: Mapping[Look, list[Finding]], n_rules: int) -> Component:
    counts = {look: len(members) for look, members in groups.items()}
    labels, colours = [look.label for look in counts], [look.colour for look in counts]
    as_bars = bars(labels, list(counts.values()), list(map(str, counts.values())), colours)
    overlap = sum(counts.values()) > n_rules
    return box(
        "",
        box("halves", graph("results-bar", 190, as_bars), graph("results-pie", 190, pie(counts))),
        overlap and html.P("A rule in several groups counts in each.", className="caption"),
    )


def _group(desk: Desk, look: Look, members: list[Finding], named: bool) -> Component:
    gone = set(desk.gone([rule.key for rule, _ in members[:MOST_SHOWN]]))
    lines = []
    for rule, said in members[:MOST_SHOWN]:
        was_mined = any(judgement.origin != "related" for judgement in said.values())
        classes = [name for name in CLASSES if any(name in judgement.classes for judgement in said.values())]
        detail = [
            sentence(rule),
            html.Em(" No longer among the study’s rules.") if was_mined and rule.key in gone else None,
            who_said("Interesting to", said) if named else None,
            *notes(said, named),
        ]
        lines.append(rule_line(rule, detail, box("row-of end", *map(class_tag, classes))))
    title = [look.label, shown_count(len(members))]
    return card(title, *lines, tools=[html.Span(look.meaning, className="caption")])


def shown_count(total: int) -> Component:
    return html.Span(f"{MOST_SHOWN} of {total:,}; the export has them all" if total > MOST_SHOWN else total)


def who_said(label: str, said: Verdicts) -> Component:
    people = (f"{name} ({', '.join(one.classes) or 'starred'})" for name, one in said.items())
    return box("said", html.Strong(f"{label}: "), ", ".join(people))


def notes(said: Verdicts, named: bool = True) -> list[Component]:
    return [
        html.Blockquote(f"{name}: {judgement.note}" if named else judgement.note)
        for name, judgement in said.items()
        if judgement.note
    ]
