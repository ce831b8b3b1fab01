"""Merging mined rules up the taxonomy (after GARPA, by Carvalho et al.).

Here a rule is one row of *places*: a node's id on the left side, or its id plus the number of nodes on
the right. A rule's *candidate* is that row with the nodes of the chosen side lifted to their categories.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import baskets_with, count_nodes, count_rules, distinct_rows, known_ids
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node, Nodes
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import Rule, RuleSet, Sources

SIDES = ("lhs", "rhs", "both")
MEASURES = ("support", "confidence")
# Nodes with several parents multiply a rule's candidates. This bounds the extra nodes in all of them.
MAX_EXTRA_PLACES = 50_000_000


def generalize(
    rules: RuleSet,
    *,
    side: str = "lhs",
    measure: str = "support",
    gain: float = 0.0,
    progress: Progress | None = None,
) -> RuleSet:
    """Replace rules that differ only within a category by one rule about the category, a level at a time.

    A general rule needs (1 + ``gain``) times the best ``measure`` of those it replaces, and the confidence
    that they were mined with. It takes the place of the first of them, and ``sources`` lists them all.
    """
    baskets = _checked(rules, side, measure, gain)
    progress = progress or Progress()
    specific, members = _origins(rules)
    places = _places(rules.lhs, rules.rhs, rules.nodes)
    top = int(rules.nodes.heights.max())
    for height in range(1, top + 1):
        step = _one_round(progress, height, top)
        step.report("")
        general, groups = _propose(places, _lifts(rules.nodes, side, height), rules.nodes, step)
        counted = count_rules(baskets, *_sides(general, rules.nodes), rules.thresholds, step)
        labels, _ = distinct_rows(Ragged.concatenate([places, general]))
        is_general = labels[groups.values] == labels[len(places) + groups.owners]
        accepted = np.flatnonzero(_good_enough(counted, rules, groups, is_general, measure, gain))
        if len(accepted):
            rules, places, stands_for = _merge(rules, places, counted.take(accepted), groups.take(accepted))
            members = stands_for.through(members)

    merged = members.lengths > 1
    members = Ragged.from_lengths(members.lengths * merged, members.values[merged[members.owners]])
    # The categories were open to this search, so the correction for chance has to count them.
    thresholds = replace(rules.thresholds, n_nodes=max(rules.thresholds.n_nodes, len(rules.nodes)))
    return replace(rules, thresholds=thresholds, sources=Sources(specific, members), selection=None)


def child_shares(baskets: Baskets, rule: Rule) -> dict[Node, list[tuple[Node, int]]]:
    """For each category in ``rule``, how many of its supporting baskets hold each child, commonest first.

    A basket may hold several children, so the counts can add up to more than the rule's.
    """
    nodes = baskets.nodes
    counts = count_nodes(baskets, baskets_with(baskets, rule.lhs + rule.rhs))
    shares = {}
    for node in rule.lhs + rule.rhs:
        for category in known_ids(nodes, [node.key] if node.is_category else []):
            children = sorted(nodes.children[category].tolist(), key=lambda child: -counts[child])
            shares[node] = [(nodes[child], int(counts[child])) for child in children]
    return shares


def _checked(rules: RuleSet, side: str, measure: str, gain: float) -> Baskets:
    if side not in SIDES:
        raise InputError(f"The side to generalize is 'lhs', 'rhs' or 'both', not {side!r}.")
    if measure not in MEASURES:
        raise InputError(f"Rules are generalized by 'support' or 'confidence', not {measure!r}.")
    if not isinstance(gain, int | float | np.number) or not 0 <= gain < math.inf:
        raise InputError(f"The gain is a number from 0 up, such as 0.1 for 10% better, not {gain!r}.")
    if rules.baskets is None:
        raise InputError(
            "Generalizing counts new rules in the baskets, and these rules came without any. "
            "Load them together with their baskets and a taxonomy."
        )
    if not rules.nodes.has_taxonomy:
        raise InputError(
            "Generalizing needs categories. Load a taxonomy with the baskets, then mine or import again."
        )
    return rules.baskets


def _one_round(progress: Progress, height: int, top: int) -> Progress:
    """Report a round's progress as its part of the whole."""
    return Progress(lambda _, share: progress.report("Generalizing rules", (height - 1 + share) / top))


