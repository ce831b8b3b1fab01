"""The inspector's related rules: exceptions, complements and redundant rules, each with a sentence."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import Input, Output, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from rulee_garvis.dashboard.components.controls import box, field, number_box, select
from rulee_garvis.dashboard.components.rule_text import rule_line
from rulee_garvis.dashboard.components.verdict import queue_button
from rulee_garvis.dashboard.wiring import INSPECTED, REVIEW_CHANGED, Wiring
from rulee_garvis.dashboard.words import counted, percent, spoken
from rulee_garvis.engine.related.complements import Complement, complements
from rulee_garvis.engine.related.exceptions import ExceptionRule, exceptions
from rulee_garvis.engine.related.redundancy import redundant_with
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle

_USUAL_LENGTH = 5
_LENGTHS = {_USUAL_LENGTH: "5 of each kind", 20: "20 of each kind", 100: "100 of each kind"}
_REMEMBERED = {"persistence": True, "persistence_type": "session"}

# The method's names for the kinds, and what an expert reads instead.
_IN_PLAIN_WORDS = {
    "Negative exceptions": "Exceptions: when it is weaker",
    "Positive exceptions": "Exceptions: when it is stronger",
    "Complements": "The same with a similar item",
    "Redundant rules": "Other ways to say it",
}

Explained = tuple[Rule, str]


def layout(desk: Desk, _rule: Rule) -> Component:
    height = max(1, int(desk.rules.nodes.heights.max(initial=1)))
    levels = {
        level: "a parent" if level == 1 else f"a category up to {level} above"
        for level in range(1, height + 1)
    }
    options = box(
        "stack",
        field("Complements share", select("related-levels", levels, 1)),
        field(
            "Exceptions: least IM",
            number_box("related-im", 0.3, debounce=True, **_REMEMBERED),
            "How far the count departs from the expected one, from 0 to 1.",
        ),
        field(
            "Exceptions: least DU",
            number_box("related-du", 0.1, debounce=True, **_REMEMBERED),
            "How much of that neither side explains alone.",
        ),
        field("Show up to", select("related-length", _LENGTHS, _USUAL_LENGTH, **_REMEMBERED)),
    )
    tuning = html.Details([html.Summary("Options"), options], hidden=not desk.is_analyst)
    return box("stack", html.Div(id="related-rules"), tuning)


def _draw(
    desk: Desk, handle: str | None, levels: int, min_im: float | None, min_du: float | None, length: int
) -> list[Component]:
    if not handle:
        raise PreventUpdate
    rules, rule = desk.rules, desk.rule(from_handle(handle))
    found = []
    if rules.baskets is not None:
        found = exceptions(
            rules.baskets, rule, rules.thresholds.min_count, min_im=min_im or 0, min_du=min_du or 0
        )
    no_exception = (
        "None found." if rules.baskets else "Exceptions are counted in the baskets. Load them in Data."
    )
    no_complement = "None among the rules." if rules.nodes.has_taxonomy else "Complements need a taxonomy."
    weaker, stronger = ([each for each in found if each.positive == positive] for positive in (False, True))
    siblings = complements(rules, rule, levels)
    shorter, longer = redundant_with(rules, rule)
    same = f"covers the same {counted(rule.count, 'basket')}"
    repeats = [(row, f"Shorter, and {same}.") for row in shorter] + [
        (row, f"Longer, but {same}.") for row in longer
    ]
    sections: list[tuple[str, Sequence[Any], Callable[[Any], Explained], str]] = [
        ("Negative exceptions", weaker, lambda each: _exception(rule, each), no_exception),
        ("Positive exceptions", stronger, lambda each: _exception(rule, each), no_exception),
        ("Complements", siblings, lambda each: _complement(rules.rule(each.row), each), no_complement),
        ("Redundant rules", repeats, lambda each: (rules.rule(each[0]), each[1]), "None among the rules."),
    ]
    drawn = [
        _section(desk, title, [explain(each) for each in related[:length]], len(related), otherwise)
        for title, related, explain, otherwise in sections
        if related or desk.is_analyst
    ] or [html.P("No exception or similar rule was found.", className="caption")]
    caution = html.P("Exceptions are leads to look into: they may be chance.", className="caption section")
    return [caution, *drawn] if found else drawn


def _confidence(rule: Rule) -> float:
    return rule.count / max(rule.lhs_count, 1)


def _exception(general: Rule, exception: ExceptionRule) -> Explained:
    rule, probe = exception.rule, spoken([exception.probe])
    share, before = percent(_confidence(rule)), percent(_confidence(general))
    evidence = f"{counted(rule.count, 'basket')} where {exception.expected:,.0f} were expected"
    outcome = f"{share} hold {spoken(rule.rhs)}"
    # An exception departs from an expected count, which need not move the confidence the same way.
    if exception.positive:
        rises = _confidence(rule) > _confidence(general)
        return rule, f"…and with {probe}, {outcome}{f', up from {before}' * rises}: {evidence}."
    falls = _confidence(rule) < _confidence(general)
    return (
        rule,
        f"…but with {probe}, {'only ' * falls}{outcome}{f', down from {before}' * falls}: {evidence}.",
    )


def _complement(rule: Rule, complement: Complement) -> Explained:
    swap = f"{complement.by.name} in place of {complement.replaced.name}"
    holds = f"it holds {percent(_confidence(rule))} of the time"
    return rule, f"With {swap} (both under {complement.shared.name.rstrip('*')}), {holds}."


def _section(desk: Desk, title: str, shown: Sequence[Explained], total: int, otherwise: str) -> Component:
    count = f"{len(shown)} of {total:,}" if total > len(shown) else str(total or "")
    lines: list[Any] = [
        rule_line(rule, why, queue_button(desk, rule.key, "related", "quiet")) for rule, why in shown
    ]
    heading = html.H3([title if desk.is_analyst else _IN_PLAIN_WORDS[title], html.Span(count)])
    return box("section", heading, *(lines or [html.P(otherwise, className="caption")]))


def wire(ui: Wiring) -> None:
    options = [Input(f"related-{name}", "value") for name in ("levels", "im", "du", "length")]
    ui.draw(
        _draw, Output("related-rules", "children"), Input(INSPECTED, "data"), *options, when=[REVIEW_CHANGED]
    )
