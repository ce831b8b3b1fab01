"""Which nodes a search may use, and in what order."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.mining.targets import MAY_LEFT, MAY_RIGHT, Targets
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged


class Choices(NamedTuple):
    usable: BoolArray
    ancestors: Ragged  # none, unless mining across all levels
    n_nodes: int  # those that would be usable without the targets


def check_levels(settings: MiningSettings, has_taxonomy: bool) -> None:
    if settings.all_levels and not has_taxonomy:
        raise InputError("Mining across all levels needs a taxonomy. Load one, or turn all_levels off.")


def choose_nodes(nodes: Nodes, counts: IntArray, targets: Targets, all_levels: bool) -> Choices:
    """Of ``counts``, all that matters is which items occur."""
    if all_levels:
        choices, ancestors = _distinct_nodes(nodes, counts), nodes.ancestors
    else:
        choices = np.arange(len(nodes)) < nodes.n_items
        ancestors = Ragged(np.zeros(len(nodes) + 1, np.int64), np.empty(0, np.int32))
    allowed = (targets.roles[:, MAY_LEFT] | targets.roles[:, MAY_RIGHT]) > 0
    return Choices(choices & allowed, ancestors, int(choices.sum()))


def rank_nodes(nodes: Nodes, counts: IntArray, usable: BoolArray, all_levels: bool) -> IntArray:
    """The usable nodes, commonest first, and a category before its children."""
    order = np.lexsort((-nodes.heights, -counts)) if all_levels else np.argsort(-counts, kind="stable")
    return order[usable[order]]


def _distinct_nodes(nodes: Nodes, counts: IntArray) -> BoolArray:
    """Every node but the categories that have the same items as a child, among the items that occur."""
    lineages = nodes.lineages.take(np.flatnonzero(counts[: nodes.n_items]))
    items_under = np.bincount(lineages.values, minlength=len(nodes))
    children, parents = nodes.parents.owners, nodes.parents.values
    return ~nodes.mask(parents[items_under[children] == items_under[parents]])
