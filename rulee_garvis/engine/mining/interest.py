"""R-interest, after Srikant and Agrawal: dropping rules that only repeat a more general one.

A rule's expected support is its ancestor's, scaled by the supports of the nodes that differ. So divide each
rule's support by the product of all its nodes' supports, and its confidence by that of its right side's.
A rule is R times better than expected when one of these *strengths* is R times its ancestor's.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import FloatArray, IntArray, WordArray
from rulee_garvis.engine.compiled import kernel, step
from rulee_garvis.engine.mining.itemsets import LONGEST_ITEMSET
from rulee_garvis.engine.mining.limits import enlarged
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet

ROUNDING = 1e-12  # strengths are sums of logarithms, and a rule exactly R times as strong is kept
STEPS_PER_CALL = 1_000_000
# The rows of ``Memory.marks``. The last two hold the latest rule that each rule was marked for.
ANCESTORS, FOUND_FOR, HIDDEN_FOR = range(3)


class Given(NamedTuple):
    """Rules as rows of entries. An entry is a node's id, plus the number of nodes if it is on the right."""

    offsets: IntArray
    entries: IntArray
    strengths: FloatArray  # rules × 2, as logarithms
    lineage_offsets: IntArray
    lineages: IntArray  # for each node, itself and the categories above it
    words: WordArray  # a random one for each entry; a rule's fingerprint is their sum


class Memory(NamedTuple):
    prints: WordArray  # with ``kept``, a hash table of the interesting rules so far
    kept: IntArray  # -1 in a free place
    spans: IntArray  # for each kept rule, where its part of ``closest`` starts and ends
    closest: IntArray  # the kept rules' closest kept ancestors
    marks: IntArray
    links: IntArray  # for each entry of the rule in hand, its next choice in ``lineages``
    partial: WordArray  # the fingerprint of the choices before each entry


def interesting_rows(
    rules: RuleSet, node_counts: IntArray, min_interest: float, progress: Progress
) -> IntArray:
    """The rows of the R-interesting rules, in order."""
    n_rules, sides = len(rules), (rules.lhs, rules.rhs)
    if not n_rules:
        return np.empty(0, np.int64)
    given, margin = (
        _describe(rules, node_counts),
        np.log(min_interest) - ROUNDING if min_interest else -np.inf,
    )
    # An ancestor rule stands higher in all, so it is judged first.
    order = np.argsort(-sum(_sum_rows(side, rules.nodes.heights) for side in sides), kind="stable")
    places = 2 ** (2 * n_rules).bit_length()
    memory = Memory(
        prints=np.empty(places, np.uint64),
        kept=np.full(places, -1, np.int32),
        spans=np.empty((n_rules, 2), np.int64),
        closest=np.empty(2 * n_rules, np.int32),
        marks=np.full((3, n_rules), -1, np.int32),
        links=np.empty(LONGEST_ITEMSET, np.int64),
        partial=np.zeros(LONGEST_ITEMSET, np.uint64),
    )
    done = stored = 0
    while done < n_rules:
        progress.report("Comparing rules with their ancestors", done / n_rules)
        if stored + n_rules > len(memory.closest):
            memory = memory._replace(closest=enlarged(memory.closest, stored, 2 * len(memory.closest)))
        done, stored = _judge(given, memory, margin, order, done, stored)
    return np.sort(memory.kept[memory.kept >= 0]).astype(np.int64)


def _describe(rules: RuleSet, node_counts: IntArray) -> Given:
    nodes, log_counts = rules.nodes, np.log(np.maximum(node_counts, 1))
    left, right = _sum_rows(rules.lhs, log_counts), _sum_rows(rules.rhs, log_counts)
    strengths = np.log(rules.count) - left - right, np.log(rules.count / rules.lhs_count) - right
    entries = rules.lhs.union(Ragged(rules.rhs.offsets, rules.rhs.values + len(nodes)))
    # A category that no rule uses cannot make an ancestor rule.
    used = np.bincount(entries.values % len(nodes), minlength=len(nodes)) > 0
    everyone = nodes.lineages
    lineages = Ragged.from_lengths(everyone.count_of(used), everyone.values[used[everyone.values]])
    words = np.random.default_rng(0).integers(2**64, size=2 * len(nodes), dtype=np.uint64)
    return Given(
        entries.offsets, entries.values, np.column_stack(strengths), lineages.offsets, lineages.values, words
    )


