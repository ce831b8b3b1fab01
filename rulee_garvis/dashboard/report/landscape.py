"""Where the interesting rules lie among all, by support and confidence. Positions run from 0 to 1."""

import math
from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.study.columns import Columns, Excerpt

_GRID = (160, 60)  # rules that fall in one cell share a dot, so the file stays small
_MOST_NUMBERED = 30


class Landscape(NamedTuple):
    others: list[tuple[float, float]]
    marked: list[tuple[int | None, float, float]]  # with its number in the report, if there is room
    ticks: list[tuple[float, str]]


def landscape(every: Columns, interesting: Excerpt) -> Landscape | None:
    """Support is on a log axis. None if no interesting rule occurs in the data."""
    found = np.flatnonzero(interesting["support"] > 0)
    if not len(found):
        return None
    occurs = every["support"] > 0
    support, confidence = every["support"][occurs], every["confidence"][occurs]
    marked_support = interesting["support"][found]
    both = np.concatenate([support, marked_support])
    low, high = math.log10(both.min()) - 0.1, math.log10(both.max()) + 0.1

    def across(values: FloatArray) -> FloatArray:
        return np.asarray((np.log10(values) - low) / (high - low))

    taken = np.zeros(np.add(_GRID, 1), bool)
    taken[np.rint(across(support) * _GRID[0]).astype(int), np.rint(confidence * _GRID[1]).astype(int)] = True
    numbers = [place + 1 if place < _MOST_NUMBERED else None for place in found.tolist()]
    steps = (1,) if high - low > 3 else (1, 2, 5) if high - low > 0.7 else (1, 1.5, 2, 3, 5, 7)
    ticks = np.array([step * 10.0**power for power in range(math.floor(low), 1) for step in steps])
    return Landscape(
        [(x, y) for x, y in (np.argwhere(taken) / _GRID).tolist()],
        list(zip(numbers, across(marked_support), interesting["confidence"][found], strict=True)),
        [
            (x, f"{100 * tick:g}%")
            for x, tick in zip(across(ticks), ticks, strict=True)
            if 0 <= x <= 1 >= tick
        ],
    )
