"""The dashboard's pictures as plain Plotly figures, for notebooks and scripts."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rulee_garvis.dashboard.figures.matrix import Matrix
from rulee_garvis.dashboard.figures.parallel import MAX_AXES, parallel
from rulee_garvis.dashboard.figures.theme import blank
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import values
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.study.columns import Columns, Excerpt
from rulee_garvis.study.memo import Memo


def plot_matrix(rules: RuleSet, *, measure: str = "lift", size: str = "support") -> go.Figure:
    """Groups of left sides against right sides. ``measure`` ranks and colours the rules."""
    ranked = _ranked(rules, measure, size)
    if not len(ranked):
        return blank("No rules.")
    matrix = Matrix.of(ranked)
    return _captioned(matrix.figure(measure, size), matrix.caption())


def plot_parallel(
    rules: RuleSet,
    measures: Sequence[str] = ("support", "confidence", "lift"),
    *,
    measure: str = "lift",
    top: int = 100,
) -> go.Figure:
    """Parallel coordinates over ``measures``, for the ``top`` rules by ``measure``."""
    if isinstance(measures, str) or not 2 <= len(measures) <= MAX_AXES or top < 1:
        raise InputError(f"Give a list of 2 to {MAX_AXES} measures, and a top of at least 1.")
    shown = _ranked(rules, measure, *measures).take(slice(top))
    if not len(shown):
        return blank("No rules.")
    return _captioned(parallel(shown, measures, measure), f"{len(shown):,} of {len(rules):,} rules.")


def _ranked(rules: RuleSet, measure: str, *others: str) -> Excerpt:
    for name in (measure, *others):
        values(rules, name)  # refuses a measure that these rules lack
    return Excerpt(Columns(rules, (), Memo(1)), np.arange(len(rules))).sorted_by(measure)


def _captioned(figure: go.Figure, caption: str) -> go.Figure:
    title = {"text": caption, "font": {"size": 12}, "x": 0.01, "y": 0.015}
    return go.Figure(figure.to_dict()).update_layout(title=title, margin_b=32, height=600)
