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
from rulee_garvis.engine.mining.index import Census, build_index, take_census
from rulee_garvis.engine.mining.interest import interesting_rows
from rulee_garvis.engine.mining.itemsets import find_itemsets
from rulee_garvis.engine.mining.limits import LimitError
from rulee_garvis.engine.mining.settings import DEFAULT_ABOUT, MiningSettings
from rulee_garvis.engine.mining.sides import write_columns
from rulee_garvis.engine.mining.splits import find_splits
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet, Thresholds

# "About N" leaves out a tie that would bring more than this many times N rules, and more than this many.
LARGEST_TIE_RATIO = 100
LARGEST_TIE = 100_000


def mine(baskets: Baskets, settings: MiningSettings, progress: Progress | None = None) -> RuleSet:
    """The rules that ``settings`` ask for, in an order that depends only on the input."""
    if settings.all_levels and not baskets.nodes.has_taxonomy:
        raise InputError("Mining across all levels needs a taxonomy. Load one, or turn all_levels off.")
    progress = progress or Progress()
    miner = _Miner(baskets, take_census(baskets, settings, progress), settings, progress)
    min_count = settings.count_needed(len(baskets))
    if min_count is None:
        return _mine_about(miner, settings.about or min(DEFAULT_ABOUT, settings.max_rules))
    return _mine_or_refuse(miner, min_count)


class _Result(NamedTuple):
    rules: RuleSet
    n_itemsets: int


@dataclass(frozen=True)
class _Miner:
    baskets: Baskets
    census: Census
    settings: MiningSettings
    progress: Progress

    def run(self, min_count: int) -> _Result:
        """Raises ``LimitError``."""
        baskets, census, settings, progress = self.baskets, self.census, self.settings, self.progress
        index = build_index(census, min_count, progress)
        tree = find_itemsets(index, settings, progress)
        columns = write_columns(tree, index.nodes, find_splits(index, tree, settings, progress), progress)
        thresholds = Thresholds(
            min_count, settings.min_confidence, settings.max_length, settings.max_rhs, census.n_nodes
        )
        rules = RuleSet(baskets.nodes, *columns, len(baskets), thresholds, baskets)
        if settings.min_interest is not None:
            node_counts = census.block_counts.sum(axis=0)
            rules = _only(rules, interesting_rows(rules, node_counts, settings.min_interest, progress))
        return _Result(rules, len(tree))

    def descend(self, too_low: int, is_enough: Callable[[_Result, int], bool]) -> tuple[_Result, int]:
        """Lower the count from where no rule exists, halving it, and backing off when a limit is met.

        ``is_enough`` sees each result that fits, and the highest count known not to. Returns the last pair.
        """
        fitting = int(self.census.relevant_counts.max(initial=0)) + 1
        result = self.run(fitting)
        while fitting - too_low > 1 and not is_enough(result, too_low):
            count = max(fitting // 2, math.isqrt(fitting * too_low), too_low + 1)
            try:
                result, fitting = self.run(count), count
            except LimitError:
                too_low = count
        return result, too_low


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

    (rules, _), too_low = cautious.descend(0, is_enough)
    if not len(rules) and too_low:
        rules = _mine_or_refuse(miner, too_low)
    if len(rules) < wanted:
        return rules
    min_count = int(np.partition(rules.count, -wanted)[-wanted])
    best = _only(rules, np.flatnonzero(rules.count >= min_count))
    return replace(best, thresholds=replace(rules.thresholds, min_count=min_count))


def _mine_or_refuse(miner: _Miner, min_count: int) -> RuleSet:
    try:
        return miner.run(min_count).rules
    except LimitError as error:
        what = error.what
    # Outside the handler, so that the failed search's memory is free again.
    raise InputError(_refusal(miner, min_count, what))


def _refusal(miner: _Miner, too_low: int, what: str) -> str:
    """Say which limit was met, and suggest a support that has been tried and fits both."""
    settings = miner.settings

    def is_enough(result: _Result, too_low: int) -> bool:
        is_close = result.rules.thresholds.min_count < 1.05 * too_low
        is_large = (
            max(len(result.rules) / settings.max_rules, result.n_itemsets / settings.max_itemsets) > 0.1
        )
        return is_large or (is_close and len(result.rules) > 0)

    unpruned = replace(miner, settings=replace(settings, min_interest=None))
    rules = unpruned.descend(too_low, is_enough)[0].rules
    limit = getattr(settings, f"max_{what}")
    things = "rules" if what == "rules" else "frequent itemsets"
    cause = f"These settings give more than {limit:,} {things}, the limit."
    others = f"lower max_length, narrow the items on each side, or raise max_{what}."
    if not len(rules):
        return f"{cause} No higher support that fits gives any rule, so {others}"
    count = rules.thresholds.min_count
    support = Context(prec=3, rounding=ROUND_CEILING).divide(count, rules.n_baskets)
    return f"{cause} A support of {support:f} (min_count={count}) fits. Use that, {others}"
