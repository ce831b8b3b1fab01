"""Rule sets that are nothing but contingency tables."""

import numpy as np

from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet, Thresholds


def rules_of_cells(cells):
    """A rule a ⇒ b for each row ``(n11, n10, n01, n00)``. Every row has the same total."""
    n11, n10, n01, n00 = np.atleast_2d(np.array(cells, np.int64)).T
    (total,) = set((n11 + n10 + n01 + n00).tolist())
    lhs, rhs = (Ragged(np.arange(len(n11) + 1), np.full(len(n11), node)) for node in (0, 1))
    thresholds = Thresholds(1, 0.0, 2, 1, 2)
    return RuleSet(Nodes.of_items(["a", "b"]), lhs, rhs, n11, n11 + n10, n11 + n01, total, thresholds)


def every_table(total):
    return [
        (n11, n10, n01, total - n11 - n10 - n01)
        for n11 in range(total + 1)
        for n10 in range(total + 1 - n11)
        for n01 in range(total + 1 - n11 - n10)
    ]
