"""Mining order lines on a local Spark, beside the in-process engine. It needs the ``spark`` extra."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.generate import retail
from benchmarks.harness import Figure
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.formats import read_baskets
from rulee_garvis.formats.spark import mine_parquet

SETTINGS = MiningSettings(min_support=0.001)
COLUMNS = {"basket": "order", "item": "item"}


def run(_data: Path) -> Iterator[Figure]:
    for n_baskets in (10_000, 100_000):
        baskets = retail(n_baskets, seed=41)
        names = pa.array(baskets.nodes.names).take(baskets.items.values)
        with tempfile.TemporaryDirectory() as folder:
            pq.write_table(
                pa.table({"order": baskets.items.owners, "item": names}),
                part := Path(folder) / "part.parquet",
            )
            start = time.perf_counter()
            on_spark = mine_parquet(folder, "local[2]", SETTINGS, **COLUMNS)
            middle = time.perf_counter()
            in_process = mine(read_baskets(part, **COLUMNS), SETTINGS)
            detail = f"{len(on_spark):,} rules; in process {time.perf_counter() - middle:.2f} s"
        assert np.array_equal(on_spark.fingerprints, in_process.fingerprints)
        assert np.array_equal(on_spark.count, in_process.count)
        yield Figure(f"{len(names):,} order lines, with Spark's start", middle - start, "s", detail=detail)
