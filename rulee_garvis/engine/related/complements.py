"""Rules that differ from a given one only by a sibling in the taxonomy."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.counting import known_ids
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node, Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import Rule, RuleSet


class Complement(NamedTuple):
    """The rule at ``row`` has ``by`` where the given one has ``replaced``. Both are under ``shared``."""

    row: int
    side: str  # "lhs" or "rhs"
    replaced: Node
    by: Node
    shared: Node


def complements(rules: RuleSet, rule: Rule, levels: int = 1) -> list[Complement]:
    """The rules with one node of ``rule`` swapped for another, in the order of their rows.

    The two share a category at most ``levels`` above each, and neither is above the other.
    """
    if levels < 1:
        raise InputError(f"Complements share a category 1 or more levels up, not {levels}.")
    nodes = rules.nodes
    own = [known_ids(nodes, keys) for keys in rule.key]
    if not nodes.has_taxonomy or sum(map(len, own)) < len(rule.lhs + rule.rhs):
        return []
    sides = rules.lhs, rules.rhs
    rows = np.flatnonzero((rules.lhs.lengths == len(own[0])) & (rules.rhs.lengths == len(own[1])))
    n_differences = np.zeros(len(rows), np.int64)
    for side in (1, 0):  # the right side is short, and rules out most
        n_differences += sides[side].take(rows).count_of(~nodes.mask(own[side]))
        rows, n_differences = rows[n_differences <= 1], n_differences[n_differences <= 1]

    found = []
    for name, side_nodes, ids in zip(("lhs", "rhs"), sides, own, strict=True):
        theirs = side_nodes.take(rows)
        is_new = ~nodes.mask(ids)[theirs.values]
        swapped, new = theirs.owners[is_new], theirs.values[is_new]
        # The sides differ in one id each, so their sums differ by the difference of those two.
        old = ids.sum() - theirs.values.reshape(len(rows), len(ids)).sum(axis=1)[swapped] + new
        for replaced in np.unique(old).tolist():
            shared = _shared_categories(nodes, replaced, levels)
            related = (old == replaced) & (shared[new] >= 0)
            for row, by in zip(rows[swapped[related]].tolist(), new[related].tolist(), strict=True):
                found.append(Complement(row, name, nodes[replaced], nodes[by], nodes[shared[by]]))
    return sorted(found)


def _shared_categories(nodes: Nodes, node: int, levels: int) -> IntArray:
    """For each other node, the lowest category at most ``levels`` above both it and ``node``, or -1."""
    shared = np.full(len(nodes), -1)
    above = _within(nodes.parents, node, levels)
    for category in above[np.argsort(nodes.heights[above], kind="stable")][::-1].tolist():
        shared[_within(nodes.children, category, levels)] = category
    shared[nodes.lineages[node]] = shared[nodes.under([node])] = -1
    return shared


def _within(links: Ragged, node: int, steps: int) -> IntArray:
    """The nodes from 1 to ``steps`` links away."""
    reached = [links[node]]
    while len(reached) < steps and len(reached[-1]):
        reached.append(np.unique(links.take(reached[-1]).values))
    return np.unique(np.concatenate(reached))
