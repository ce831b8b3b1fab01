"""Numbers and rules in words that an expert can read."""

import math
from collections.abc import Sequence

from rulee_garvis.engine.measures import resolve
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.rules import Rule


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Rounded, but never to none or all when it is neither."""
    if 0 < share < 0.095:
        return f"{100 * share:.2g}%" if share >= 1e-5 else "under 0.001%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def number(value: float, measure: str) -> str:
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif resolve(measure).is_integer or abs(value) >= 999.5 or value == 0:
        text = f"{value:,.0f}"
    else:
        text = f"{value:#.3g}".removesuffix(".")
    return text.replace("-", "−")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def spoken(nodes: Sequence[Node]) -> str:
    return listed(
        [f"something from {node.name.rstrip('*')}" if node.is_category else node.name for node in nodes]
    )


def sentence(rule: Rule) -> str:
    if not rule.lhs_count:
        return f"This data has no count of baskets with {spoken(rule.lhs)}."
    confidence, usual = rule.count / rule.lhs_count, rule.rhs_count / rule.n_baskets
    if rule.lhs_count == 1:
        claim = f"The one basket with {spoken(rule.lhs)} {'also holds' if rule.count else 'lacks'}"
    else:
        share = {0: "None of", rule.lhs_count: "All"}.get(rule.count, f"{percent(confidence)} of")
        claim = f"{share} the {rule.lhs_count:,} baskets with {spoken(rule.lhs)} also hold"
    if not rule.count:
        return f"{claim} {spoken(rule.rhs)}, against {percent(usual)} of all baskets."
    times = f"{confidence / usual:,.{1 if confidence / usual >= 0.1 else 3}f}"
    compared = "about" if times == "1.0" else f"{times}×"
    return f"{claim} {spoken(rule.rhs)}: {compared} the usual {percent(usual)}."
