import gc
import json
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest

from rulee_garvis.engine import measures
from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.parcom import (
    ALGORITHMS,
    SIMILARITIES,
    ClusterSettings,
    clusterer,
    map_layout,
    parcom,
    parcom_suggest,
    parcom_sweep,
)
from rulee_garvis.engine.parcom.selection import shown_clusters
from rulee_garvis.engine.progress import Progress
from tests.builders import make_baskets, make_rules
from tests.engine.parcom.plain import rule_distances, same_partition

every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)
exact_and_sampled = pytest.mark.parametrize("max_exact", [10_000, 40])


def figures(found):
    return found.reduction, found.top_coverage, found.next_coverage


def test_clusters_rank_by_top_rules_held_then_by_their_best():
    top_labels = np.array([4, 2, 7, 7, 2, 9, 7])
    assert shown_clusters(top_labels, 3).tolist() == [7, 2, 4]
    assert shown_clusters(top_labels, 9).tolist() == [7, 2, 4, 9]


@every_algorithm
@exact_and_sampled
def test_shoppers_who_share_nothing_form_their_own_clusters(rules, algorithm, max_exact):
    found = parcom(rules, algorithm=algorithm, k=3, max_exact=max_exact)
    assert same_partition(found.labels, [str(rules.rule(row))[0] for row in range(len(rules))])
    assert found.sampled == ("in a sample of 40 of" in found.summary) == (max_exact == 40)


@every_algorithm
@exact_and_sampled
def test_the_figures_follow_their_definitions(rules, algorithm, max_exact):
    found = parcom(rules, measure="leverage", algorithm=algorithm, k=9, h=20, m=2, max_exact=max_exact)
    values = measures.values(rules, "leverage")
    order = sorted(range(len(rules)), key=lambda row: (-values[row], -rules.count[row], row))
    shown = np.array([label in found.shown for label in found.labels])[order]
    assert found.top_rows.tolist() == order[:20]
    assert figures(found) == pytest.approx((1 - shown.mean(), shown[:20].mean(), shown[20:40].mean()))
    assert found.coverage_by_rank(3) == pytest.approx(shown[:60].reshape(3, 20).mean(axis=1))
    assert found.labels[found.medoids].tolist() == list(range(1, 10))
    assert found.shown.tolist() == [1, 2][: len(found.shown)]
    assert found.sizes.drop(found.shown).is_monotonic_decreasing


@every_algorithm
@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_a_medoid_is_its_clusters_most_central_rule(rules, algorithm, similarity):
    found, distances = (
        parcom(rules, algorithm=algorithm, similarity=similarity),
        rule_distances(rules, similarity),
    )
    for cluster, medoid in found.medoids.items():
        rows = found.rows_of(cluster)
        totals = distances[:, rows].sum(axis=1)
        assert totals[medoid] == pytest.approx(totals[rows].min(), abs=1e-4)


def test_past_the_limit_each_rule_joins_its_nearest_medoid(rules):
    found = parcom(rules, k=7, max_exact=40)
    to_medoids = rule_distances(rules, "transactions")[:, found.medoids]
    assert to_medoids[np.arange(len(rules)), found.labels - 1] == pytest.approx(to_medoids.min(axis=1))


@every_algorithm
@exact_and_sampled
def test_one_run_equals_the_sweeps_row_whatever_came_before(rules, algorithm, max_exact):
    options = {"algorithm": algorithm, "similarity": "items", "max_exact": max_exact, "h": 10, "m": 2}
    parcom(rules, algorithm=algorithm, similarity="items", k=20, max_exact=30)
    sweep = parcom_sweep(rules, measures=["lift", "gini"], ks=[12, 4, 7], **options)
    assert list(sweep) == ["measure", "k", "reduction", "top_coverage", "next_coverage"]
    assert sweep["k"].tolist() == [12, 4, 7] * 2
    for measure, k, *expected in sweep.itertuples(index=False):
        warm, cold = (parcom(each, measure=measure, k=k, **options) for each in (rules, replace(rules)))
        assert figures(warm) == figures(cold) == tuple(expected)
        assert np.array_equal(warm.labels, cold.labels)


