"""What a rule is worth, where the order lines have prices."""

import numpy as np
from scipy import sparse

from rulee_garvis.engine.arrays import FloatArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import distinct_rows, tally
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet


def revenue(rules: RuleSet) -> tuple[FloatArray, FloatArray]:
    """The revenue that each rule earned, and the revenue at stake.

    The first is the spend on the right side in the baskets that support the rule. The second is a ceiling:
    the baskets that hold only the left side, times the mean spend on the right wherever it is bought.
    """
    baskets = rules.baskets
    if baskets is None or baskets.amounts is None:
        raise InputError("Revenue needs prices. Load order lines that have a price or an amount column.")
    labels, firsts = distinct_rows(rules.rhs)
    right_sides = rules.rhs.take(firsts)
    parts = _without_overlap(right_sides, baskets.nodes)
    spend = _spend(
        baskets,
        baskets.amounts,
        Ragged.concatenate([parts.take(labels), parts]),
        Ragged.concatenate([rules.lhs.union(rules.rhs), right_sides]),
    )
    earned, overall = spend[: len(rules)], spend[len(rules) :][labels]
    with np.errstate(invalid="ignore"):  # a right side that nobody buys has no usual spend
        return earned, (rules.lhs_count - rules.count) * overall / rules.rhs_count


def _without_overlap(sides: Ragged, nodes: Nodes) -> Ragged:
    """Each side; or its items, where two of its nodes share one, whose price must count once."""
    items_under = nodes.lineages.take(np.arange(nodes.n_items)).transpose(len(nodes))
    items = sides.through(items_under)
    overlaps = np.bincount(sides.owners, items_under.lengths[sides.values], len(sides)) > items.lengths
    return Ragged.concatenate([sides, items]).take(np.arange(len(sides)) + len(sides) * overlaps)


def _spend(baskets: Baskets, amounts: FloatArray, bought: Ragged, itemsets: Ragged) -> FloatArray:
    """The money spent on the nodes ``bought[i]`` in the baskets that hold ``itemsets[i]``."""
    n_nodes = len(baskets.nodes)
    cells = baskets.items.to_matrix(n_nodes)
    prices = np.where(np.isnan(amounts), 0.0, amounts).astype(np.float64, copy=False)
    by_item = sparse.csr_array((prices, cells.indices, cells.indptr), shape=cells.shape)
    wanted, pool_of = np.unique(bought.values, return_inverse=True)
    by_node = (by_item @ baskets.nodes.lineages.to_matrix(n_nodes)[:, wanted]).tocsc()
    pools = Ragged(by_node.indptr, by_node.indices)
    spend = tally(baskets, itemsets.take(bought.owners), pools, pool_of, by_node.data)
    return np.bincount(bought.owners, spend, len(bought)).astype(np.float64)
