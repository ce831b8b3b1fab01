"""Small engine objects from text, and slow but plainly right counting to check the engine against."""

from fractions import Fraction
from itertools import combinations
from pathlib import Path

from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.nodes import Nodes
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.rules import Thresholds
from rulee_garvis.engine.taxonomy import Taxonomy

SAMPLES = Path(__file__).parents[1] / "sample_data"


def _split(text):
    return [name.strip() for name in text.split(",") if name.strip()]


def make_taxonomy(children_of):
    """``{"fruit": "apple, pear", "food": "fruit*, jam"}``: a star marks a child that is a category."""
    links = [(child, parent) for parent, children in children_of.items() for child in _split(children)]
    return Taxonomy(
        {name: name for name in children_of},
        [(child, parent) for child, parent in links if not child.endswith("*")],
        [(child[:-1], parent) for child, parent in links if child.endswith("*")],
    )


def make_baskets(rows, taxonomy=None):
    """From ``"fig, oat; fig"`` or lists of names."""
    rows = [_split(row) for row in rows.split(";")] if isinstance(rows, str) else rows
    names = sorted({name for row in rows for name in row})
    id_of = {name: item for item, name in enumerate(names)}
    baskets = Baskets(Ragged.from_lists([id_of[name] for name in row] for row in rows), Nodes.of_items(names))
    return baskets.with_taxonomy(make_taxonomy(taxonomy)) if taxonomy else baskets


def make_rules(baskets, texts, min_count=1, min_confidence=0.0):
    """Rules such as ``"fig, oat => rye"``, counted in ``baskets``."""
    sides = [[baskets.nodes.ids(_split(side)) for side in text.split("=>")] for text in texts]
    lhs, rhs = (Ragged.from_lists(rule[side] for rule in sides) for side in (0, 1))
    return count_rules(baskets, lhs, rhs, Thresholds(min_count, min_confidence, 10, 1, len(baskets.nodes)))


def as_dict(rules):
    """``{(lhs names, rhs names): (count, lhs_count, rhs_count)}``, with frozensets for sides."""
    found = {}
    for rule in map(rules.rule, range(len(rules))):
        sides = tuple(frozenset(node.name for node in side) for side in (rule.lhs, rule.rhs))
        found[sides] = (rule.count, rule.lhs_count, rule.rhs_count)
    assert len(found) == len(rules), "a rule is repeated"
    return found


def brute_force_rules(rows, min_count, min_confidence, max_length=10, max_rhs=1):
    """Every rule of ``rows`` (lists of names), in the shape of ``as_dict``."""
    rows = [frozenset(row) for row in rows]

    def count(itemset):
        return sum(itemset <= row for row in rows)

    itemsets = {
        frozenset(names)
        for row in set(rows)
        for length in range(2, max_length + 1)
        for names in combinations(row, length)
    }
    found = {}
    for itemset in itemsets:
        both = count(itemset)
        for size in range(1, min(max_rhs, len(itemset) - 1) + 1):
            for rhs in map(frozenset, combinations(itemset, size)):
                left = count(itemset - rhs)
                if both >= min_count and Fraction(both, left) >= Fraction(str(min_confidence)):
                    found[itemset - rhs, rhs] = (both, left, count(rhs))
    return found
