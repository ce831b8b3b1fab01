"""Inputs for property tests, and the definitions of mining written out plainly."""

from fractions import Fraction
from itertools import permutations
from math import prod

from hypothesis import strategies as st

from tests.builders import brute_force_rules

ITEMS = "abcdefg"
confidences = st.sampled_from([0, 0.25, 0.5, 0.6, 0.75, 1])


@st.composite
def basket_rows(draw, longest=5):
    """Sometimes among so many other baskets that some or all of the items are rare."""
    row = st.lists(st.sampled_from(ITEMS), min_size=1, max_size=longest, unique=True)
    rows = draw(st.lists(row, min_size=3, max_size=14))
    return rows + [["z"]] * draw(st.sampled_from([0, 40, 300]))


@st.composite
def taxonomies(draw, rows):
    """``{category: children}``, in which a node may have several parents or none."""
    below, taxonomy = sorted({item for row in rows for item in row} - {"z"}), {}
    for name in "PQRS"[: draw(st.integers(1, 4))]:
        taxonomy[name] = ",".join(draw(st.lists(st.sampled_from(below), min_size=1, max_size=3, unique=True)))
        below.append(name + "*")
    return taxonomy


def under(taxonomy, node):
    """``node`` and everything below it."""
    children = taxonomy[node[:-1]].split(",") if node.endswith("*") else []
    return {node}.union(*(under(taxonomy, child) for child in children))


def all_levels_rules(rows, taxonomy, min_count, min_confidence, max_length, max_rhs):
    def items_under(node):
        return {name for name in under(taxonomy, node) if not name.endswith("*")}

    categories = [
        name + "*"
        for name, children in taxonomy.items()
        if all(items_under(child) != items_under(name + "*") for child in children.split(","))
    ]
    widened = [row + [name for name in categories if items_under(name) & set(row)] for row in rows]
    rules = brute_force_rules(widened, min_count, min_confidence, max_length, max_rhs)
    return {
        (lhs, rhs): counts
        for (lhs, rhs), counts in rules.items()
        if not any(lower in under(taxonomy, upper) for lower, upper in permutations(lhs | rhs, 2))
    }


def interesting_rules(rules, rows, taxonomy, ratio):
    below = {node: under(taxonomy, node) for lhs, rhs in rules for node in lhs | rhs}
    support = {node: sum(bool(below[node] & set(row)) for row in rows) for node in below}

    def is_above(upper, lower):
        return upper != lower and all(
            len(high) == len(low)
            and any(
                all(a in below[b] for a, b in zip(low, order, strict=True)) for order in permutations(high)
            )
            for high, low in zip(upper, lower, strict=True)
        )

    def beats(rule, ancestor):
        left, right = (
            Fraction(prod(support[node] for node in low), prod(support[node] for node in high))
            for low, high in zip(rule, ancestor, strict=True)
        )
        (count, lhs_count, _), (their_count, their_lhs_count, _) = rules[rule], rules[ancestor]
        by_support = count >= Fraction(str(ratio)) * their_count * left * right
        expected_confidence = Fraction(their_count, their_lhs_count) * right
        return by_support or Fraction(count, lhs_count) >= Fraction(str(ratio)) * expected_confidence

    kept = {}
    for rule in sorted(rules, key=lambda rule: -sum(len(below[node]) for side in rule for node in side)):
        above = [other for other in kept if is_above(other, rule)]
        closest = [other for other in above if not any(is_above(other, between) for between in above)]
        if all(beats(rule, other) for other in closest):
            kept[rule] = rules[rule]
    return kept
