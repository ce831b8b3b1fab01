"""Measures, SQL, exports and imports at a million rules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import ROOT, Figure, best_seconds
from rulee_garvis.engine.measures import available, rule_values, values
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.query import select_rows
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats import read_baskets
from rulee_garvis.formats.rules import EXPORT_FORMATS, read_rules, write_rules

N_RULES = 1_000_000
N_IN_SLOW_FORMATS = 50_000
QUERIES = {
    "a measure and an item": "lift > 1.1 AND 'sex=Male' IN lhs",
    "any of some items": "list_has_any(items, ['sex=Male', 'race=White'])",
    "the top 1,000": "SELECT * FROM rules ORDER BY phi DESC LIMIT 1000",
    "all, in order": "SELECT * FROM rules ORDER BY lift DESC",
}


def run(data: Path) -> Iterator[Figure]:
    mined = mine(
        read_baskets(ROOT / "sample_data/adult.csv.gz"),
        MiningSettings(min_support=0.002, min_confidence=0.5, max_length=7),
    )
    rows = np.sort(np.random.default_rng(0).choice(len(mined), N_RULES, replace=False))
    rules = replace(mined.take(rows), selection=None)
    yield from _measuring(rules)
    for name, sql in QUERIES.items():
        seconds = best_seconds(partial(select_rows, rules, sql))
        yield Figure(f"SQL on a million rules: {name}", seconds * 1000, "ms", at_most=300)
    with TemporaryDirectory() as folder:
        yield from _files(rules, Path(folder))


def _measuring(rules: RuleSet) -> Iterator[Figure]:
    def afresh(name: str) -> None:
        rules.cache.clear()
        values(rules, name)

    names = [measure.name for measure in available(rules) if not measure.compares_rules]
    seconds = {name: best_seconds(partial(afresh, name), repeats=2) for name in names}
    slowest = max(names, key=seconds.__getitem__)
    detail = f"{slowest}; the median is {np.median(list(seconds.values())) * 1000:.0f} ms"
    yield Figure("The slowest measure of a million rules", seconds[slowest], "s", at_most=1, detail=detail)
    yield Figure("Every measure of one rule", best_seconds(partial(rule_values, rules.rule(0))) * 1000, "ms")


def _files(million: RuleSet, folder: Path) -> Iterator[Figure]:
    for name, kind in EXPORT_FORMATS.items():
        rules = million.take(np.arange(N_IN_SLOW_FORMATS)) if name in ("xlsx", "pmml") else million
        path, target = folder / f"rules{kind.suffix}", 5 if name in ("csv", "parquet") else None
        rules.cache.clear()
        seconds = best_seconds(partial(write_rules, rules, path), repeats=1)
        size = f"{path.stat().st_size / 2**20:,.0f} MB"
        yield Figure(
            f"Export {len(rules):,} rules to {kind.label}", seconds, "s", at_most=target, detail=size
        )
        seconds = best_seconds(partial(read_rules, path), repeats=1)
        yield Figure(f"Import them from {kind.label}", seconds, "s")
        path.unlink()
