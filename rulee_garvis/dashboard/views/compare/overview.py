"""A handful of rules against every group, so that "does it hold in every month?" is one look."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, card, icon
from rulee_garvis.dashboard.components.rule_text import rule_button
from rulee_garvis.dashboard.figures.evidence import VERDICT_LOOKS
from rulee_garvis.dashboard.wiring import Attributes
from rulee_garvis.dashboard.words import counted, percent
from rulee_garvis.engine.evidence.compare import Comparison
from rulee_garvis.study import comparing
from rulee_garvis.study.comparing import Question
from rulee_garvis.study.desk import Desk

_MAX_GROUPS = 31


def layout(desk: Desk, question: Question, n_rules: int) -> Component:
    excerpt, by_group = comparing.overview(desk, question)
    shown = comparing.largest_groups(by_group, _MAX_GROUPS)
    head = [html.Th("Rule", scope="col")] + [
        html.Th([label, html.Small(counted(found.after.n_baskets, "basket"))], scope="col")
        for label, found in shown.items()
    ]
    rows = [
        html.Tr(
            [
                html.Th(
                    [rule_button(rule), box("detail", comparing.verdicts_in_words(by_group, place))],
                    scope="row",
                ),
                *(_cell(found, place) for found in shown.values()),
            ]
        )
        for place, rule in enumerate(excerpt.rules())
    ]
    notes = [
        "Each cell is the rule’s confidence in that group, tested against all the other groups.",
        "“Too few baskets” is no evidence against a rule. “Absent” means that one of its sides never occurs.",
        f"{len(excerpt)} of {n_rules:,} rules: the least likely to be chance. Choose a group to see them all."
        * (n_rules > len(excerpt)),
        f"The largest {len(shown)} of {len(by_group):,} groups are shown." * (len(by_group) > len(shown)),
    ]
    legend = [
        html.Span(
            [icon(look.icon), look.label], className="tag", style=_toned(look.colour), title=look.meaning
        )
        for name, look in VERDICT_LOOKS.items()
        if any(name in found.verdicts for found in shown.values())
    ]
    scrolling: Attributes = {"tabIndex": 0, "role": "region", "aria-label": "Rules by group"}
    return card(
        None,
        html.P(" ".join(filter(None, notes)), className="caption"),
        box("row-of", *legend),
        box("overview", html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)]), **scrolling),
        class_name="stack",
    )


def _cell(found: Comparison, place: int) -> Component:
    look = VERDICT_LOOKS[str(found.verdicts[place])]
    count, out_of = int(found.after.count[place]), int(found.after.lhs_count[place])
    if found.verdicts[place] == "absent":
        return html.Td([icon(look.icon), html.Small("absent")], style=_toned(look.colour), title=look.meaning)
    return html.Td(
        [
            icon(look.icon),
            html.Span(f"{look.label}: ", className="visually-hidden"),
            percent(count / out_of),
            html.Small(f"{count:,} of {out_of:,}"),
        ],
        style=_toned(look.colour),
        title=f"{look.label}. Adjusted p of the difference: {found.p_adjusted[place]:.2g}",
    )


def _toned(colour: str) -> Any:
    return {"--tone": colour}
