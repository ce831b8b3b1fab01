"""Discover, GARVis's third and fourth steps: find rules that confirm or contradict what the expert knows."""

from dataclasses import asdict
from typing import Any, NamedTuple

from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.controls import box, button, card, page_head, segments, step_link
from rulee_garvis.dashboard.components.knowledge import against_options
from rulee_garvis.dashboard.components.pickers import table_measures
from rulee_garvis.dashboard.components.rule_plot import RuleBars, RulePlot
from rulee_garvis.dashboard.components.rule_table import RuleTable, scope_store
from rulee_garvis.dashboard.views.discover import known
from rulee_garvis.dashboard.views.discover.known import AGAINST
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, Wiring, sets
from rulee_garvis.engine.measures import MEASURES
from rulee_garvis.study.columns import SUBJECTIVE
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Range
from rulee_garvis.study.focus import ALL_KNOWLEDGE
from rulee_garvis.study.scope import Scope

_MATCHES, _SHOWN_AS = "discover-scope", "discover-shown-as"
_NO_MATCH = "No rule answers this. Ask another question, or pick something else that you know."
_TABLE = RuleTable("discover-table", _MATCHES, origin="subjective")
_PLOT = RulePlot("discover-plot", _MATCHES, _NO_MATCH)
_BARS = RuleBars("discover-bars", _MATCHES)


class _Question(NamedTuple):
    words: str
    measure: str
    least: float

    @property
    def bounds(self) -> list[list[float]]:
        return [[self.least if name == self.measure else 0, 1] for name in SUBJECTIVE]


_QUESTIONS = (
    _Question("What else confirms this?", "conforming", 0.5),
    _Question("Same cause, different outcome?", "unexpected_consequent", 0.5),
    _Question("Same outcome, different cause?", "unexpected_antecedent", 0.5),
    _Question("Unlike anything I know", "both_side_unexpected", 0.75),
)


def tally(desk: Desk) -> str:
    found = sum(desk.judgements[key].origin == "subjective" for key in desk.interesting)
    return f"{found:,}" if found else ""


def layout(desk: Desk) -> list[Any]:
    answered = (asked for asked in _QUESTIONS if len(desk.excerpt(_scope(ALL_KNOWLEDGE, asked.bounds))))
    first = next(answered, _QUESTIONS[0]) if desk.columns(ALL_KNOWLEDGE).knowledge else _QUESTIONS[0]
    sliders = [
        box(
            "field",
            html.Span(MEASURES[name].label, className="label", title=MEASURES[name].meaning),
            dcc.RangeSlider(0, 1, 0.05, marks=None, value=bounds, id=f"discover-{name}"),
            role="group",
            **{"aria-label": MEASURES[name].label},
        )
        for name, bounds in zip(SUBJECTIVE, first.bounds, strict=True)
    ]
    purpose = "Pick something that you know, ask a question, and star the rules that interest you."
    return [
        scope_store(_MATCHES, _scope(ALL_KNOWLEDGE, first.bounds)),
        page_head("Discover", purpose, step_link(desk, "results", "Results", "plain")),
        known.layout(desk),
        card(
            html.Span(id="discover-title"),
            box("questions", id="discover-questions"),
            html.Details([html.Summary("Fine-tune the question"), box("halves", *sliders)]),
            html.P(id="discover-advice", role="status"),
            html.Div(id="discover-matches"),
            tools=[segments(_SHOWN_AS, {"text": "Text", "plot": "X-Y", "bars": "Bars"}, "text")],
            class_name="stack",
        ),
    ]


def _scope(against: str, bounds: list[list[float]]) -> Scope:
    ranges = [
        Range(name, ends[0], ends[1]) for name, ends in zip(SUBJECTIVE, bounds, strict=True) if ends != [0, 1]
    ]
    ranges.sort(key=lambda bounded: -(bounded.low or 0))  # the first orders the matches
    return Scope(against=against, unjudged=True, ranges=tuple(ranges))


def _ask(desk: Desk, against: str, *bounds: list[float]) -> tuple[dict[str, Any], list[Component]]:
    questions = []
    for question in _QUESTIONS:
        sliders = {
            f"discover-{name}": {"value": ends}
            for name, ends in zip(SUBJECTIVE, question.bounds, strict=True)
        }
        # "Anything I know" means just that, whichever rule was picked.
        everything = {AGAINST: {"data": ALL_KNOWLEDGE}} if question is _QUESTIONS[-1] else {}
        behaviour = sets(sliders | everything) | {
            "aria-pressed": str(question.bounds == list(bounds)).lower()
        }
        questions.append(
            button(question.words, behaviour, look="option", title=MEASURES[question.measure].meaning)
        )
    return asdict(_scope(against, list(bounds))), questions


def _summary(desk: Desk, scope: Scope) -> tuple[str, str]:
    title = (
        f"Compared with {against_options(desk).get(scope.against or '', 'a rule that is no longer judged')}"
    )
    if not desk.columns(scope.against).knowledge:
        return title, "There is nothing to compare with yet. Classify a rule in Review, or add a belief."
    return title, "" if len(desk.excerpt(scope)) else _NO_MATCH


def _asked_about(scope: Scope) -> list[str]:
    return [bounded.measure for bounded in scope.ranges[:1]]


def _matches(desk: Desk, shown_as: str, scope: Scope) -> Component:
    measures = [*_asked_about(scope), "confidence", "lift"]
    if shown_as == "plot":
        return _PLOT.layout(desk, "confidence", "lift", measures[0])
    return _BARS.layout(desk, measures) if shown_as == "bars" else _TABLE.layout(_table_measures(desk, scope))


def _table_measures(desk: Desk, scope: Scope) -> list[str]:
    return table_measures(desk, *_asked_about(scope))


def wire(ui: Wiring) -> None:
    scope, sliders = Input(_MATCHES, "data"), [Input(f"discover-{name}", "value") for name in SUBJECTIVE]
    ui.draw(
        _ask,
        [Output(_MATCHES, "data"), Output("discover-questions", "children")],
        Input(AGAINST, "data"),
        *sliders,
    )
    summary = [Output("discover-title", "children"), Output("discover-advice", "children")]
    ui.draw(_summary, summary, scope, when=[FOCUS_CHANGED])
    ui.draw(
        _matches, Output("discover-matches", "children"), Input(_SHOWN_AS, "value"), State(_MATCHES, "data")
    )
    ui.draw(_table_measures, Output(_TABLE.measures, "data"), scope, at_first=False)
    for part in (known, _TABLE, _PLOT, _BARS):
        part.wire(ui)
