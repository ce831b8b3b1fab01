"""The conditions that make a focus set. A rule is in focus when it passes them all."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, FiniteFloat

from rulee_garvis.engine import measures
from rulee_garvis.engine.arrays import BoolArray, WordArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.related.redundancy import weaker_mirror
from rulee_garvis.study.columns import SUBJECTIVE, Columns
from rulee_garvis.study.file import to_json

CHANCE_LEVEL = 0.05
Side = Literal["lhs", "rhs", "either"]
GeneralizedOn = Literal["lhs", "rhs", "both", "neither"]
DropReason = Literal["adds_nothing", "redundant", "chance", "mirror", "old"]

SIDE_WORDS: dict[Side, str] = {"either": "on either side", "lhs": "on the left", "rhs": "on the right"}
GENERALIZED_WORDS: dict[GeneralizedOn, str] = {
    "lhs": "categories on the left only",
    "rhs": "categories on the right only",
    "both": "categories on both sides",
    "neither": "no categories",
}


@dataclass(frozen=True)
class Range:
    """Bounds on a measure. An undefined value passes none."""

    measure: str
    low: FiniteFloat | None = None
    high: FiniteFloat | None = None
    strict: bool = False
    kind: Literal["range"] = "range"

    def __post_init__(self) -> None:
        if self.low is None and self.high is None:
            raise InputError("Give a number for the filter.")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError(f"No value lies between {self.low:g} and {self.high:g}. Put the smaller first.")

    def __str__(self) -> str:
        above, below = (">", "<") if self.strict else ("≥", "≤")
        if self.high is None:
            return f"{self.measure} {above} {self.low:.10g}"
        start = "" if self.low is None else f"{self.low:.10g} {below} "
        return f"{start}{self.measure} {below} {self.high:.10g}"

    def mask(self, columns: Columns) -> BoolArray:
        values = columns[self.measure]
        ascending = np.less if self.strict else np.less_equal
        passed = np.ones(len(values), bool)
        if self.low is not None:
            passed &= ascending(self.low, values)
        if self.high is not None:
            passed &= ascending(values, self.high)
        return passed


@dataclass(frozen=True)
class Holds:
    """A node, or anything under it, required or excluded."""

    node: Node
    side: Side = "either"
    wanted: bool = True
    kind: Literal["holds"] = "holds"

    def __str__(self) -> str:
        what = f"anything under {self.node.name}" if self.node.is_category else self.node.name
        where = "" if self.side == "either" else f" {SIDE_WORDS[self.side]}"
        return f"{'with' if self.wanted else 'without'} {what}{where}"

    def mask(self, columns: Columns) -> BoolArray:
        rules = columns.rules
        node = rules.nodes.id_of_key.get(self.node.key)
        under = rules.nodes.under([] if node is None else [node])
        sides = {"lhs": [rules.lhs], "rhs": [rules.rhs], "either": [rules.lhs, rules.rhs]}[self.side]
        return np.asarray(np.any([side.count_of(under) for side in sides], axis=0) == self.wanted)


@dataclass(frozen=True)
class Generalized:
    on: GeneralizedOn
    kind: Literal["generalized"] = "generalized"

    def __str__(self) -> str:
        return GENERALIZED_WORDS[self.on]

    def mask(self, columns: Columns) -> BoolArray:
        return Sql(f"generalized = '{self.on}'").mask(columns)


class Weakness(NamedTuple):
    label: str
    meaning: str
    of: Callable[[Columns], BoolArray]


WEAKNESSES: dict[DropReason, Weakness] = {
    "adds_nothing": Weakness(
        "adds nothing to a shorter rule",
        "A rule with fewer conditions predicts the same thing at least as well.",
        lambda columns: columns["improvement"] <= 0,
    ),
    "redundant": Weakness(
        "redundant",
        "A shorter rule covers exactly the same baskets.",
        lambda columns: columns["redundant"] > 0,
    ),
    "chance": Weakness(
        "could be chance",
        f"Not significant at {CHANCE_LEVEL:.0%} once the whole search is allowed for. It may still be true.",
        lambda columns: ~(columns["p_adjusted"] <= CHANCE_LEVEL),
    ),
    "mirror": Weakness(
        "the weaker of a mirror pair",
        "The same rule the other way round has a higher confidence.",
        lambda columns: weaker_mirror(columns.rules),
    ),
    "old": Weakness(
        "seen before",
        "The study had this rule before its rules last changed.",
        lambda columns: ~columns.is_new(),
    ),
}


@dataclass(frozen=True)
class Drop:
    """Leaves out the rules with one weakness."""

    reason: DropReason
    kind: Literal["drop"] = "drop"

    def __str__(self) -> str:
        return f"hiding: {WEAKNESSES[self.reason].label}"

    def mask(self, columns: Columns) -> BoolArray:
        return ~WEAKNESSES[self.reason].of(columns)


@dataclass(frozen=True)
class Sql:
    text: str
    kind: Literal["sql"] = "sql"

    def __str__(self) -> str:
        return " ".join(self.text.split())

    def mask(self, columns: Columns) -> BoolArray:
        passed = np.zeros(len(columns.rules), bool)
        passed[columns.select(self.text)] = True
        return passed


@dataclass(frozen=True)
class Picked:
    """Particular rules, such as a cluster's, by their fingerprints."""

    label: str
    fingerprints: str = field(repr=False)  # little-endian words, in base 64
    kind: Literal["picked"] = "picked"

    @classmethod
    def of(cls, label: str, fingerprints: WordArray) -> Self:
        return cls(label, base64.b64encode(fingerprints.astype("<u8").tobytes()).decode())

    def __str__(self) -> str:
        return self.label

    def mask(self, columns: Columns) -> BoolArray:
        rows = columns.rules.find_fingerprints(np.frombuffer(base64.b64decode(self.fingerprints), "<u8"))
        passed = np.zeros(len(columns.rules), bool)
        passed[rows[rows >= 0]] = True
        return passed


Filter = Annotated[Range | Holds | Generalized | Drop | Sql | Picked, Field(discriminator="kind")]


def digest(condition: Filter) -> str:
    """A short name by which the browser refers to a filter."""
    return hashlib.blake2b(to_json(condition).encode(), digest_size=8).hexdigest()


def is_subjective(condition: Filter) -> bool:
    """Whether a filter's result may change as rules are judged."""
    if isinstance(condition, Sql):
        return any(name in condition.text.lower() for name in SUBJECTIVE)
    return isinstance(condition, Range) and measures.resolve(condition.measure).group == "subjective"
