"""Mining beside PyFIM, and at scale.

PyFIM's time is the better of its Eclat and FP-growth, from lists of names to rules with counts. That includes
encoding the names, which our time in memory does not; "from file" includes it for both.
"""

import csv
import gzip
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import fim  # type: ignore[import-not-found]

from benchmarks import generate
from benchmarks.harness import Figure, best_seconds, in_new_process
from benchmarks.workloads import WORKLOADS, Workload
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.rules import RuleSet

SHORT = 0.03  # seconds: where PyFIM takes no longer, we need only be no slower
# Both sides alike. Five runs of a few milliseconds are too few to settle.
_best = partial(best_seconds, repeats=25, budget=1.0)

GENERATED: dict[str, tuple[Callable[[], Baskets], MiningSettings]] = {
    "generated retail": (
        partial(generate.retail, 150_000, 8_000, seed=11),
        MiningSettings(min_support=0.0002),
    ),
    "generated records": (
        partial(generate.dense_records, 60_000, 18, seed=12),
        MiningSettings(min_support=0.03),
    ),
    "generated long baskets": (
        partial(generate.long_baskets, 4_000, seed=13),
        MiningSettings(min_support=0.1, max_length=3),
    ),
}


class Race(NamedTuple):
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def figure(self, name: str, at_least: float) -> Figure:
        detail = f"{1000 * self.ours:,.1f} ms; PyFIM {1000 * self.theirs:,.1f} ms"
        return Figure(name, self.ratio, "×", at_least=at_least, detail=detail)


def run(data: Path) -> Iterator[Figure]:
    yield from beside_pyfim(data)
    yield from all_levels(data)
    yield from from_file(data)
    yield from searches()
    yield from at_scale()


def beside_pyfim(data: Path) -> Iterator[Figure]:
    reference = {workload.name: (partial(workload.read, data), workload.settings) for workload in _plain()}
    for group, cases in (("reference", reference), ("generated", GENERATED)):
        races = {name: _race_in_memory(make(), settings) for name, (make, settings) in cases.items()}
        for name, race in races.items():
            yield race.figure(f"In memory: {name}", at_least=3 if race.theirs > SHORT else 1)
        mean = geometric_mean(race.ratio for race in races.values())
        yield Figure(f"In memory: geometric mean of the {group} workloads", mean, "×", at_least=10)


def all_levels(data: Path) -> Iterator[Figure]:
    """PyFIM is given baskets with ancestors added, so it also finds rules with a node and its ancestor."""
    for workload in WORKLOADS.values():
        if workload.taxonomy:
            baskets = workload.read(data)
            yield _race_in_memory(baskets, workload.settings).figure(
                f"All levels: {workload.name}", at_least=3
            )
            seconds = _our_seconds(baskets, replace(workload.settings, min_interest=1.1))
            yield Figure(f"All levels with R-interest: {workload.name}", 1000 * seconds, "ms")


def from_file(data: Path) -> Iterator[Figure]:
    for workload in _plain():
        yield _race_from_file(workload, data).figure(f"From file: {workload.name}", at_least=2)


def searches() -> Iterator[Figure]:
    """Targeting, finding the support, and refusing, on Adult."""
    adult, whole = WORKLOADS["adult-million"].read(), WORKLOADS["adult-million"].settings
    everything = _our_seconds(adult, whole)
    for control in ("rhs_only", "lhs_contains"):
        seconds = _our_seconds(adult, replace(whole, **{control: "income=large"}))  # type: ignore[arg-type]
        detail = f"{1000 * seconds:.1f} ms; untargeted and unfiltered {1000 * everything:.1f} ms"
        yield Figure(
            f"Targeted: {control} income=large", everything / seconds, "×", at_least=1, detail=detail
        )
    yield Figure("About 1,000 rules", 1000 * _our_seconds(adult, MiningSettings()), "ms")

    def refuse() -> None:
        with suppress(InputError):
            mine(adult, MiningSettings(min_count=1))
            raise AssertionError("Adult at min_count=1 should be past the rule limit")

    yield Figure("Refusal with a support that fits", best_seconds(refuse, repeats=2), "s", at_most=5)


def at_scale() -> Iterator[Figure]:
    start = "from benchmarks.generate import retail\nfrom rulee_garvis.engine.mining import *\n"
    settings = MiningSettings(min_support=0.00008)
    small, large = (_our_seconds(generate.retail(size, 50_000), settings) for size in (300_000, 3_000_000))
    yield Figure("3 million baskets of 50,000 items", large, "s", at_most=25)
    yield Figure(
        "Ten times the baskets", large / small, "×", at_most=12, detail=f"{small:.3f} s; {large:.3f} s"
    )
    work = f"assert len(mine(baskets, {settings!r})) >= 100_000"
    megabytes = in_new_process(start + "baskets = retail(3_000_000, 50_000)", work)[1]
    yield Figure("3 million baskets: peak memory, with the baskets", megabytes, "MB", at_most=2500)
    with tempfile.TemporaryDirectory() as empty:
        uncached = f"import os\nos.environ['NUMBA_CACHE_DIR'] = {empty!r}\n{start}"
        seconds = in_new_process(uncached, "mine(retail(1000), MiningSettings())")[0]
    yield Figure("First run, with nothing compiled", seconds, "s", at_most=4)


def _plain() -> list[Workload]:
    """The workloads that PyFIM can do as they stand."""
    return [each for each in WORKLOADS.values() if not each.taxonomy and each.settings.max_rhs == 1]


def _our_seconds(baskets: Baskets, settings: MiningSettings) -> float:
    def afresh() -> RuleSet:
        return mine(replace(baskets, nodes=replace(baskets.nodes)), settings)  # copies, with nothing cached

    afresh()
    return _best(afresh)


def _pyfim(algorithm: Any, rows: list[list[str]], settings: MiningSettings) -> list[Any]:
    count = settings.count_needed(len(rows)) or 1
    bounds = {"supp": -count, "conf": 100 * settings.min_confidence, "zmin": 2, "zmax": settings.max_length}
    rules: list[Any] = algorithm(rows, target="r", mode="o", report="abh", **bounds)
    return rules


def _their_seconds(load: Callable[[], list[list[str]]], settings: MiningSettings) -> float:
    def timed(algorithm: Any) -> float:
        return _best(lambda: _pyfim(algorithm, load(), settings))

    return min(timed(fim.eclat), timed(fim.fpgrowth))


def _race_in_memory(baskets: Baskets, settings: MiningSettings) -> Race:
    names, source = baskets.nodes.names, baskets.all_levels if settings.all_levels else baskets.items
    rows = [[names[node] for node in row.tolist()] for row in source]
    if not settings.all_levels:
        assert len(mine(baskets, settings)) == len(_pyfim(fim.fpgrowth, rows, settings))
    return Race(_our_seconds(baskets, settings), _their_seconds(lambda: rows, settings))


def _race_from_file(workload: Workload, data: Path) -> Race:
    ours = _best(lambda: mine(workload.read(data), workload.settings))
    return Race(
        ours, _their_seconds(partial(_split_lines, workload.locate(workload.file, data)), workload.settings)
    )


def _split_lines(path: Path) -> list[list[str]]:
    """Read one of the workloads' files as a short script would."""
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text("utf-8")
    if ".dat" in path.suffixes:
        return [line.split() for line in text.splitlines()]
    if path.stem == "groceries":
        return [line.split(",") for line in text.splitlines()]
    header, *records = csv.reader(text.splitlines())
    return [[f"{name}={cell}" for name, cell in zip(header, row, strict=True) if cell] for row in records]