def _origins(rules: RuleSet) -> tuple[RuleSet, Ragged]:
    """The set as it was before any generalizing, and the rows of it that each rule stands for."""
    if rules.sources is None:
        return rules, Ragged(np.arange(len(rules) + 1), np.arange(len(rules)))
    specific, members = rules.sources
    kept = np.flatnonzero(members.lengths == 0)
    own_rows = specific.find_sides(rules.lhs.take(kept), rules.rhs.take(kept))
    return specific, members.union(Ragged.from_pairs(kept, own_rows, len(rules)))


def _places(lhs: Ragged, rhs: Ragged, nodes: Nodes) -> Ragged:
    return lhs.union(Ragged(rhs.offsets, rhs.values + len(nodes)))


def _sides(places: Ragged, nodes: Nodes) -> tuple[Ragged, Ragged]:
    matrix = places.to_matrix(2 * len(nodes))
    return Ragged.from_matrix(matrix[:, : len(nodes)]), Ragged.from_matrix(matrix[:, len(nodes) :])


def _lifts(nodes: Nodes, side: str, height: int) -> Ragged:
    """For each place, what it can become: its highest ancestors of at most ``height``, or else itself."""
    low = nodes.heights <= height
    own, reached = nodes.lineages.owners, nodes.lineages.values
    highest = (nodes.parents.count_of(low) == 0)[reached] & (low[reached] | (reached == own))
    left, right = (highest if side in (each, "both") else reached == own for each in ("lhs", "rhs"))
    n = len(nodes)
    return Ragged.from_pairs(
        np.r_[own[left], own[right] + n], np.r_[reached[left], reached[right] + n], 2 * n
    )


def _candidates(places: Ragged, lifts: Ragged) -> tuple[IntArray, Ragged, IntArray]:
    """For each candidate, the row of its rule; that rule's places; and what each of those is lifted to."""
    n_choices = lifts.lengths
    totals = np.multiply.reduceat(n_choices.astype(float)[places.values], places.offsets[:-1])
    if (totals <= 1).all():
        return np.arange(len(places)), places, lifts.values[lifts.offsets[:-1]][places.values]
    if (totals - 1) @ places.lengths > MAX_EXTRA_PLACES:
        raise InputError(
            f"Items with several parents give these rules {totals.sum():.3g} ways to generalize, which is "
            "too many. Generalize fewer or shorter rules, or give the items fewer parents."
        )
    totals = totals.astype(np.int64)
    rows = np.repeat(np.arange(len(places)), totals)
    sources = places.take(rows)
    lengths, lifted = sources.lengths, np.empty_like(sources.values)
    # Number each rule's candidates, and read a number's digits as the choice at each place.
    number = np.arange(len(rows)) - (np.cumsum(totals) - totals)[rows]
    for rank in range(lengths.max()):
        long_enough = np.flatnonzero(lengths > rank)
        at = sources.offsets[long_enough] + rank
        number[long_enough], choice = np.divmod(number[long_enough], n_choices[sources.values[at]])
        lifted[at] = lifts.values[lifts.offsets[sources.values[at]] + choice]
    return rows, sources, lifted


