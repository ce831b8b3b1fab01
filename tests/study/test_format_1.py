"""Every later version must open this study, and find all of this in it."""

import shutil
from functools import partial
from pathlib import Path

import pytest

from rulee_garvis.study import review
from rulee_garvis.study.clustering import Plan
from rulee_garvis.study.contents import Generalizing
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, mine_into, shown


@pytest.fixture
def study(tmp_path):
    path = shutil.copy(Path(__file__).parent / "formats" / "format-1.rulee", tmp_path / "old.rulee")
    return Workspace(tmp_path / "home").adopt(path)


def test_its_data_and_how_it_was_read(study):
    baskets, recipe = study.contents.baskets, study.contents.recipe
    assert (study.name, study.title.n_baskets, study.title.n_rules) == ("Corner shop", 8, 10)
    assert list(baskets.nodes.names) == ["apple", "crème", "jam", "pear", "tea", "fruit*"]
    assert baskets.nodes.parents.values.tolist() == [5, 5]
    assert baskets.items.lengths.tolist() == [2, 2, 3, 2, 2, 2, 2, 1]
    assert baskets.items.values.tolist() == [0, 2, 0, 2, 0, 2, 4, 2, 3, 2, 3, 3, 4, 1, 4, 1]
    assert baskets.amounts.sum() == 69
    assert baskets.attributes["shop"].tolist() == ["north", "south"] * 4
    assert study.contents.taxonomy_file == b"child,parent\napple,fruit\npear,fruit\n"
    assert (recipe.data.upload.name, recipe.data.settled.layout) == ("baskets.csv", "lines")
    assert (recipe.mining.min_count, recipe.mining.max_length, recipe.generalizing) == (1, 2, Generalizing())
    assert study.recall("clusters", Plan).splits == ()


def test_its_rules(study):
    rules = Desk(study).excerpt(Scope("all")).rules()
    assert {str(rule): (rule.count, rule.lhs_count, rule.rhs_count) for rule in rules} == {
        "fruit* ⇒ jam": (5, 6, 5),
        "fruit* ⇒ tea": (2, 6, 3),
        "jam ⇒ apple": (3, 5, 3),
        "jam ⇒ pear": (2, 5, 3),
        "jam ⇒ tea": (1, 5, 3),
        "tea ⇒ jam": (1, 3, 5),
        "tea ⇒ apple": (1, 3, 3),
        "tea ⇒ pear": (1, 3, 3),
        "tea ⇒ crème": (1, 3, 2),
        "crème ⇒ tea": (1, 2, 3),
    }
    sources = study.contents.rules.sources
    merged = {str(sources.specific.rule(row)) for row in sources.members.values}
    assert merged == {"apple ⇒ jam", "pear ⇒ jam", "apple ⇒ tea", "pear ⇒ tea"}
    new = {str(study.contents.rules.rule(row)) for row in study.contents.new_rows}
    assert new == {"fruit* ⇒ jam", "fruit* ⇒ tea"}


def test_its_focus_sets(study):
    assert ([*map(str, study.focus.filters)], study.focus.against) == (["support ≥ 0.1"], "class:useful")
    assert list(study.focus.saved) == ["Every kind", "Wide"]
    study.change_focus(lambda focus: focus.using("Every kind"))
    passing = {condition.kind: Desk(study).passing(condition).sum() for condition in study.focus.filters}
    assert passing == {"range": 5, "holds": 2, "generalized": 2, "drop": 10, "sql": 2, "picked": 2}
    assert shown(study) == {"fruit* ⇒ jam"}


def test_its_queue_judgements_and_beliefs(study):
    ledger = study.ledger
    queue = [(str(entry.rule), entry.origin) for entry in ledger.queue.values()]
    assert queue == [("fruit* ⇒ jam", "objective"), ("jam ⇒ apple", "objective"), ("tea ⇒ jam", "cluster")]
    assert {
        (name, str(said.rule)): (said.classes, said.interesting, said.origin, said.note)
        for name in ledger.reviewers
        for said in ledger.judgements(name).values()
    } == {
        ("Ann", "fruit* ⇒ jam"): (("previous", "useful"), True, "objective", "Shelve together\n=côte à côte"),
        ("Ann", "jam ⇒ apple"): (("unexpected",), False, "objective", ""),
        ("Ann", "apple + tea ⇒ jam"): ((), True, "related", ""),
        ("Bén", "fruit* ⇒ jam"): (("obvious",), False, "objective", ""),
        ("Bén", "tea ⇒ jam"): (("irrelevant",), False, "cluster", ""),
    }
    assert shown(study, reviewer="Bén") == {"fruit* ⇒ jam", "jam ⇒ apple", "jam ⇒ pear"}
    assert [
        (name, belief.directed, [node.name for node in belief.rule.lhs + belief.rule.rhs])
        for name in ledger.reviewers
        for belief in ledger.beliefs(name).values()
    ] == [("Ann", True, ["tea", "crème"]), ("Bén", False, ["tea", "fruit*"])]


def test_work_on_it_can_go_on(study):
    key = partial(key_of, study)
    mine_into(study, min_count=2, min_confidence=0.5)
    review.classify(Desk(study, "Bén"), key("jam => apple"), "useful")
    assert Desk(study, "Bén").waiting == []
    assert Desk(study, "Bén").gone(Desk(study, "Bén").judged) == [key("fruit* => jam"), key("tea => jam")]
