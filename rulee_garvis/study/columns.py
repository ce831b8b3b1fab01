"""Named values for rules, including those that depend on who is looking."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from rulee_garvis.engine import measures
from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.query import Builders, select_rows
from rulee_garvis.engine.related.subjective import Knowledge, subjective
from rulee_garvis.engine.rules import Rule, RuleKey, RuleSet, Selection
from rulee_garvis.study.limits import USUAL_LIMITS, Limits, with_start_option
from rulee_garvis.study.memo import Memo
from rulee_garvis.study.wording import refusing_in

SUBJECTIVE = tuple(name for name, measure in measures.MEASURES.items() if measure.group == "subjective")


@dataclass(frozen=True, eq=False)
class Columns:
    """Every measure of ``rules``, with the subjective ones taken against ``knowledge``."""

    rules: RuleSet
    knowledge: tuple[Knowledge, ...]
    memo: Memo
    new_rows: IntArray | None = None
    # For rules counted on their own: the study's rules and the row of each there, or -1.
    among: Selection | None = None
    limits: Limits = USUAL_LIMITS

    def __getitem__(self, name: str) -> FloatArray:
        measure = measures.resolve(name)
        if measure.group == "subjective":
            compute = partial(subjective, self.rules, self.knowledge)
            return self.memo.get((self.rules, self.knowledge), compute)[measure.name]
        if measure.compares_rules and self.among:
            # Row -1 picks the NaN: outside the set there is nothing to compare with.
            return np.append(measures.values(self.among.whole, name), np.nan)[self.among.rows]
        return measures.values(self.rules, name)

    def is_new(self) -> BoolArray:
        """Which rules the study did not have before its rules last changed."""
        new = np.zeros(len(self.rules), bool)
        if self.new_rows is not None:
            new[self.new_rows] = True
        return new

    @refusing_in(with_start_option)
    def select(self, sql: str) -> IntArray:
        extra: Builders = {
            "is_new": self.is_new,
            **{name: partial(self.__getitem__, name) for name in SUBJECTIVE},
        }
        seconds, megabytes = self.limits.query_seconds, self.limits.query_megabytes
        return select_rows(self.rules, sql, extra, seconds=seconds, megabytes=megabytes)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some rows of a rule set: what a table, a plot or an export shows."""

    columns: Columns
    rows: IntArray
    _orders: Memo = field(default_factory=partial(Memo, 2), init=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> FloatArray:
        return self.columns[name][self.rows]

    def rule(self, place: int) -> Rule:
        return self.columns.rules.rule(int(self.rows[place]))

    def rules(self) -> list[Rule]:
        return [self.rule(place) for place in range(len(self))]

    def places(self, keys: Sequence[RuleKey]) -> IntArray:
        """Where each rule is in the excerpt, or -1."""
        place_of_row = np.full(len(self.columns.rules) + 1, -1)  # the last stands for row -1
        place_of_row[self.rows] = np.arange(len(self))
        return place_of_row[self.columns.rules.find(keys)]

    def to_rule_set(self) -> RuleSet:
        return self.columns.rules.take(self.rows)

    def take(self, places: IntArray | BoolArray | slice) -> Self:
        return replace(self, rows=self.rows[places])

    def best(self, name: str, count: int) -> IntArray:
        """The places of the ``count`` best rules by a measure, in no order."""
        if count >= len(self):
            return np.arange(len(self))
        return np.argpartition(-self[name] if measures.resolve(name).higher_is_better else self[name], count)[
            :count
        ]

    def sorted_by(self, name: str, descending: bool | None = None) -> Self:
        """In the order of a measure, best first unless ``descending`` says otherwise."""
        falling = measures.resolve(name).higher_is_better if descending is None else descending
        return self._orders.get((name, falling), lambda: self.take(measures.ranking(self[name], falling)))
