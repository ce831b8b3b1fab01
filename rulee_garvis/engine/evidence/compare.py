"""Whether rules hold in other baskets: next month's file, or one store against the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence.groups import Grouping, subset
from rulee_garvis.engine.evidence.intervals import wilson
from rulee_garvis.engine.evidence.significance import fisher_two_sided, holm
from rulee_garvis.engine.frames import measure_column, to_frame
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet

VERDICTS = ("held", "strengthened", "weakened", "vanished", "too few baskets", "absent", "only here")
SIGNIFICANCE = 0.05
# No significant change is not yet "held". That takes this many baskets with the left side, each time,
MIN_LHS_COUNT = 10
# and a new interval that lies within this share of the old confidence, or reaches up to that band and
# shows the association again.
CLOSE = 0.2
MAX_CELLS = 5_000_000  # rules times groups


@dataclass(frozen=True, eq=False)
class Comparison:
    """The same rules, row for row, with their counts in two sets of baskets."""

    before: RuleSet
    after: RuleSet
    p_value: FloatArray
    p_adjusted: FloatArray  # corrected for the number of rules
    verdicts: "pd.Categorical[str]"  # of VERDICTS

    def __len__(self) -> int:
        return len(self.before)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.summary().items())
        return f"<{len(self):,} rules compared: {counts}>"

    def summary(self) -> dict[str, int]:
        """How many rules have each verdict."""
        counts = np.bincount(self.verdicts.codes, minlength=len(VERDICTS))
        return dict(zip(VERDICTS, counts.tolist(), strict=True))

    def to_frame(self, rows: IntArray | None = None) -> pd.DataFrame:
        """A row for each rule, or each of ``rows``: sides, verdict, figures before and after, and tests."""
        rows = np.arange(len(self)) if rows is None else rows
        return to_frame(self.before.take(rows), measures=[])[["lhs", "rhs"]].assign(**self.columns(rows))

    def columns(self, rows: IntArray) -> dict[str, Any]:
        """Every column of ``to_frame`` but the two sides."""
        before, after = self.before.take(rows), self.after.take(rows)
        columns: dict[str, Any] = {"verdict": self.verdicts[rows]}
        for name in ("count", "lhs_count", "support", "confidence", "lift"):
            columns[f"{name}_before"] = measure_column(before, name)
            columns[f"{name}_after"] = measure_column(after, name)
        return columns | {"p_value": self.p_value[rows], "p_adjusted": self.p_adjusted[rows]}


def compare(rules: RuleSet, baskets: Baskets, progress: Progress | None = None) -> Comparison:
    """Recount ``rules`` in other baskets, whose items and categories are matched by key.

    A category that those baskets lack is filled from the rules' own taxonomy.
    """
    counted = count_rules(_over(rules.nodes, baskets), rules.lhs, rules.rhs, rules.thresholds, progress)
    return _tested(rules, replace(counted, nodes=rules.nodes, baskets=None), progress)


def compare_groups(
    rules: RuleSet,
    grouping: Grouping,
    group: str,
    against: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Count ``rules`` in one ``group`` (after), and in the group ``against`` or all other groups (before)."""
    baskets = own_baskets(rules)
    if group == against:
        raise InputError(f"{group!r} cannot be compared with itself. Choose another group, or the rest.")
    members = grouping.members(group)
    in_a_group = np.flatnonzero(grouping.codes >= 0)
    others = np.setdiff1d(in_a_group, members, True) if against is None else grouping.members(against)
    before, after = (
        count_rules(subset(baskets, ids), rules.lhs, rules.rhs, rules.thresholds, progress)
        for ids in (others, members)
    )
    return _tested(before, after, progress)


def compare_each_group(
    rules: RuleSet, grouping: Grouping, progress: Progress | None = None
) -> dict[str, Comparison]:
    """Each group against all the others, with p-values corrected for every rule in every group."""
    baskets, progress = own_baskets(rules), progress or Progress()
    if len(rules) * len(grouping.labels) > MAX_CELLS:
        raise InputError(
            f"{len(rules):,} rules in {len(grouping.labels):,} groups are past the limit of {MAX_CELLS:,} "
            "comparisons. Choose fewer rules, or one group."
        )

    def counted_in(ids: IntArray) -> RuleSet:
        return replace(
            count_rules(subset(baskets, ids), rules.lhs, rules.rhs, rules.thresholds), baskets=None
        )

    whole = counted_in(np.flatnonzero(grouping.codes >= 0))
    pairs, p_values = [], []
    for done, label in enumerate(grouping.labels):
        progress.report("Counting each group", done / len(grouping.labels))
        inside = counted_in(grouping.members(label))
        counts = ("count", "lhs_count", "rhs_count", "n_baskets")
        rest = replace(whole, **{name: getattr(whole, name) - getattr(inside, name) for name in counts})
        pairs.append((rest, inside))
        p_values.append(_p_values(rest, inside, None))
    adjusted = np.split(holm(np.concatenate(p_values)), len(pairs))
    return {
        label: _judged(*pair, p_value, p_adjusted)
        for label, pair, p_value, p_adjusted in zip(grouping.labels, pairs, p_values, adjusted, strict=True)
    }


