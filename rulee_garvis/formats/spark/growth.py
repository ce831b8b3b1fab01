"""Counting itemsets with MLlib's FP-growth, and handing them to the engine's miner."""

from dataclasses import fields
from typing import Any, NoReturn

import numpy as np
import pyarrow.compute as pc
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame, functions

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining.choices import Choices, check_levels, choose_nodes, rank_nodes
from rulee_garvis.engine.mining.counted import Counted, tree_of
from rulee_garvis.engine.mining.limits import LimitError
from rulee_garvis.engine.mining.miner import Search, mine_with
from rulee_garvis.engine.mining.settings import LARGEST_LIMIT, MiningSettings
from rulee_garvis.engine.mining.targets import resolve_targets
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.taxonomy import Taxonomy
from rulee_garvis.formats.findings import Findings
from rulee_garvis.formats.options import ReadOptions
from rulee_garvis.formats.spark import SparkRules
from rulee_garvis.formats.spark.lines import gather_baskets, read_lines
from rulee_garvis.formats.spark.session import watched

_UNBOUNDED = "MLlib counts itemsets of every length, and those that hold an item with its category"


def mine_lines(
    frame: DataFrame,
    settings: MiningSettings,
    options: ReadOptions,
    taxonomy: Taxonomy | None,
    progress: Progress,
) -> SparkRules:
    findings = Findings()
    lines = read_lines(frame, options, taxonomy, findings, progress)
    nodes = lines.nodes
    check_levels(settings, nodes.has_taxonomy)
    targets = resolve_targets(nodes, settings)
    choices = choose_nodes(nodes, np.ones(len(nodes), np.int64), targets, settings.all_levels)
    baskets = gather_baskets(lines, choices.usable).persist()
    try:
        growth = _Growth(baskets, nodes, choices, progress)
        repeats = int(lines.n_lines.sum()) - growth.n_cells
        findings.count("Repeats of an item in a basket, counted once", repeats)
        search = Search(
            nodes=nodes,
            n_baskets=growth.n_baskets,
            baskets=None,
            node_counts=growth.node_counts,
            n_nodes=choices.n_nodes,
            roles=targets.roles,
            highest_count=int(growth.node_counts.max()),
            find=growth.find,
            stops_at_max_length=False,
        )
        found = mine_with(search, settings, progress)
    finally:
        baskets.unpersist()
    if growth.met_limit and len(found) < settings.rules_wanted:
        findings.notes.append(
            f"There are fewer than {settings.rules_wanted:,} rules because a lower support gave more than "
            f"{settings.max_itemsets:,} frequent itemsets. {_UNBOUNDED}. To go lower, raise max_itemsets."
        )
    rules = SparkRules(**{part.name: getattr(found, part.name) for part in fields(found) if part.init})
    rules.notes = tuple(findings.notes)
    return rules


class _Growth:
    """Counts the nodes of ``baskets`` at once, and their itemsets when asked."""

    def __init__(self, baskets: DataFrame, nodes: Nodes, choices: Choices, progress: Progress) -> None:
        self._baskets, self._nodes, self._choices, self._progress = baskets, nodes, choices, progress
        totals = baskets.agg(functions.count("*"), functions.sum("n_items"))
        self.n_baskets, self.n_cells = self._run(totals.first, "Building baskets")
        if self.n_baskets > LARGEST_LIMIT:
            raise InputError(
                f"There are {self.n_baskets:,} baskets, and the limit is {LARGEST_LIMIT:,}. "
                "Mine a shorter period, or a sample of the baskets."
            )
        counts = baskets.select(functions.explode("nodes").alias("node")).groupBy("node").count()
        table = self._run(counts.toArrow, "Counting items")
        self.node_counts: IntArray = np.zeros(len(nodes), np.int64)
        self.node_counts[table["node"].to_numpy()] = table["count"].to_numpy()
        self.met_limit = False
        # The itemsets at the lowest count so far also answer for every higher one.
        self._lowest, self._counted = (
            self.n_baskets + 1,
            Counted(Ragged.from_lists([]), np.empty(0, np.int64)),
        )

    def find(self, min_count: int, settings: MiningSettings) -> tuple[IntArray, IntArray]:
        frequent = self.node_counts >= min_count
        ranked = rank_nodes(self._nodes, self.node_counts, frequent, settings.all_levels)
        if len(ranked) < 2:
            return np.empty((0, 5), np.int32), ranked
        if min_count < self._lowest:
            self._counted, self._lowest = self._count(min_count, settings), min_count
        return tree_of(self._counted, min_count, ranked, self._choices.ancestors, self._progress), ranked

    def _count(self, min_count: int, settings: MiningSettings) -> Counted:
        # MLlib takes ceil(minSupport × baskets), and 7 / 25 × 25 is a hair over 7. So ask for less.
        growth = FPGrowth(itemsCol="nodes", minSupport=(min_count - 0.5) / self.n_baskets)
        stage = f"Finding frequent itemsets at a count of {min_count:,}"
        itemsets = self._run(lambda: growth.fit(self._baskets).freqItemsets, stage)

        # The itemsets are made lazily, so the limit also ends a search that would never finish. They are
        # kept, or collecting them would run the search again.
        itemsets = itemsets.limit(settings.max_itemsets + 1).persist()
        try:
            if self._run(itemsets.count, stage) > settings.max_itemsets:
                self._refuse(settings)
            short = itemsets.where(functions.size("items") <= settings.max_length)
            wanted = short.select(functions.sort_array("items").alias("items"), "freq")
            table = self._run(wanted.toArrow, "Collecting the itemsets")
        finally:
            itemsets.unpersist()
        lengths, values = pc.list_value_length(table["items"]), pc.list_flatten(table["items"])
        return Counted(Ragged.from_lengths(lengths.to_numpy(), values.to_numpy()), table["freq"].to_numpy())

    def _refuse(self, settings: MiningSettings) -> NoReturn:
        self.met_limit = True
        if settings.count_needed(self.n_baskets) is None:
            raise LimitError("itemsets")
        # The in-process miner would look for a support that fits, but here each try is a long job.
        raise InputError(
            f"These settings give more than {settings.max_itemsets:,} frequent itemsets, the limit. "
            f"{_UNBOUNDED}. Raise the support, leave out very long baskets, or raise max_itemsets."
        )

    def _run(self, action: Any, stage: str) -> Any:
        return watched(self._baskets.sparkSession, action, self._progress, stage)