@exact_and_sampled
def test_a_suggestion_is_the_best_of_the_sweeps_and_its_settings_repeat_it(rules, max_exact):
    found = parcom_suggest(rules, max_exact=max_exact)
    options = {"ks": range(4, min(60, max_exact) + 1), "max_exact": max_exact}
    sweeps = [
        parcom_sweep(rules, algorithm=how, similarity=by, **options)
        for how in ALGORITHMS
        for by in SIMILARITIES
    ]
    reached = [sweep.query("top_coverage >= 0.8 and next_coverage >= 0.8")["reduction"] for sweep in sweeps]
    assert found.reduction == np.concatenate(reached).max()
    assert found.missed_coverage is None
    again = parcom(replace(rules), **json.loads(json.dumps(asdict(found.settings))))
    assert np.array_equal(again.labels, found.labels)
    assert again.summary == found.summary


def test_a_suggestion_says_when_nothing_reached_the_coverage():
    rules = make_rules(make_baskets("a, b; c, d; e, f; g, h"), ["a => b", "c => d", "e => f", "g => h"])
    found = parcom_suggest(rules, h=4, m=1)
    assert (found.top_coverage, found.missed_coverage) == (0.75, 0.8)
    assert found.summary.endswith("No settings reached a coverage of 80%; these came closest.")


def test_a_measure_where_less_is_better_ranks_the_least_first(rules):
    found = parcom(rules, measure="fisher_p")
    assert measures.values(rules, "fisher_p")[found.top_rows[0]] == measures.values(rules, "fisher_p").min()


@every_algorithm
@pytest.mark.parametrize("texts", [["a => b"], ["a => b", "b => a"], ["a => b", "b => c", "a, b => c"]])
def test_rules_that_are_all_alike_form_one_cluster(algorithm, texts):
    rules = make_rules(make_baskets("a, b, c; a, b, c; d"), texts)
    found = parcom(rules, algorithm=algorithm)
    assert found.labels.tolist() == [1] * len(texts)
    assert figures(found) == figures(parcom_suggest(rules, min_coverage=1)) == (0, 1, 1)
    assert found.summary.endswith("too few or too alike for 15 groups, so they form 1.")


@every_algorithm
def test_fewer_rules_than_k_or_2h(algorithm):
    rules = make_rules(make_baskets("a, b; a, b; c, d; e, f; e"), ["a => b", "c => d", "e => f"])
    found = parcom(rules, algorithm=algorithm, h=2, m=1)
    assert len(found) == 3
    assert figures(found) == (2 / 3, 1 / 2, 0)
    assert found.coverage_by_rank().tolist() == [1 / 2, 0]


def test_infinite_values_lead_and_undefined_ones_are_never_top_rules():
    baskets = make_baskets("bag, fig, oat; bag, fig, oat; bag, oat; bag")
    found = parcom(make_rules(baskets, ["fig => bag", "oat => fig", "fig => oat"]), measure="conviction")
    assert found.top_rows.tolist() == [2, 1]
    with pytest.raises(InputError, match="conviction is undefined for all these rules"):
        parcom(make_rules(baskets, ["fig => bag"]), measure="conviction")


def test_rules_without_baskets_are_compared_by_items(rules):
    imported = replace(rules, baskets=None)
    with pytest.raises(InputError, match='similarity="items"'):
        parcom(imported, similarity="transactions")
    assert np.array_equal(parcom(imported).labels, parcom(rules, similarity="items").labels)
    assert parcom_suggest(imported).settings.similarity == "items"


