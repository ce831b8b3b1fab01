"""The one table of measures. Pickers, SQL columns, exports and the docs page all come from it.

In the formulas, a = P(A), b = P(B), s = P(AB) and c = s/a; n11, n10, n01 and n00 are the four cells.
"""

# ruff: noqa: E501
# fmt: off

from dataclasses import replace
from math import inf

import numpy as np

from rulee_garvis.engine.measures import contingency, evidence
from rulee_garvis.engine.measures.contingency import times
from rulee_garvis.engine.measures.measure import Group, Measure

_COMMON = [
    Measure("support", "Support", "s", 0, 1,
            "The share of all baskets that hold both sides.",
            lambda t: t.n11 / t.n),
    Measure("confidence", "Confidence", "c", 0, 1,
            "Of the baskets with the left side, the share that also hold the right.",
            lambda t: t.n11 / t.lhs),
    Measure("lift", "Lift", "s/(ab)", 0, inf,
            "How many times as likely as usual the right side is, given the left. 1 means no link.",
            contingency.lift, aliases=("interest_factor",)),
    Measure("leverage", "Leverage", "s − ab", -0.25, 0.25,
            "The share of baskets that hold both sides, beyond what chance would give.",
            lambda t: t.excess / t.n**2, aliases=("piatetsky_shapiro", "novelty")),
    Measure("conviction", "Conviction", "(1 − b)/(1 − c)", 0, inf,
            "How many times as often the rule would fail by chance. Infinite if it never fails.",
            lambda t: t.lhs * t.not_rhs / (t.n10 * t.n)),
    Measure("coverage", "Coverage", "a", 0, 1,
            "The share of all baskets that hold the left side, so that the rule applies.",
            lambda t: t.lhs / t.n, aliases=("antecedent support", "lhs_support")),
]

_COUNTS = [
    Measure("count", "Baskets", "n11", 0, inf,
            "The number of baskets that hold both sides.",
            lambda t: t.n11, is_integer=True),
    Measure("lhs_count", "Baskets with the left side", "n11 + n10", 0, inf,
            "The number of baskets that hold the left side.",
            lambda t: t.lhs, is_integer=True),
    Measure("rhs_count", "Baskets with the right side", "n11 + n01", 0, inf,
            "The number of baskets that hold the right side.",
            lambda t: t.rhs, is_integer=True),
    Measure("length", "Length", "|A| + |B|", 2, inf,
            "The number of items and categories in the rule, on both sides together.",
            from_rules=lambda rules: rules.lengths, aliases=("size",), higher_is_better=False, is_integer=True),
]

