"""How far reviewers agree, and where they do not."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import mean
from typing import Literal

from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study.judgements import Judgement
from rulee_garvis.study.ledger import Ledger

Verdicts = Mapping[str, Judgement]  # on one rule, by reviewer


@dataclass(frozen=True)
class Agreement:
    statistic: Literal["Cohen", "Fleiss"]
    kappa: float | None  # None when every answer is the same, so that chance alone explains it
    observed: float  # the share of pairs of answers that agree
    n_rules: int
    n_reviewers: int


def verdicts(ledger: Ledger, reviewers: Sequence[str]) -> dict[RuleKey, Verdicts]:
    """What these reviewers said of each rule. A note alone is not a verdict."""
    found: dict[RuleKey, dict[str, Judgement]] = {}
    for reviewer in reviewers:
        for key, judgement in ledger.judgements(reviewer).items():
            if judgement.settled:
                found.setdefault(key, {})[reviewer] = judgement
    return dict(found)


def agreement(said: Mapping[RuleKey, Verdicts], answer: Callable[[Judgement], Hashable]) -> Agreement | None:
    """Agreement on the question that ``answer`` reads from a judgement."""
    return kappa([{name: answer(judgement) for name, judgement in one.items()} for one in said.values()])


def kappa(ratings: Sequence[Mapping[str, Hashable]]) -> Agreement | None:
    """Cohen's kappa for two reviewers and Fleiss' for more, over the rules with two answers or more.

    ``ratings`` holds each rule's answers by reviewer. Every rule weighs the same, however many answered it.
    """
    shared = [answers for answers in ratings if len(answers) > 1]
    if not shared:
        return None
    reviewers = sorted({name for answers in shared for name in answers})
    tallies = [Counter(answers.values()) for answers in shared]
    observed = mean(map(_pairs_that_agree, tallies))
    if len(reviewers) == 2:
        first, second = (Counter(answers[name] for answers in shared) for name in reviewers)
        chance = Fraction(sum(first[answer] * second[answer] for answer in first), len(shared) ** 2)
    else:
        given = {answer for tally in tallies for answer in tally}
        shares = (mean(Fraction(tally[answer], tally.total()) for tally in tallies) for answer in given)
        chance = sum((share**2 for share in shares), Fraction())
    return Agreement(
        "Cohen" if len(reviewers) == 2 else "Fleiss",
        None if chance == 1 else float((observed - chance) / (1 - chance)),
        float(observed),
        len(shared),
        len(reviewers),
    )


def disputed(said: Mapping[RuleKey, Verdicts]) -> list[RuleKey]:
    """The rules that some find interesting and others do not, the most evenly split first."""
    shares = {
        key: Fraction(sum(judgement.interesting for judgement in one.values()), len(one))
        for key, one in said.items()
    }
    split = [key for key, share in shares.items() if 0 < share < 1]
    return sorted(split, key=lambda key: abs(2 * shares[key] - 1))


def _pairs_that_agree(tally: Counter[Hashable]) -> Fraction:
    return Fraction(sum(count * (count - 1) for count in tally.values()), tally.total() * (tally.total() - 1))
