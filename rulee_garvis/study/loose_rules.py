"""Counts for rules that a study may not have among its own: exceptions, and ones judged on earlier data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.study.judgements import Sides


def count_loose(rules: RuleSet, wanted: Sequence[Sides], rows: IntArray) -> RuleSet:
    """``wanted`` as a rule set. ``rows`` gives each one's row in ``rules``, or -1.

    Those at -1 are counted in the baskets. With no baskets they have counts of 0, so undefined measures.
    """
    nodes = _with_strangers(rules.nodes, wanted)
    lhs = Ragged.from_lists([nodes.id_of_key[node.key] for node in rule.lhs] for rule in wanted)
    rhs = Ragged.from_lists([nodes.id_of_key[node.key] for node in rule.rhs] for rule in wanted)
    if rules.baskets is not None:
        baskets = rules.baskets if nodes is rules.nodes else replace(rules.baskets, nodes=nodes)
        return count_rules(baskets, lhs, rhs, rules.thresholds)
    count, lhs_count, rhs_count = (
        np.append(counts, 0)[rows] for counts in (rules.count, rules.lhs_count, rules.rhs_count)
    )
    return RuleSet(nodes, lhs, rhs, count, lhs_count, rhs_count, rules.n_baskets, rules.thresholds)


def _with_strangers(nodes: Nodes, wanted: Sequence[Sides]) -> Nodes:
    """``nodes``, followed by those in ``wanted`` that it lacks. No basket holds these."""
    strangers = {
        node.key: node.name
        for rule in wanted
        for node in (*rule.lhs, *rule.rhs)
        if node.key not in nodes.id_of_key
    }
    if not strangers:
        return nodes
    names = [name if nodes.find(name) is None else f"{name} (earlier)" for name in strangers.values()]
    parents = Ragged.concatenate([nodes.parents, Nodes.of_items(names).parents])
    return Nodes([*nodes.names, *names], [*nodes.keys, *strangers], nodes.n_items, parents)
