"""The baskets behind a rule."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import baskets_with
from rulee_garvis.engine.rules import Rule


class Examples(NamedTuple):
    """Basket ids, in ascending order."""

    supporting: IntArray  # they hold both sides
    breaking: IntArray  # they hold the left side, but not all of the right


def examples(baskets: Baskets, rule: Rule) -> Examples:
    supporting = baskets_with(baskets, rule.lhs + rule.rhs)
    return Examples(supporting, np.setdiff1d(baskets_with(baskets, rule.lhs), supporting, assume_unique=True))
