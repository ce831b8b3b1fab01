"""How often chance alone would bring a rule's two sides together.

With the margins fixed, n11 is hypergeometric. ``scipy.stats.hypergeom`` gives the same numbers, but takes
minutes for a million tables and underflows where a correction for the search still needs the logarithm.
"""

import math

import numpy as np
import pandas as pd
from scipy.special import erfcx

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.measures.contingency import Contingency, divergence_from_chance

# Up to this variance a tail is summed term by term. Past it, that would take thousands of terms, and a
# saddlepoint formula is good to about six digits.
_MAX_SUMMED_VARIANCE = 10_000
_NORMAL_99 = 2.3263478740408408
_SMALL_REMAINDERS = np.array([0] + [math.lgamma(m + 1) - m * math.log(m) + m for m in range(1, 256)])


def log_upper_tail(table: Contingency) -> FloatArray:
    """ln P(X ≥ n11): the logarithm of Fisher's one-sided p."""
    # A tail is summed away from the mean. Below it, take X < n11, which is an upper tail of n10.
    above = table.excess > 0
    outward = Contingency(
        np.where(above, table.n11, table.n10 + 1),
        table.lhs,
        np.where(above, table.rhs, table.not_rhs),
        table.n,
    )
    possible = (outward.n10 >= 0) & (outward.n01 >= 0)
    wide = possible & (_variance(table) > _MAX_SUMMED_VARIANCE)
    logs = np.full(len(above), -np.inf)
    logs[wide] = _log_saddlepoint_tail(outward[wide])
    summed = possible & ~(wide & np.isfinite(logs))
    narrow = outward[summed]
    sums = _tail_over_first_term(narrow.n11, narrow.n10, narrow.n01, narrow.n00)
    logs[summed] = _log_probability(narrow) + np.log(sums)
    return np.where(above, logs, np.log1p(-np.exp(logs)))


def quantile_99(table: Contingency) -> IntArray:
    """The smallest count that chance stays within 99 times in 100."""
    n = table.n
    pair_of_rule, pairs = pd.factorize(table.lhs * (n + 1) + table.rhs)
    lhs, rhs = np.divmod(pairs, n + 1)
    lowest, highest = np.maximum(lhs + rhs - n, 0), np.minimum(lhs, rhs)

    # The Cornish-Fisher guess is nearly always right, and otherwise a step or two away.
    skew = (_NORMAL_99**2 - 1) / 6 * (1 - 2 * lhs / n) * (1 - 2 * rhs / n)
    spread = _NORMAL_99 * np.sqrt(_variance(Contingency(lowest, lhs, rhs, n)))
    counts = np.rint(lhs * rhs / n + spread + skew).astype(np.int64).clip(lowest, highest)
    rare = 0.01 * (1 + 1e-10)  # a tail of exactly 1 in 100 is not lost to rounding
    unsettled = np.arange(len(counts))
    direction = np.zeros(len(counts), np.int64)
    while len(unsettled):
        guess = Contingency(counts, lhs, rhs, n)[unsettled]
        reached = np.exp(log_upper_tail(guess))
        passed = reached - np.exp(_log_probability(guess))
        step = (passed > rare).astype(np.int64) - (reached <= rare)
        moving = (step != 0) & (step != -direction[unsettled])
        unsettled, step = unsettled[moving], step[moving]
        counts[unsettled] += step
        direction[unsettled] = step
    return np.asarray(counts[pair_of_rule])


def _variance(table: Contingency) -> FloatArray:
    return table.margin_product / float(table.n) ** 3


def _stirling_remainder(counts: IntArray) -> FloatArray:
    """ln m! − (m ln m − m)."""
    size = len(_SMALL_REMAINDERS)
    inverse = 1 / np.maximum(counts, size)
    series = inverse * (1 / 12 - inverse * inverse / 360) - np.log(inverse / (2 * np.pi)) / 2
    return np.where(counts < size, _SMALL_REMAINDERS.take(counts, mode="clip"), series)


def _log_probability(table: Contingency) -> FloatArray:
    """ln P(X = n11). The factorials' large parts come to −N·I(A;B), so nothing large is subtracted."""
    logs = -divergence_from_chance(table, table.excess) / table.n - _stirling_remainder(np.array([table.n]))
    for margin in (table.lhs, table.not_lhs, table.rhs, table.not_rhs):
        logs += _stirling_remainder(margin)
    for cell in (table.n11, table.n10, table.n01, table.n00):
        logs -= _stirling_remainder(cell)
    return logs


@kernel
def _tail_over_first_term(n11: IntArray, n10: IntArray, n01: IntArray, n00: IntArray) -> FloatArray:
    """P(X ≥ n11) / P(X = n11), moving one basket at a time on to the table's diagonal."""
    sums = np.empty(len(n11))
    for row in range(len(n11)):
        term, total, moved = 1.0, 1.0, 0
        while term > 1e-14:
            leaving = (n10[row] - moved) * (n01[row] - moved)
            moved += 1
            term *= leaving / ((n11[row] + moved) * (n00[row] + moved))
            total += term
        sums[row] = total
    return sums


def _log_saddlepoint_tail(table: Contingency) -> FloatArray:
    """Skovgaard's approximation to ln P(X ≥ n11). It is not finite where n11 − ½ is the mean itself."""
    excess = table.excess - table.n / 2  # of the table at n11 − ½
    divergence = divergence_from_chance(table, excess) / table.n
    deviate = np.sign(excess) * np.sqrt(2 * divergence)
    score = excess * np.sqrt(table.n / table.margin_product)
    correction = (1 / score - 1 / deviate) / math.sqrt(2 * math.pi)
    return np.asarray(np.log(erfcx(deviate / math.sqrt(2)) / 2 + correction) - divergence)
