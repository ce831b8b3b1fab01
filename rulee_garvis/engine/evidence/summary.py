"""The evidence for one rule, gathered in one place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.compare import SIGNIFICANCE
from rulee_garvis.engine.evidence.examples import Examples, examples
from rulee_garvis.engine.evidence.groups import find_grouping, rule_by_group
from rulee_garvis.engine.evidence.intervals import confidence_interval, lift_interval
from rulee_garvis.engine.measures import values
from rulee_garvis.engine.notebook import html_table
from rulee_garvis.engine.rules import Rule, RuleSet


@dataclass(frozen=True, eq=False)
class Evidence:
    """Whether a rule is real, where it holds and what it is worth. Intervals are 95% ones."""

    rule: Rule
    confidence: float
    confidence_interval: tuple[float, float]
    lift: float
    lift_interval: tuple[float, float]
    p_adjusted: float
    revenue: float | None  # None without prices
    revenue_at_stake: float | None
    baskets: Baskets | None

    @classmethod
    def of(cls, rules: RuleSet, row: int) -> "Evidence":
        rule, alone, baskets = rules.rule(row), rules.take(np.array([row])), rules.baskets
        priced = baskets is not None and baskets.amounts is not None

        def value(measure: str) -> float:
            return float(values(alone, measure)[0])

        return cls(
            rule,
            value("confidence"),
            confidence_interval(rule),
            value("lift"),
            lift_interval(rule),
            value("p_adjusted"),
            value("revenue") if priced else None,
            value("revenue_at_stake") if priced else None,
            baskets,
        )

    @property
    def could_be_chance(self) -> bool:
        return not self.p_adjusted <= SIGNIFICANCE

    @cached_property
    def examples(self) -> Examples:
        """The positions of the baskets that support the rule, and of those that break it."""
        return examples(self._required_baskets(), self.rule)

    def by_group(self, by: str) -> pd.DataFrame:
        """The rule's counts, confidence and lift in each group of a basket column."""
        baskets = self._required_baskets()
        return rule_by_group(baskets, self.rule, find_grouping(baskets, str(by)))

    def _required_baskets(self) -> Baskets:
        if self.baskets is None:
            raise InputError("This rule came without baskets. Pass baskets to read_rules.")
        return self.baskets

    def _repr_html_(self) -> str:
        rows = [
            ("confidence", self.confidence, "{:.3g} to {:.3g}".format(*self.confidence_interval)),
            ("lift", self.lift, "{:.3g} to {:.3g}".format(*self.lift_interval)),
            ("p_adjusted", self.p_adjusted, ""),
        ]
        if self.revenue is not None and self.revenue_at_stake is not None:
            rows += [
                ("revenue", self.revenue, ""),
                ("revenue_at_stake (a ceiling)", self.revenue_at_stake, ""),
            ]
        table = pd.DataFrame(rows, columns=["measure", "value", "95% interval"])
        chance = "It could be chance." if self.could_be_chance else "It is unlikely to be chance."
        return html_table(f"{self.rule}. {chance}", table, len(table))
