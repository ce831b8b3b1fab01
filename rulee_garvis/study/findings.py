"""What a study found: the rules that any of some reviewers marked interesting, and the way down to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import ranking
from rulee_garvis.engine.nodes import fold
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.formats.rules import write_rules
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.exporting import write_excerpt
from rulee_garvis.study.judgements import ANALYST, Judgement
from rulee_garvis.study.study import Study


class Stage(NamedTuple):
    label: str
    n_rules: int
    is_filter: bool = False


@dataclass(frozen=True, eq=False)
class Findings:
    desk: Desk  # the one reviewer's, or with several the analyst's
    judgements: Mapping[str, Mapping[RuleKey, Judgement]]  # by reviewer

    @classmethod
    def of(cls, study: Study, reviewers: Sequence[str] | None = None) -> Self:
        """By default, of everyone who has judged a rule."""
        names = reviewers or study.ledger.reviewers or [ANALYST]
        desk = Desk(study, names[0] if len(set(names)) == 1 else ANALYST)
        return cls(desk, {name: study.ledger.judgements(name) for name in names})

    def verdicts(self, key: RuleKey) -> dict[str, Judgement]:
        """What each reviewer said of a rule, also those who did not find it interesting."""
        said = {name: judged[key] for name, judged in self.judgements.items() if key in judged}
        return {name: judgement for name, judgement in said.items() if judgement.settled or judgement.note}

    def backers(self, key: RuleKey) -> list[str]:
        return [name for name, judgement in self.verdicts(key).items() if judgement.interesting]

    @cached_property
    def judged(self) -> list[RuleKey]:
        every = (pair for judged in self.judgements.values() for pair in judged.items())
        return list(dict.fromkeys(key for key, judgement in every if judgement.settled))

    @cached_property
    def backed(self) -> list[RuleKey]:
        return [key for key in self.judged if self.backers(key)]

    @cached_property
    def interesting(self) -> Excerpt:
        """First those that the most reviewers marked, and then by lift."""
        excerpt = self.desk.loose(self.backed)
        votes = np.array([len(self.backers(key)) for key in self.backed])
        return excerpt.take(ranking(votes, ties=excerpt["lift"]))

    def narrowing(self) -> list[Stage]:
        desk = self.desk
        stages, passed = [Stage("All rules", len(desk.rules))], np.ones(len(desk.rules), bool)
        for condition in desk.focus.filters:
            if condition not in desk.filtered.problems:
                passed &= desk.passing(condition)
                stages.append(Stage(str(condition), int(passed.sum()), is_filter=True))
        if desk.removed.any():
            stages.append(Stage("Less those ruled irrelevant", int(desk.in_focus.sum())))
        if desk.queue:
            stages.append(Stage("Sent to review", len(desk.queue)))
        return [*stages, Stage("Judged", len(self.judged)), Stage("Interesting", len(self.interesting))]

    def export(self, path: Path) -> None:
        """Write the interesting rules in the format of ``path``'s suffix."""
        if len(self.judgements) == 1:
            write_excerpt(self.desk, self.interesting, path)
            return
        keys = [rule.key for rule in self.interesting.rules()]
        verdicts = [self.verdicts(key).items() for key in keys]
        columns = {
            "interesting_to": [", ".join(self.backers(key)) for key in keys],
            "judged_by": [", ".join(name for name, said in each if said.settled) for each in verdicts],
            "classes": [
                "; ".join(f"{name}: {', '.join(said.classes)}" for name, said in each if said.classes)
                for each in verdicts
            ],
            "note": [
                "\n".join(f"{name}: {said.note}" for name, said in each if said.note) for each in verdicts
            ],
        }
        extra = {name: np.array(cells, object) for name, cells in columns.items()}
        write_rules(self.interesting.to_rule_set(), path, extra=extra)


def reviewer_named(study: Study, name: str) -> str:
    """The reviewer who has judged rules under ``name``, whatever its case."""
    known = study.ledger.reviewers
    for reviewer in sorted(known, key=name.__ne__):
        if fold(reviewer) == fold(name):
            return reviewer
    remedy = f"Choose from {', '.join(map(repr, known))}." if known else "Nobody has yet."
    raise InputError(f"No reviewer named {name!r} has judged a rule in this study. {remedy}")
