"""From a clustering and a measure to the clusters worth showing, and how well they do."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine import measures
from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom.itemsets import Itemsets
from rulee_garvis.engine.rules import RuleSet


class Ranking(NamedTuple):
    rows: IntArray  # every rule, best first
    n_defined: int  # the rest, whose measure is undefined, come last

    def block(self, index: int, h: int) -> IntArray:
        """The top ``h`` rules for index 0, the next ``h`` for 1, and so on."""
        return self.rows[: self.n_defined][index * h : (index + 1) * h]


class Outcome(NamedTuple):
    shown: IntArray
    reduction: float
    top_coverage: float
    next_coverage: float


def rank_rules(rules: RuleSet, measure: str) -> Ranking:
    """Ties go to the larger count, then to the earlier rule."""
    values = measures.values(rules, measure)
    n_defined = len(rules) - int(np.isnan(values).sum())
    if len(rules) and not n_defined:
        raise InputError(f"{measure} is undefined for all these rules. Rank them by another measure.")
    descending = measures.resolve(measure).higher_is_better
    return Ranking(measures.ranking(values, descending=descending, ties=rules.count), n_defined)


def shown_clusters(top_labels: IntArray, m: int) -> IntArray:
    """The first ``m`` clusters that hold top rules, by how many they hold and then by their best."""
    clusters, best_rank, held = np.unique(top_labels, return_index=True, return_counts=True)
    return clusters[np.lexsort((best_rank, -held))][:m]


def coverage(is_shown: BoolArray) -> float:
    """The share of some rules that is shown. Of no rules, none is missed."""
    return int(is_shown.sum()) / len(is_shown) if len(is_shown) else 1.0


def select(itemsets: Itemsets, labels: IntArray, ranking: Ranking, h: int, m: int) -> Outcome:
    """Choose among the clusters in ``labels``, which has one for each itemset."""
    top, following = (labels[itemsets.of_rule[ranking.block(index, h)]] for index in (0, 1))
    shown = shown_clusters(top, m)
    sizes = np.bincount(labels, itemsets.weights)
    is_shown = np.zeros(len(sizes), bool)
    is_shown[shown] = True
    reduction = float(sizes[~is_shown].sum() / len(itemsets.of_rule))
    return Outcome(shown, reduction, coverage(is_shown[top]), coverage(is_shown[following]))
