"""Counting, generalizing, related rules, subjective measures and evidence, up to a million rules."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import generate
from benchmarks.harness import Figure, best_seconds, in_new_process
from rulee_garvis.engine.counting import count_itemsets
from rulee_garvis.engine.evidence.compare import compare
from rulee_garvis.engine.evidence.revenue import revenue
from rulee_garvis.engine.evidence.suggest import suggest
from rulee_garvis.engine.generalize import generalize
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.related.complements import complements
from rulee_garvis.engine.related.exceptions import exceptions
from rulee_garvis.engine.related.redundancy import improvement, redundant, redundant_with, weaker_mirror
from rulee_garvis.engine.related.similar import similar
from rulee_garvis.engine.related.subjective import Knowledge, subjective
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.formats import read_baskets

ADULT = Path(__file__).parents[1] / "sample_data/adult.csv.gz"
MILLION = MiningSettings(about=1_000_000, min_confidence=0.5, max_length=7)

GROCERIES = """
import os
os.environ["NUMBA_CACHE_DIR"] = {cache!r}
from rulee_garvis.engine.generalize import generalize
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.formats import read_baskets
baskets = read_baskets("sample_data/groceries.csv", taxonomy="sample_data/groceries-taxonomy.csv")
rules = mine(baskets, MiningSettings(min_support=0.005, min_confidence=0.1, max_length=5))
"""

SPARSE = """
from benchmarks.generate import retail
from rulee_garvis.engine.counting import count_itemsets
from rulee_garvis.engine.mining import MiningSettings, mine
rules = mine(retail(100_000, 50_000), MiningSettings(about=1_000_000, min_confidence=0.1))
itemsets, baskets = rules.lhs.union(rules.rhs), retail(3_000_000, 50_000)
"""


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as cache:
        setup = GROCERIES.format(cache=cache)
        for state, target in (("nothing compiled", 2), ("compiled", 0.5)):
            seconds, _ = in_new_process(setup, "generalize(rules)")
            yield Figure(f"Generalize the Groceries sample, {state}", seconds, "s", at_most=target)

    yield from _on_a_million("Adult", mine(read_baskets(ADULT), MILLION))
    yield from _on_a_million("retail", mine(generate.retail(100_000), replace(MILLION, min_confidence=0.1)))

    seconds, megabytes = in_new_process(SPARSE, "count_itemsets(baskets, itemsets)")
    name = "Count over a million itemsets in 3 million baskets of 50,000 items"
    yield Figure(name, seconds, "s", detail=f"{megabytes:,.0f} MB at the peak, with the baskets")


def _on_a_million(name: str, rules: RuleSet) -> Iterator[Figure]:
    baskets = rules.baskets
    assert baskets is not None
    picked = [rules.rule(row) for row in np.random.default_rng(0).choice(len(rules), 50, replace=False)]
    knowledge = [Knowledge(*rule.key) for rule in picked]
    commonest = rules.rule(int(rules.count.argmax()))
    itemsets = rules.lhs.union(rules.rhs)
    priced = replace(baskets, amounts=np.ones(len(baskets.items.values)))

    def timed(what: str, work: Callable[[RuleSet], object], at_most: float | None = None) -> Figure:
        # A copy of the set has no cached columns.
        seconds = best_seconds(lambda: work(replace(rules)), repeats=3, budget=3)
        return Figure(f"{what}, {name}", seconds, "s", at_most=at_most, detail=f"{len(rules):,} rules")

    def related(fresh: RuleSet) -> None:
        redundant_with(fresh, commonest)
        complements(fresh, commonest)
        exceptions(baskets, commonest, rules.thresholds.min_count)

    yield timed("Count the itemsets", lambda _: count_itemsets(baskets, itemsets))
    yield timed("Redundant", redundant, 2)
    yield timed("Improvement", improvement, 2)
    yield timed("Weaker mirror", weaker_mirror, 2)
    yield timed("Subjective measures against 50 rules", lambda fresh: subjective(fresh, knowledge), 1)
    yield timed("Similar rules", lambda fresh: similar(fresh, *picked[0].key), 0.1)
    yield timed("The commonest rule's related rules", related, 0.2)
    yield timed("Suggest items", lambda fresh: suggest(fresh, picked[0].key.lhs))
    yield timed("Revenue", lambda fresh: revenue(replace(fresh, baskets=priced)))
    yield timed("Compare with other baskets", lambda fresh: compare(fresh, baskets))
    if rules.nodes.has_taxonomy:
        yield timed("Generalize", generalize)
