import csv
import io
from collections import Counter
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from rulee_garvis.dashboard.components.colourings import by_cluster, cluster_groups, cluster_look
from rulee_garvis.dashboard.figures import clusters as figures
from rulee_garvis.dashboard.palette import CLASS_LOOKS, CLUSTER_LOOKS
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.parcom import dendrogram, parcom
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import read_baskets
from rulee_garvis.formats.rules import EXPORT_FORMATS, read_rules
from rulee_garvis.study import clustering, review
from rulee_garvis.study.contents import Contents
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.exporting import write_excerpt
from rulee_garvis.study.filters import Range
from rulee_garvis.study.grouping import MAX_SHOWN
from rulee_garvis.study.scope import InClusters, Scope
from rulee_garvis.study.study import Study
from tests.builders import SAMPLES, as_dict, make_baskets, make_rules


@pytest.fixture(scope="module")
def mined():
    baskets = read_baskets(SAMPLES / "income.csv.gz")
    return mine(baskets, MiningSettings(min_support=0.25, min_confidence=0.5, max_length=5))


def study_of(rules, folder):
    study = Study.create(folder / "study.rulee", "Study")
    study.prepare("Loading", lambda *_: Contents(baskets=rules.baskets, rules=replace(rules))).wait()
    assert not study.job.problem
    return study


@pytest.fixture
def study(mined, tmp_path):
    return study_of(mined, tmp_path)


def worked_out(study):
    job = clustering.work_out(Desk(study), "clusters")
    job.wait()
    assert not job.problem
    return clustering.trail(Desk(study)).current


def narrow(study, condition):
    study.change_focus(lambda focus: focus.adding(condition))


def exported(desk, scope):
    stream = io.BytesIO()
    write_excerpt(desk, desk.excerpt(scope), stream, "csv")
    return list(csv.DictReader(io.StringIO(stream.getvalue().decode("utf-8-sig"))))


def test_the_first_answer_hides_most_rules_and_keeps_the_best(study):
    assert clustering.trail(Desk(study)).current is None
    found = worked_out(study).found
    assert found.reduction >= 0.7
    assert min(found.top_coverage, found.next_coverage) >= 0.7


def test_sparse_rules_are_not_lumped(tmp_path):
    baskets = read_baskets(SAMPLES / "groceries.csv")
    rules = mine(baskets, MiningSettings(min_support=0.001, min_confidence=0.5))
    found = worked_out(study_of(rules, tmp_path)).found
    assert found.sizes.max() < len(rules) / 4
    assert found.reduction >= 0.6


def test_it_is_parcom_on_the_focus_set_numbered_shown_first(study, mined):
    narrow(study, Range("confidence", low=0.7))
    clustering.choose(Desk(study), k="9", similarity="items", measure="leverage")
    grouping, rows = worked_out(study), np.flatnonzero(Desk(study).in_focus)
    expected = parcom(mined.take(rows), k=9, similarity="items", measure="leverage")
    assert 0 < len(rows) < len(mined)
    for number in expected.to_frame()["cluster"]:
        scope = Scope(clusters=InClusters(grouping.id, (number,)))
        assert Desk(study).excerpt(scope).rows.tolist() == rows[expected.labels == number].tolist()
        assert grouping.profile(number).medoid == rows[expected.medoids[number]]


def test_judging_keeps_the_clusters_and_counts_what_it_removed(study):
    grouping = worked_out(study)
    useful, irrelevant = (Desk(study).rules.rule(row).key for row in grouping.rows_of(1)[:2])
    review.classify(Desk(study), useful, "useful")
    assert clustering.drift(Desk(study), grouping) == (0, 0)
    review.classify(Desk(study), irrelevant, "irrelevant")
    desk = Desk(study)
    assert clustering.trail(desk).current is grouping
    assert clustering.drift(desk, grouping) == (1, 0)
    assert len(desk.excerpt(Scope(clusters=InClusters(grouping.id, (1,))))) == grouping.profile(1).size - 1
    assert clustering.fared(desk, grouping)[1] == Counter(judged=2, interesting=1, useful=1, irrelevant=1)

    clustering.start_afresh(desk).wait()
    assert len(clustering.trail(desk).current.pool.rows) == len(desk.rules) - 1