_OBJECTIVE = [
    Measure("cosine", "Cosine (IS)", "s/√(ab)", 0, 1,
            "How closely the two sides go together, ignoring baskets with neither.",
            lambda t: t.n11 / np.sqrt(t.lhs * t.rhs)),
    Measure("jaccard", "Jaccard", "s/(a + b − s)", 0, 1,
            "Of the baskets with either side, the share that hold both.",
            lambda t: t.n11 / (t.lhs + t.n01)),
    Measure("phi", "Phi (φ)", "(s − ab)/√(ab(1 − a)(1 − b))", -1, 1,
            "The correlation of the two sides: 1 always together, 0 no link, below 0 they avoid each other.",
            lambda t: t.excess / np.sqrt(t.margin_product)),
    Measure("kappa", "Kappa", "(po − pe)/(1 − pe)", -1, 1,
            "How much more often than by chance the sides are both present or both absent.",
            contingency.kappa),
    Measure("certainty", "Certainty factor", "(c − b)/(1 − b)", -inf, 1,
            "How much of the way from usual to certain the left side takes the right.",
            lambda t: t.excess / (t.lhs * t.not_rhs)),
    Measure("added_value", "Added value", "c − b", -1, 1,
            "How much the left side adds to the usual chance of the right.",
            lambda t: t.excess / (t.lhs * t.n), aliases=("addedValue", "centeredConfidence")),
    Measure("laplace", "Laplace", "(n11 + 1)/(n11 + n10 + 2)", 0, 1,
            "Confidence, pulled towards a half when few baskets back it.",
            lambda t: (t.n11 + 1) / (t.lhs + 2)),
    Measure("gini", "Gini index", "a(c² + (1 − c)²) + (1 − a)(d² + (1 − d)²) − b² − (1 − b)²", 0, 0.5,
            "How cleanly the left side sorts the baskets into those with and without the right.",
            lambda t: 2 * (t.excess / t.n) ** 2 / (t.lhs * t.not_lhs)),
    Measure("goodman_kruskal", "Goodman-Kruskal (λ)", "(max(n11, n10) + max(n01, n00) − M)/(N − M), M = N·max(b, 1 − b)", 0, 1,
            "The share of wrong guesses about the right side that knowing the left would save.",
            contingency.goodman_kruskal, aliases=("lambda",)),
    Measure("odds_ratio", "Odds ratio", "n11·n00/(n10·n01)", 0, inf,
            "The odds of the right side with the left, over its odds without. 1 means no link.",
            lambda t: t.n11 * t.n00 / (t.n10 * t.n01), aliases=("oddsRatio",)),
    Measure("yule_q", "Yule’s Q", "(x − 1)/(x + 1), x the odds ratio", -1, 1,
            "The odds ratio on a scale from −1 to 1, where 0 means no link.",
            lambda t: t.excess / (t.n11 * t.n00 + t.n10 * t.n01), aliases=("yuleQ",)),
    Measure("yule_y", "Yule’s Y", "(√x − 1)/(√x + 1), x the odds ratio", -1, 1,
            "Like Yule’s Q, but slower to reach −1 and 1.",
            contingency.yule_y, aliases=("yuleY",)),
    Measure("collective_strength", "Collective strength", "(po/pe)·(1 − pe)/(1 − po)", 0, inf,
            "The odds that a basket has both sides or neither, against chance. 1 means no link.",
            contingency.collective_strength, aliases=("collectiveStrength",)),
    Measure("klosgen", "Klösgen", "√s·(c − b)", -1, 1,
            "What the left side adds to the chance of the right, with more weight for common rules.",
            lambda t: np.sqrt(t.n11 / t.n) * (t.excess / (t.lhs * t.n))),
    Measure("j_measure", "J-measure", "s·ln(c/b) + (a − s)·ln((1 − c)/(1 − b))", 0, 1,
            "How much the rule tells you about the right side, weighted by how often it applies.",
            contingency.j_measure, aliases=("jMeasure",)),
    Measure("mutual_information", "Mutual information", "I(A;B)/min(H(A), H(B))", 0, 1,
            "How much of the doubt about one side goes once you know the other.",
            contingency.mutual_information, aliases=("mutualInformation",)),
    Measure("rhs_support", "Right side’s support", "b", 0, 1,
            "The share of all baskets that hold the right side: its usual chance.",
            lambda t: t.rhs / t.n, aliases=("rhsSupport", "consequent support")),
    Measure("kulczynski", "Kulczynski", "(s/a + s/b)/2", 0, 1,
            "The average of the rule’s confidence and that of its reverse.",
            lambda t: t.n11 * (t.lhs + t.rhs) / (2 * t.lhs * t.rhs)),
    Measure("imbalance", "Imbalance ratio", "|a − b|/(a + b − s)", 0, 1,
            "How much commoner one side is than the other. 0 means equally common.",
            lambda t: np.abs(t.lhs - t.rhs) / (t.lhs + t.n01), higher_is_better=False),
    Measure("zhang", "Zhang", "(s − ab)/max(s(1 − a), a(b − s))", -1, 1,
            "Whether the left side attracts the right (up to 1) or keeps it away (down to −1).",
            lambda t: t.excess / np.maximum(t.n11 * t.not_lhs, t.lhs * t.n01), aliases=("zhangs_metric",)),
    Measure("relative_risk", "Relative risk", "c/d", 0, inf,
            "How many times as likely the right side is with the left as without it.",
            lambda t: t.n11 * t.not_lhs / (t.lhs * t.n01), aliases=("relativeRisk",)),
    Measure("confidence_difference", "Difference of confidence", "c − d", -1, 1,
            "The chance of the right side with the left, less its chance without.",
            lambda t: t.excess / (t.lhs * t.not_lhs), aliases=("doc",)),
    Measure("rule_power_factor", "Rule power factor", "s·c", 0, 1,
            "Support times confidence: high for rules that are both common and reliable.",
            lambda t: t.n11 * t.n11 / (t.lhs * t.n), aliases=("rulePowerFactor",)),
    Measure("sebag", "Sebag-Schoenauer", "n11/n10", 0, inf,
            "How many baskets follow the rule for each one that breaks it.",
            lambda t: t.n11 / t.n10),
    Measure("lerman", "Lerman similarity", "√N·(s − ab)/√(ab)", -inf, inf,
            "How far the baskets with both sides exceed chance, in standard deviations.",
            lambda t: t.excess / np.sqrt(times(t.lhs * t.rhs, t.n))),
    Measure("implication_index", "Implication index", "(n10 − Na(1 − b))/√(Na(1 − b))", -inf, inf,
            "How far the baskets that break the rule exceed chance. The further below 0, the better.",
            lambda t: -t.excess / np.sqrt(times(t.lhs * t.not_rhs, t.n)),
            aliases=("implicationIndex",), higher_is_better=False),
    Measure("importance", "Importance", "log₁₀(((n11 + 1)/(n11 + n10 + 2))/((n01 + 1)/(n01 + n00 + 2)))", -inf, inf,
            "Above 0 if the left side makes the right more likely; 1 means ten times as likely.",
            lambda t: np.log10((t.n11 + 1) * (t.not_lhs + 2) / ((t.lhs + 2) * (t.n01 + 1)))),
    Measure("chi_squared", "Chi-squared (χ²)", "N·φ²", 0, inf,
            "How far the counts are from what chance would give, in either direction.",
            lambda t: times(t.excess, t.excess) / t.margin_product * t.n, aliases=("chiSquared",)),
    Measure("fisher_p", "Fisher’s p", "P(X ≥ n11)", 0, 1,
            "How often luck alone would give a link this strong, had you tested only this rule.",
            lambda t: np.exp(evidence.log_fisher_p(t)), aliases=("fishersExactTest",), higher_is_better=False),
    Measure("hyper_confidence", "Hyper-confidence", "P(X < n11)", 0, 1,
            "How often luck alone would give a weaker link than this.",
            lambda t: -np.expm1(evidence.log_fisher_p(t)), aliases=("hyperConfidence",)),
    Measure("hyper_lift", "Hyper-lift", "n11/(the 99% quantile of X)", 0, inf,
            "A cautious lift: the baskets with both sides, over the most that luck would plausibly give.",
            evidence.hyper_lift, aliases=("hyperLift",)),
]


