"""Applying rules to a basket: given some items, which others?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.counting import known_ids
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import ranking, resolve, values
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import RuleSet


class Suggestion(NamedTuple):
    node: Node
    row: int  # of the best rule behind it
    score: float  # that rule's measure


def suggest(
    rules: RuleSet, given: Sequence[str], *, measure: str = "confidence", limit: int | None = 10
) -> list[Suggestion]:
    """The right-side nodes of the rules whose left side is in the basket ``given`` (node keys), best first.

    The categories above the given nodes count as present, and nothing present is suggested. Ties go to the
    larger count, then the earlier row.
    """
    if limit is not None and limit < 1:
        raise InputError(f"Ask for 1 or more suggestions, not {limit}.")
    nodes = rules.nodes
    absent = ~nodes.mask(nodes.lineages.take(known_ids(nodes, given)).values)
    rows = np.flatnonzero(rules.lhs.count_of(absent) == 0)
    scores = values(rules.take(rows), measure)
    order = ranking(scores, resolve(measure).higher_is_better, rules.count[rows])
    offered = rules.rhs.take(rows[order])
    _, firsts = np.unique(offered.values, return_index=True)
    firsts = np.sort(firsts[absent[offered.values[firsts]]])[:limit]
    best = order[offered.owners[firsts]]
    return [
        Suggestion(nodes[node], int(rows[rank]), float(scores[rank]))
        for node, rank in zip(offered.values[firsts].tolist(), best, strict=True)
    ]
