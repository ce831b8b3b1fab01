"""From a file to rules: read, mine or import, generalize, filter and sort."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rulee_garvis.cli.options import FILTERING, GENERALIZING, MINING, READING, SOURCES, Given, flag
from rulee_garvis.engine import measures
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats import ReadOptions, interpret, read_taxonomy
from rulee_garvis.formats.rules import import_rules, is_rule_file

_ABOUT_ANY_FILE = ("sheet", "separator", "encoding", "decimal", "merge_names", "size_limit")
_FOR_SPARK = ("basket", "item", "quantity", "taxonomy")


class Pipeline:
    """Checks the options when it is made, so that a slip is refused before any long work."""

    def __init__(self, file: str, given: Given, progress: Progress, note: Callable[[str], None]) -> None:
        self._file, self._given, self._progress, self._note = file, given, progress, note
        reading = READING.pick(given)
        reading["where"] = _restrictions(given["where"] or [])
        self._reading = ReadOptions(**reading)
        self._mining = MiningSettings(**MINING.pick(given))
        for group, needed in ((GENERALIZING, "generalize"), (FILTERING, "query")):
            if (typed := group.pick(given)) and needed not in typed:
                raise InputError(f"{flag(next(iter(typed)))} has no effect without {flag(needed)}. Add that.")
        if given.get("sort"):
            measures.resolve(given["sort"])
        if given.get("top") is not None and given["top"] < 1:
            raise InputError("--top takes a whole number of 1 or more.")

    def rules(self) -> RuleSet:
        given = self._given
        if given["spark"]:
            rules = self._mined_on_spark()
        elif given["baskets"] or given["n_baskets"] is not None or is_rule_file(self._file):
            rules = self._imported()
        else:
            rules = self._announced(mine(self._baskets(self._file), self._mining, self._progress))
        if given["generalize"]:
            rules = self._generalized(rules)
        return self._filtered(rules) if given["query"] else rules

    def in_order(self, rules: RuleSet, *, by_default: bool) -> RuleSet:
        """Apply --sort and --top. Where the first rules matter and nothing orders them, lift does."""
        measure, top = self._given["sort"], self._given["top"]
        is_ordered = re.search(r"\border\s+by\b", self._given["query"] or "", re.IGNORECASE)
        if measure or ((top or by_default) and not is_ordered):
            rules = rules.take(measures.ranking(measures.values(rules, measure or "lift"), ties=rules.count))
        return rules.take(np.arange(min(top, len(rules)))) if top else rules

    def _baskets(self, file: str | Path) -> Baskets:
        reading = interpret(file, self._reading, self._given["taxonomy"], self._progress)
        if reading.doubts:
            raise InputError("\n".join(reading.doubts))
        baskets, settled = reading.baskets, reading.options
        columns = [
            f"{name}: {' + '.join(map(repr, value if isinstance(value, tuple) else [value]))}"
            for name in ("basket", "item", "quantity", "price", "amount", "categories")
            if (value := getattr(settled, name))
        ]
        how = "; ".join([f"layout: {settled.layout}", *columns])
        self._note(f"Read {repr(baskets).strip('<>')} ({how}).")
        for note in baskets.notes:
            self._note(note)
        return baskets

    def _mined_on_spark(self) -> RuleSet:
        from rulee_garvis.formats.spark import mine_parquet

        given = self._given
        reading = READING.pick(given) | SOURCES.pick(given) | GENERALIZING.pick(given)
        master = reading.pop("spark")
        for name in sorted(reading.keys() - _FOR_SPARK):
            raise InputError(f"{flag(name)} cannot be used with --spark. Leave it out.")
        rules = mine_parquet(self._file, master, self._mining, **reading, progress=self._progress)
        for note in rules.notes:
            self._note(note)
        return self._announced(rules)

    def _announced(self, rules: RuleSet) -> RuleSet:
        if not len(rules):
            self._note("No rule meets these settings. Lower the support or min_confidence.")
            return rules
        least = rules.thresholds
        self._note(
            f"Rules mined: {len(rules):,}, each in at least {least.min_count:,} of the baskets (a support of "
            f"{least.min_count / rules.n_baskets:.3g}) with a confidence from {least.min_confidence:g}."
        )
        return rules

    def _imported(self) -> RuleSet:
        given = self._given
        for name in MINING.pick(given):
            raise InputError(
                f"{flag(name)} is for mining, not for a rule file. Filter the rules with --query."
            )
        if given["baskets"]:
            baskets, options = (
                self._baskets(given["baskets"]),
                ReadOptions(size_limit=self._reading.size_limit),
            )
        else:
            baskets, options = None, self._reading
            for name in READING.pick(given).keys() - _ABOUT_ANY_FILE:
                raise InputError(f"{flag(name)} is for reading baskets. Give them with --baskets.")
        rules, notes = import_rules(
            self._file,
            baskets=baskets,
            n_baskets=given["n_baskets"],
            options=options,
            progress=self._progress,
        )
        for note in (f"Rules imported: {len(rules):,}.", *notes):
            self._note(note)
        if baskets is None and given["taxonomy"]:
            from rulee_garvis.study.preparing import carried_over

            return carried_over(rules, None, read_taxonomy(given["taxonomy"]), self._progress)
        return rules

    def _generalized(self, rules: RuleSet) -> RuleSet:
        from rulee_garvis.engine.generalize import generalize

        given = self._given
        if rules.baskets is None or not rules.nodes.has_taxonomy:
            lacking = "--baskets" if rules.baskets is None else "--taxonomy"
            raise InputError(f"--generalize needs the baskets and a taxonomy. Add {lacking}.")
        measure, gain = given["generalize_measure"] or "support", given["gain"] or 0.0
        rules = generalize(
            rules, side=given["generalize"], measure=measure, gain=gain, progress=self._progress
        )
        self._note(f"Rules after generalizing: {len(rules):,}.")
        return rules

    def _filtered(self, rules: RuleSet) -> RuleSet:
        from rulee_garvis.engine.query import select_rows

        typed = FILTERING.pick(self._given)
        sql = typed.pop("query")
        limits = {name.removeprefix("query_"): limit for name, limit in typed.items()}
        self._progress.report("Running the query")
        kept = rules.take(select_rows(rules, sql, **limits))
        self._note(f"Rules that meet the query: {len(kept):,} of {len(rules):,}.")
        return kept


def _restrictions(typed: list[str]) -> dict[str, list[str]]:
    """Values of one column are alternatives."""
    values = defaultdict(list)
    for restriction in typed:
        column, equals, value = restriction.partition("=")
        if not equals:
            raise InputError(
                f"--where takes a column and a value, as in country=France, not {restriction!r}."
            )
        values[column.strip()].append(value.strip())
    return values
