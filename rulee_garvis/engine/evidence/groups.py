"""Splitting the baskets by what else the file says of them: store, country, month and so on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import baskets_with
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.intervals import wilson
from rulee_garvis.engine.rules import Rule

MAX_GROUPS = 1000
MIN_MEAN_SIZE = 2  # below this, a column names baskets rather than groups of them
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

# For each part of a date: a value that sorts in time, and the label of that value.
DATE_PARTS: dict[str, tuple[Callable[[pd.DatetimeIndex], Any], Callable[[Any], str]]] = {
    "year": (lambda dates: dates.year, str),
    "quarter": (lambda dates: dates.to_period("Q"), lambda period: f"{period.year} Q{period.quarter}"),
    "month": (lambda dates: dates.to_period("M"), str),
    "week": (lambda dates: dates.to_period("W"), lambda period: f"week of {period.start_time:%Y-%m-%d}"),
    "day": (lambda dates: dates.to_period("D"), str),
    "weekday": (lambda dates: dates.day_of_week, WEEKDAYS.__getitem__),
    "hour": (lambda dates: dates.hour, "{:02}:00".format),
}


@dataclass(frozen=True, eq=False)
class Grouping:
    """One way to split the baskets. Basket ``i`` is in the group ``labels[codes[i]]``, or in none at -1."""

    name: str  # the column, or for a date such as "InvoiceDate (month)"
    labels: list[str]
    codes: IntArray
    over_time: bool  # the labels run in order of time, so a line can join them

    def members(self, label: str) -> IntArray:
        """The ids of the baskets in one group."""
        if label not in self.labels:
            some = ", ".join(map(repr, self.labels[:10]))
            raise InputError(f"{self.name} has no group {label!r}. Choose one such as {some}.")
        return np.flatnonzero(self.codes == self.labels.index(label))


def groupings(baskets: Baskets) -> list[Grouping]:
    """The ways to split that give at least two groups, and not so many that each is next to empty."""
    most = min(MAX_GROUPS, len(baskets) // MIN_MEAN_SIZE)
    return [
        grouping for name, column in baskets.attributes.items() for grouping in _of(str(name), column, most)
    ]


def find_grouping(baskets: Baskets, name: str) -> Grouping:
    """The grouping called ``name``. An unknown name is refused, with the usable ones."""
    usable = {grouping.name: grouping for grouping in groupings(baskets)}
    if name not in usable:
        remedy = "Load a file with a column such as a date or a store."
        remedy = f"Choose from {', '.join(map(repr, usable))}." if usable else remedy
        raise InputError(f"The baskets cannot be split by {name!r}. {remedy}")
    return usable[name]


def subset(baskets: Baskets, ids: IntArray) -> Baskets:
    """Just the baskets ``ids``, such as a group's members, over the same nodes."""
    attributes = baskets.attributes
    return replace(
        baskets,
        items=baskets.items.take(ids),
        attributes=attributes.iloc[ids].reset_index(drop=True) if len(attributes) else attributes,
        amounts=None if baskets.amounts is None else baskets.amounts[baskets.items.positions(ids)],
        notes=(),
    )


def rule_by_group(baskets: Baskets, rule: Rule, grouping: Grouping) -> pd.DataFrame:
    """A row for each group: the rule's counts there, its confidence with a 95% interval, and its lift."""

    def per_group(codes: IntArray) -> IntArray:
        return np.bincount(codes + 1, minlength=len(grouping.labels) + 1)[1:]

    frame = pd.DataFrame({"group": grouping.labels, "n_baskets": per_group(grouping.codes)})
    for name, nodes in (("count", rule.lhs + rule.rhs), ("lhs_count", rule.lhs), ("rhs_count", rule.rhs)):
        frame[name] = per_group(grouping.codes[baskets_with(baskets, nodes)])
    frame["confidence"] = frame["count"] / frame["lhs_count"]
    frame["confidence_low"], frame["confidence_high"] = wilson(frame["count"], frame["lhs_count"])
    frame["lift"] = frame["count"] * frame["n_baskets"] / (frame["lhs_count"] * frame["rhs_count"])
    return frame


def _of(name: str, column: "pd.Series[Any]", most: int) -> Iterator[Grouping]:
    codes, values = pd.factorize(column)
    if values.inferred_type in ("datetime64", "datetime", "date"):
        dates = pd.DatetimeIndex(values).tz_localize(None)
        splits = [(f"{name} ({part})", of(dates), label, True) for part, (of, label) in DATE_PARTS.items()]
    else:
        splits = [(name, values.astype(str) if values.dtype == object else values, _label, False)]
    for title, group_of_value, label, over_time in splits:
        if 2 <= group_of_value.nunique() <= most:
            ranks, groups = pd.factorize(group_of_value, sort=True)
            yield Grouping(title, [label(group) for group in groups], np.append(ranks, -1)[codes], over_time)


def _label(value: object) -> str:
    """Whole numbers turn into floats in a column with gaps; store 7 is still "7"."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
