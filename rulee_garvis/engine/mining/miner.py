"""From baskets to rules: at a given support, or at one found for "about N rules"."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining.choices import check_levels
from rulee_garvis.engine.mining.index import build_index, take_census
from rulee_garvis.engine.mining.interest import interesting_rows
from rulee_garvis.engine.mining.itemsets import find_itemsets
from rulee_garvis.engine.mining.limits import LimitError
from rulee_garvis.engine.mining.settings import MiningSettings
from rulee_garvis.engine.mining.sides import write_columns
from rulee_garvis.engine.mining.splits import find_splits
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet, Thresholds

# "About N" leaves out a tie that would bring more than this many times N rules, and more than this many.
LARGEST_TIE_RATIO = 100
LARGEST_TIE = 100_000


@dataclass(frozen=True, kw_only=True)
class Search:
    """A data set, and a way to find its frequent itemsets. All that follows is the same for every way."""

    nodes: Nodes
    n_baskets: int
    baskets: Baskets | None
    node_counts: IntArray
    n_nodes: int
    roles: IntArray
    highest_count: int  # no rule has more
    # From a count to the tree of itemsets and the node of each rank. Raises ``LimitError``.
    find: Callable[[int, MiningSettings], tuple[IntArray, IntArray]]
    stops_at_max_length: bool = True


def mine(baskets: Baskets, settings: MiningSettings, progress: Progress | None = None) -> RuleSet:
    """The rules that ``settings`` ask for, in an order that depends only on the input."""
    check_levels(settings, baskets.nodes.has_taxonomy)
    progress = progress or Progress()
    census = take_census(baskets, settings, progress)

    def find(min_count: int, settings: MiningSettings) -> tuple[IntArray, IntArray]:
        index = build_index(census, min_count, progress)
        return find_itemsets(index, settings, progress), index.nodes

    search = Search(
        nodes=baskets.nodes,
        n_baskets=len(baskets),
        baskets=baskets,
        node_counts=census.block_counts.sum(axis=0),
        n_nodes=census.n_nodes,
        roles=census.roles,
        highest_count=int(census.relevant_counts.max(initial=0)),
        find=find,
    )
    return mine_with(search, settings, progress)


def mine_with(search: Search, settings: MiningSettings, progress: Progress) -> RuleSet:
    miner = _Miner(search, settings, progress)
    min_count = settings.count_needed(search.n_baskets)
    if min_count is None:
        return _mine_about(miner, settings.rules_wanted)
    return _mine_or_refuse(miner, min_count)


class _Result(NamedTuple):
    rules: RuleSet
    n_itemsets: int


class _Failure(NamedTuple):
    """A count that met the limit on ``what``. The default stands for none yet."""

    min_count: int = 0
    what: str = ""


@dataclass(frozen=True)
class _Miner:
    search: Search
    settings: MiningSettings
    progress: Progress

    def run(self, min_count: int) -> _Result:
        """Raises ``LimitError``."""
        search, settings, progress = self.search, self.settings, self.progress
        tree, ranked = search.find(min_count, settings)
        splits = find_splits(tree, search.roles[ranked], min_count, settings, progress)
        columns = write_columns(tree, ranked, splits, progress)
        del splits
        thresholds = Thresholds(
            min_count, settings.min_confidence, settings.max_length, settings.max_rhs, search.n_nodes
        )
        rules = RuleSet(search.nodes, *columns, search.n_baskets, thresholds, search.baskets)
        if settings.min_interest is not None:
            rules = _only(rules, interesting_rows(rules, search.node_counts, settings.min_interest, progress))
        return _Result(rules, len(tree))

    def descend(
        self, failure: _Failure, is_enough: Callable[[_Result, int], bool]
    ) -> tuple[_Result, _Failure]:
        """Lower the count from where no rule exists, halving it, and backing off when a limit is met.

        ``is_enough`` sees each result that fits, and the highest count known not to. Returns the last pair.
        """
        fitting = self.search.highest_count + 1
        result = self.run(fitting)
        while fitting - failure.min_count > 1 and not is_enough(result, failure.min_count):
            count = max(fitting // 2, math.isqrt(fitting * failure.min_count), failure.min_count + 1)
            try:
                result, fitting = self.run(count), count
            except LimitError as error:
                failure = _Failure(count, error.what)
        return result, failure


def _only(rules: RuleSet, rows: IntArray) -> RuleSet:
    """These rows as a whole set, rather than a selection from one."""
    return replace(rules.take(rows), selection=None)


def _mine_about(miner: _Miner, wanted: int) -> RuleSet:
    """The ``wanted`` best-supported rules and their ties, or as many as the limits let us reach."""
    settings = miner.settings
    ceiling = max(LARGEST_TIE, LARGEST_TIE_RATIO * wanted) * (1 if settings.min_interest is None else 10)
    cautious = replace(miner, settings=replace(settings, max_rules=min(settings.max_rules, ceiling)))

    def is_enough(result: _Result, too_low: int) -> bool:
        near_the_limit = too_low > 0 and 2 * result.n_itemsets > settings.max_itemsets
        return len(result.rules) >= wanted or near_the_limit

    (rules, _), failure = cautious.descend(_Failure(), is_enough)
    if not len(rules) and failure.what == "itemsets":
        raise InputError(_refusal(miner, failure.what, rules))
    if not len(rules) and failure.what == "rules":
        rules = _mine_or_refuse(miner, failure.min_count)
    if len(rules) < wanted:
        return rules
    min_count = int(np.partition(rules.count, -wanted)[-wanted])
    best = _only(rules, np.flatnonzero(rules.count >= min_count))
    return replace(best, thresholds=replace(rules.thresholds, min_count=min_count))


def _mine_or_refuse(miner: _Miner, min_count: int) -> RuleSet:
    """Past a limit, find a support to suggest by mining at higher ones."""
    settings = miner.settings
    try:
        return miner.run(min_count).rules
    except LimitError as error:
        failure = _Failure(min_count, error.what)  # Leaving the handler frees the failed search's memory.

    def is_enough(result: _Result, too_low: int) -> bool:
        used = max(len(result.rules) / settings.max_rules, result.n_itemsets / settings.max_itemsets)
        is_close = result.rules.thresholds.min_count < 1.05 * too_low
        return (used > 0.1 or is_close) if len(result.rules) else used > 0.5

    unpruned = replace(miner, settings=replace(settings, min_interest=None))
    raise InputError(_refusal(miner, failure.what, unpruned.descend(failure, is_enough)[0].rules))


def _refusal(miner: _Miner, what: str, fitting: RuleSet) -> str:
    settings = miner.settings
    limit, things = (
        (settings.max_rules, what) if what == "rules" else (settings.max_itemsets, "frequent itemsets")
    )
    cause = f"These settings give more than {limit:,} {things}, the limit."
    shorter = "lower max_length, " if what == "rules" or miner.search.stops_at_max_length else ""
    others = f"{shorter}narrow the items on each side, or raise max_{what}."
    count = fitting.thresholds.min_count
    if count > fitting.n_baskets:
        return f"{cause} No support fits, so {others}"
    support = Context(prec=3, rounding=ROUND_CEILING).divide(count, fitting.n_baskets)
    fits = f"A support of {support:f} (min_count={count}) fits"
    if not len(fitting):
        return f"{cause} {fits}, but gives no rule. Lower min_confidence, {others}"
    return f"{cause} {fits}. Use that, {others}"
