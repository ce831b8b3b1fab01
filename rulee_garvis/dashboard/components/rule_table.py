"""A sortable table of any number of rules, with their measures and verdicts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from rulee_garvis.dashboard.components import pictures
from rulee_garvis.dashboard.components.controls import box, button
from rulee_garvis.dashboard.components.export_menu import export_menu
from rulee_garvis.dashboard.components.rule_grid import (
    BlockRequest,
    RuleGrid,
    number_column,
    rule_cells,
    side_columns,
)
from rulee_garvis.dashboard.components.verdict import send_to_review
from rulee_garvis.dashboard.palette import CLASS_LOOKS
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, REVIEW_CHANGED, Wiring, does
from rulee_garvis.dashboard.words import counted, number
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import Origin
from rulee_garvis.study.scope import Scope

_USUAL_MEASURES = ("support", "confidence", "lift")


@dataclass(frozen=True)
class RuleTable:
    """Shows the ``Scope`` in the store ``scope``, with the measures in the store ``measures``."""

    id: str
    scope: str
    origin: Origin | None = "objective"  # of the rules sent to review from here; None offers no sending
    judging: bool = False  # each row has the class buttons
    also_sets: str = ""  # a store that takes a clicked rule's handle, besides the inspector's

    @property
    def measures(self) -> str:
        return f"{self.id}-measures"

    @property
    def chosen(self) -> str:
        """A store: the scope, narrowed to the ticked rules if there are any."""
        return f"{self.id}-chosen"

    @property
    def _grid(self) -> RuleGrid:
        return RuleGrid(self.id, self.also_sets)

    def layout(
        self, measures: Sequence[str] = _USUAL_MEASURES, height: int = 380, tools: Sequence[Any] = ()
    ) -> Component:
        reads = {"scope": f"{self.chosen}.data"}
        send = self.origin and button(
            "Send to review",
            does(send_to_review, reads=reads, origin=self.origin),
            look="primary",
            id=f"{self.id}-send",
            disabled=True,
        )
        return box(
            "rule-table",
            dcc.Store(self.measures, data=list(measures)),
            dcc.Store(self.chosen),
            box(
                "table-head",
                html.Span(id=f"{self.id}-count", className="grow", role="status"),
                *tools,
                pictures.opener(self.chosen),
                export_menu(reads | {"measures": f"{self.measures}.data"}),
                send,
            ),
            self._grid.layout(self._columns(measures), height, ticking=True),
        )

    def _columns(self, measures: Sequence[str]) -> list[dict[str, Any]]:
        looks = {name: look._asdict() for name, look in CLASS_LOOKS.items()}
        return [
            *side_columns(),
            *(number_column(each.name, each.label, each.meaning) for each in map(resolve, measures)),
            {
                "field": "verdict",
                "headerName": "Verdict",
                "cellRenderer": "Verdict",
                "cellRendererParams": {
                    "looks": looks,
                    "judging": self.judging,
                    "origin": self.origin or "objective",
                },
                "cellDataType": False,
                "width": 212 if self.judging else 84,
                "resizable": False,
                "pinned": "right" if self.judging else None,  # in reach on a narrow screen
            },
        ]

    def wire(self, ui: Wiring) -> None:
        scope, measures = Input(self.scope, "data"), Input(self.measures, "data")
        grid = State(self.id, "id", allow_optional=True)  # its scope and the stamps outlive the table
        self._grid.wire(ui, _block, State(self.scope, "data"), State(self.measures, "data"))
        ui.draw(self._new_columns, Output(self.id, "columnDefs"), measures, at_first=False)
        ui.in_browser("reloadRows", scope, Input(self.measures, "data", allow_optional=True), grid)
        ui.in_browser("refreshRows", FOCUS_CHANGED, REVIEW_CHANGED, grid)
        ui.in_browser(
            "chooseRows", Output(self.chosen, "data"), scope, Input(self.id, "selectedRows"), at_first=True
        )
        heading = [Output(f"{self.id}-count", "children")]
        heading += [Output(f"{self.id}-send", "disabled")] if self.origin else []
        ui.draw(self._heading, heading, Input(self.chosen, "data"), when=[FOCUS_CHANGED, REVIEW_CHANGED])

    def _new_columns(self, _desk: Desk, measures: list[str]) -> list[dict[str, Any]]:
        return self._columns(measures)

    def _heading(self, desk: Desk, scope: Scope) -> list[Any]:
        size = len(desk.excerpt(scope))
        how = " ticked" if scope.ticked else " brushed" if scope.brush else ""
        heading = html.Strong(counted(size, "rule") + how)
        return [heading, not size] if self.origin else [heading]


def _block(desk: Desk, request: BlockRequest, scope: Scope, measures: list[str]) -> dict[str, Any]:
    excerpt = desk.excerpt(scope)
    if request.order:
        excerpt = excerpt.sorted_by(*request.order)
    elif scope.base != "queue":
        excerpt = in_default_order(excerpt, scope)
    block = excerpt.take(request.rows)
    return {
        "rowData": _rows(desk, block, [resolve(name).name for name in measures]),
        "rowCount": len(excerpt),
    }


def in_default_order(excerpt: Excerpt, scope: Scope) -> Excerpt:
    """By the measure that was asked about, if any, and then by lift."""
    by_lift = excerpt.sorted_by("lift")
    measure = scope.ranges[0].measure if scope.ranges else scope.ranked_by
    return by_lift.sorted_by(measure) if measure else by_lift


def _rows(desk: Desk, block: Excerpt, measures: list[str]) -> list[dict[str, Any]]:
    values = {name: block[name] for name in measures}
    rows = []
    for place, rule in enumerate(block.rules()):
        judgement = desk.judgements.get(rule.key)
        verdict = {
            "classes": judgement.classes if judgement else (),
            "interesting": bool(judgement and judgement.interesting),
            "queued": rule.key in desk.queue,
        }
        cells = {name: number(column[place], name) for name, column in values.items()}
        rows.append({**rule_cells(rule), "verdict": verdict, **cells})
    return rows


def scope_store(store_id: str, scope: Scope) -> Component:
    return dcc.Store(store_id, data=asdict(scope))
