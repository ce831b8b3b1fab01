"""The two-by-two tables of many rules, and the measures that take more than a line.

Each formula is rearranged so that its subtractions are of whole numbers, and so exact. A product of two
counts stays in int64, which holds it up to ``MAX_BASKETS``; a longer product goes on in floating point.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.engine.threads import map_chunks, spans

MAX_BASKETS = 2_000_000_000
_EXACT_IN_FLOAT = 2**53
_CHUNK_RULES = 2**15  # small enough for a formula's intermediate arrays to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Contingency:
    """Of ``n`` baskets, ``lhs`` hold the left side, ``rhs`` the right side and ``n11`` both."""

    n11: IntArray
    lhs: IntArray
    rhs: IntArray
    n: int

    @classmethod
    def of(cls, rules: RuleSet) -> "Contingency":
        counts = (rules.count, rules.lhs_count, rules.rhs_count)
        n11, lhs, rhs = (np.asarray(column, np.int64) for column in counts)
        return cls(n11, lhs, rhs, int(rules.n_baskets))

    def __getitem__(self, rows: slice | IntArray | BoolArray) -> "Contingency":
        return Contingency(self.n11[rows], self.lhs[rows], self.rhs[rows], self.n)

    @property
    def n10(self) -> IntArray:
        return self.lhs - self.n11

    @property
    def n01(self) -> IntArray:
        return self.rhs - self.n11

    @property
    def n00(self) -> IntArray:
        return self.not_lhs - self.n01

    @property
    def not_lhs(self) -> IntArray:
        return self.n - self.lhs

    @property
    def not_rhs(self) -> IntArray:
        return self.n - self.rhs

    @property
    def excess(self) -> IntArray:
        """N times the baskets that hold both sides beyond chance: 0 exactly when they are independent."""
        return self.n11 * self.n - self.lhs * self.rhs

    @property
    def mirrored(self) -> "Contingency":
        """The tables of B ⇒ A."""
        return Contingency(self.n11, self.rhs, self.lhs, self.n)

    @property
    def margin_product(self) -> FloatArray:
        return times(self.lhs * self.not_lhs, self.rhs * self.not_rhs)


Formula = Callable[[Contingency], NDArray[Any]]


def evaluate(formula: Formula, table: Contingency) -> FloatArray:
    """``formula`` for each table, on all cores. x/0 is infinite and 0/0 is NaN, without a warning."""
    results = np.empty(len(table.n11))

    def fill(rows: slice) -> None:
        with np.errstate(all="ignore"):
            results[rows] = formula(table[rows]) + 0.0  # which turns −0 into 0

    map_chunks(fill, spans(len(results), _CHUNK_RULES))
    return results


def times(first: IntArray, second: IntArray | int) -> FloatArray:
    """A product that may not fit in int64."""
    return np.asarray(np.multiply(first, second, dtype=np.float64))


def lift(table: Contingency) -> FloatArray:
    actual, expected = table.n11 * table.n, table.lhs * table.rhs
    # In lowest terms, a lift such as 1.1 is still a ratio of numbers that a float holds exactly.
    large = np.flatnonzero(np.maximum(actual, expected) > _EXACT_IN_FLOAT)
    common = np.gcd(actual[large], expected[large])
    actual[large] //= common
    expected[large] //= common
    return actual / expected


def _chance_disagreements(table: Contingency) -> IntArray:
    """N² (1 − pe)."""
    return table.lhs * table.not_rhs + table.rhs * table.not_lhs


def kappa(table: Contingency) -> FloatArray:
    return 2 * table.excess / _chance_disagreements(table)


def collective_strength(table: Contingency) -> FloatArray:
    actual, by_chance = (table.n10 + table.n01) * table.n, _chance_disagreements(table)
    return times(table.n**2 - actual, by_chance) / times(table.n**2 - by_chance, actual)


def yule_y(table: Contingency) -> FloatArray:
    agree, differ = table.n11 * table.n00, table.n10 * table.n01
    return np.asarray(table.excess / (agree + differ + 2 * np.sqrt(times(agree, differ))))


def _guessing_errors(table: Contingency) -> tuple[IntArray, IntArray]:
    """The wrong guesses about the right side that knowing the left saves, and how many there are without."""
    blind = np.minimum(table.rhs, table.not_rhs)
    return blind - np.minimum(table.n11, table.n10) - np.minimum(table.n01, table.n00), blind


def goodman_kruskal(table: Contingency) -> FloatArray:
    saved, blind = _guessing_errors(table)
    return saved / blind


def goodman_kruskal_sym(table: Contingency) -> FloatArray:
    (saved, blind), (saved_back, blind_back) = _guessing_errors(table), _guessing_errors(table.mirrored)
    return (saved + saved_back) / (blind + blind_back)


def _cell_divergence(chance: IntArray, excess: IntArray | FloatArray) -> FloatArray:
    """O ln(O/E) − (O − E) for E = ``chance`` and O = E + ``excess``. Never negative, so sums are safe."""
    share, observed = excess / np.maximum(chance, 1), chance + excess
    direct = observed * np.log(np.maximum(observed, 1) / np.maximum(chance, 1)) - excess
    series = 1 / 2 - share * (1 / 6 - share * (1 / 12 - share * (1 / 20 - share * (1 / 30 - share / 42))))
    return np.where(np.abs(share) < 0.02, excess * share * series, direct)


def j_measure(table: Contingency) -> FloatArray:
    held = _cell_divergence(table.lhs * table.rhs, table.excess)
    return (held + _cell_divergence(table.lhs * table.not_rhs, -table.excess)) / table.n**2


def divergence_from_chance(table: Contingency, excess: IntArray | FloatArray) -> FloatArray:
    """N²·I(A;B), in nats, for tables with these margins and this ``excess``."""
    return (
        _cell_divergence(table.lhs * table.rhs, excess)
        + _cell_divergence(table.lhs * table.not_rhs, -excess)
        + _cell_divergence(table.not_lhs * table.rhs, -excess)
        + _cell_divergence(table.not_lhs * table.not_rhs, excess)
    )


def mutual_information(table: Contingency) -> FloatArray:
    # The side that is further from a half has the smaller entropy.
    rarest = np.minimum(np.minimum(table.lhs, table.not_lhs), np.minimum(table.rhs, table.not_rhs)) / table.n
    entropy = -rarest * np.log(rarest) - (1 - rarest) * np.log1p(-rarest)
    determined = (table.n10 + table.n01 == 0) | (table.n11 + table.n00 == 0)
    information = divergence_from_chance(table, table.excess) / table.n**2
    return np.where(determined, entropy, information) / entropy
