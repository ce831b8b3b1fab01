"""Nodes in whose company a rule is much weaker or stronger than expected (after Gonçalves et al.)."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import baskets_holding, count_nodes, known_ids
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import Rule

MIN_EVIDENCE = 5  # baskets, actual or expected


class ExceptionRule(NamedTuple):
    """``rule`` is A, Z ⇒ B for the rule A ⇒ B and the ``probe`` Z."""

    rule: Rule
    probe: Node
    positive: bool  # the rule is stronger with the probe, not weaker
    im: float  # how far the count is from the expected one, from 0 to 1
    du: float  # how much of that neither side accounts for alone
    expected: float  # the count of ``rule`` if the probe were independent of A and B together


def exceptions(
    baskets: Baskets, rule: Rule, min_count: int, *, min_im: float = 0.3, min_du: float = 0.1
) -> list[ExceptionRule]:
    """The exceptions to ``rule``, counted in the baskets, best DU first. Thresholds are inclusive and exact.

    A probe has to occur ``min_count`` times with each side.
    """
    if not (math.isfinite(min_im) and math.isfinite(min_du)):
        raise InputError("The least IM and DU of an exception are numbers, such as 0.3 and 0.1.")
    least_im, least_du = Fraction(str(min_im)), Fraction(str(min_du))
    nodes, n = baskets.nodes, len(baskets)
    lhs, rhs = (known_ids(nodes, keys) for keys in rule.key)
    own = np.r_[lhs, rhs]
    if len(own) < len(rule.lhs + rule.rhs):
        return []
    holders = [baskets_holding(baskets, itemset) for itemset in (lhs, rhs, own)]
    a, b, ab = map(len, holders)
    az, bz, abz = (count_nodes(baskets, among) for among in holders)
    z = baskets.holders.lengths

    usable = (np.minimum(az, bz) >= max(min_count, 1)) & ~nodes.under(own)
    usable[nodes.ancestors.take(own).values] = False
    usable &= ((abz >= MIN_EVIDENCE) | (ab * z >= MIN_EVIDENCE * n)) & (abz * n != ab * z)
    # Rounded arithmetic rules out most probes; fractions decide on the rest.
    usable &= np.minimum(abz * n, ab * z) <= (1 - min_im + 1e-9) * np.maximum(abz * n, ab * z)

    found = []
    for probe in np.flatnonzero(usable).tolist():
        counts = int(az[probe]), int(bz[probe]), int(abz[probe])
        expected = [total * int(z[probe]) for total in (a, b, ab)]  # each times n
        positive = counts[2] * n > expected[2]
        of_lhs, of_rhs, im = (
            _departure(count * n, usual, positive) for count, usual in zip(counts, expected, strict=True)
        )
        du = im - max(of_lhs, of_rhs)
        if im >= least_im and du >= least_du:
            left, right = (tuple(nodes[node] for node in side) for side in (sorted([*lhs, probe]), rhs))
            narrower = Rule(left, right, counts[2], counts[0], b, n)
            found.append(
                ExceptionRule(narrower, nodes[probe], positive, float(im), float(du), expected[2] / n)
            )
    return sorted(found, key=lambda exception: -exception.du)


def _departure(actual: int, expected: int, positive: bool) -> Fraction:
    return Fraction(actual - expected, actual) if positive else Fraction(expected - actual, expected)
