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
            "No basket here has the left side, so there is no evidence to weigh.", className="caption"
        )
    excerpt = desk.loose([rule.key])
    evidence = Evidence.of(excerpt.columns.rules, int(excerpt.rows[0]))
    sections = {
        "Is it real?": _reality(evidence),
        "Where does it hold?": _where(desk),
        "What is it worth?": _worth(evidence),
    }
    return box(
        "stack loose", *(box("stack tight", html.H3(title), *parts) for title, parts in sections.items())
    )


def _reality(evidence: Evidence) -> list[Any]:
    confidences = [percent(share) for share in (evidence.confidence, *evidence.confidence_interval)]
    lifts = [f"{number(lift, 'lift')}×" for lift in (evidence.lift, *evidence.lift_interval)]
    rows = [
        html.Tr([html.Th(title, scope="row"), html.Td(value), html.Td(f"{low} to {high}")])
        for title, (value, low, high) in {
            "How often (confidence)": confidences,
            "Times the usual (lift)": lifts,
        }.items()
    ]
    head = html.Tr([html.Td(), html.Th("Seen", scope="col"), html.Th("Likely range", scope="col")])
    return [
        _chance(evidence),
        html.Table([html.Thead(head), html.Tbody(rows)], className="intervals"),
        html.P(
            "The ranges are 95% intervals. A rule picked for being strong tends to do a little worse later. "
            f"Adjusted p: {number(evidence.p_adjusted, 'p_adjusted')}.",
            className="caption",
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
        return [
            html.P("These rules came without their baskets, so they cannot be split.", className="caption")
        ]
    ways = _ways_to_split(desk)
    if not ways:
        lacking = "date, store or other column" if desk.is_analyst else "date"
        return [html.P(f"The baskets have no {lacking} to split by.", className="caption")]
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
        return [html.P("No basket with the left side is in any of these groups.", className="caption")]
    if not way.over_time:
        table = table[table["lhs_count"] > 0].nlargest(_MAX_LISTED_GROUPS, "lhs_count")
    chart = by_group(table, rule.count / rule.lhs_count, over_time=way.over_time)
    capped = f" {len(table)} of {len(way.labels):,} groups: those with most of the left side."
    return [
        graph("confidence-by-group", 190 if way.over_time else 50 + 22 * len(table), chart),
        html.P(
            "Confidence, with its likely range. The dotted line is all baskets."
            + capped * (len(table) < len(way.labels)),
            className="caption",
        ),
    ]


def _worth(evidence: Evidence) -> list[Any]:
    rule = evidence.rule
    if evidence.revenue is None or evidence.revenue_at_stake is None:
        lacks = "These rules came without their baskets" if evidence.baskets is None else "This data has none"
        return [html.P(f"Revenue needs order lines with prices. {lacks}.", className="caption")]
    return [
        figures(
            (_money(evidence.revenue), "revenue"), (_money(evidence.revenue_at_stake), "at stake, at most")
        ),
        html.P(
            f"Revenue is the spend on {spoken(rule.rhs)} in the baskets that support the rule. "
            "The sum at stake is a ceiling, not a forecast: it supposes that every basket that breaks "
            f"the rule ({rule.lhs_count - rule.count:,} here) adds the usual spend.",
            className="caption sentence",
        ),
    ]


def _money(amount: float) -> str:
    return "unknown" if math.isnan(amount) else f"{amount:,.{0 if abs(amount) >= 1000 else 2}f}"


def wire(ui: Wiring) -> None:
    ui.draw(_groups, Output("inspector-groups", "children"), Input(_SPLIT, "value"), State(INSPECTED, "data"))
