"""What a user can ask of the miner."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

from rulee_garvis.engine.errors import InputError

DEFAULT_ABOUT = 1000
LARGEST_LIMIT = 2_000_000_000  # itemsets and rules are numbered in 32 bits
MOST_REQUIRED = 60  # what one side must contain is tracked in one machine word


@dataclass(frozen=True, kw_only=True)
class MiningSettings:
    """Give at most one of ``min_support``, ``min_count`` and ``about``. None means about 1,000 rules.

    A side may use nothing but its ``*_only`` names, and must hold each of its ``*_contains`` names.
    A category stands for itself and everything under it.
    """

    min_support: float | None = None
    min_count: int | None = None
    about: int | None = None
    min_confidence: float = 0.5
    max_length: int = 10
    max_rhs: int = 1
    all_levels: bool = False
    min_interest: float | None = None
    lhs_only: tuple[str, ...] = ()
    rhs_only: tuple[str, ...] = ()
    lhs_contains: tuple[str, ...] = ()
    rhs_contains: tuple[str, ...] = ()
    max_rules: int = 5_000_000
    max_itemsets: int = 20_000_000

    def __post_init__(self) -> None:
        given = [name for name in ("min_support", "min_count", "about") if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)} each set the support. Give only one of them.")
        for name, value in self._tidied().items():
            object.__setattr__(self, name, value)
        if self.min_interest is not None and not self.all_levels:
            raise InputError(
                "min_interest compares a rule with its more general forms, so it needs all_levels. "
                "Turn all_levels on, or leave min_interest out."
            )
        if max(len(self.lhs_contains), len(self.rhs_contains)) > MOST_REQUIRED:
            raise InputError(
                f"A side can be made to contain at most {MOST_REQUIRED} names. "
                "To allow any of many names, use lhs_only or rhs_only."
            )

    def _tidied(self) -> dict[str, Any]:
        """The fields as plain Python values, each checked."""
        if self.all_levels not in (True, False):
            raise InputError(f"all_levels is true or false, not {self.all_levels!r}.")
        if not (_is_number(self.min_confidence) and 0 <= self.min_confidence <= 1):
            raise InputError(
                f"min_confidence is a share from 0 to 1, such as 0.5 for 50%, not {self.min_confidence!r}."
            )
        tidy: dict[str, Any] = {
            "all_levels": bool(self.all_levels),
            "min_confidence": float(self.min_confidence),
            "max_length": _whole("max_length", self.max_length, least=2),
            "max_rhs": _whole("max_rhs", self.max_rhs),
            "max_rules": _whole("max_rules", self.max_rules),
            "max_itemsets": _whole("max_itemsets", self.max_itemsets),
        }
        if self.min_support is not None:
            if not (_is_number(self.min_support) and 0 < self.min_support <= 1):
                raise InputError(
                    f"min_support is a share above 0 and at most 1, such as 0.01 for 1%, not "
                    f"{self.min_support!r}. To give a number of baskets, use min_count."
                )
            tidy["min_support"] = float(self.min_support)
        if self.min_interest is not None:
            if not (_is_number(self.min_interest) and self.min_interest >= 0):
                raise InputError(
                    f"min_interest is a ratio of 0 or more, such as 1.1, not {self.min_interest!r}."
                )
            tidy["min_interest"] = float(self.min_interest)
        for name in ("min_count", "about"):
            if getattr(self, name) is not None:
                tidy[name] = _whole(name, getattr(self, name))
        if tidy.get("about", 0) > self.max_rules:
            raise InputError(
                f"About {self.about:,} rules is past the limit of {self.max_rules:,}. "
                "Ask for fewer, or raise max_rules."
            )
        for name in ("lhs_only", "rhs_only", "lhs_contains", "rhs_contains"):
            tidy[name] = _names(getattr(self, name))
        return tidy

    @property
    def is_targeted(self) -> bool:
        return bool(self.lhs_only or self.rhs_only or self.lhs_contains or self.rhs_contains)

    @property
    def rules_wanted(self) -> int:
        """The N of "about N rules", where no support is given."""
        return self.about or min(DEFAULT_ABOUT, self.max_rules)

    def count_needed(self, n_baskets: int) -> int | None:
        """The fewest baskets that meet the support, or None when the miner is to find that itself."""
        if self.min_support is None:
            return self.min_count
        # The product can land a hair to either side of a whole number; the quotient is rounded correctly.
        count = max(1, math.floor(self.min_support * n_baskets))
        return count if count / max(n_baskets, 1) >= self.min_support else count + 1


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _whole(name: str, value: Any, least: int = 1) -> int:
    if not (_is_number(value) and value == int(value) and least <= value <= LARGEST_LIMIT):
        raise InputError(f"{name} is a whole number from {least} to {LARGEST_LIMIT:,}, not {value!r}.")
    return int(value)


def _names(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(dict.fromkeys(map(str, value))) if several else (str(value),)
