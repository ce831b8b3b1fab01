"""A description of some rules that is small enough for the browser to hold."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, FiniteFloat

from rulee_garvis.engine.arrays import BoolArray
from rulee_garvis.engine.brushing import inside, place
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.filters import Range

Corners = Annotated[tuple[tuple[FiniteFloat, FiniteFloat], ...], Field(min_length=3, max_length=10_000)]


@dataclass(frozen=True)
class Axes:
    x: str = "support"
    y: str = "confidence"
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Outline:
    """A shape drawn on a plot. Its corners are positions along the axes, so logarithms on a log axis."""

    axes: Axes
    corners: Corners

    def mask(self, plotted: Excerpt) -> BoolArray:
        x = place(plotted[self.axes.x], log=self.axes.log_x)
        y = place(plotted[self.axes.y], log=self.axes.log_y)
        outline_x, outline_y = np.array(self.corners, float).T.copy()
        return inside(x.positions, y.positions, outline_x, outline_y)


@dataclass(frozen=True)
class InClusters:
    """Some clusters of a ``Grouping``, or without ``numbers`` every rule that it grouped."""

    grouping: str
    numbers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Scope:
    """Starts from ``base``, then narrows by each other field in turn."""

    base: Literal["all", "focus", "removed", "queue", "judged", "interesting"] = "focus"
    against: str | None = None  # for subjective measures; the focus set's choice by default
    unjudged: bool = False
    ranges: tuple[Range, ...] = ()
    clusters: InClusters | None = None
    brush: tuple[Outline, ...] = ()
    ticked: tuple[str, ...] = ()  # handles
    ranked_by: str = ""  # the measure that orders a table until its reader sorts it
