"""The command line, as whole processes: help, a small job beside mlxtend, and 30 million order lines."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.generate import retail, write_order_lines
from benchmarks.harness import ROOT, Figure, best_seconds, in_new_process

GROCERIES = ROOT / "sample_data" / "groceries.csv"
_MLXTEND_SCRIPT = """
import sys
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

rows = [line.rstrip("\\n").split(",") for line in open(sys.argv[1])]
encoder = TransactionEncoder()
table = pd.DataFrame(encoder.fit_transform(rows), columns=encoder.columns_)
itemsets = fpgrowth(table, min_support=float(sys.argv[2]), use_colnames=True)
association_rules(itemsets, len(rows), metric="confidence", min_threshold=0.5).to_csv(sys.stdout)
"""


def run(_data: Path) -> Iterator[Figure]:
    ours = [ROOT / "app.py"]
    yield Figure("rulee-garvis --help", _seconds(*ours, "--help"), "s", at_most=0.3)
    for support in (0.01, 0.001):
        mine = _seconds(*ours, "mine", GROCERIES, "--min-support", support, "--max-rhs", 9)
        peer = _seconds("-c", _MLXTEND_SCRIPT, GROCERIES, support)
        name, detail = (
            f"mine on Groceries at {support}, beside mlxtend",
            f"{mine:.2f} s; mlxtend {peer:.2f} s",
        )
        yield Figure(name, peer / mine, "×", at_least=1, detail=detail)
    yield Figure(
        "cluster on Groceries at 0.001", _seconds(*ours, "cluster", GROCERIES, "--min-support", 0.001), "s"
    )
    yield from _from_order_lines()


def _seconds(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return best_seconds(partial(subprocess.run, command, check=True, capture_output=True), budget=8)


def _from_order_lines() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        lines, rules = Path(folder) / "lines.csv", Path(folder) / "rules.parquet"
        baskets = retail(3_100_000, 50_000, seed=21)
        n_lines = len(baskets.items.values)
        write_order_lines(baskets, lines)
        del baskets
        arguments = ["mine", str(lines), "--about", "100000", "-q", "-o", str(rules)]
        work = f"from rulee_garvis.cli import app; app({arguments!r}, standalone_mode=False)"
        seconds, megabytes = in_new_process("", work)
        n_rules = pq.read_metadata(rules).num_rows
    assert n_lines >= 30_000_000
    assert n_rules >= 100_000
    name, detail = "30 million order lines, from CSV to rules", f"{n_lines:,} lines, {n_rules:,} rules"
    yield Figure(name, seconds, "s", at_most=45, detail=detail)
    yield Figure(f"{name}, peak memory", megabytes, "MB", at_most=4000)