def own_baskets(rules: RuleSet) -> Baskets:
    if rules.baskets is None:
        raise InputError("These rules came without baskets to split. Load them together with their baskets.")
    return rules.baskets


def _over(nodes: Nodes, baskets: Baskets) -> Baskets:
    """The baskets in the ids of ``nodes``, with their categories written out as items."""
    ids = np.array([nodes.id_of_key.get(key, -1) for key in baskets.nodes.keys], np.int64)
    matched = np.flatnonzero(ids >= 0)
    if not len(matched):
        raise InputError(
            f"The other baskets share no item with the rules. They have {baskets.nodes.names[:3]}, and the "
            f"rules' data has {nodes.names[:3]}. Read both files with the same item column."
        )
    lacking = ~nodes.mask(ids[matched])
    own, reached = nodes.lineages.owners, nodes.lineages.values
    added = (own == reached) | lacking[reached]
    filled = Ragged.from_pairs(own[added], reached[added], len(nodes))
    translation = baskets.nodes.lineages.through(Ragged.from_pairs(matched, ids[matched], len(ids)))
    return Baskets(
        baskets.items.through(translation.through(filled)), Nodes.of_items(nodes.names, nodes.keys)
    )


def _tested(before: RuleSet, after: RuleSet, progress: Progress | None) -> Comparison:
    p_value = _p_values(before, after, progress)
    return _judged(before, after, p_value, holm(p_value))


def _trials(before: RuleSet, after: RuleSet) -> list[IntArray]:
    """The test is of confidence. A left side that never occurs has none, and then it is of support."""
    has_confidence = (before.lhs_count > 0) & (after.lhs_count > 0)
    return [np.where(has_confidence, rules.lhs_count, rules.n_baskets) for rules in (before, after)]


def _p_values(before: RuleSet, after: RuleSet, progress: Progress | None) -> FloatArray:
    out_of_before, out_of_after = _trials(before, after)
    return fisher_two_sided(before.count, out_of_before, after.count, out_of_after, progress)


def _judged(before: RuleSet, after: RuleSet, p_value: FloatArray, p_adjusted: FloatArray) -> Comparison:
    out_of_before, out_of_after = _trials(before, after)
    changed = p_adjusted <= SIGNIFICANCE
    rose = after.count * out_of_before > before.count * out_of_after
    gone = (after.count == 0) | (_attracts(before) & ~_attracts(after))
    conditions = {
        # A rule about an item that was not on sale has neither failed nor grown.
        "absent": ~_has_both_sides(after),
        "only here": ~_has_both_sides(before),
        "strengthened": changed & rose,
        "vanished": changed & gone,
        "weakened": changed,
        "held": _shown_again(before, after),
    }
    otherwise = VERDICTS.index("too few baskets")
    codes = np.select(list(conditions.values()), list(map(VERDICTS.index, conditions)), otherwise)
    return Comparison(
        before, after, p_value, p_adjusted, pd.Categorical.from_codes(codes, pd.Index(VERDICTS))
    )


def _has_both_sides(rules: RuleSet) -> BoolArray:
    return (rules.lhs_count > 0) & (rules.rhs_count > 0)


def _attracts(rules: RuleSet) -> BoolArray:
    """Whether lift is above 1."""
    return rules.count * rules.n_baskets > rules.lhs_count * rules.rhs_count


def _shown_again(before: RuleSet, after: RuleSet) -> BoolArray:
    low, high = wilson(after.count, after.lhs_count)
    usual, earlier = after.rhs_count / after.n_baskets, before.count / np.maximum(before.lhs_count, 1)
    associated = _attracts(before) & (low > usual) & (high >= earlier * (1 - CLOSE))
    close = (low >= earlier * (1 - CLOSE)) & (high <= earlier * (1 + CLOSE))
    return np.asarray((np.minimum(before.lhs_count, after.lhs_count) >= MIN_LHS_COUNT) & (associated | close))