def _larger_direction(name: str, *aliases: str) -> Measure:
    """Tan, Kumar and Srivastava's symmetric form of a directional measure."""
    measure = next(measure for measure in _COMMON + _OBJECTIVE if measure.name == name)
    formula = measure.from_counts
    assert formula is not None
    return replace(
        measure, name=f"{name}_sym", label=f"{measure.label}, either way", aliases=aliases,
        formula=f"max({name}(A ⇒ B), {name}(B ⇒ A))",
        meaning=f"{measure.label} of the rule or of its reverse, whichever is larger.",
        from_counts=lambda t: np.maximum(formula(t), formula(t.mirrored)),
    )


_SYMMETRIC = [
    _larger_direction("confidence", "maxconfidence"),
    *map(_larger_direction, ["conviction", "certainty", "added_value", "laplace", "gini", "klosgen", "j_measure"]),
    Measure("goodman_kruskal_sym", "Goodman-Kruskal (λ), either way", "λ’s two numerators added, over its two denominators added", 0, 1,
            "The share of wrong guesses about either side that knowing the other would save.",
            contingency.goodman_kruskal_sym),
]

_EVIDENCE = [
    Measure("p_adjusted", "Chance (adjusted p)", "min(1, fisher_p · C(m, L) · splits · (max_length − 1))", 0, 1,
            "Whether so wide a search could find this rule by luck. Below 0.05, it is unlikely to be luck.",
            from_rules=evidence.p_adjusted, higher_is_better=False),
    Measure("improvement", "Improvement", "c − the best confidence of a rule with the same right side and a proper subset of the left", -1, 1,
            "The confidence gained over the best shorter rule. At 0 or below, this one adds nothing.",
            from_rules=evidence.improvement, compares_rules=True),
    Measure("redundant", "Redundant", "1 if another rule has a subset of each side and the same count and lhs_count, else 0", 0, 1,
            "1 if a shorter rule says the same about exactly the same baskets.",
            from_rules=evidence.redundant, higher_is_better=False, is_integer=True, compares_rules=True),
    Measure("revenue", "Revenue", "the spend on B in the baskets that hold A and B", 0, inf,
            "The money spent on the right side in the baskets that follow the rule.",
            from_rules=lambda rules: evidence.revenues(rules)[0], needs_amounts=True),
    Measure("revenue_at_stake", "Revenue at stake", "n10 · the usual spend on B", 0, inf,
            "The money if every basket with only the left side added the right: a ceiling, not a forecast.",
            from_rules=lambda rules: evidence.revenues(rules)[1], needs_amounts=True),
]

_SUBJECTIVE = [
    Measure("conforming", "Conforming", "L·R", 0, 1,
            "How closely both sides match something that you already know."),
    Measure("unexpected_antecedent", "Unexpected cause", "max(0, R − L)", 0, 1,
            "The same outcome as something that you know, from a different cause."),
    Measure("unexpected_consequent", "Unexpected outcome", "max(0, L − R)", 0, 1,
            "The same cause as something that you know, with a different outcome."),
    Measure("both_side_unexpected", "Unexpected on both sides", "1 − the largest of the other three", 0, 1,
            "How unlike anything that you know the rule is."),
]

_GROUPS: dict[Group, list[Measure]] = {
    "common": _COMMON, "counts": _COUNTS, "objective": _OBJECTIVE + _SYMMETRIC, "evidence": _EVIDENCE, "subjective": _SUBJECTIVE,
}

MEASURES: dict[str, Measure] = {
    measure.name: replace(measure, group=group) for group, measures in _GROUPS.items() for measure in measures
}
