"""How each feature's time and memory grow with ten times the rules or the baskets, on generated retail data.

Memory is the peak that ``tracemalloc`` sees: NumPy's and Python's, but not Arrow's or DuckDB's.
"""

import io
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import rulee_garvis as rg
from benchmarks.generate import retail, write_order_lines
from benchmarks.harness import Figure, best_seconds
from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.measures import values
from rulee_garvis.formats.rules import write_rules
from rulee_garvis.study.study import Study

MOST_GROWTH = 12
Work = Mapping[str, Callable[[], Any]]


def run(_data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _growth("rules", *(_on_rules(size, Path(folder)) for size in (100_000, 1_000_000)))
        yield from _growth("baskets", *(_on_baskets(size, Path(folder)) for size in (100_000, 1_000_000)))


def _growth(unit: str, small: Work, large: Work) -> Iterator[Figure]:
    for name in small:
        (few_s, few_mb), (many_s, many_mb) = _cost(small[name]), _cost(large[name])
        label = f"Ten times the {unit}: {name}"
        yield Figure(
            label, many_s / few_s, "×", MOST_GROWTH, detail=f"{1000 * few_s:,.0f} → {1000 * many_s:,.0f} ms"
        )
        yield Figure(
            f"{label}, memory",
            many_mb / few_mb,
            "×",
            MOST_GROWTH,
            detail=f"{few_mb:,.1f} → {many_mb:,.1f} MB",
        )


def _cost(work: Callable[[], Any]) -> tuple[float, float]:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return best_seconds(work, repeats=3, budget=3), peak / 2**20


def _on_rules(size: int, folder: Path) -> Work:
    baskets, other = retail(100_000, seed=31), retail(100_000, seed=31, mean_length=9)
    mined = rg.mine(baskets, about=size).query(f"SELECT id FROM rules ORDER BY count DESC LIMIT {size}")
    mined = replace(mined, selection=None)
    fresh = partial(replace, mined)  # a copy with nothing cached
    first = mined.rule(0)
    sides = {side: [node.name for node in getattr(first, side)] for side in ("lhs", "rhs")}
    mined.write(exported := folder / f"{size}.parquet")
    study = Study.create(folder / f"{size}.rulee", "Scaling")

    def save() -> None:
        study.prepare("Saving", lambda contents, _: replace(contents, baskets=baskets, rules=fresh())).wait()

    return {
        "measures": lambda: [values(rules, name) for rules in [fresh()] for name in ("phi", "p_adjusted")],
        "query": lambda: fresh().query("lift > 2 AND lhs_length <= 3"),
        "redundancy": lambda: [
            values(rules, name) for rules in [fresh()] for name in ("redundant", "improvement")
        ],
        "generalize": lambda: rg.generalize(fresh()),
        "subjective measures": lambda: rg.subjective(fresh(), **sides),
        "cluster a sample": lambda: rg.parcom(fresh()),
        "compare": lambda: rg.compare(fresh(), other),
        "DataFrame": lambda: fresh().to_frame(),
        "export": lambda: write_rules(fresh(), io.BytesIO()),
        "import": lambda: rg.read_rules(exported),
        "save a study": save,
        "open a study": lambda: Study(study.file.path),
    }


def _on_baskets(size: int, folder: Path) -> Work:
    baskets = retail(size, seed=32)
    write_order_lines(baskets, lines := folder / f"{size}.csv")
    fresh = partial(replace, baskets)
    rules = rg.mine(baskets, about=10_000)
    sides = {side: [node.name for node in getattr(rules.rule(0), side)] for side in ("lhs", "rhs")}
    return {
        "read": lambda: rg.read_baskets(lines),
        "mine": lambda: rg.mine(fresh(), min_support=0.0005),
        "about N rules": lambda: rg.mine(fresh(), about=10_000),
        "all levels": lambda: rg.mine(fresh(), min_support=0.01, max_length=3, all_levels=True),
        "recount": lambda: count_rules(fresh(), rules.lhs, rules.rhs, rules.thresholds),
        "generalize": lambda: rg.generalize(replace(rules, baskets=fresh())),
        "related rules": lambda: rg.related(replace(rules, baskets=fresh()), **sides),
    }
