"""Where values sit along a plot's axis, and which points lie inside a drawn outline."""

from dataclasses import dataclass

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray
from rulee_garvis.engine.compiled import kernel

_PIN_GAP = 0.08  # of the axis's span, between the last ordinary value and a pinned edge


@dataclass(frozen=True, eq=False)
class Axis:
    """Positions are linear on screen: logarithms on a log axis. Undefined values have none (NaN).

    What the axis cannot place (infinities, and on a log axis anything at or below 0) is pinned to an edge.
    """

    positions: FloatArray
    log: bool
    low: float
    high: float
    low_pin: float | None
    high_pin: float | None
    empty: bool  # no value lies between the pins

    @property
    def pinned(self) -> bool:
        return self.low_pin is not None or self.high_pin is not None

    @property
    def extent(self) -> tuple[float, float]:
        low = self.low if self.low_pin is None else self.low_pin
        high = self.high if self.high_pin is None else self.high_pin
        margin = (high - low or abs(high) or 1.0) * 0.04
        return low - margin, high + margin


def place(values: FloatArray, *, log: bool = False) -> Axis:
    if log:
        with np.errstate(divide="ignore"):
            values = np.log10(np.maximum(values, 0))
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    gap = (high - low or abs(high) or 1.0) * _PIN_GAP
    low_pin = low - gap if (values == -np.inf).any() else None
    high_pin = high + gap if (values == np.inf).any() else None
    return Axis(values.clip(low - gap, high + gap), log, low, high, low_pin, high_pin, not len(finite))


def inside(x: FloatArray, y: FloatArray, outline_x: FloatArray, outline_y: FloatArray) -> BoolArray:
    """Which points lie within the closed outline, by the even-odd rule."""
    in_bounds: BoolArray = (x >= outline_x.min()) & (x <= outline_x.max())
    in_bounds &= (y >= outline_y.min()) & (y <= outline_y.max())
    in_bounds[in_bounds] = _crosses_odd_times(x[in_bounds], y[in_bounds], outline_x, outline_y)
    return in_bounds


@kernel
def _crosses_odd_times(x: FloatArray, y: FloatArray, corner_x: FloatArray, corner_y: FloatArray) -> BoolArray:
    odd = np.zeros(len(x), np.bool_)
    for corner in range(len(corner_x)):
        x0, y0, x1, y1 = corner_x[corner - 1], corner_y[corner - 1], corner_x[corner], corner_y[corner]
        if y0 != y1:
            slope = (x1 - x0) / (y1 - y0)
            for point in range(len(x)):
                spans = (y0 > y[point]) != (y1 > y[point])
                odd[point] ^= spans & (x[point] < x0 + slope * (y[point] - y0))
    return odd
