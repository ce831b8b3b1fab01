"""What people say about rules: classes, the interesting mark, notes and beliefs."""

import json
from dataclasses import dataclass, replace
from typing import Literal, Self, get_args

from pydantic import TypeAdapter, ValidationError

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import Rule, RuleKey, written

ANALYST = "Analyst"

RuleClass = Literal["irrelevant", "obvious", "previous", "unexpected", "useful"]
CLASSES: tuple[RuleClass, ...] = get_args(RuleClass)
_PRESET_INTERESTING = {"unexpected", "useful"}

# How a rule came to be looked at.
Origin = Literal["objective", "subjective", "cluster", "related"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)

_KEY = TypeAdapter(RuleKey)


def to_handle(key: RuleKey) -> str:
    """A rule's key as one string, which is how the browser refers to the rule."""
    return json.dumps(key, separators=(",", ":"))


def from_handle(handle: str) -> RuleKey:
    try:
        lhs, rhs = _KEY.validate_json(handle)
    except ValidationError:
        raise InputError("That is not a rule. Reload the page.") from None
    if not lhs or not rhs or len({*lhs, *rhs}) < len(lhs) + len(rhs):
        raise InputError("A rule needs something on each side, and nothing twice.")
    return RuleKey(tuple(sorted(lhs)), tuple(sorted(rhs)))


@dataclass(frozen=True)
class Sides:
    """A rule without its counts. It keeps its nodes' names, so it can be shown when the data has moved on."""

    lhs: tuple[Node, ...]
    rhs: tuple[Node, ...]

    @classmethod
    def of(cls, rule: Rule) -> Self:
        return cls(rule.lhs, rule.rhs)

    @property
    def key(self) -> RuleKey:
        return RuleKey.of(self.lhs, self.rhs)

    def __str__(self) -> str:
        return written(self.lhs, self.rhs)


@dataclass(frozen=True)
class QueueEntry:
    rule: Sides
    origin: Origin


@dataclass(frozen=True)
class Removal:
    """The nodes that make a rule irrelevant, and whether they do so on either side."""

    nodes: Sides
    other_sides: bool = False


@dataclass(frozen=True)
class Judgement:
    """One reviewer's view of one rule."""

    rule: Sides
    origin: Origin
    classes: tuple[RuleClass, ...] = ()
    mark: bool | None = None  # None leaves "interesting" to the classes
    note: str = ""
    removal: Removal | None = None

    @property
    def interesting(self) -> bool:
        return not _PRESET_INTERESTING.isdisjoint(self.classes) if self.mark is None else self.mark

    @property
    def settled(self) -> bool:
        """Whether the reviewer has given a verdict. A note alone is not one."""
        return bool(self.classes) or self.interesting

    @property
    def irrelevant(self) -> bool:
        return "irrelevant" in self.classes

    def with_class(self, name: RuleClass, ticked: bool) -> Self:
        classes = tuple(other for other in CLASSES if (ticked if other == name else other in self.classes))
        preset_again = ticked and name in _PRESET_INTERESTING and not self.mark
        return replace(
            self,
            classes=classes,
            mark=None if preset_again else self.mark,
            removal=self.removal if "irrelevant" in classes else None,
        )

    def with_note(self, text: str, replacing: str) -> Self:
        """Put ``text`` in place of ``replacing``. What another tab wrote meanwhile is kept above it."""
        unseen = self.note != replacing and self.note not in text
        return replace(self, note=f"{self.note}\n{text}".strip() if unseen else text)


@dataclass(frozen=True)
class Belief:
    """Something that a reviewer holds true. Without a direction, its nodes just go together."""

    rule: Sides
    directed: bool
