"""What is declared about a measure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from rulee_garvis.engine.measures.contingency import Formula
from rulee_garvis.engine.rules import RuleSet

Group = Literal["common", "counts", "objective", "evidence", "subjective"]


@dataclass(frozen=True)
class Measure:
    """A number for each rule. One with neither way to compute it is supplied by the caller."""

    name: str
    label: str
    formula: str
    low: float
    high: float
    meaning: str
    from_counts: Formula | None = field(default=None, repr=False)
    from_rules: Callable[[RuleSet], NDArray[Any]] | None = field(default=None, repr=False)
    aliases: tuple[str, ...] = ()
    group: Group = "objective"
    higher_is_better: bool = True
    is_integer: bool = False
    compares_rules: bool = False  # so it is computed on the whole set, and a filter does not change it
    needs_amounts: bool = False
