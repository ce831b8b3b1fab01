"""The grouped matrix: left sides down, right sides across, and a bubble where they meet."""

from dataclasses import dataclass
from typing import Any, Self

import plotly.graph_objects as go

from rulee_garvis.dashboard.figures import shading
from rulee_garvis.dashboard.figures.theme import figure, text
from rulee_garvis.dashboard.palette import INK
from rulee_garvis.dashboard.words import counted, number
from rulee_garvis.engine.grouped_matrix import GroupedMatrix, grouped_matrix
from rulee_garvis.engine.measures import resolve
from rulee_garvis.engine.rules import written
from rulee_garvis.study.columns import Excerpt

MAX_MATRIX_RULES = 200_000
_NAMED_IN_A_GROUP = 2


@dataclass(frozen=True, eq=False)
class Matrix:
    ranked: Excerpt
    cells: GroupedMatrix
    row_names: list[str]
    column_names: list[str]

    @classmethod
    def of(cls, ranked: Excerpt) -> Self:
        """``ranked`` holds at least one rule, best first."""
        rules, rows = ranked.columns.rules, ranked.rows[:MAX_MATRIX_RULES]
        cells = grouped_matrix(rules.lhs.take(rows), rules.rhs.take(rows))
        row_names = [_row_name(ranked, cells, row) for row in range(len(cells.n_left_sides))]
        best = [ranked.rule(cells.in_column(column)[0]) for column in range(cells.columns.max() + 1)]
        return cls(ranked, cells, row_names, [written((), rule.rhs) for rule in best])

    def caption(self) -> str:
        shown, right_sides = len(self.cells.places), self.cells.n_right_sides
        if shown == len(self.ranked):
            return f"{counted(shown, 'rule')}."
        reasons = [
            f"the best {MAX_MATRIX_RULES:,}" * (len(self.ranked) > MAX_MATRIX_RULES),
            f"those with the best and commonest {len(self.column_names)} of {right_sides:,} right sides"
            * (right_sides > len(self.column_names)),
        ]
        return f"{shown:,} of {len(self.ranked):,} rules: {', and of them '.join(filter(None, reasons))}."

    def figure(self, colour: str, size: str) -> go.Figure:
        """``customdata`` is a bubble's row and column."""
        cells = self.cells.medians(self.ranked[colour])
        shades, sizes = cells["median"].to_numpy(), self.cells.medians(self.ranked[size])["median"].to_numpy()
        rows, columns = cells["row"].tolist(), cells["column"].tolist()
        tips = [
            f"{text(self.row_names[row], 90)}<br>⇒ {text(self.column_names[column], 90)}<br>"
            + (f"The median of {n_rules:,} rules:<br>" if n_rules > 1 else "")
            + f"{resolve(colour).label} {number(shade, colour)} · {resolve(size).label} {number(area, size)}"
            for row, column, n_rules, shade, area in zip(
                rows, columns, cells["size"], shades, sizes, strict=True
            )
        ]
        bubbles = {
            "type": "scatter",
            "mode": "markers",
            "x": columns,
            "y": rows,
            "customdata": [list(cell) for cell in zip(rows, columns, strict=True)],
            "hovertext": tips,
            "hovertemplate": "%{hovertext}<extra></extra>",
            "marker": {
                "color": shading.colours(shades, colour),
                "size": shading.diameters(sizes, 8, 20),
                "opacity": 1,
            },
        }
        across = {"side": "top", "tickangle": -55, "range": [-0.6, len(self.column_names) - 0.4]}
        return figure(
            [bubbles, *shading.colour_key(shades, colour)],
            xaxis=_named_axis(self.column_names, 22) | across,
            yaxis=_named_axis(self.row_names, 42) | {"range": [len(self.row_names) - 0.4, -0.6]},
            showlegend=False,
            dragmode=False,
            hovermode="closest",
        )


def _row_name(ranked: Excerpt, cells: GroupedMatrix, row: int) -> str:
    if cells.n_left_sides[row] == 1:
        return written(ranked.rule(cells.in_row(row)[0]).lhs, ())
    nodes = cells.typical_nodes(row)
    names = ", ".join(ranked.columns.rules.nodes.names[node] for node in nodes[:_NAMED_IN_A_GROUP])
    return f"Group of {cells.n_left_sides[row]:,}: {names}{', …' * (len(nodes) > _NAMED_IN_A_GROUP)}"


def _named_axis(names: list[str], width: int) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [text(name, width) for name in names],
        "tickfont": {"color": INK},
        "ticklabelstandoff": 4,
        "fixedrange": True,
    }
