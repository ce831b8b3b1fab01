"""The X-Y plot and the bar chart of any selection of rules, each with its pickers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import dash_bootstrap_components as dbc
import plotly.graph_objects as go
from dash import Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from rulee_garvis.dashboard.components.colourings import COLOURINGS
from rulee_garvis.dashboard.components.controls import box, field
from rulee_garvis.dashboard.components.pickers import measure_picker
from rulee_garvis.dashboard.components.rule_table import in_default_order
from rulee_garvis.dashboard.figures.bars import MAX_RULE_BARS, rule_bars
from rulee_garvis.dashboard.figures.scatter import scatter
from rulee_garvis.dashboard.figures.theme import blank, graph
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, REVIEW_CHANGED, Wiring
from rulee_garvis.engine.measures import MEASURES
from rulee_garvis.study.columns import SUBJECTIVE, Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import from_handle, to_handle
from rulee_garvis.study.scope import Axes, Scope

# What the GARVis paper recommends for rules generalized on the left.
FIVE_MEASURES = ("cosine", "jaccard", "phi", "leverage", "kappa")
_MAX_BAR_MEASURES = 4
_NO_KNOWLEDGE = "Subjective measures compare with what you know. Classify a rule in Review first."
_HOW_TO_BRUSH = "Draw around rules to brush them. Shift adds to the brush, and a double click clears it."


@dataclass(frozen=True)
class RulePlot:
    """Plots the ``Scope`` in the store ``scope``. A click opens a rule."""

    id: str
    scope: str
    advice: str  # shown when there are no rules
    brush: bool = False  # it can be brushed, and offers the five linked plots
    also_sets: str = ""  # a store whose rule is ringed, and which a click sets as well as the inspector's

    @property
    def brushed(self) -> str:
        """A store: the scope, narrowed to the brush if there is one."""
        return f"{self.id}-brushed"

    @property
    def measures(self) -> list[Input]:
        """The pickers of x, y and colour."""
        return [Input(f"{self.id}-{part}", "value") for part in ("x", "y", "colour")]

    def layout(
        self,
        desk: Desk,
        x: str = "support",
        y: str = "confidence",
        colour: str = "lift",
        height: int | str = 330,
        log_x: bool = False,
    ) -> Component:
        colourings = {name: colouring.label for name, colouring in COLOURINGS.items()}
        switches = [{"label": "Log X", "value": "x"}, {"label": "Log Y", "value": "y"}]
        switches += [{"label": "Five measures", "value": "five"}] if self.brush else []
        return box(
            "rule-plot",
            dcc.Store(self.brushed, data={}) if self.brush else None,
            box(
                "plot-controls",
                field("X", measure_picker(desk, f"{self.id}-x", x), class_name="inline"),
                field("Y", measure_picker(desk, f"{self.id}-y", y), class_name="inline"),
                field(
                    "Colour",
                    measure_picker(desk, f"{self.id}-colour", colour, colourings),
                    class_name="inline",
                ),
                dbc.Checklist(
                    switches,
                    ["x"] if log_x else [],
                    id=f"{self.id}-switches",
                    class_name="segments",
                    input_class_name="btn-check",
                    persistence=desk.study.id,
                    persistence_type="session",
                ),
            ),
            graph(self.id, height, brush=self.brush),
            html.P(id=f"{self.id}-caption", className="caption"),
        )

    def wire(self, ui: Wiring) -> None:
        controls = [Input(self.scope, "data"), *self.measures, Input(f"{self.id}-switches", "value")]
        # Drawing again drops the brush, so a plot that has one ignores changes to the queue.
        stamps = [FOCUS_CHANGED] if self.brush else [FOCUS_CHANGED, REVIEW_CHANGED]
        outputs = [Output(self.id, "figure"), Output(f"{self.id}-caption", "children")]
        ui.draw(self._draw, outputs, *controls, *_current(self.also_sets), when=stamps)
        _open_on_click(ui, self.id, self.scope, self.also_sets, ordered=False)
        if self.brush:
            drawn = [Input(self.id, "selectedData"), State(self.id, "id")]
            ui.in_browser("brush", Output(self.brushed, "data"), *controls, *stamps, *drawn, at_first=True)

    def _draw(
        self,
        desk: Desk,
        scope: Scope,
        x: str,
        y: str,
        colour: str,
        switches: list[str],
        current: str | None = None,
    ) -> tuple[go.Figure, str]:
        excerpt = desk.excerpt(scope)
        if not len(excerpt):
            return blank(self.advice), ""
        if {x, y} & set(SUBJECTIVE) and not excerpt.columns.knowledge:
            return blank(_NO_KNOWLEDGE), ""
        axes = Axes(x, y, "x" in switches, "y" in switches)
        linked = [replace(axes, y=measure) for measure in FIVE_MEASURES] if "five" in switches else []
        colours = COLOURINGS[colour].groups(desk, excerpt) if colour in COLOURINGS else colour
        figure, caption = scatter(excerpt, [axes, *linked], colours, _place_of(excerpt, current))
        figure.update_layout(dragmode="lasso" if self.brush else False)
        notes = [caption or _HOW_TO_BRUSH * self.brush, *_meanings(desk, [x, y, colour])]
        return figure, " ".join(filter(None, notes))


@dataclass(frozen=True)
class RuleBars:
    """Compares the first rules of the ``Scope`` in the store ``scope`` on a few measures."""

    id: str
    scope: str
    also_sets: str = ""

    def layout(self, desk: Desk, measures: Sequence[str] = ("confidence", "lift")) -> Component:
        picker = measure_picker(desk, f"{self.id}-measures", list(measures))
        return box(
            "rule-plot",
            box("plot-controls", field("Measures", picker, class_name="inline")),
            graph(self.id, 160),
            html.P(id=f"{self.id}-caption", className="caption"),
        )

    def wire(self, ui: Wiring) -> None:
        outputs = [
            Output(self.id, "figure"),
            Output(self.id, "style"),
            Output(f"{self.id}-caption", "children"),
        ]
        controls = [Input(self.scope, "data"), Input(f"{self.id}-measures", "value")]
        ui.draw(
            _draw_bars, outputs, *controls, *_current(self.also_sets), when=[FOCUS_CHANGED, REVIEW_CHANGED]
        )
        _open_on_click(ui, self.id, self.scope, self.also_sets, ordered=True)


def _meanings(desk: Desk, measures: Sequence[str]) -> list[str]:
    """An expert may never have met these measures, and a touch screen has no hover to explain them."""
    unknown = (
        [] if desk.is_analyst else [MEASURES[name] for name in dict.fromkeys(measures) if name in MEASURES]
    )
    return [f"{measure.label}: {measure.meaning}" for measure in unknown]


def _current(store: str) -> list[Input]:
    return [Input(store, "data")] if store else []


def _place_of(excerpt: Excerpt, handle: str | None) -> int | None:
    place = int(excerpt.places([from_handle(handle)])[0]) if handle else -1
    return place if place >= 0 else None


def _ordered(desk: Desk, scope: Scope) -> Excerpt:
    return in_default_order(desk.excerpt(scope), scope)


def _draw_bars(
    desk: Desk, scope: Scope, measures: list[str], current: str | None = None
) -> tuple[go.Figure, dict[str, int], str]:
    excerpt = _ordered(desk, scope)
    notes = [
        f"The strongest {MAX_RULE_BARS} of {len(excerpt):,} rules." * (len(excerpt) > MAX_RULE_BARS),
        f"The first {_MAX_BAR_MEASURES} measures are shown." * (len(measures) > _MAX_BAR_MEASURES),
        *_meanings(desk, measures[:_MAX_BAR_MEASURES]),
    ]
    height = 40 + 26 * max(4, min(len(excerpt), MAX_RULE_BARS))
    figure = rule_bars(excerpt, measures[:_MAX_BAR_MEASURES], _place_of(excerpt, current))
    return figure, {"height": height}, " ".join(filter(None, notes))


def _open_on_click(ui: Wiring, graph_id: str, scope_id: str, also_sets: str, *, ordered: bool) -> None:
    stores = [store for store in (INSPECTED, also_sets) if store]

    def open_rule(desk: Desk, clicked: dict[str, Any], scope: Scope) -> None:
        excerpt = _ordered(desk, scope) if ordered else desk.excerpt(scope)
        place = clicked["points"][0].get("customdata")
        if isinstance(place, int) and 0 <= place < len(excerpt):
            for store in stores:
                set_props(store, {"data": to_handle(excerpt.rule(place).key)})

    ui.draw(open_rule, [], Input(graph_id, "clickData"), State(scope_id, "data"), at_first=False)