def test_a_filter_asks_for_new_clusters_only_if_it_changes_the_rows(study):
    grouping = worked_out(study)
    narrow(study, Range("lift", low=0))
    assert clustering.trail(Desk(study)).current is grouping
    narrow(study, Range("lift", low=1.1))
    assert clustering.trail(Desk(study)).current is None
    with pytest.raises(InputError, match="have changed"):
        clustering.named(Desk(study), grouping.id)


def test_settings_and_splits_survive_reopening_and_lapse_with_the_focus(study):
    clustering.choose(Desk(study), k=6)
    whole = worked_out(study)
    clustering.split(Desk(study), whole, 2)
    clustering.choose(Desk(study), k=4)
    part = worked_out(study)
    assert [part.name(number) for number in range(1, len(part) + 1)] == ["2a", "2b", "2c", "2d"]
    assert part.pool.rows.tolist() == sorted(whole.rows_of(2))
    assert cluster_look(part, 1).colour not in {cluster_look(whole, number).colour for number in whole.shown}

    reopened = Study(study.file.path)
    again = worked_out(reopened)
    assert (again.id, again.numbers.tolist()) == (part.id, part.numbers.tolist())
    narrow(reopened, Range("lift", low=1.1))
    top = worked_out(reopened)
    assert (top.pool.depth, len(top)) == (0, 6)


def test_stored_settings_are_checked(study):
    worked_out(study)
    study.remember("clusters", {"choice": {"m": 99}})
    with pytest.raises(InputError, match="malformed"):
        clustering.trail(Desk(Study(study.file.path)))


def test_a_cluster_keeps_its_colour_as_the_focus(study):
    before_visiting = by_cluster(Desk(study), Desk(study).excerpt(Scope()))
    grouping = worked_out(study)
    look = cluster_look(grouping, 2)
    (members,) = (group.members for group in before_visiting if group.look == look)
    assert np.flatnonzero(members).tolist() == sorted(grouping.rows_of(2))

    clustering.make_focus(Desk(study), grouping, 2)
    desk = Desk(study)
    assert desk.in_focus.tolist() == members.tolist()
    assert [group.look for group in by_cluster(desk, desk.excerpt(Scope())) if group.members.all()] == [look]


def test_every_shown_cluster_has_a_look_of_its_own():
    assert (
        len({look.colour for look in CLUSTER_LOOKS})
        == len({look.symbol for look in CLUSTER_LOOKS})
        == MAX_SHOWN
    )
    assert {look.colour for look in CLUSTER_LOOKS}.isdisjoint(look.colour for look in CLASS_LOOKS.values())


def test_queueing_never_repeats_a_rule(study):
    grouping = worked_out(study)
    assert clustering.queue_best(Desk(study), grouping, 1) == 5
    desk = Desk(study)
    best = desk.rules.find(list(desk.queue))
    assert (grouping.numbers_at(best) == 1).all()
    assert not desk.columns()["redundant"][best].any()

    assert clustering.queue_varied(desk, grouping) == 12
    desk = Desk(study)
    assert set(grouping.numbers_at(desk.rules.find(list(desk.queue)))) == set(grouping.shown)
    assert {entry.origin for entry in desk.queue.values()} == {"cluster"}
    assert sum(counts["waiting"] for counts in clustering.fared(desk, grouping).values()) == 17


def test_exports_carry_the_cluster(study):
    narrow(study, Range("confidence", low=0.7))
    rows = exported(Desk(study), Scope("all"))
    grouping = worked_out(study)
    numbers = grouping.numbers_at(np.arange(len(rows)))
    assert [row["cluster"] for row in rows] == [str(number or "") for number in numbers]
    assert (numbers > 0).tolist() == Desk(study).in_focus.tolist()

    clustering.split(Desk(study), grouping, 1)
    rows = exported(Desk(study), Scope(clusters=InClusters(worked_out(study).id, (2,))))
    assert {(row["cluster"], row["subcluster"]) for row in rows} == {("1", "1b")}


