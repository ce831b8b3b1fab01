"""PAR-COM (Carvalho, Santos and Rezende): once, over a range of k, or with settings chosen for you."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom.clusterer import clusterer_of
from rulee_garvis.engine.parcom.clusters import Clusters
from rulee_garvis.engine.parcom.selection import Outcome, Ranking, rank_rules, select
from rulee_garvis.engine.parcom.settings import ALGORITHMS, MAX_EXACT, SIMILARITIES, ClusterSettings
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet

MAX_SUGGESTED_K = 60
EVERY_K_UP_TO = 3_000  # itemsets; with more, a suggestion tries PAM at every fifth k


def parcom(
    rules: RuleSet,
    *,
    measure: str = "lift",
    algorithm: str = "pam",
    similarity: str | None = None,
    k: int = 15,
    h: int = 15,
    m: int = 3,
    max_exact: int = MAX_EXACT,
    progress: Progress | None = None,
) -> Clusters:
    """Put the rules in ``k`` clusters, and show the ``m`` that hold most of the top ``h`` by ``measure``.

    ``algorithm`` is "pam", "average", "complete" or "single". ``similarity`` is the Jaccard index of the
    "transactions" that two rules match (the default, given baskets), or of their "items". Past ``max_exact``
    distinct itemsets, a sample is clustered. Distances take 4 bytes a pair of itemsets, and stay with
    ``rules`` for the next call.
    """
    similarity = similarities_for(rules)[0] if similarity is None else similarity
    settings = ClusterSettings(measure, algorithm, similarity, k, h, m, max_exact)
    return _clusters(rules, settings, rank_rules(rules, settings.measure), progress or Progress())


def parcom_sweep(
    rules: RuleSet,
    *,
    measures: Iterable[str] = ("lift",),
    algorithm: str = "pam",
    similarity: str | None = None,
    ks: Iterable[int] = range(6, 16),
    h: int = 15,
    m: int = 3,
    max_exact: int = MAX_EXACT,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """What ``parcom`` gives for each measure and k: measure, k, reduction, top_coverage, next_coverage."""
    progress = progress or Progress()
    names = [measures] if isinstance(measures, str) else list(measures)
    similarity = similarities_for(rules)[0] if similarity is None else similarity
    base = ClusterSettings("lift", algorithm, similarity, 1, h, m, max_exact)
    ks = [replace(base, k=k).k for k in (ks if isinstance(ks, Iterable) else [ks])]
    if not names or not ks:
        raise InputError('A sweep needs a measure and a k, such as measures=["lift"], ks=range(6, 16).')
    rankings = [rank_rules(rules, name) for name in names]
    clusterer = clusterer_of(rules, base, progress)
    clusterings = clusterer.labels(algorithm, ks, progress)
    rows = []
    for name, ranking in zip(names, rankings, strict=True):
        progress.check()
        for k, labels in zip(ks, clusterings, strict=True):
            rows.append((name, k, *select(clusterer.itemsets, labels, ranking, base.h, base.m)[1:]))
    return pd.DataFrame(rows, columns=["measure", "k", *Outcome._fields[1:]])


def parcom_suggest(
    rules: RuleSet,
    *,
    measure: str = "lift",
    min_coverage: float = 0.8,
    h: int = 15,
    m: int = 3,
    max_exact: int = MAX_EXACT,
    progress: Progress | None = None,
) -> Clusters:
    """The algorithm, similarity and k that hide the most rules with both coverages at ``min_coverage``.

    If none reaches it, the closest is returned, and its ``missed_coverage`` and ``summary`` say so.
    """
    progress = progress or Progress()
    base = ClusterSettings(measure, k=1, h=h, m=m, max_exact=max_exact)
    if not isinstance(min_coverage, Real) or not 0 <= min_coverage <= 1:
        raise InputError(f"min_coverage is a share from 0 to 1, such as 0.8, not {min_coverage!r}.")
    ranking = rank_rules(rules, base.measure)

    def merit(trial: tuple[ClusterSettings, Outcome]) -> tuple[float, ...]:
        settings, outcome = trial
        coverages = outcome.top_coverage, outcome.next_coverage
        return min(*coverages, min_coverage), outcome.reduction, sum(coverages), -settings.k

    best = max(_trials(rules, base, ranking, progress), key=merit)
    found = _clusters(rules, best[0], ranking, progress)
    return found if merit(best)[0] == min_coverage else replace(found, missed_coverage=float(min_coverage))


def similarities_for(rules: RuleSet) -> tuple[str, ...]:
    """Those that can compare these rules, the default first."""
    return ("items",) if rules.baskets is None else SIMILARITIES


def _trials(
    rules: RuleSet, base: ClusterSettings, ranking: Ranking, progress: Progress
) -> Iterator[tuple[ClusterSettings, Outcome]]:
    for similarity in similarities_for(rules):
        clusterer = clusterer_of(rules, replace(base, similarity=similarity), progress)
        # With m clusters or fewer, there is no choice to make among them.
        most = min(MAX_SUGGESTED_K, len(clusterer.points))
        every_k = range(min(base.m + 1, most), most + 1)
        for algorithm in ALGORITHMS:
            is_slow = algorithm == "pam" and len(clusterer.points) > EVERY_K_UP_TO
            ks = every_k[::-5] if is_slow else every_k
            for k, labels in zip(ks, clusterer.labels(algorithm, ks, progress), strict=True):
                progress.check()
                settings = replace(base, similarity=similarity, algorithm=algorithm, k=k)
                yield settings, select(clusterer.itemsets, labels, ranking, base.h, base.m)


def _clusters(rules: RuleSet, settings: ClusterSettings, ranking: Ranking, progress: Progress) -> Clusters:
    clusterer = clusterer_of(rules, settings, progress)
    itemsets = clusterer.itemsets
    medoids, labels = clusterer.partition(settings.algorithm, settings.k, progress)
    outcome = select(itemsets, labels, ranking, settings.h, settings.m)
    largest_first = np.argsort(-np.bincount(labels, itemsets.weights), kind="stable")
    reading_order = np.concatenate([outcome.shown, largest_first[~np.isin(largest_first, outcome.shown)]])
    labels = np.argsort(reading_order)[labels] + 1
    numbers = np.arange(1, len(reading_order) + 1)

    # Of the rules made of a medoid itemset, the best stands for the cluster.
    central = ranking.rows[np.isin(itemsets.of_rule[ranking.rows], medoids)]
    _, best = np.unique(labels[itemsets.of_rule[central]], return_index=True)
    return Clusters(
        rules,
        settings,
        ranking,
        labels[itemsets.of_rule],
        pd.Series(central[best], numbers),
        *outcome._replace(shown=numbers[: len(outcome.shown)]),
        n_itemsets=len(itemsets),
        sample_size=len(clusterer.points) if clusterer.sampled else None,
    )
