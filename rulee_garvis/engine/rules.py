"""A set of rules, held as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from rulee_garvis.engine.arrays import IntArray, WordArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.nodes import Node, Nodes, key_words
from rulee_garvis.engine.ragged import Ragged


class RuleKey(NamedTuple):
    """A rule's identity: the sorted keys of the nodes on each side."""

    lhs: tuple[str, ...]
    rhs: tuple[str, ...]

    @classmethod
    def of(cls, lhs: Sequence[Node], rhs: Sequence[Node]) -> "RuleKey":
        return cls(*(tuple(sorted(node.key for node in side)) for side in (lhs, rhs)))


@dataclass(frozen=True)
class Rule:
    """One rule that stands alone, for showing and storing."""

    lhs: tuple[Node, ...]
    rhs: tuple[Node, ...]
    count: int
    lhs_count: int
    rhs_count: int
    n_baskets: int

    @property
    def key(self) -> RuleKey:
        return RuleKey.of(self.lhs, self.rhs)

    def __str__(self) -> str:
        return written(self.lhs, self.rhs)


def written(lhs: Sequence[Node], rhs: Sequence[Node]) -> str:
    return " ⇒ ".join(" + ".join(node.name for node in side) for side in (lhs, rhs) if side)


@dataclass(frozen=True)
class Thresholds:
    """The bounds of the search that found a rule set."""

    min_count: int
    min_confidence: float
    max_length: int
    max_rhs: int
    n_nodes: int  # the items, and with all levels the categories, that it could choose from


class Sources(NamedTuple):
    """What generalized rules stand for: row ``i`` replaces the rows ``members[i]`` of ``specific``.

    The row of a rule that was kept as it was is empty.
    """

    specific: "RuleSet"
    members: Ragged


class Selection(NamedTuple):
    """Where a filtered set came from, for the measures that are defined on the whole."""

    whole: "RuleSet"
    rows: IntArray


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet:
    """Rules ``lhs[i] ⇒ rhs[i]`` over ``nodes``. Counts are int64, out of ``n_baskets``."""

    nodes: Nodes
    lhs: Ragged
    rhs: Ragged
    count: IntArray
    lhs_count: IntArray
    rhs_count: IntArray
    n_baskets: int
    thresholds: Thresholds
    baskets: Baskets | None = None  # imported rules may have none; otherwise their nodes are ``nodes``
    sources: Sources | None = None
    selection: Selection | None = None
    # Columns already computed, by name.
    cache: dict[str, Any] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.count)

    def __repr__(self) -> str:
        return f"<{len(self):,} rules from {self.n_baskets:,} baskets>"

    @property
    def lengths(self) -> IntArray:
        return self.lhs.lengths + self.rhs.lengths

    def take(self, rows: IntArray) -> Self:
        """The rules at ``rows``, which remember the whole set that they belong to."""
        whole, whole_rows = self.selection or (self, None)
        return replace(
            self,
            lhs=self.lhs.take(rows),
            rhs=self.rhs.take(rows),
            count=self.count[rows],
            lhs_count=self.lhs_count[rows],
            rhs_count=self.rhs_count[rows],
            sources=self.sources and Sources(self.sources.specific, self.sources.members.take(rows)),
            selection=Selection(whole, rows if whole_rows is None else whole_rows[rows]),
        )

    def rule(self, row: int) -> Rule:
        lhs, rhs = (tuple(self.nodes[node] for node in side[row].tolist()) for side in (self.lhs, self.rhs))
        counts = int(self.count[row]), int(self.lhs_count[row]), int(self.rhs_count[row])
        return Rule(lhs, rhs, *counts, self.n_baskets)

    def find(self, keys: Sequence[RuleKey]) -> IntArray:
        """The row of each key, or -1 where the set has no such rule."""
        prints = [
            key_words(key.lhs)[0].sum(keepdims=True) + key_words(key.rhs)[1].sum(keepdims=True)
            for key in keys
        ]
        return self.find_fingerprints(np.array(prints, np.uint64).reshape(-1))

    def find_sides(self, lhs: Ragged, rhs: Ragged) -> IntArray:
        """The row of each rule ``lhs[i] ⇒ rhs[i]``, given in this set's node ids, or -1."""
        return self.find_fingerprints(_fingerprints(lhs, rhs, self.nodes))

    def find_fingerprints(self, wanted: WordArray) -> IntArray:
        if not len(self) or not len(wanted):
            return np.full(len(wanted), -1, np.int64)
        order, prints = self._by_fingerprint
        rising, rows = np.argsort(wanted), np.empty(len(wanted), np.int64)  # in order, they stay in the cache
        wanted = wanted[rising]
        places = np.searchsorted(prints, wanted).clip(max=len(self) - 1)
        rows[rising] = np.where(prints[places] == wanted, order[places], -1)
        return rows

    @cached_property
    def fingerprints(self) -> WordArray:
        """A 64-bit digest of each rule's key, the same in every data set. Study files hold these."""
        return _fingerprints(self.lhs, self.rhs, self.nodes)

    @cached_property
    def _by_fingerprint(self) -> tuple[IntArray, WordArray]:
        order = np.argsort(self.fingerprints)
        return order, self.fingerprints[order]


def _fingerprints(lhs: Ragged, rhs: Ragged, nodes: Nodes) -> WordArray:
    """Sum a word for each node and side. Two rules agree by chance once in 2**64."""
    prints = np.zeros(len(lhs), np.uint64)
    for side, side_words in zip((lhs, rhs), nodes.words, strict=True):
        running = np.zeros(len(side.values) + 1, np.uint64)
        np.cumsum(side_words[side.values], out=running[1:])
        prints += np.diff(running[side.offsets])
    return prints