def _sum_rows(side: Ragged, weights: FloatArray | IntArray) -> FloatArray:
    return np.add.reduceat(weights[side.values], side.offsets[:-1], dtype=np.float64)


@kernel
def _judge(
    given: Given, memory: Memory, margin: float, order: IntArray, done: int, stored: int
) -> tuple[int, int]:
    """Judge rules from ``order[done]`` on, for a bounded time. Returns the new ``done`` and ``stored``."""
    marks, closest, strengths, steps = memory.marks, memory.closest, given.strengths, 0
    while done < len(order) and steps < STEPS_PER_CALL and stored + len(order) <= len(closest):
        rule = order[done]
        n_ancestors, tried = _find_ancestors(given, memory, rule)
        done, steps = done + 1, steps + tried
        # One that is not among the closest is among the closest of another.
        for found in range(n_ancestors):
            ancestor = marks[ANCESTORS, found]
            for link in range(memory.spans[ancestor, 0], memory.spans[ancestor, 1]):
                marks[HIDDEN_FOR, closest[link]] = rule
        end, stands_out = stored, True
        for found in range(n_ancestors):
            ancestor = marks[ANCESTORS, found]
            if marks[HIDDEN_FOR, ancestor] != rule:
                closest[end], end = ancestor, end + 1
                by_support = strengths[rule, 0] - strengths[ancestor, 0] >= margin
                stands_out &= by_support or strengths[rule, 1] - strengths[ancestor, 1] >= margin
        if stands_out:
            fingerprint = uint64(0)
            for cell in range(given.offsets[rule], given.offsets[rule + 1]):
                fingerprint += given.words[given.entries[cell]]
            place = _place_of(memory.prints, memory.kept, fingerprint)
            memory.prints[place], memory.kept[place] = fingerprint, rule
            memory.spans[rule, 0], memory.spans[rule, 1], stored = stored, end, end
    return done, stored


@step
def _find_ancestors(given: Given, memory: Memory, rule: int) -> tuple[int, int]:
    """Replace each node by each of its lineage in turn, and look the result up among the kept rules.

    Lists those found in ``marks``. Returns how many there are, and the steps taken.
    """
    offsets, lineages, links, marks = given.lineage_offsets, given.lineages, memory.links, memory.marks
    first, n_nodes = given.offsets[rule], len(offsets) - 1
    last = given.offsets[rule + 1] - first - 1
    n_ancestors = steps = depth = 0
    links[0] = offsets[given.entries[first]]
    while depth >= 0:
        steps += 1
        entry = given.entries[first + depth]
        side = n_nodes if entry >= n_nodes else 0
        if links[depth] == offsets[entry - side + 1]:
            depth -= 1
            continue
        fingerprint = memory.partial[depth] + given.words[side + lineages[links[depth]]]
        links[depth] += 1
        if depth == last:
            ancestor = memory.kept[_place_of(memory.prints, memory.kept, fingerprint)]
            if ancestor >= 0 and marks[FOUND_FOR, ancestor] != rule:
                marks[FOUND_FOR, ancestor], marks[ANCESTORS, n_ancestors] = rule, ancestor
                n_ancestors += 1
        elif not _clashes(offsets, lineages, links, depth):
            depth += 1
            entry = given.entries[first + depth]
            links[depth] = offsets[entry - n_nodes if entry >= n_nodes else entry]
            memory.partial[depth] = fingerprint
    return n_ancestors, steps


@step
def _clashes(offsets: IntArray, lineages: IntArray, links: IntArray, depth: int) -> bool:
    """Whether the latest choice is, or is above or below, an earlier one. No rule holds such a pair."""
    latest = lineages[links[depth] - 1]
    for before in range(depth):
        earlier = lineages[links[before] - 1]
        for lower, upper in ((earlier, latest), (latest, earlier)):
            for link in range(offsets[lower], offsets[lower + 1]):
                if lineages[link] == upper:
                    return True
    return False


@step
def _place_of(prints: WordArray, kept: IntArray, fingerprint: uint64) -> int:
    """Where the table has this fingerprint, or would put it. Two rules share one once in 2**64."""
    last = len(kept) - 1
    place = np.int64(fingerprint >> uint64(1)) & last
    while kept[place] >= 0 and prints[place] != fingerprint:
        place = (place + 1) & last
    return int(place)