def _propose(places: Ragged, lifts: Ragged, nodes: Nodes, progress: Progress) -> tuple[Ragged, Ragged]:
    """A general rule for each group of two or more rules with one candidate, and the rows in each group."""
    rows, sources, lifted = _candidates(places, lifts)
    candidates = Ragged(sources.offsets, lifted)  # in the order of their sources, which is not ascending
    labels, firsts = distinct_rows(candidates)
    _, chosen = np.unique(rows * len(firsts) + labels, return_index=True)  # a rule counts once in a group
    usable = np.bincount(labels[chosen], minlength=len(firsts)) > 1
    usable[usable] = ~_clashes(candidates.take(firsts[usable]), nodes)
    chosen = chosen[usable[labels[chosen]]]
    progress.report("")

    # Line each group's rules up by what their places were lifted to, to see which places they all share.
    sources, candidates = sources.take(chosen), candidates.take(chosen)
    order = np.argsort(sources.owners.astype(np.int64) * len(lifts) + candidates.values, kind="stable")
    before, after = sources.values[order], candidates.values[order]
    _, leaders, group_of = np.unique(labels[chosen], return_index=True, return_inverse=True)
    in_leader = sources.positions(leaders[group_of])
    varied = np.zeros(len(before), bool)
    varied[in_leader[before != before[in_leader]]] = True
    general = Ragged(sources.offsets, np.where(varied, after, before)).take(leaders)

    # With several parents, a node that stays itself can lie under another place's category.
    valid = np.flatnonzero(~_clashes(general, nodes))
    general = Ragged.from_pairs(general.owners, general.values, len(general))
    return general.take(valid), Ragged.from_pairs(group_of, rows[chosen], len(leaders)).take(valid)


def _clashes(places: Ragged, nodes: Nodes) -> BoolArray:
    """Whether two nodes of each rule coincide, or one is above another."""
    itemsets = Ragged.from_pairs(places.owners, places.values % len(nodes), len(places))
    above = itemsets.through(nodes.ancestors)
    return itemsets.union(above).lengths < places.lengths + above.lengths


def _good_enough(
    general: RuleSet, rules: RuleSet, groups: Ragged, is_general: BoolArray, measure: str, gain: float
) -> BoolArray:
    """Whether each general rule may replace its group. Where it is in the group, it need not beat itself."""

    def out_of(counted: RuleSet) -> IntArray:
        return np.maximum(counted.lhs_count, 1) if measure == "confidence" else np.ones(len(counted), int)

    scores = np.where(is_general, -1, (rules.count / out_of(rules))[groups.values])
    is_best = scores == np.maximum.reduceat(scores, groups.offsets[:-1])[groups.owners]
    best = np.empty(len(groups), np.int64)
    best[groups.owners[is_best]] = groups.values[is_best]

    # Python's integers, since a gain with many digits would overflow 64 bits.
    factor = 1 + Fraction(str(float(gain)))
    offered = (general.count * out_of(rules)[best]).astype(object) * factor.denominator
    needed = (rules.count[best] * out_of(general)).astype(object) * factor.numerator
    confident = general.count / np.maximum(general.lhs_count, 1) >= rules.thresholds.min_confidence
    return np.asarray((offered >= needed) & confident)


def _merge(
    rules: RuleSet, places: Ragged, general: RuleSet, groups: Ragged
) -> tuple[RuleSet, Ragged, Ragged]:
    """The rules with each group replaced, their places, and the rows of ``rules`` that each stands for."""
    kept = np.flatnonzero(np.bincount(groups.values, minlength=len(rules)) == 0)
    stands_for = Ragged.concatenate([Ragged(np.arange(len(kept) + 1), kept), groups])
    order = np.argsort(stands_for.values[stands_for.offsets[:-1]], kind="stable")
    rows = np.r_[kept, len(rules) + np.arange(len(general))][order]
    places = Ragged.concatenate([places, _places(general.lhs, general.rhs, rules.nodes)]).take(rows)

    labels, firsts = distinct_rows(places)  # two groups can end as the same rule
    stands_for = Ragged.from_pairs(labels, order, len(firsts)).through(stands_for)
    places, rows = places.take(firsts), rows[firsts]
    lhs, rhs = _sides(places, rules.nodes)
    merged = replace(
        rules,
        lhs=lhs,
        rhs=rhs,
        count=np.r_[rules.count, general.count][rows],
        lhs_count=np.r_[rules.lhs_count, general.lhs_count][rows],
        rhs_count=np.r_[rules.rhs_count, general.rhs_count][rows],
        sources=None,
        selection=None,
    )
    return merged, places, stands_for
