"""Reading large files of order lines, and small basket files beside a plain split in Python."""

import gzip
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import xlsxwriter
from pyarrow import csv

from benchmarks.generate import retail
from benchmarks.harness import ROOT, Figure, best_seconds, in_new_process
from rulee_garvis.formats import read_baskets

N_ITEMS = 50_000


def run(data: Path) -> Iterator[Figure]:
    for path, separator in [
        (ROOT / "sample_data/groceries.csv", ","),
        (ROOT / "sample_data/adult.csv.gz", ","),
        (data / "public/retail.dat.gz", None),
        (data / "public/T10I4D100K.dat.gz", None),
    ]:
        ours, plain = (
            best_seconds(partial(read_baskets, path)),
            best_seconds(partial(_split, path, separator)),
        )
        detail = f"{ours * 1000:.1f} ms; only splitting the lines, {plain * 1000:.1f} ms"
        yield Figure(f"Read {path.name}, beside a split in Python", plain / ours, "×", detail=detail)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "lines.csv"
        for millions in (10, 30):
            csv.write_csv(till_export(millions * 10**6), str(path))
            seconds, megabytes = _load(path)
            name, detail = (
                f"{millions} million order lines from CSV",
                f"7 columns, {path.stat().st_size / 2**20:,.0f} MB",
            )
            yield Figure(name, seconds, "s", at_most=0.8 * millions, detail=detail)
            yield Figure(f"{name}, peak memory", megabytes, "MB", at_most=150 * millions)
        path = Path(folder) / "lines.xlsx"
        write_workbook(till_export(500_000), path)
        yield Figure("A workbook of 500,000 order lines", _load(path)[0], "s", at_most=15, detail="7 columns")


def till_export(n_lines: int) -> pa.Table:
    """Order lines with a quantity (1 in 100 a return), a price, and each order's time, customer and store."""
    items = retail(n_lines // 9, N_ITEMS).items
    orders, products = items.owners[:n_lines], items.values[:n_lines]
    assert len(orders) == n_lines
    random = np.random.default_rng(0)
    quantities = random.integers(1, 7, n_lines, np.int8)
    quantities[::100] *= -1
    seconds = np.sort(random.integers(365 * 86_400, size=len(items)))
    stores = random.integers(40, size=len(items), dtype=np.int8)
    return pa.table(
        {
            "order_id": orders + 1_000_000,
            "product": pa.DictionaryArray.from_arrays(products, [f"product {n}" for n in range(N_ITEMS)]),
            "quantity": quantities,
            "unit_price": (random.integers(20, 3_000, N_ITEMS) / 100)[products],
            "order_date": (np.datetime64("2025-01-01T00:00:00") + seconds)[orders],
            "customer_id": random.integers(200_000, size=len(items), dtype=np.int32)[orders],
            "store": pa.DictionaryArray.from_arrays(stores[orders], [f"store {n}" for n in range(40)]),
        }
    )


def write_workbook(table: pa.Table, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for position, name in enumerate(table.column_names):
            sheet.write_column(0, position, [name, *table[name].to_pylist()])


def _load(path: Path) -> tuple[float, float]:
    return in_new_process("from rulee_garvis.formats import read_baskets", f"read_baskets({str(path)!r})")


def _split(path: Path, separator: str | None) -> list[list[str]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        return [line.strip().split(separator) for line in lines]
