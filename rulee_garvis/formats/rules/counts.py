"""Recovering whole counts from the shares that a rule file gives, which may have been rounded."""

from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures.contingency import MAX_BASKETS, Contingency
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats.rules.listing import COUNTS, FIGURES, SHARES, Listing

_GIVE_BASKETS = "Give the baskets too, so that the rules can be counted."


class NeedsBasketCountError(InputError):
    """The file gives shares, and neither the baskets nor their right number was given."""


class Estimate(NamedTuple):
    """A number for each rule, and how far rounding may have moved it."""

    value: FloatArray
    error: FloatArray

    def times(self, other: "Estimate") -> "Estimate":
        error = self.error * other.value + other.error * (self.value + self.error)
        return Estimate(self.value * other.value, error)

    def over(self, other: "Estimate") -> "Estimate":
        value = self.value / other.value
        return Estimate(value, (self.error + value * other.error) / np.maximum(other.value - other.error, 0))


def as_written(values: FloatArray) -> Estimate:
    """Shares, each taken to be rounded to the fewest decimals or digits that spell the whole column."""
    known = np.unique(values[np.isfinite(values) & (values > 0)])
    sample = known[:: len(known) // 1000 + 1]

    def last_place(scaled: FloatArray, fewest: int) -> float:
        fits = (places for places in range(fewest, 12) if np.allclose(scaled.round(places), scaled, 1e-14, 0))
        return 10.0 ** -next(fits, 12)

    def magnitude(numbers: FloatArray) -> FloatArray:
        return np.asarray(10 ** np.floor(np.log10(np.maximum(numbers, 1e-300))))

    single = 2.0**-23 if np.array_equal(sample.astype(np.float32), sample) else 0
    by_digits = magnitude(values) * max(last_place(sample / magnitude(sample), 1), 2 * single)
    return Estimate(values, 0.501 * np.maximum(last_place(sample, 2), by_digits))


def recover_counts(listing: Listing, rows: IntArray, n_baskets: int | None) -> tuple[Contingency, int]:
    """The tables of the rules at ``rows``, and for how many of them rounding leaves a count in doubt."""
    with np.errstate(all="ignore"):
        return _Recovery(listing, rows).tables(n_baskets)


def count_changed(listing: Listing, rows: IntArray, rules: RuleSet) -> int:
    """How many of the recounted ``rules`` have another support than the file gave at ``rows``."""
    if "support" in listing.figures:
        stated = as_written(listing.figures["support"][rows])
        return int((np.abs(rules.count / max(rules.n_baskets, 1) - stated.value) > stated.error).sum())
    if "count" in listing.figures:
        return int((np.abs(rules.count - listing.figures["count"][rows]) > 0).sum())
    return 0


def _exact(values: FloatArray) -> Estimate:
    return Estimate(values, np.zeros(len(values)))


def _is_whole(values: FloatArray) -> BoolArray:
    return np.isclose(values, np.rint(values), 1e-12, 0)


class _Recovery:
    def __init__(self, listing: Listing, rows: IntArray) -> None:
        self.listing, self.rows = listing, rows
        self.in_doubt = np.zeros(len(rows), bool)
        self.total_was_given = False
        # A spreadsheet rounds shares unevenly when it saves, and with every count they are not needed.
        counted = all(np.isfinite(listing.figures.get(name, np.nan)).all() for name in COUNTS)
        self.wanted = COUNTS if counted else FIGURES

    def figure(self, name: str) -> Estimate:
        if name not in self.listing.figures or name not in self.wanted:
            return _exact(np.full(len(self.rows), np.nan))
        values = self.listing.figures[name][self.rows]
        impossible = (values < 0) | np.isinf(values) | (values > (1.000001 if name in SHARES else np.inf))
        for row in np.flatnonzero(impossible)[:1]:
            raise InputError(
                f"Rule {self.listing.describe(self.rows[row])} cannot have a {name} of {values[row]:g}. "
                f"Shares run from 0 to 1, or end in %. {_GIVE_BASKETS}"
            )
        return _exact(values) if name in COUNTS else as_written(values)

    def tables(self, n_baskets: int | None) -> tuple[Contingency, int]:
        figure, total = self.figure, self.total(n_baskets)
        baskets = _exact(np.full(len(self.rows), float(total)))
        confidence = figure("confidence")
        count = self.settle("support", figure("count"), figure("support").times(baskets))
        lhs = self.settle(
            "confidence", figure("lhs_count"), figure("coverage").times(baskets), count.over(confidence)
        )
        lift = figure("lift")
        rhs = self.settle(
            "lift",
            figure("rhs_count"),
            figure("rhs_support").times(baskets),
            count.over(lhs).over(lift).times(baskets),
            confidence.over(lift).times(baskets),
        )
        n11, left, right = (
            np.rint(counts.value).clip(max=total + 1).astype(np.int64) for counts in (count, lhs, rhs)
        )
        # Rounding may have pushed a count just past what is possible.
        n11 = np.where(self.in_doubt, n11.clip(1, total), n11)
        left = np.where(self.in_doubt, left.clip(n11, total), left)
        right = np.where(self.in_doubt, right.clip(n11, total - left + n11), right)
        table = Contingency(n11, left, right, total)
        for row in np.flatnonzero(np.minimum(np.minimum(table.n10, table.n01), table.n00) < 0)[:1]:
            raise self.contradiction(row)
        return table, int(self.in_doubt.sum())

    def total(self, given: int | None) -> int:
        stated = self.figure("n_baskets").value
        stated = np.unique(stated[stated > 0])
        if len(stated) > 1:
            raise InputError(f"The rules come from different numbers of baskets. {_GIVE_BASKETS}")
        if given is not None and len(stated) and given != stated[0]:
            raise InputError(f"The file says {stated[0]:,.0f} baskets, not {given:,}. Leave n_baskets out.")
        self.total_was_given = given is not None
        total = given or (stated[0] if len(stated) else self.implied_total())
        if total > MAX_BASKETS:
            raise InputError(f"Rules can come from at most {MAX_BASKETS:,} baskets, not {total:,.0f}.")
        return int(total)

    def implied_total(self) -> float:
        """Count over support, if all the rules leave only one whole number."""
        totals = self.figure("count").over(self.figure("support"))
        known = np.isfinite(totals.value)
        value, error = totals.value[known], totals.error[known]
        if not len(value):
            cause = "The file gives shares of the baskets, but not their number."
        elif _is_whole(value).all() and np.ptp(value) < 0.5:
            return float(np.rint(value[0]))
        else:
            low, high = np.ceil((value - error).max()), np.floor((value + error).min())
            if low == high:
                return float(low)
            if low > high:
                raise InputError(f"Count and support imply different numbers of baskets. {_GIVE_BASKETS}")
            cause = f"Support is too rounded to tell the number of baskets, from {low:,.0f} to {high:,.0f}."
        raise NeedsBasketCountError(f"{cause} Give the baskets, or their number as n_baskets.")

    def settle(self, source: str, *estimates: Estimate) -> Estimate:
        """The closest of several estimates of one count, which must not contradict each other."""
        values, errors = (np.array(parts) for parts in zip(*estimates, strict=True))
        usable = np.isfinite(values) & ~np.isnan(errors)
        for row in np.flatnonzero(~usable.any(axis=0))[:1]:
            raise InputError(
                f"Rule {self.listing.describe(self.rows[row])} has no {source} to work out its counts from. "
                + _GIVE_BASKETS
            )
        best = np.where(usable, errors.clip(max=1e300), np.inf).argmin(axis=0), np.arange(len(self.rows))
        value, error = values[best], errors[best]
        # A short share such as 0.25 looks rounded, but was not if every estimate is the same whole number.
        agreed = (~usable | np.isclose(values, np.rint(value), 1e-12, 0)).all(axis=0)
        self.in_doubt |= (error >= 0.5) & ~agreed
        settled = Estimate(np.rint(value), np.where(error < 0.5, 0, error + 0.5))
        apart = np.abs(values - settled.value) > errors + settled.error + 1e-9 * values
        for row in np.flatnonzero((usable & apart).any(axis=0))[:1]:
            raise self.contradiction(row)
        return settled

    def contradiction(self, row: int) -> InputError:
        start = f"The figures of rule {self.listing.describe(self.rows[row])}"
        if self.total_was_given:
            return NeedsBasketCountError(
                f"{start} do not fit that number of baskets. Check it, or give the baskets."
            )
        return InputError(f"{start} contradict each other. {_GIVE_BASKETS}")