def test_suggested_settings_are_saved(study):
    clustering.suggest_settings(Desk(study)).wait()
    found = clustering.trail(Desk(study)).current.found
    assert min(found.top_coverage, found.next_coverage) >= 0.8
    assert worked_out(Study(study.file.path)).found.settings == found.settings


def test_rules_without_baskets_go_by_their_items(mined, tmp_path):
    study = study_of(replace(mined, baskets=None), tmp_path)
    clustering.choose(Desk(study), similarity="transactions")
    assert worked_out(study).found.settings.similarity == "items"


def test_one_rule_and_none(tmp_path):
    study = study_of(make_rules(make_baskets("fig, oat; fig; rye"), ["fig => oat"]), tmp_path)
    grouping = worked_out(study)
    assert grouping.found.summary == "Read this group: 1 of 1 rule. It holds the top rule."
    with pytest.raises(InputError, match="one rule"):
        clustering.split(Desk(study), grouping, 1)
    study = Study(study.file.path)
    narrow(study, Range("lift", low=99))
    assert clustering.known(Desk(study)) == ()
    assert exported(Desk(study), Scope("all"))[0]["cluster"] == ""


def test_refused_work_waits_for_new_settings(study):
    clustering.choose(Desk(study), measure="nonsense")
    clustering.work_out(Desk(study), "clusters").wait()
    assert "no measure named" in study.job.problem
    assert clustering.was_stopped(Desk(study), "clusters")
    clustering.choose(Desk(study), measure="lift")
    assert not clustering.was_stopped(Desk(study), "clusters")


def test_the_figures_are_valid_and_a_large_map_is_thinned(study, monkeypatch):
    clustering.choose(Desk(study), algorithm="average", k=7)
    grouping, excerpt = worked_out(study), Desk(study).excerpt(Scope())
    assert clustering.chart(grouping, "sweep") is None
    sweep, places = (clustering.chart(grouping, name, Progress()) for name in ("sweep", "map"))
    assert sweep.set_index("k")["reduction"][7] == grouping.found.reduction

    monkeypatch.setattr(figures, "_MAX_MAP_POINTS", 120)
    drawn, caption = figures.cluster_map(excerpt, places, cluster_groups(grouping, excerpt.rows))
    points = {int(row) for trace in drawn.data for row in trace.customdata}
    assert set(grouping.top_rows) <= points
    assert len(points) <= 120
    assert f"{len(points)} of {len(excerpt):,}" in caption
    tree = figures.tree(dendrogram(grouping.found), lambda number: cluster_look(grouping, number))
    for figure in (drawn, tree, figures.against_k(sweep, 7, 15)):
        assert go.Figure(figure.to_dict()).data


def test_an_undefined_measure_is_refused_in_words(tmp_path):
    study = study_of(make_rules(make_baskets("fig, oat; fig, oat"), ["fig => oat", "oat => fig"]), tmp_path)
    by_lift = worked_out(study)
    assert len(by_lift) == 1
    clustering.choose(Desk(study), measure="phi")
    clustering.work_out(Desk(study), "clusters").wait()
    assert study.job.problem == "phi is undefined for all these rules. Rank them by another measure."
    assert clustering.known(Desk(study)) == (by_lift,)  # other steps keep the last clusters
    assert clustering.known(Desk(Study(study.file.path))) == ()


@pytest.mark.parametrize("file_format", EXPORT_FORMATS)
def test_a_clusters_export_imports_again(study, tmp_path, file_format):
    desk, path = Desk(study), tmp_path / f"cluster{EXPORT_FORMATS[file_format].suffix}"
    excerpt = desk.excerpt(Scope(clusters=InClusters(worked_out(study).id, (1,))))
    write_excerpt(desk, excerpt, path, file_format)
    assert as_dict(read_rules(path)) == as_dict(excerpt.to_rule_set())
