"""What a targeted question asks of each node."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.nodes import Nodes

# The columns of a table of roles, which has a row for each node. The first two are 1 where the node may be
# on that side. The last two have a bit for each of the side's required names that the node stands under.
MAY_LEFT, MAY_RIGHT, MEETS_LEFT, MEETS_RIGHT = range(4)


class Targets(NamedTuple):
    roles: IntArray
    # Masks over the nodes. A wanted rule has a node from each.
    groups: list[BoolArray]


def resolve_targets(nodes: Nodes, settings: MiningSettings) -> Targets:
    roles = np.zeros((len(nodes), 4), np.int64)
    groups = []
    for only, contains, may, meets in (
        (settings.lhs_only, settings.lhs_contains, MAY_LEFT, MEETS_LEFT),
        (settings.rhs_only, settings.rhs_contains, MAY_RIGHT, MEETS_RIGHT),
    ):
        roles[:, may] = 1
        if only:
            groups.append(nodes.under(nodes.ids(only)))
            roles[:, may] = groups[-1]
        for bit, name in enumerate(contains):
            groups.append(nodes.under(nodes.ids([name])))
            roles[groups[-1], meets] |= 1 << bit
    return Targets(roles, groups)


def relevant_baskets(baskets: Baskets, targets: Targets) -> BoolArray:
    """The baskets that hold something from every group. No other can support a wanted rule."""
    relevant = np.ones(len(baskets), bool)
    for group in targets.groups:
        cells = np.flatnonzero(group[baskets.items.values])
        holds = np.zeros(len(baskets), bool)
        holds[np.searchsorted(baskets.items.offsets, cells, side="right") - 1] = True
        relevant &= holds
    return relevant
