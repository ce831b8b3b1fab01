"""R-interest, after Srikant and Agrawal: dropping rules that only repeat a more general one.

A rule's expected support is its ancestor's, scaled by the supports of the nodes that differ. So divide each
rule's support by the product of all its nodes' supports, and its confidence by that of its right side's.
A rule is R times better than expected when one of these *strengths* is R times its ancestor's.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from rulee_garvis.engine.arrays import BoolArray, FloatArray, IntArray, WordArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.mining.itemsets import LONGEST_ITEMSET
from rulee_garvis.engine.mining.limits import enlarged
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import RuleSet

ROUNDING = 1e-12  # strengths are sums of logarithms, and a rule exactly R times as strong is kept
STEPS_PER_CALL = 1_000_000


class Kept(NamedTuple):
    """The interesting rules so far: a hash table by fingerprint, and each one's closest ancestors."""

    prints: WordArray
    rules: IntArray  # -1 in a free place
    spans: IntArray  # for each rule, where its part of ``closest`` starts and ends
    closest: IntArray


def interesting_rows(
    rules: RuleSet, node_counts: IntArray, min_interest: float, progress: Progress
) -> IntArray:
    """The rows of the R-interesting rules, in order."""
    if not len(rules):
        return np.empty(0, np.int64)
    nodes, sides = rules.nodes, (rules.lhs, rules.rhs)
    log_counts = np.log(np.maximum(node_counts, 1))
    left, right = (_sum_rows(side, log_counts) for side in sides)
    strengths = np.column_stack([np.log(rules.count) - left, np.log(rules.count / rules.lhs_count)])
    strengths -= right[:, None]
    margin = np.log(min_interest) - ROUNDING if min_interest else -np.inf
    # An ancestor rule stands higher in all, so it is judged first.
    order = np.argsort(-sum(_sum_rows(side, nodes.heights) for side in sides), kind="stable")
    used = nodes.mask([])
    for side in sides:
        used[side.values] = True
    lineages = Ragged.from_lengths(
        nodes.lineages.count_of(used), nodes.lineages.values[used[nodes.lineages.values]]
    )
    words = np.random.default_rng(0).integers(2**64, size=(2, len(nodes)), dtype=np.uint64)

    places = 2 ** (2 * len(rules)).bit_length()
    kept = Kept(
        np.empty(places, np.uint64),
        np.full(places, -1, np.int32),
        np.empty((len(rules), 2), np.int64),
        np.empty(2 * len(rules), np.int32),
    )
    is_kept, marks = np.zeros(len(rules), bool), np.full((3, len(rules)), -1, np.int32)
    scratch, partial = np.empty((3, LONGEST_ITEMSET + 1), np.int64), np.zeros(LONGEST_ITEMSET + 1, np.uint64)
    done = stored = 0
    while done < len(rules):
        progress.report("Comparing rules with their ancestors", done / len(rules))
        if stored + len(rules) > len(kept.closest):
            kept = kept._replace(closest=enlarged(kept.closest, stored, 2 * len(kept.closest)))
        done, stored = _judge(
            *((part.offsets, part.values) for part in (*sides, lineages)),
            words, strengths, margin, order, done, stored, kept, marks, scratch, partial, is_kept,
        )  # fmt: skip
    return np.flatnonzero(is_kept)


def _sum_rows(side: Ragged, weights: FloatArray | IntArray) -> FloatArray:
    return np.add.reduceat(weights[side.values], side.offsets[:-1], dtype=np.float64)


@kernel
def _judge(
    lhs: tuple[IntArray, IntArray],
    rhs: tuple[IntArray, IntArray],
    lineages: tuple[IntArray, IntArray],
    words: WordArray,
    strengths: FloatArray,
    margin: float,
    order: IntArray,
    done: int,
    stored: int,
    kept: Kept,
    marks: IntArray,
    scratch: IntArray,
    partial: WordArray,
    is_kept: BoolArray,
) -> tuple[int, int]:
    """Judge rules from ``order[done]`` on, for a bounded time. Returns the new ``done`` and ``stored``."""
    ancestors, found_for, hidden_for = marks[0], marks[1], marks[2]
    members, links, chosen = scratch[0], scratch[1], scratch[2]
    steps = 0
    while done < len(order) and steps < STEPS_PER_CALL and stored + len(order) <= len(kept.closest):
        rule = order[done]
        done += 1
        n_left = lhs[0][rule + 1] - lhs[0][rule]
        length = n_left + rhs[0][rule + 1] - rhs[0][rule]
        own_print = uint64(0)
        for place in range(length):
            on_right = int(place >= n_left)
            members[place] = (
                rhs[1][rhs[0][rule] + place - n_left] if on_right else lhs[1][lhs[0][rule] + place]
            )
            own_print += words[on_right, members[place]]

        # Replace each node by each of its lineage in turn, and look the result up among the kept rules.
        n_ancestors = place = 0
        links[0] = lineages[0][members[0]]
        while place >= 0:
            steps += 1
            if links[place] == lineages[0][members[place] + 1]:
                place -= 1
                continue
            chosen[place] = lineages[1][links[place]]
            links[place] += 1
            if place < length - 1 and _clashes(lineages, chosen, place):
                continue
            fingerprint = partial[place] + words[int(place >= n_left), chosen[place]]
            if place < length - 1:
                place += 1
                partial[place], links[place] = fingerprint, lineages[0][members[place]]
                continue
            ancestor = kept.rules[_place_of(kept, fingerprint)]
            if ancestor >= 0 and found_for[ancestor] != rule:
                found_for[ancestor], ancestors[n_ancestors] = rule, ancestor
                n_ancestors += 1
                for link in range(kept.spans[ancestor, 0], kept.spans[ancestor, 1]):
                    hidden_for[kept.closest[link]] = rule

        end, stands_out = stored, True
        for found in range(n_ancestors):
            ancestor = ancestors[found]
            if hidden_for[ancestor] != rule:
                kept.closest[end] = ancestor
                end += 1
                by_support = strengths[rule, 0] - strengths[ancestor, 0] >= margin
                stands_out &= by_support or strengths[rule, 1] - strengths[ancestor, 1] >= margin
        if stands_out:
            place = _place_of(kept, own_print)
            kept.prints[place], kept.rules[place], is_kept[rule] = own_print, rule, True
            kept.spans[rule, 0], kept.spans[rule, 1], stored = stored, end, end
    return done, stored


@kernel
def _clashes(lineages: tuple[IntArray, IntArray], chosen: IntArray, place: int) -> bool:
    """Whether the node at ``place`` is, or is above or below, an earlier one. No rule holds such a pair."""
    offsets, values = lineages
    for earlier in range(place):
        for lower, upper in ((chosen[earlier], chosen[place]), (chosen[place], chosen[earlier])):
            for link in range(offsets[lower], offsets[lower + 1]):
                if values[link] == upper:
                    return True
    return False


@kernel
def _place_of(kept: Kept, fingerprint: uint64) -> int:
    """Where the table has this fingerprint, or would put it. Two rules share one once in 2**64."""
    last = len(kept.rules) - 1
    place = np.int64(fingerprint >> uint64(1)) & last
    while kept.rules[place] >= 0 and kept.prints[place] != fingerprint:
        place = (place + 1) & last
    return int(place)
