"""Focus, review and discovery on a study small enough to check by eye."""

import csv
import io

import numpy as np
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.exporting import write_excerpt
from rulee_garvis.study.filters import Drop, Generalized, Holds, Picked, Range, Sql, digest
from rulee_garvis.study.scope import Axes, Outline, Scope
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, load, make_study, mine_into, shown

BASKETS = "apple,jam\napple,jam\napple,jam,tea\npear,jam\npear,tea\napple\ntea\noats\n"
TAXONOMY = "child,parent\napple,fruit\npear,fruit\n"


@pytest.fixture
def study(tmp_path):
    return make_study(Workspace(tmp_path), BASKETS, TAXONOMY)


def focus_on(study, *conditions):
    study.change_focus(lambda focus: focus.cleared().adding(*conditions))
    return shown(study)


def node(study, name):
    nodes = study.contents.nodes
    return nodes[nodes.find(name)]


def reopened(study):
    return Workspace(study.file.path.parents[1]).open(study.id)


def test_a_range_keeps_its_bound_unless_it_is_strict(study):
    assert focus_on(study, Range("confidence", 0.75), Range("length", high=2)) == {
        "apple ⇒ jam",
        "jam ⇒ apple",
    }
    assert focus_on(study, Range("confidence", 0.75, strict=True), Range("length", high=2)) == set()


def test_a_new_bound_replaces_only_the_same_bound(study):
    focus = (
        study.focus.adding(Range("lift", low=1)).adding(Range("lift", high=3)).adding(Range("lift", low=2))
    )
    assert list(map(str, focus.filters)) == ["lift ≤ 3", "lift ≥ 2"]


@pytest.mark.parametrize("side", ["lhs", "rhs", "either"])
@pytest.mark.parametrize("wanted", [True, False])
def test_a_category_filter_agrees_with_sql(study, side, wanted):
    sides = ["lhs", "rhs"] if side == "either" else [side]
    condition = " OR ".join(f"'apple' IN {name} OR 'pear' IN {name}" for name in sides)
    expected = focus_on(study, Sql(condition if wanted else f"NOT ({condition})"))
    assert expected
    assert focus_on(study, Holds(node(study, "fruit*"), side, wanted)) == expected


def test_rules_are_filtered_by_where_they_are_general(study):
    mine_into(study, min_count=4, min_confidence=0, all_levels=True)
    assert focus_on(study, Generalized("lhs")) == {"fruit* ⇒ jam"}
    assert focus_on(study, Generalized("rhs")) == {"jam ⇒ fruit*"}


def test_the_weaker_of_a_mirror_pair_is_dropped(study):
    left = focus_on(study, Drop("mirror"))
    assert "pear ⇒ jam" in left
    assert "jam ⇒ pear" not in left


def test_picked_rules_are_found_again_after_mining(study):
    rules = Desk(study).rules
    picked = Picked.of(
        "two", rules.fingerprints[rules.find([key_of(study, "apple => jam"), key_of(study, "pear => tea")])]
    )
    assert focus_on(study, picked) == {"apple ⇒ jam", "pear ⇒ tea"}
    mine_into(study, min_count=2, min_confidence=0)
    assert shown(reopened(study)) == {"apple ⇒ jam"}


def test_a_filter_that_cannot_be_answered_is_reported_and_not_applied(study):
    everything = shown(study)
    assert focus_on(study, broken := Range("revenue", 1)) == everything
    assert "needs prices" in Desk(study).filtered.problems[broken]


def test_focus_sets_are_named_reused_and_never_overwritten(study):
    strong = focus_on(study, Range("confidence", 0.75))
    study.change_focus(lambda focus: focus.saving_as(" strong  ones "))
    study.change_focus(lambda focus: focus.removing(digest(focus.filters[0])))
    with pytest.raises(InputError, match="already"):
        study.change_focus(lambda focus: focus.saving_as("strong ones"))
    study = reopened(study)
    study.change_focus(lambda focus: focus.using("strong ones"))
    assert shown(study) == strong
    Desk(study).history.undo()
    assert shown(study) > strong


def test_a_brush_takes_the_rules_inside_it_and_can_reach_infinity(study):
    box = Outline(Axes("support", "confidence"), ((0.3, 0.7), (0.4, 0.7), (0.4, 0.8), (0.3, 0.8)))
    assert shown(study, Scope(brush=(box,))) == {"apple ⇒ jam", "jam ⇒ apple"}
    largest = Desk(study).excerpt(Scope())["conviction"]
    above = largest[np.isfinite(largest)].max() + 0.01
    edge = Outline(Axes("support", "conviction"), ((0, above), (1, above), (1, 99), (0, 99)))
    assert shown(study, Scope(brush=(edge,))) == {"apple + tea ⇒ jam", "jam + tea ⇒ apple"}


def test_on_a_log_axis_an_outline_is_in_logarithms(study):
    box = Outline(Axes("count", "confidence", log_x=True), ((0.4, 0), (0.5, 0), (0.5, 1), (0.4, 1)))
    assert shown(study, Scope(brush=(box,))) == {"apple ⇒ jam", "jam ⇒ apple"}  # a count of 3


