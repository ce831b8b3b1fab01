"""Where the network's items and rules go: related ones close, none overlapping, and the same each time.

Points and sizes are complex numbers, x + yi, in pixels. Cytoscape's own layouts start at random, and pile up
the items that many rules share.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

Points = NDArray[np.complex128]

_STEP = 4  # pixels between the places that are tried
_LEAST_HEIGHT, _ASPECT = 340, 1.6
_ROOM = 3.6  # the picture's area, over that of its nodes
_ITEM_GAP, _DOT_GAP = 22, 5
_ROUNDS, _MOST_PAIRS = 150, 10**7  # hundreds of items get fewer rounds
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def place(rules: Sequence[Sequence[int]], labels: Points, dots: Points) -> tuple[Points, Points]:
    """The centres of the items and of the rules, given their sizes. Each rule lists its items' numbers."""
    sizes = np.r_[labels, dots]
    height = max(_LEAST_HEIGHT, np.sqrt(_ROOM * (sizes.real * sizes.imag).sum() / _ASPECT))
    canvas = _Canvas(complex(_ASPECT * height, height))
    spread = _untangled(rules, len(labels))
    wanted = _stretched(spread.real, canvas.size.real) + 1j * _stretched(spread.imag, canvas.size.imag)
    items = np.zeros_like(labels)
    for item in np.argsort(-labels.real * labels.imag, kind="stable"):  # the hardest to fit go first
        items[item] = canvas.put(wanted[item], labels[item], _ITEM_GAP)
    among = [
        canvas.put(items[list(rule)].mean(), dot, _DOT_GAP) for rule, dot in zip(rules, dots, strict=True)
    ]
    return items, np.array(among)


def _untangled(rules: Sequence[Sequence[int]], n_items: int) -> Points:
    """Stress majorization, so that two items are about as far apart as the chain of rules between them."""
    linked = np.zeros((n_items, n_items))
    for rule in rules:
        linked[np.ix_(rule, rule)] = 1
    apart = shortest_path(linked, unweighted=True)
    apart[np.isinf(apart)] = apart[np.isfinite(apart)].max() + 0.5
    weights = np.divide(1, apart**2, out=np.zeros_like(apart), where=apart > 0)
    order = np.arange(n_items)
    points: Points = np.sqrt(order + 1) * np.exp(1j * _GOLDEN_ANGLE * order)
    solver, pulls = np.linalg.pinv(np.diag(weights.sum(1)) - weights, hermitian=True), weights * apart
    for _ in range(min(_ROUNDS, 5 + _MOST_PAIRS // n_items**2)):
        between = points[:, None] - points
        points = solver @ (between * (pulls / (np.abs(between) + 1e-9))).sum(1)
    points *= np.exp(-0.5j * np.angle((points**2).sum()))  # turned to lie on its long side
    backwards = points[rules[0][0]].real > points[rules[0][-1]].real
    return -points if backwards else points  # the first rule reads from left to right


def _stretched(values: NDArray[np.float64], length: float) -> NDArray[np.float64]:
    """Halfway to even spacing, or a few stray items would squeeze the rest into a corner."""
    if (reach := np.ptp(values)) < 1e-6:
        return np.full(len(values), length / 2)
    evenly = np.searchsorted(np.sort(values), values - 1e-6) / (len(values) - 1)
    return np.asarray(length * ((values - values.min()) / reach + evenly) / 2)


class _Canvas:
    def __init__(self, size: complex) -> None:
        self.size = size
        self._across, self._down = np.arange(0, size.real, _STEP), np.arange(0, size.imag, _STEP)
        self._taken: list[tuple[complex, complex]] = []

    def put(self, wanted: complex, size: complex, gap: float) -> complex:
        """The nearest place where a box of ``size`` is ``gap`` clear of those put before it."""
        distances = (self._across[:, None] - wanted.real) ** 2 + (self._down - wanted.imag) ** 2
        for centre, other in self._taken:
            reach = (size + other) / 2 + complex(gap, gap)
            low, high = (centre - reach) / _STEP, (centre + reach) / _STEP
            left, top = max(int(low.real), 0), max(int(low.imag), 0)
            distances[left : int(high.real) + 1, top : int(high.imag) + 1] = np.inf
        if np.isinf(distances.min()):
            self._down = np.arange(2.0 * len(self._down)) * _STEP
            return self.put(wanted, size, gap)
        column, row = np.unravel_index(distances.argmin(), distances.shape)
        found = complex(self._across[column], self._down[row])
        self._taken.append((found, size))
        return found
