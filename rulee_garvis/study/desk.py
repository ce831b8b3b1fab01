"""A study as one reviewer sees it at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.related.similar import similar
from rulee_garvis.engine.rules import Rule, RuleKey, RuleSet, Selection
from rulee_garvis.study import knowledge
from rulee_garvis.study.columns import Columns, Excerpt
from rulee_garvis.study.filters import Filter, is_subjective
from rulee_garvis.study.grouping import Board
from rulee_garvis.study.history import History
from rulee_garvis.study.judgements import ANALYST, Belief, Judgement, Removal, Sides, from_handle
from rulee_garvis.study.loose_rules import count_loose
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.study import Study


@dataclass(frozen=True, eq=False)
class Filtered:
    """What the focus set's filters let through, before any reviewer's removals."""

    passed: BoolArray
    problems: Mapping[Filter, str]  # filters that these rules cannot answer, which are not applied


class Desk:
    """Cheap to make, and made for each request. What is costly is cached with the study's contents."""

    def __init__(self, study: Study, reviewer: str = ANALYST) -> None:
        self.study = study
        self.reviewer = reviewer
        self.revision = study.ledger.revision  # read first, so it is never ahead of what follows
        self.contents = study.contents
        self.focus = study.focus
        self.queue = study.ledger.queue
        self.judgements = study.ledger.judgements(reviewer)
        self.beliefs: Mapping[int, Belief] = study.ledger.beliefs(reviewer)

    @property
    def is_analyst(self) -> bool:
        return self.reviewer == ANALYST

    @property
    def history(self) -> History:
        return self.study.histories[self.reviewer]

    @property
    def has_rules(self) -> bool:
        return self.contents.rules is not None

    @property
    def rules(self) -> RuleSet:
        if self.contents.rules is None:
            raise InputError("This study has no rules yet. Mine or import some in the Rules step.")
        return self.contents.rules

    def columns(self, against: str | None = None, reviewer: str | None = None) -> Columns:
        known = knowledge.gather(self.study.ledger, reviewer or self.reviewer, against or self.focus.against)
        return Columns(
            self.rules, known, self.contents.large, self.contents.new_rows, limits=self.study.limits
        )

    # The focus set

    def passing(self, condition: Filter) -> BoolArray:
        """The rules that pass one filter. The analyst's knowledge decides, so everyone has one focus set."""
        columns = self.columns(reviewer=ANALYST)
        depends_on = columns.knowledge if is_subjective(condition) else None

        def answer() -> BoolArray | str:
            try:
                return condition.mask(columns)
            except InputError as error:
                if condition not in self.focus.filters:
                    raise
                return str(error)  # kept, or a saved query that times out would hold up every request

        passed = self.contents.small.get((condition, depends_on), answer)
        if isinstance(passed, str):
            raise InputError(passed)
        return passed

    @cached_property
    def filtered(self) -> Filtered:
        passed, problems = np.ones(len(self.rules), bool), {}
        for condition in self.focus.filters:
            try:
                passed &= self.passing(condition)
            except InputError as error:
                problems[condition] = str(error)
        return Filtered(passed, problems)

    def similar_rows(self, nodes: Sides) -> tuple[IntArray, IntArray]:
        """The filtered rules with ``nodes`` on the same sides, and on others, less those judged relevant."""
        found = self.contents.small.get(
            ("similar", nodes.key), lambda: [np.flatnonzero(mask) for mask in similar(self.rules, *nodes.key)]
        )
        same, other = (rows[self._removable[rows]] for rows in found)
        return same, other

    @cached_property
    def _removable(self) -> BoolArray:
        kept = [key for key, judged in self.judgements.items() if judged.settled and not judged.irrelevant]
        return self.filtered.passed & ~self._mask_of(kept)

    @cached_property
    def removals(self) -> list[tuple[Judgement, IntArray]]:
        """Each irrelevant rule, with the rows that it takes out of focus: itself, and similar ones."""
        return [
            (judgement, self._removed_by(key, judgement.removal))
            for key, judgement in self.judgements.items()
            if judgement.irrelevant
        ]

    def _removed_by(self, key: RuleKey, removal: Removal | None) -> IntArray:
        itself = self.rules.find([key])
        itself = itself[itself >= 0]
        parts = [itself[self.filtered.passed[itself]]]
        if removal:
            parts += self.similar_rows(removal.nodes)[: 2 if removal.other_sides else 1]
        return np.unique(np.concatenate(parts))

    @cached_property
    def removed(self) -> BoolArray:
        removed = np.zeros(len(self.rules), bool)
        for _, rows in self.removals:
            removed[rows] = True
        return removed

    @cached_property
    def in_focus(self) -> BoolArray:
        return self.filtered.passed & ~self.removed

    @cached_property
    def focus_stamp(self) -> str:
        """Changes whenever the focus set, or a measure of its rules, may have."""
        verdicts = tuple(
            (key, judgement.classes, judgement.removal)
            for key, judgement in self.judgements.items()
            if judgement.classes
        )
        spared = tuple(self.interesting) if any(removal for *_, removal in verdicts) else ()
        subjective = any(map(is_subjective, self.focus.filters))
        shared = knowledge.gather(self.study.ledger, ANALYST, self.focus.against) if subjective else ()
        state = (
            self.focus.filters,
            self.focus.against,
            verdicts,
            spared,
            tuple(self.beliefs.items()),
            shared,
        )
        return f"{self.contents.stamp}:{hash(state)}"

    # The review

    @property
    def judged(self) -> list[RuleKey]:
        return [key for key, judgement in self.judgements.items() if judgement.settled]

    @property
    def interesting(self) -> list[RuleKey]:
        return [key for key, judgement in self.judgements.items() if judgement.interesting]

    @property
    def waiting(self) -> list[RuleKey]:
        """The queued rules that this reviewer has not judged."""
        judged = set(self.judged)
        return [key for key in self.queue if key not in judged]

    def gone(self, keys: Sequence[RuleKey]) -> list[RuleKey]:
        """Those of ``keys`` that are not among the study's rules."""
        return [key for key, row in zip(keys, self.rules.find(keys), strict=True) if row < 0]

    # Rules to show

    def excerpt(self, scope: Scope) -> Excerpt:
        about_review = scope.unjudged or scope.base in ("queue", "judged", "interesting")
        key = (scope, self.reviewer, self.focus_stamp, self.revision if about_review else None)
        return self.contents.large.get(key, lambda: self._excerpt(scope))

    def _excerpt(self, scope: Scope) -> Excerpt:
        if scope.ticked:
            return self.loose([from_handle(handle) for handle in scope.ticked], scope.against)
        if scope.brush:
            plotted = self.excerpt(replace(scope, brush=()))
            return plotted.take(np.any([outline.mask(plotted) for outline in scope.brush], axis=0))
        if scope.base in ("queue", "judged", "interesting"):
            keys = {"queue": list(self.queue), "judged": self.judged, "interesting": self.interesting}
            return self.loose(keys[scope.base], scope.against)
        columns = self.columns(scope.against)
        if scope.base == "all":
            wanted = np.ones(len(self.rules), bool)
        else:
            wanted = self.in_focus if scope.base == "focus" else self.removed
        for condition in scope.ranges:
            wanted = wanted & condition.mask(columns)
        if scope.unjudged:
            classified = [key for key, judgement in self.judgements.items() if judgement.classes]
            wanted = wanted & ~self._mask_of(classified)
        if scope.clusters:
            rows = Board.of(self.rules).rows_in(scope.clusters.grouping, scope.clusters.numbers)
            return Excerpt(columns, rows[wanted[rows]])
        return Excerpt(columns, np.flatnonzero(wanted))

    def loose(self, keys: Sequence[RuleKey], against: str | None = None) -> Excerpt:
        """Rules by their keys, in that order, whether or not the study has them among its own."""
        columns, rows = self.columns(against), self.rules.find(keys)
        if (rows >= 0).all():
            return Excerpt(columns, rows)
        counted = count_loose(self.rules, [self._sides(key) for key in keys], rows)
        columns = replace(columns, rules=counted, new_rows=None, among=Selection(self.rules, rows))
        return Excerpt(columns, np.arange(len(keys)))

    def rule(self, key: RuleKey) -> Rule:
        return self.loose([key]).rule(0)

    def _sides(self, key: RuleKey) -> Sides:
        nodes = self.rules.nodes
        if all(node in nodes.id_of_key for side in key for node in side):
            return Sides(*(tuple(nodes[nodes.id_of_key[node]] for node in side) for side in key))
        if recorded := self.study.ledger.recorded(key):
            return recorded
        raise InputError("That rule speaks of items that the data no longer has.")

    def _mask_of(self, keys: Sequence[RuleKey]) -> BoolArray:
        rows = self.rules.find(keys)
        mask = np.zeros(len(self.rules), bool)
        mask[rows[rows >= 0]] = True
        return mask
