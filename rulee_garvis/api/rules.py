"""Making rules, and what a set of them can do."""

from collections.abc import Sequence
from dataclasses import fields
from os import PathLike
from typing import Any, Self

import pandas as pd

from rulee_garvis.api.checks import checked, require_type
from rulee_garvis.engine import frames
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError, require_known
from rulee_garvis.engine.measures import ranking, values
from rulee_garvis.engine.notebook import SHOWN_ROWS, html_table
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.query_limits import MEGABYTES, SECONDS
from rulee_garvis.engine.rules import RuleSet

_ABOUT_LINES = ("basket", "item", "quantity", "taxonomy")


class Rules(RuleSet):
    """A set of association rules. ``len`` counts them."""

    notes: tuple[str, ...] = ()  # what importing left out

    @classmethod
    def _of(cls, rules: RuleSet, notes: tuple[str, ...] = ()) -> Self:
        made = cls(**{part.name: getattr(rules, part.name) for part in fields(RuleSet) if part.init})
        made.notes = notes
        return made

    def _repr_html_(self) -> str:
        best = self.take(ranking(values(self, "lift"))[:SHOWN_ROWS])
        top = frames.to_frame(best, ["support", "confidence", "lift"]).drop(
            columns=["lhs_count", "rhs_count"]
        )
        return html_table(" ".join([f"{repr(self)[1:-1]}.", *self.notes]), top, len(self), "highest-lift")

    @checked
    def query(self, sql: str, *, seconds: float = SECONDS, megabytes: float = MEGABYTES) -> Self:
        """The rules that meet an SQL condition, or that a whole SELECT over ``rules`` returns."""
        from rulee_garvis.engine.query import select_rows

        return self.take(select_rows(self, sql, seconds=seconds, megabytes=megabytes))

    @checked
    def to_frame(self, measures: str | Sequence[str] | None = None) -> pd.DataFrame:
        """One row a rule: its sides, its counts, and the common measures, those named, or "all"."""
        return frames.to_frame(self, measures)

    def to_mlxtend(self) -> pd.DataFrame:
        """The rules in the shape that mlxtend's ``association_rules`` returns."""
        return frames.to_mlxtend(self)

    def sources_frame(self) -> pd.DataFrame:
        """One row for each rule that ``generalize`` replaced, after the general rule that stands for it."""
        if self.sources is None:
            raise InputError("These rules were not generalized, so they replace none. Call generalize first.")
        specific, members = self.sources
        general = frames.to_frame(self.take(members.owners), [])[["lhs", "rhs"]].add_prefix("general_")
        return general.join(frames.to_frame(specific.take(members.values)))

    @checked
    def write(
        self,
        path: str | PathLike[str],
        *,
        measures: str | Sequence[str] | None = None,
        format: str | None = None,
    ) -> None:
        """Write every rule as .csv, .xlsx, .parquet, .jsonl or .pmml."""
        from rulee_garvis.formats.rules import write_rules

        write_rules(self, path, format=format, measures=measures)


@checked
def mine(baskets: Baskets | Any, *, progress: Progress | None = None, **settings: Any) -> Rules:
    """Find the rules in ``baskets``. ``settings`` are the fields of ``MiningSettings``.

    A Spark DataFrame of order lines is mined on Spark, and also takes ``basket``, ``item``, ``quantity`` and
    ``taxonomy``.
    """
    from rulee_garvis.engine import mining
    from rulee_garvis.formats import spark

    on_spark = spark.is_spark_frame(baskets)
    reading = {name: settings.pop(name) for name in _ABOUT_LINES if on_spark and name in settings}
    require_known(settings, [option.name for option in fields(mining.MiningSettings)], "mining")
    if not on_spark:
        require_type("baskets", baskets)
        return Rules._of(mining.mine(baskets, mining.MiningSettings(**settings), progress))
    found = spark.mine_spark(baskets, mining.MiningSettings(**settings), progress=progress, **reading)
    return Rules._of(found, found.notes)


@checked
def generalize(
    rules: Rules,
    *,
    side: str = "lhs",
    measure: str = "support",
    gain: float = 0.0,
    progress: Progress | None = None,
) -> Rules:
    """Merge rules up the taxonomy. The result's ``sources_frame`` lists what each general rule stands for."""
    from rulee_garvis.engine import generalize as merging

    return Rules._of(merging.generalize(rules, side=side, measure=measure, gain=gain, progress=progress))


@checked
def read_rules(
    source: str | PathLike[str] | pd.DataFrame,
    *,
    baskets: Baskets | None = None,
    n_baskets: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Rules:
    """Read rules from arules, mlxtend, PMML, Spark or our own export. With ``baskets``, recount them."""
    from rulee_garvis.formats import ReadOptions
    from rulee_garvis.formats.rules import import_rules

    require_known(options, [option.name for option in fields(ReadOptions)], "reading rules")
    imported, notes = import_rules(
        source, baskets=baskets, n_baskets=n_baskets, options=ReadOptions(**options), progress=progress
    )
    return Rules._of(imported, notes)
