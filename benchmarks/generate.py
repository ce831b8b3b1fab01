"""Seeded data sets that nothing was tuned to."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.taxonomy import Taxonomy
from rulee_garvis.engine.threads import spans

BASKETS_PER_BATCH = 100_000
BRANCHING = 12  # items to a shelf, shelves to an aisle, and aisles to a department


def retail(n_baskets: int, n_items: int = 5_000, seed: int = 0, mean_length: int = 10) -> Baskets:
    """Long-tailed baskets of about ``mean_length`` items, under shelves, aisles and departments.

    Two fifths of the cells come from planted bundles of 2 to 6 items, each taken 4 times in 5.
    The bundles depend on ``n_items`` and ``seed`` alone, so more baskets give much the same rules.
    """
    random = np.random.default_rng(seed)
    popular = random.permutation(n_items).astype(np.int32)
    sizes = random.integers(2, 7, size=max(1, n_items // 10))
    members = popular[_long_tailed(random, n_items, int(sizes.sum()), head=200)]
    bundles = Ragged.from_pairs(np.repeat(np.arange(len(sizes)), sizes), members, len(sizes))

    def batch(size: int) -> Ragged:
        loose = np.repeat(
            np.arange(size), 1 + random.negative_binomial(2, 2 / (1 + 0.61 * mean_length), size)
        )
        buyers = np.repeat(np.arange(size), random.poisson(mean_length / 8, size))
        bought = bundles.take(_long_tailed(random, len(bundles), len(buyers), head=20))
        taken = random.random(len(bought.values)) < 0.8
        rows = np.concatenate([loose, buyers[bought.owners[taken]]])
        items = np.concatenate(
            [popular[_long_tailed(random, n_items, len(loose), head=5)], bought.values[taken]]
        )
        return Ragged.from_pairs(rows, items, size)

    items = Ragged.concatenate(
        [batch(span.stop - span.start) for span in spans(n_baskets, BASKETS_PER_BATCH)]
    )
    names = [f"item {item}" for item in range(n_items)]
    return Baskets(items, Nodes.of_items(names)).with_taxonomy(_shelves(names))


def dense_records(n_records: int, n_columns: int = 20, seed: int = 0) -> Baskets:
    """One of 2 to 8 values for each column, drawn with skewed odds that depend on a hidden class."""
    random = np.random.default_rng(seed)
    n_values, n_classes = random.integers(2, 9, size=n_columns), 6
    odds = [random.dirichlet(0.8 / np.arange(1, size + 1), size=n_classes) for size in n_values]
    classes = random.integers(n_classes, size=n_records)
    cells = np.empty((n_records, n_columns), np.int32)
    names: list[str] = []
    for column, column_odds in enumerate(odds):
        edges = column_odds.cumsum(axis=1)[classes, :-1]
        cells[:, column] = len(names) + (random.random((n_records, 1)) > edges).sum(axis=1)
        names += [f"column {column}={value}" for value in range(n_values[column])]
    return Baskets(Ragged(np.arange(n_records + 1) * n_columns, cells.ravel()), Nodes.of_items(names))


def long_baskets(n_baskets: int, n_items: int = 20_000, seed: int = 0, mean_length: int = 300) -> Baskets:
    """Hundreds of items a basket, like a customer's whole history."""
    return retail(n_baskets, n_items, seed, mean_length)


def write_order_lines(baskets: Baskets, path: Path) -> None:
    """A CSV file with the columns ``order_id`` and ``item``."""
    names = pa.array(baskets.nodes.names[: baskets.nodes.n_items], pa.string())
    items = pa.DictionaryArray.from_arrays(baskets.items.values, names)
    csv.write_csv(pa.table({"order_id": baskets.items.owners + 1, "item": items}), str(path))


def _long_tailed(random: np.random.Generator, n_choices: int, size: int, head: int) -> IntArray:
    """Draw ``k`` with odds of about 1/(k + head): Zipf's law, with a flatter head."""
    drawn = head * (1 + n_choices / head) ** random.random(size) - head
    return np.minimum(drawn.astype(np.int64), n_choices - 1)


def _shelves(items: list[str]) -> Taxonomy:
    categories: dict[str, str] = {}
    links, children = [], items
    for level in ("shelf", "aisle", "department"):
        links.append([(child, f"{level} {place // BRANCHING}") for place, child in enumerate(children)])
        children = list(dict.fromkeys(parent for _, parent in links[-1]))
        categories |= {name: name for name in children}
    return Taxonomy(categories, links[0], links[1] + links[2])
