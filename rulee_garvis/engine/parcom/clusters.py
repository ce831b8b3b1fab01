"""PAR-COM's answer: every rule's cluster, and the few clusters worth reading."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.parcom.selection import Ranking, coverage
from rulee_garvis.engine.parcom.settings import ClusterSettings
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """Clusters are numbered from 1: the shown ones, best first, then the rest, largest first.

    There are ``settings.k`` of them, unless the rules have fewer kinds than that.
    """

    rules: RuleSet
    settings: ClusterSettings
    ranking: Ranking
    labels: IntArray  # one a rule
    medoids: "pd.Series[int]"  # by cluster, the row of its most central rule
    shown: IntArray  # 1, 2 … up to m
    reduction: float  # the share of rules that is not shown
    top_coverage: float  # the share of the top h rules that is shown
    next_coverage: float  # the same for the next h; 1 if there are none
    n_itemsets: int
    sample_size: int | None  # the itemsets that were clustered, if not all
    missed_coverage: float | None = None  # the coverage that a suggestion was asked for and did not reach

    def __len__(self) -> int:
        return len(self.medoids)

    def __repr__(self) -> str:
        settings = self.settings
        how = f"{settings.algorithm} on {settings.similarity}, ranked by {settings.measure}"
        return f"<{_counted(len(self), 'cluster')} ({how}). {self.summary}>"

    @property
    def sampled(self) -> bool:
        return self.sample_size is not None

    @cached_property
    def sizes(self) -> "pd.Series[int]":
        """By cluster, the number of its rules."""
        return pd.Series(self._held(slice(None)), self.medoids.index)

    @cached_property
    def is_shown(self) -> BoolArray:
        """For each rule, whether its cluster is shown."""
        return np.isin(self.labels, self.shown)

    @property
    def top_rows(self) -> IntArray:
        """The top h rules, best first."""
        return self.ranking.block(0, self.settings.h)

    @property
    def membership(self) -> dict[str, IntArray | BoolArray]:
        """The columns that an export adds: each rule's cluster, and whether it is shown and a top rule."""
        is_top = np.isin(np.arange(len(self.rules)), self.top_rows)
        return {"cluster": self.labels, "shown": self.is_shown, "top": is_top}

    @property
    def next_rows(self) -> IntArray:
        return self.ranking.block(1, self.settings.h)

    def coverage_by_rank(self, blocks: int = 10) -> FloatArray:
        """The share shown of the top h rules, of the next h, and so on, for as long as there are rules."""
        h = self.settings.h
        count = min(blocks, -(-self.ranking.n_defined // h))
        return np.array([coverage(self.is_shown[self.ranking.block(index, h)]) for index in range(count)])

    def rows_of(self, cluster: int) -> IntArray:
        """The rows of a cluster's rules, best first."""
        if cluster not in range(1, len(self) + 1):
            raise InputError(f"There is no cluster {cluster!r}. They are numbered 1 to {len(self)}.")
        return self.ranking.rows[self._ranks[cluster - 1]]

    def rules_of(self, cluster: int) -> RuleSet:
        """A cluster's rules, in their order in the whole set."""
        return self.rules.take(np.sort(self.rows_of(cluster)))

    def label_items(self, cluster: int, n: int = 3) -> list[Node]:
        """The items that are both common in the cluster and particular to it."""
        inside = self._node_counts(cluster)
        telling = _highest(inside**2 / self._all_node_counts.clip(min=1), n)
        return [self.rules.nodes[node] for node in telling]

    def commonest_items(self, cluster: int, n: int = 5) -> list[tuple[Node, float]]:
        """The items in most of the cluster's rules, each with its share of them."""
        shares = self._node_counts(cluster) / self.sizes[cluster]
        return [(self.rules.nodes[node], float(shares[node])) for node in _highest(shares, n)]

    def to_frame(self) -> pd.DataFrame:
        """One row a cluster, in order."""
        order = self.medoids.index.to_numpy()
        return pd.DataFrame(
            {
                "cluster": order,
                "shown": np.isin(order, self.shown),
                "rules": self.sizes.to_numpy(),
                "top_rules": self._held(self.top_rows),
                "next_rules": self._held(self.next_rows),
                "label": [tuple(node.name for node in self.label_items(cluster)) for cluster in order],
                "medoid": [str(self.rules.rule(row)) for row in self.medoids],
                "best_rule": [str(self.rules.rule(self.rows_of(cluster)[0])) for cluster in order],
            }
        )

    @property
    def summary(self) -> str:
        """What to read and what it holds, with whatever the reader should know of how it was found."""
        return " ".join([self.headline, *self.notes])

    @property
    def headline(self) -> str:
        one = len(self.shown) == 1
        groups = "this group" if one else f"these {len(self.shown)} groups"
        held = _top_phrase(self.is_shown[self.top_rows])
        if len(self.next_rows):
            held += f" and {_next_phrase(self.is_shown[self.next_rows])}"
        return (
            f"Read {groups}: {self.is_shown.sum():,} of {_counted(len(self.rules), 'rule')}. "
            f"{'It holds' if one else 'They hold'} {held}."
        )

    @property
    def notes(self) -> list[str]:
        sentences = []
        if len(self) < self.settings.k:
            sentences.append(
                f"The rules are too few or too alike for {self.settings.k} groups, so they form {len(self)}."
            )
        if self.sampled:
            sentences.append(
                f"The groups were found in a sample of {self.sample_size:,} of the rules' "
                f"{self.n_itemsets:,} itemsets, and each rule joined the nearest."
            )
        if self.missed_coverage is not None:
            sentences.append(
                f"No settings reached a coverage of {100 * self.missed_coverage:g}%; these came closest."
            )
        return sentences

    @cached_property
    def _ranks(self) -> Ragged:
        """For each cluster, where its rules stand in the ranking."""
        ranks = np.argsort(self.labels[self.ranking.rows], kind="stable")
        return Ragged.from_lengths(self._held(slice(None)), ranks)

    def _held(self, rows: IntArray | slice) -> IntArray:
        """How many of these rules each cluster holds."""
        return np.bincount(self.labels[rows], minlength=len(self) + 1)[1:]

    @cached_property
    def _all_node_counts(self) -> IntArray:
        nodes = np.concatenate([self.rules.lhs.values, self.rules.rhs.values])
        return np.bincount(nodes, minlength=len(self.rules.nodes))

    def _node_counts(self, cluster: int) -> IntArray:
        rows = self.rows_of(cluster)
        nodes = np.concatenate([side.take(rows).values for side in (self.rules.lhs, self.rules.rhs)])
        return np.bincount(nodes, minlength=len(self.rules.nodes))


def _highest(scores: FloatArray, n: int) -> list[int]:
    return [int(node) for node in np.argsort(-scores, kind="stable")[:n] if scores[node] > 0]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _top_phrase(is_shown: BoolArray) -> str:
    if not is_shown.all():
        return f"{is_shown.sum():,} of the {len(is_shown):,} top rules"
    return {1: "the top rule", 2: "both top rules"}.get(len(is_shown), f"all {len(is_shown):,} top rules")


def _next_phrase(is_shown: BoolArray) -> str:
    if len(is_shown) == 1:
        return "the next one" if is_shown[0] else "not the next one"
    held = "all" if is_shown.all() else f"{is_shown.sum():,}" if is_shown.any() else "none"
    return f"{held} of the next {len(is_shown):,}"
