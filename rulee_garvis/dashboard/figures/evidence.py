"""Pictures of the evidence: one rule's mosaic, its confidence by group, and rules before and after."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.theme import figure, text
from rulee_garvis.dashboard.palette import ACCENT, FAINT, INK, MUTED, Look
from rulee_garvis.dashboard.words import percent
from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.comparing import Answer

VERDICT_LOOKS = {
    "held": Look("Held", "No significant change, and enough baskets to say so", "#009e73", "check-lg"),
    "strengthened": Look("Strengthened", "A significant rise", "#0072b2", "arrow-up", "triangle-up"),
    "weakened": Look("Weakened", "A significant fall", "#e69f00", "arrow-down", "triangle-down"),
    "vanished": Look("Vanished", "A significant fall, to no association", "#d55e00", "x-lg", "x"),
    "too few baskets": Look(
        "Too few baskets",
        "No significant change, but too few to confirm it",
        "#8b93a5",
        "question",
        "circle-open",
    ),
    "absent": Look("Absent", "One of its sides is in no basket there", FAINT, "dash", "square-open"),
    "only here": Look(
        "Only here", "One of its sides is in none of the other baskets", MUTED, "plus", "diamond-open"
    ),
}
POINTS_A_VERDICT = 1_000
_NARROWEST = 0.03  # of the mosaic's width
_TINT = "#aebaea"
_MAX_TICKS = 4
_SHARE_AXIS = {"tickformat": ".0%", "rangemode": "tozero", "fixedrange": True}


def mosaic(rule: Rule) -> tuple[go.Figure, bool]:
    """The four cells of a rule's table, by area; and whether a column had to be widened to be seen."""
    sizes = [rule.lhs_count, rule.n_baskets - rule.lhs_count]
    hits = [rule.count, rule.rhs_count - rule.count]
    true_width = sizes[0] / rule.n_baskets
    width = min(max(true_width, _NARROWEST), 1 - _NARROWEST) if all(sizes) else true_width
    shares = [hit / max(size, 1) for hit, size in zip(hits, sizes, strict=True)]
    columns = {"type": "bar", "x": [0, width + 0.01], "width": [width, 1 - width], "offset": 0}
    names = ["These baskets", "The rest"]

    def cells(counts: list[int], colours: list[str], words: str) -> dict[str, Any]:
        return columns | {
            "y": [count / max(size, 1) for count, size in zip(counts, sizes, strict=True)],
            "marker": {"color": colours, "line": {"color": "white", "width": 1}},
            "hovertext": [f"{name}: {count:,} {words}" for name, count in zip(names, counts, strict=True)],
            "hoverinfo": "text",
        }

    misses = [size - hit for hit, size in zip(hits, sizes, strict=True)]
    labels = [
        {
            "text": f"{name}<br><b>{percent(share)}</b> of {size:,}",
            "x": edge,
            "xanchor": align,
            "align": align,
        }
        | {"xref": "paper", "yref": "paper", "y": 0, "yanchor": "top", "showarrow": False}
        for name, share, size, edge, align in zip(
            names, shares, sizes, (0, 1), ("left", "right"), strict=True
        )
    ]
    drawing = figure(
        [cells(hits, [ACCENT, _TINT], "hold the right side"), cells(misses, [FAINT, "#e4e7ee"], "lack it")],
        barmode="stack",
        showlegend=False,
        dragmode=False,
        annotations=labels,
        xaxis={"visible": False, "range": [0, 1.01]},
        yaxis={"visible": False, "range": [0, 1]},
        margin={"l": 0, "r": 0, "t": 4, "b": 36},
    )
    return drawing, width != true_width


def by_group(table: pd.DataFrame, overall: float, *, over_time: bool) -> go.Figure:
    """Confidence with its interval for each row of ``rule_by_group``: along a line in time, or in a list."""
    share, place = ("y", "x") if over_time else ("x", "y")
    labels, confidence = table["group"].tolist(), table["confidence"].to_numpy()
    trace = {
        "type": "scatter",
        "mode": "lines+markers" if over_time else "markers",
        "line": {"width": 1.5},
        "marker": {"size": 7 if len(table) < 40 else 3},
        share: confidence,
        place: np.arange(len(table)),
        f"error_{share}": {
            "array": table["confidence_high"].to_numpy() - confidence,
            "arrayminus": confidence - table["confidence_low"].to_numpy(),
            "color": _TINT,
            "thickness": 1.5,
            "width": 0,
        },
        "hovertext": [
            f"{text(label, 60)}<br>{count:,} of {out_of:,}"
            for label, count, out_of in zip(labels, table["count"], table["lhs_count"], strict=True)
        ],
        "hovertemplate": f"%{{hovertext}}: %{{{share}:.0%}}<extra></extra>",
        "cliponaxis": False,
    }
    ticks = list(range(0, len(labels), -(-len(labels) // _MAX_TICKS) if over_time else 1))
    span = [-0.5, len(labels) - 0.5]
    places = {
        "tickvals": ticks,
        "ticktext": [text(labels[tick].removeprefix("week of "), 16) for tick in ticks],
        "range": span if over_time else span[::-1],
        "showgrid": False,
        "tickangle": 0,
        "tickfont": {"size": 10},
    }
    line = {"type": "line", f"{share}0": overall, f"{share}1": overall, f"{place}0": 0, f"{place}1": 1}
    line |= {f"{place}ref": "paper", "line": {"color": MUTED, "width": 1, "dash": "dot"}}
    axes = {f"{share}axis": _SHARE_AXIS, f"{place}axis": places}
    return figure([trace], **axes, shapes=[line], dragmode=False, margin={"t": 8, "l": 0})


def before_and_after(answer: Answer, verdict: str, names: tuple[str, str]) -> tuple[go.Figure, int]:
    """Each rule's two confidences, and how many rules are drawn. ``customdata`` is a rule's place."""
    before, after = answer["confidence_before"], answer["confidence_after"]
    codes, defined = answer["outcome"], ~np.isnan(before + after)
    traces = []
    for code, (name, look) in reversed(list(enumerate(VERDICT_LOOKS.items()))):
        places: IntArray = np.flatnonzero(defined & (codes == code))
        if len(places) and verdict in ("", name):
            places = places[np.linspace(0, len(places) - 1, min(len(places), POINTS_A_VERDICT)).astype(int)]
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": look.label,
                    "legendrank": code,
                    "x": before[places],
                    "y": after[places],
                    "customdata": places.astype(np.int32),
                    "text": [text(str(answer.excerpt.rule(place)), 110) for place in places.tolist()],
                    "marker": {"color": look.colour, "symbol": look.symbol, "size": 7, "opacity": 0.75},
                    "hovertemplate": "<b>%{text}</b><br>%{x:.0%} to %{y:.0%}<extra></extra>",
                }
            )
    across, up = (
        {"title": {"text": f"Confidence in {text(name, 28)}"}, "tickformat": ".0%", "range": [-0.04, 1.04]}
        for name in names
    )
    no_change = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "layer": "below"}
    no_change |= {"line": {"color": INK, "width": 1, "dash": "dot"}}
    drawing = figure(
        traces,
        xaxis=across,
        yaxis=up,
        shapes=[no_change],
        showlegend=True,
        dragmode=False,
        hovermode="closest",
    )
    return drawing, sum(len(trace["x"]) for trace in traces)
