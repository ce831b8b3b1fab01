"""The grouped matrix, whose groups open to their rules."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import plotly.graph_objects as go
from dash import Input, Output, State, dcc, html, set_props
from pydantic import Field, NonNegativeInt

from rulee_garvis.dashboard.components.controls import box, button, menu, menu_item
from rulee_garvis.dashboard.components.pictures import parts
from rulee_garvis.dashboard.figures.matrix import Matrix
from rulee_garvis.dashboard.figures.theme import blank, graph
from rulee_garvis.dashboard.wiring import FOCUS_CHANGED, INSPECTED, REVIEW_CHANGED, Attributes, Wiring, sets
from rulee_garvis.engine.measures import resolve
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import to_handle
from rulee_garvis.study.scope import Scope

_GRAPH, _SIZE, _POSITION = "matrix", "matrix-size", "matrix-position"
_HEAD, _LIST = "matrix-head", "matrix-list"

Cell = tuple[NonNegativeInt, NonNegativeInt]


@dataclass(frozen=True)
class Position:
    """The groups that were opened, one within another, and the bubble that was clicked there."""

    measure: str = ""  # another ranking makes other groups
    path: Annotated[tuple[NonNegativeInt, ...], Field(max_length=50)] = ()
    cell: Cell | None = None


def controls(desk: Desk) -> list[Any]:
    return [parts.measure_field(desk, "Size", _SIZE, "support")]


def layout() -> list[Any]:
    return [
        dcc.Store(_POSITION, data={}),
        html.Div(id=_HEAD),
        graph(_GRAPH, parts.HEIGHT),
        html.Div(id=_LIST),
    ]


def _matrix(desk: Desk, ranked: Excerpt, path: tuple[int, ...]) -> Matrix:
    """The matrix of the group at ``path``, or of as much of the path as there still is."""

    def build() -> Matrix:
        if not path:
            return Matrix.of(ranked)
        outer = _matrix(desk, ranked, path[:-1])
        places = outer.cells.in_row(path[-1])
        return Matrix.of(outer.ranked.take(places)) if len(places) else outer

    return desk.contents.large.get(("matrix", ranked, path), build)


def _under(measure: str, position: Position) -> Position:
    return position if position.measure == measure else Position(measure)


def _goes(measure: str, path: tuple[int, ...]) -> Attributes:
    return sets({_POSITION: {"data": asdict(Position(measure, path))}})


def _draw(
    desk: Desk, scope: Scope, measure: str, position: Position, size: str
) -> tuple[go.Figure, Any, Any]:
    ranked, position = desk.excerpt(scope).sorted_by(measure), _under(measure, position)
    if not len(ranked):
        return blank("No rules are left."), None, None
    matrix = _matrix(desk, ranked, position.path)
    return matrix.figure(measure, size), _head(matrix, position, size), _listing(matrix, position)


def _head(matrix: Matrix, position: Position, size: str) -> Any:
    groups = [
        menu_item(name, _goes(position.measure, (*position.path, row)))
        for row, name in enumerate(matrix.row_names)
        if matrix.cells.n_left_sides[row] > 1
    ]
    caption = (
        f"{'In this group, ' * bool(position.path)}{matrix.caption()} "
        f"Larger is more {resolve(size).label.lower()}."
    )
    caption += " Left sides that lead to the same things share a row." * bool(groups)
    back = button("Back", _goes(position.measure, position.path[:-1]), symbol="arrow-left")
    return box(
        "row-of top",
        html.P(caption, className="caption grow", role="status"),
        back if position.path else None,
        menu("Open a group", *groups) if groups else None,
    )


def _listing(matrix: Matrix, position: Position) -> Any:
    if position.cell is None or not len(places := matrix.cells.in_row(*position.cell)):
        return parts.rule_list("In this picture", matrix.ranked.take(matrix.cells.places), position.measure)
    row, column = position.cell
    opening = button("Open this group", _goes(position.measure, (*position.path, row)), symbol="zoom-in")
    return parts.rule_list(
        f"{matrix.row_names[row]} ⇒ {matrix.column_names[column]}",
        matrix.ranked.take(places),
        position.measure,
        opening if matrix.cells.n_left_sides[row] > 1 else None,
    )


def _open(desk: Desk, clicked: dict[str, Any], scope: Scope, measure: str, position: Position) -> None:
    """List a bubble's rules, and inspect the best of them."""
    ranked, path = desk.excerpt(scope).sorted_by(measure), _under(measure, position).path
    match clicked["points"][0].get("customdata"):
        case [int(row), int(column)] if len(ranked):
            matrix = _matrix(desk, ranked, path)
            for place in matrix.cells.in_row(row, column)[:1]:
                set_props(_POSITION, {"data": asdict(Position(measure, path, (row, column)))})
                set_props(INSPECTED, {"data": to_handle(matrix.ranked.rule(place).key)})


def wire(ui: Wiring) -> None:
    outputs = [Output(_GRAPH, "figure"), Output(_HEAD, "children"), Output(_LIST, "children")]
    pickers = [parts.SCOPE, parts.RANKING, Input(_POSITION, "data")]
    ui.draw(_draw, outputs, *pickers, Input(_SIZE, "value"), when=[FOCUS_CHANGED, REVIEW_CHANGED])
    drawn = [State(picker.component_id, picker.component_property) for picker in pickers]
    ui.draw(_open, [], Input(_GRAPH, "clickData"), *drawn, at_first=False)
