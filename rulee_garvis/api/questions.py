"""Questions about rules: are they real, where do they hold, what is near them, and what do they suggest?"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rulee_garvis.api.checks import checked
from rulee_garvis.api.rules import Rules
from rulee_garvis.engine import frames
from rulee_garvis.engine.baskets import Baskets
from rulee_garvis.engine.counting import count_rules
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.evidence import compare as comparing
from rulee_garvis.engine.evidence import groups
from rulee_garvis.engine.evidence import suggest as suggesting
from rulee_garvis.engine.evidence.summary import Evidence
from rulee_garvis.engine.measures import resolve, rule_values
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.engine.related import subjective as believing
from rulee_garvis.engine.related.complements import complements
from rulee_garvis.engine.related.exceptions import exceptions
from rulee_garvis.engine.related.redundancy import redundant_with
from rulee_garvis.engine.rules import RuleSet

__all__ = ["Evidence", "compare", "evidence", "groupings", "related", "subjective", "suggest"]

_FIGURES = ("support", "confidence", "lift")


@checked
def evidence(rules: Rules, *, lhs: Iterable[str], rhs: Iterable[str]) -> Evidence:
    """The evidence for ``lhs ⇒ rhs``. A rule that is not among ``rules`` is counted in their baskets."""
    return Evidence.of(_one_rule(rules, lhs, rhs), 0)


@checked
def related(
    rules: Rules,
    *,
    lhs: Iterable[str],
    rhs: Iterable[str],
    levels: int = 1,
    min_im: float = 0.3,
    min_du: float = 0.1,
) -> pd.DataFrame:
    """The exceptions to ``lhs ⇒ rhs`` (given baskets), its complements, and the rules that repeat it."""
    rule, least = _one_rule(rules, lhs, rhs).rule(0), rules.thresholds.min_count
    found = []
    if rules.baskets is not None:
        for each in exceptions(rules.baskets, rule, least, min_im=min_im, min_du=min_du):
            found.append((f"{'positive' if each.positive else 'negative'} exception", each.rule))
    found += [("complement", rules.rule(each.row)) for each in complements(rules, rule, levels)]
    for relation, rows in zip(("shorter", "longer"), redundant_with(rules, rule), strict=True):
        found += [(f"{relation}, same baskets", rules.rule(row)) for row in rows]
    records = [
        {"relation": relation}
        | {name: tuple(node.name for node in getattr(other, name)) for name in ("lhs", "rhs")}
        | rule_values(other)
        | {"count": other.count}
        for relation, other in found
    ]
    return pd.DataFrame(records, columns=["relation", "lhs", "rhs", "count", *_FIGURES])


@checked
def groupings(baskets: Baskets) -> dict[str, list[str]]:
    """What ``by`` can be for these baskets, each with its groups."""
    return {way.name: way.labels for way in groups.groupings(baskets)}


@checked
def compare(
    rules: Rules,
    baskets: Baskets | None = None,
    *,
    by: str | None = None,
    group: object = None,
    against: object = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Recount the rules in other ``baskets``, or split their own ``by`` a column.

    One ``group`` is compared with ``against``, or with all the others. Without one, each group is in turn.
    """
    if (baskets is None) == (by is None):
        raise InputError("Give either other baskets, or by to split the rules' own, as in by='Date (month)'.")
    if (group is not None and by is None) or (against is not None and group is None):
        raise InputError("group needs by, and against needs group.")
    if baskets is not None:
        return comparing.compare(rules, baskets, progress).to_frame()
    way = groups.find_grouping(comparing.own_baskets(rules), str(by))
    if group is not None:
        other = None if against is None else str(against)
        return comparing.compare_groups(rules, way, str(group), other, progress).to_frame()
    each = comparing.compare_each_group(rules, way, progress)
    table = pd.concat({label: found.to_frame() for label, found in each.items()}, names=["group", None])
    table.insert(2, "group", table.index.get_level_values("group"))
    return table.reset_index(drop=True)


@checked
def suggest(
    rules: Rules, items: Iterable[str], *, measure: str = "confidence", limit: int | None = 10
) -> pd.DataFrame:
    """What the rules add to a basket of ``items``, best first, each with the rule behind it."""
    found = suggesting.suggest(rules, _keys(rules, items), measure=measure, limit=limit)
    behind = rules.take(np.array([each.row for each in found], np.int64))
    table = frames.to_frame(behind, [*_FIGURES, resolve(measure).name])
    table.insert(0, "suggestion", [each.node.name for each in found])
    return table


@checked
def subjective(rules: Rules, *, lhs: Iterable[str], rhs: Iterable[str] = ()) -> pd.DataFrame:
    """The four subjective measures of each rule, against the belief ``lhs ⇒ rhs``.

    Without ``rhs``, the belief is that the names in ``lhs`` go together, in no direction.
    """
    left, right = _keys(rules, lhs), _keys(rules, rhs)
    if not left:
        raise InputError("A belief needs at least one name in lhs.")
    return pd.DataFrame(believing.subjective(rules, [believing.Knowledge(left, right, directed=bool(right))]))


def _keys(rules: RuleSet, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(rules.nodes.keys[node] for node in rules.nodes.ids(names))


def _one_rule(rules: RuleSet, lhs: Iterable[str], rhs: Iterable[str]) -> RuleSet:
    left, right = (rules.nodes.ids(side).tolist() for side in (lhs, rhs))
    if not left or not right or set(left) & set(right):
        raise InputError("A rule needs a name in lhs and another in rhs, and none in both.")
    sides = Ragged.from_lists([left]), Ragged.from_lists([right])
    if (rows := rules.find_sides(*sides))[0] >= 0:
        return rules.take(rows)
    if rules.baskets is None:
        raise InputError("That rule is not among these. Pass baskets to read_rules, and it can be counted.")
    return count_rules(rules.baskets, *sides, rules.thresholds)
