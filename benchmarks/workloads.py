"""The mining workloads whose right answers are in ``tests/reference/mining.csv``.

Its figures were made with PyFIM 6.28's itemsets and exact arithmetic.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import ROOT
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.mining import MiningSettings
from rulee_garvis.formats import read_baskets


@dataclass(frozen=True)
class Workload:
    name: str
    file: str
    taxonomy: str
    settings: MiningSettings
    answer: tuple[int, int, int]  # the rules, the sum of their counts, and the sum of their lhs_counts

    @property
    def is_sample(self) -> bool:
        """Whether its files ship with the project. The others are in the outside data folder."""
        return self.file.startswith("arules/")

    def locate(self, file: str, data: Path | None) -> Path:
        return ROOT / "sample_data" / Path(file).name if self.is_sample or data is None else data / file

    def read(self, data: Path | None = None) -> Baskets:
        taxonomy = self.locate(self.taxonomy, data) if self.taxonomy else None
        return read_baskets(self.locate(self.file, data), taxonomy=taxonomy)


def _workload(row: dict[str, str]) -> Workload:
    settings = MiningSettings(
        min_support=float(row["min_support"]),
        min_confidence=float(row["min_confidence"]),
        max_length=int(row["max_length"]),
        max_rhs=int(row["max_rhs"]),
        all_levels=bool(row["taxonomy"]),
    )
    answer = int(row["rules"]), int(row["sum_count"]), int(row["sum_lhs_count"])
    return Workload(row["workload"], row["file"], row["taxonomy"], settings, answer)


_LINES = (ROOT / "tests/reference/mining.csv").read_text("utf-8").splitlines()
WORKLOADS = {workload.name: workload for workload in map(_workload, csv.DictReader(_LINES))}