@pytest.mark.parametrize("run", [parcom, parcom_sweep, parcom_suggest, map_layout])
def test_no_rules(rules, run):
    with pytest.raises(InputError, match="no rules to cluster"):
        run(rules.take(np.arange(0)))


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        (parcom, {"measure": "lifts"}, "Did you mean 'lift'"),
        (parcom, {"algorithm": "ward"}, "Choose from pam, average"),
        (parcom, {"similarity": "words"}, "Choose from transactions, items"),
        (parcom, {"k": 0}, "k, the number of clusters"),
        (parcom, {"k": 2.5}, "whole number"),
        (parcom, {"k": 201}, "at most 200"),
        (parcom, {"h": None}, "h, the number of top rules"),
        (parcom, {"m": True}, "m, the number of clusters to show"),
        (parcom, {"max_exact": 5}, "max_exact of 15 or more"),
        (parcom_sweep, {"ks": []}, "needs a measure and a k"),
        (parcom_sweep, {"ks": range(10**12)}, "1 or more"),
        (parcom_sweep, {"ks": range(1, 10**12)}, "at most 200"),
        (parcom_suggest, {"min_coverage": 80}, "from 0 to 1"),
    ],
)
def test_bad_options_are_named(rules, run, options, message):
    with pytest.raises(InputError, match=message):
        run(rules, **options)


def test_a_matrix_too_large_to_hold_is_refused(rules, monkeypatch):
    monkeypatch.setattr(clusterer, "LARGEST_MATRIX", 50)
    with pytest.raises(InputError, match="Lower max_exact to 50"):
        parcom(rules)


def test_settings_hold_plain_values():
    settings = ClusterSettings(measure="novelty", k=np.int64(4))
    assert ClusterSettings(**json.loads(json.dumps(asdict(settings)))) == ClusterSettings("leverage", k=4)


@every_algorithm
@exact_and_sampled
def test_a_cancel_at_any_report_stops_the_work_and_spoils_nothing(rules, algorithm, max_exact):
    options = {"algorithm": algorithm, "k": 5, "max_exact": max_exact}
    reports = []
    expected = parcom(rules, **options, progress=Progress(lambda _, share: reports.append(share)))
    assert len(reports) > 2
    assert all(0 <= share <= 1 for share in reports)
    for stop in range(len(reports) - 1):
        fresh, left = replace(rules), iter(range(stop, -99, -1))
        progress = Progress(lambda *_: next(left) or progress.cancel())  # noqa: B023
        with pytest.raises(CancelledError):
            parcom(fresh, **options, progress=progress)
        assert np.array_equal(parcom(fresh, **options).labels, expected.labels)


def test_work_is_shared_across_k_and_measures(rules):
    parcom_sweep(rules, ks=[5])
    stages = []
    progress = Progress(lambda stage, _: stages.append(stage))
    parcom(rules, measure="gini", k=5, progress=progress)
    assert "Choosing medoids" not in stages
    parcom(rules, k=6, progress=progress)
    assert "Choosing medoids" in stages
    assert "Comparing rules" not in stages


def test_threads_may_share_a_rule_set_while_its_cache_evicts(rules, monkeypatch):
    monkeypatch.setattr(clusterer, "SPARE_MATRIX_BYTES", 0)
    monkeypatch.setattr(clusterer, "KEPT_LABEL_BYTES", 0)
    jobs = [
        {"algorithm": how, "k": k, "similarity": by}
        for how in ALGORITHMS
        for k in (4, 9)
        for by in SIMILARITIES
    ]
    with ThreadPoolExecutor(4) as pool:
        for job, found in zip(jobs, pool.map(lambda job: parcom(rules, **job), jobs), strict=True):
            assert np.array_equal(found.labels, parcom(replace(rules), **job).labels)


def test_the_distances_are_freed_with_the_rules(rules):
    focus = rules.take(np.arange(100))
    parcom(focus)
    kept = weakref.ref(clusterer.clusterer_of(focus, ClusterSettings(), Progress()))
    gc.disable()
    try:
        del focus
        assert kept() is None
    finally:
        gc.enable()
