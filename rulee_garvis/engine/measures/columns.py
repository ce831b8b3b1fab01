"""Finding a measure by name, and its value for each rule."""

import difflib
import re

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures.contingency import Contingency, evaluate
from rulee_garvis.engine.measures.measure import Measure
from rulee_garvis.engine.measures.table import MEASURES
from rulee_garvis.engine.rules import Rule, RuleSet


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name.casefold())


_BY_SPELLING = {
    _plain(name): measure for measure in MEASURES.values() for name in (measure.name, *measure.aliases)
}


def find(name: str) -> Measure | None:
    """The measure with this name or alias, whatever its case, spaces and underscores."""
    return _BY_SPELLING.get(_plain(name))


def resolve(name: str) -> Measure:
    """As ``find``, but an unknown name is refused, with the nearest known ones."""
    if measure := find(str(name)):
        return measure
    spellings = difflib.get_close_matches(_plain(str(name)), _BY_SPELLING, n=3)
    near = dict.fromkeys(_BY_SPELLING[spelling].name for spelling in spellings)
    hint = f"Did you mean {' or '.join(map(repr, near))}?" if near else f"Choose from {', '.join(MEASURES)}."
    raise InputError(f"There is no measure named {name!r}. {hint}")


def available(rules: RuleSet) -> list[Measure]:
    """The measures that ``values`` can compute for these rules."""
    priced = rules.baskets is not None and rules.baskets.amounts is not None
    return [
        measure
        for measure in MEASURES.values()
        if measure.group != "subjective" and (priced or not measure.needs_amounts)
    ]


def values(rules: RuleSet, name: str) -> FloatArray:
    """A measure for each rule, NaN where it is undefined. The array is shared, so it is read-only."""
    measure = resolve(name)
    key = f"measure:{measure.name}"
    if key not in rules.cache:
        source = rules.selection
        if source and (measure.compares_rules or key in source.whole.cache):
            column = values(source.whole, name)[source.rows]
        else:
            column = _compute(rules, measure)
        column.flags.writeable = False
        rules.cache[key] = column
    return np.asarray(rules.cache[key])


def _compute(rules: RuleSet, measure: Measure) -> FloatArray:
    if measure.from_counts:
        return evaluate(measure.from_counts, Contingency.of(rules))
    if not measure.from_rules:
        raise InputError(
            f"{measure.name!r} compares rules with what a reviewer knows. "
            "Judge some rules in a study first, or call subjective() with a belief."
        )
    if measure not in available(rules):
        raise InputError(f"{measure.name!r} needs prices. Read order lines with a price or an amount column.")
    return np.array(measure.from_rules(rules), np.float64)


def rule_values(rule: Rule) -> dict[str, float]:
    """Every measure that follows from one rule alone, in the table's order."""
    n11, lhs, rhs = np.array([[rule.count], [rule.lhs_count], [rule.rhs_count]], np.int64)
    table = Contingency(n11, lhs, rhs, rule.n_baskets)
    found = {}
    for name, measure in MEASURES.items():
        if measure.from_counts:
            found[name] = float(evaluate(measure.from_counts, table)[0])
        elif name == "length":
            found[name] = float(len(rule.lhs) + len(rule.rhs))
    return found


def ranking(
    values: FloatArray | IntArray, descending: bool = True, ties: FloatArray | IntArray | None = None
) -> IntArray:
    """The rows in order of ``values``, undefined ones last. Ties go to the larger ``ties``, then the row."""
    keys = np.asarray(values, np.float64)
    keys = -keys if descending else keys
    if ties is None:
        return np.argsort(keys, kind="stable")
    return np.lexsort((-np.asarray(ties, np.float64), keys))