def test_interesting_follows_the_classes_until_it_is_set(study):
    key = key_of(study, "apple => jam")
    steps = [
        (lambda desk: review.classify(desk, key, "useful"), True),
        (lambda desk: review.classify(desk, key, "useful", False), False),
        (lambda desk: review.classify(desk, key, "unexpected"), True),
        (lambda desk: review.mark(desk, key, False), False),
        (lambda desk: review.classify(desk, key, "obvious"), False),
        (lambda desk: review.classify(desk, key, "useful"), True),
    ]
    for step, interesting in steps:
        step(Desk(study))
        assert Desk(reopened(study)).judgements[key].interesting == interesting
    assert Desk(study).judgements[key].classes == ("obvious", "unexpected", "useful")


def test_an_irrelevant_rule_removes_similar_ones_but_not_those_judged_otherwise(study):
    everything, key = shown(study), key_of(study, "apple => jam")
    review.classify(Desk(study), key, "irrelevant")
    assert everything - shown(study) == {"apple ⇒ jam"}
    review.remove_similar(Desk(study), key, ["i:apple", "i:jam"])
    assert everything - shown(study) == {"apple ⇒ jam", "apple + tea ⇒ jam"} == shown(study, Scope("removed"))

    review.classify(Desk(study), key_of(study, "jam => apple"), "useful")
    review.remove_similar(Desk(study), key, ["i:apple", "i:jam"], other_sides=True)
    removed = {"apple ⇒ jam", "apple + tea ⇒ jam", "apple + jam ⇒ tea", "jam + tea ⇒ apple"}
    assert everything - shown(reopened(study)) == removed
    assert shown(study, reviewer="Someone else") == everything

    review.classify(Desk(study), key, "irrelevant", False)
    assert shown(study) == everything
    Desk(study).history.undo()
    assert everything - shown(study) == removed


def test_subjective_measures_follow_each_judgement_and_the_chosen_knowledge(study):
    def conforming(against):
        return shown(study, Scope(against=against, unjudged=True, ranges=(Range("conforming", 0.5),)))

    assert conforming("all") == set()
    review.classify(Desk(study), key_of(study, "apple => jam"), "obvious")
    review.classify(Desk(study), key_of(study, "jam => tea"), "useful")
    assert conforming("class:obvious") == {"apple + tea ⇒ jam"}
    assert conforming("all") == {"apple + tea ⇒ jam", "apple + jam ⇒ tea"}
    number = review.believe(Desk(study), ["Fruit*"], ["tea"])
    assert conforming(f"belief:{number}") == {"apple ⇒ tea", "pear ⇒ tea", "apple + jam ⇒ tea"}


def test_a_subjective_filter_stays_current(study):
    assert focus_on(study, Sql("conforming = 1")) == set()
    review.classify(Desk(study), key_of(study, "pear => tea"), "previous")
    assert shown(study) == {"pear ⇒ tea"}


@pytest.mark.parametrize(
    ("lhs", "rhs", "directed"), [(["jam"], [], True), (["jam"], ["jam"], True), (["jam"], [], False)]
)
def test_a_belief_needs_two_different_things(study, lhs, rhs, directed):
    with pytest.raises(InputError, match="Choose"):
        review.believe(Desk(study), lhs, rhs, directed)


def test_a_rule_that_was_never_mined_is_counted_judged_and_exported(study):
    key = key_of(study, "fruit*, tea => jam")
    assert review.enqueue(Desk(study), Desk(study).loose([key]), "related") == 1
    review.classify(Desk(study), key, "unexpected")
    review.write_note(Desk(study), key, "ask the baker")
    desk, file = Desk(reopened(study)), io.BytesIO()
    write_excerpt(desk, desk.excerpt(Scope("interesting")), file, "csv", ["improvement"])
    [row] = csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig")))
    wanted = {
        "count": "1",
        "lhs_count": "2",
        "classes": "unexpected",
        "found_by": "related",
        "improvement": "",
    }
    assert {name: row[name] for name in wanted} == wanted
    assert row["note"] == "ask the baker"


def test_judgements_outlast_the_data_and_the_items_that_they_name(study):
    kept, lost = key_of(study, "apple => jam"), key_of(study, "pear => tea")
    for key in (kept, lost):
        review.classify(Desk(study), key, "useful")
    load(study, "baskets", "JAM,Apple\nJAM,Apple,rye\nrye\n")
    desk = Desk(reopened(study))
    assert desk.gone(desk.judged) == [lost]
    assert {str(rule): rule.count for rule in desk.excerpt(Scope("interesting")).rules()} == {
        "Apple ⇒ JAM": 2,
        "pear ⇒ tea": 0,
    }
    assert "Apple ⇒ JAM" not in focus_on(study, Drop("old"))
    assert "rye ⇒ JAM" in shown(study)


def test_sending_nothing_to_review_says_what_to_do(study):
    focus_on(study, Range("lift", 99))
    with pytest.raises(InputError, match="Brush the plot or tick"):
        review.enqueue(Desk(study), Desk(study).excerpt(Scope()), "objective")
