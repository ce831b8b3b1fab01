"""The inspector's evidence: whether a rule is real, where it holds, and what it is worth."""

import math
from typing import Any

from dash import Input, Output, State, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.components.controls import box, field, figures, notice, select
from rulee_garvis.dashboard.figures.evidence import by_group
from rulee_garvis.dashboard.figures.theme import graph
from rulee_garvis.dashboard.wiring import INSPECTED, Wiring
from rulee_garvis.dashboard.words import number, percent, spoken
from rulee_garvis.engine.evidence.compare import own_baskets
from rulee_garvis.engine.evidence.groups import rule_by_group
from rulee_garvis.engine.evidence.summary import Evidence
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study import comparing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle

_SPLIT = "inspector-split"
_MAX_LISTED_GROUPS = 12


def layout(desk: Desk, rule: Rule) -> Component:
    if not rule.lhs_count:
        return html.P(
            f"No basket here has {spoken(rule.lhs)}, so there is no evidence to weigh.", className="caption"
        )
    excerpt = desk.loose([rule.key])
    evidence = Evidence.of(excerpt.columns.rules, int(excerpt.rows[0]))
    sections = {
        "Is it real?": _reality(desk, evidence),
        "Where does it hold?": _where(desk),
        "What is it worth?": _worth(desk, evidence),
    }
    answered = (box("stack tight", html.H3(title), *parts) for title, parts in sections.items() if parts)
    return box("stack loose", *answered)


def _lacking(desk: Desk, reason: str) -> list[Any]:
    """Only the analyst can supply what is missing, so an expert is not asked the question."""
    return [html.P(reason, className="caption")] if desk.is_analyst else []


def _reality(desk: Desk, evidence: Evidence) -> list[Any]:
    confidences = [percent(share) for share in (evidence.confidence, *evidence.confidence_interval)]
    lifts = [f"{number(lift, 'lift')}×" for lift in (evidence.lift, *evidence.lift_interval)]
    rows = [
        html.Tr([html.Th(title, scope="row"), html.Td(value), html.Td(f"{low} to {high}")])
        for title, (value, low, high) in {
            "How often" + " (confidence)" * desk.is_analyst: confidences,
            "Times the usual" + " (lift)" * desk.is_analyst: lifts,
        }.items()
    ]
    head = html.Tr([html.Td(), html.Th("Seen", scope="col"), html.Th("Likely range", scope="col")])
    ranges = (
        f"The ranges are 95% intervals. Adjusted p: {number(evidence.p_adjusted, 'p_adjusted')}."
        if desk.is_analyst
        else "These baskets are a sample: the true figure is probably within the range."
    )
    return [
        _chance(evidence),
        html.Table([html.Thead(head), html.Tbody(rows)], className="intervals"),
        html.P(
            f"{ranges} A rule picked for being strong tends to do a little worse later.", className="caption"
        ),
    ]


def _chance(evidence: Evidence) -> Component:
    if not evidence.could_be_chance:
        return notice(html.Strong("Unlikely to be chance, "), "even among so many rules tried.", tone="good")
    if evidence.lift_interval[1] < 1:
        return notice(
            html.Strong("The two sides seem to avoid each other. "), "They meet less often than usual."
        )
    return notice(
        html.Strong("Could be chance. "),
        "Among so many rules tried, luck alone can give one like this. It may still be true.",
        tone="warning",
    )


def _ways_to_split(desk: Desk) -> dict[str, str]:
    """Experts get dates alone, since another column's groups may be customers."""
    return {name: name for name, way in comparing.groupings(desk).items() if desk.is_analyst or way.over_time}


def _where(desk: Desk) -> list[Any]:
    if desk.rules.baskets is None:
        return _lacking(desk, "These rules came without their baskets, so they cannot be split.")
    ways = _ways_to_split(desk)
    if not ways:
        return _lacking(desk, "The baskets have no date, store or other column to split by.")
    usual = comparing.usual_grouping(desk)
    remembered = {"persistence": desk.contents.stamp, "persistence_type": "session"}
    picker = select(_SPLIT, ways, usual if usual in ways else next(iter(ways)), **remembered)
    return [field("By", picker, class_name="inline"), html.Div(id="inspector-groups")]


def _groups(desk: Desk, by: str, handle: str | None) -> list[Any]:
    if not handle or by not in _ways_to_split(desk):
        raise PreventUpdate
    rule, way = desk.rule(from_handle(handle)), comparing.grouping(desk, by)
    table = rule_by_group(own_baskets(desk.rules), rule, way)
    if not table["lhs_count"].any():
        return [html.P(f"No basket with {spoken(rule.lhs)} is in any of these groups.", className="caption")]
    if not way.over_time:
        table = table[table["lhs_count"] > 0].nlargest(_MAX_LISTED_GROUPS, "lhs_count")
    chart = by_group(table, rule.count / rule.lhs_count, over_time=way.over_time)
    capped = f" {len(table)} of {len(way.labels):,} groups: those where the rule applies most."
    return [
        graph("confidence-by-group", 190 if way.over_time else 50 + 22 * len(table), chart),
        html.P(
            "How often the rule holds, with its likely range. The dotted line is all baskets."
            + capped * (len(table) < len(way.labels)),
            className="caption",
        ),
    ]


def _worth(desk: Desk, evidence: Evidence) -> list[Any]:
    rule = evidence.rule
    if evidence.revenue is None or evidence.revenue_at_stake is None:
        lacks = "These rules came without their baskets" if evidence.baskets is None else "This data has none"
        return _lacking(desk, f"Revenue needs order lines with prices. {lacks}.")
    return [
        figures(
            (_money(evidence.revenue), "revenue"), (_money(evidence.revenue_at_stake), "at stake, at most")
        ),
        html.P(
            f"Revenue is the spend on {spoken(rule.rhs)} in the baskets where the rule holds. "
            "The sum at stake is a ceiling, not a forecast: it supposes that every basket where it "
            f"fails ({rule.lhs_count - rule.count:,} here) adds the usual spend.",
            className="caption sentence",
        ),
    ]


def _money(amount: float) -> str:
    return "unknown" if math.isnan(amount) else f"{amount:,.{0 if abs(amount) >= 1000 else 2}f}"


def wire(ui: Wiring) -> None:
    ui.draw(_groups, Output("inspector-groups", "children"), Input(_SPLIT, "value"), State(INSPECTED, "data"))
