"""The limits that are set when the dashboard starts."""

import gzip
import io

import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Sql
from rulee_garvis.study.intake import receive_into, receive_new
from rulee_garvis.study.limits import Limits
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.workspace import Workspace
from tests.studies import finish, make_study

BASKETS = "fig,oat\nfig,oat,rye\nfig\npear,oat\n"
PACKED = gzip.compress(BASKETS.encode() * 100)
RULES = 'rules,support,confidence,lift,count\n"{fig} => {oat}",0.5,0.6666667,0.8888889,2\n'
ENDLESS = "WITH RECURSIVE t(id) AS (SELECT 0 UNION ALL SELECT id FROM t) FROM t ORDER BY id LIMIT 1"
HUNGRY = "SELECT a.id FROM " + ", ".join(f"rules {name}" for name in "abcdefgh") + " ORDER BY random()"


def study_under(tmp_path, **limits):
    return make_study(Workspace(tmp_path, Limits(**limits)), BASKETS)


@pytest.mark.parametrize("content", [BASKETS.encode() * 100, PACKED], ids=["plain", "packed"])
def test_a_first_file_is_held_to_the_limit(tmp_path, content):
    with pytest.raises(InputError, match=r"start RulEE-GARVis with a higher --size-limit\.$"):
        receive_new(Workspace(tmp_path, Limits(size_limit=1000)), "shop.csv", io.BytesIO(content))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("kind", "content"),
    [("baskets", PACKED), ("rules", gzip.compress(RULES.encode() + b"\n" * 3000))],
    ids=["baskets", "rules"],
)
def test_the_limit_is_the_machines_and_not_the_studys(tmp_path, kind, content):
    study = study_under(tmp_path, size_limit=1000)
    job = receive_into(study, kind, "next.csv.gz", io.BytesIO(content))
    job.wait()
    assert job.problem.endswith("start RulEE-GARVis with a higher --size-limit.")
    assert (study.contents.recipe.pending_data, len(study.contents.baskets)) == (None, 4)
    raised = Workspace(tmp_path, Limits(size_limit=10_000)).open(study.id)
    finish(receive_into(raised, kind, "next.csv.gz", io.BytesIO(content)))
    contents = raised.contents
    assert len(contents.baskets) == 400 if kind == "baskets" else len(contents.rules) == 1


@pytest.mark.parametrize(
    ("limits", "sql", "refusal"),
    [
        ({"query_seconds": 0.05}, ENDLESS, r"after 0\.05 s.*higher --query-seconds"),
        ({"query_megabytes": 20}, HUNGRY, "more than 20 MB.*higher --query-megabytes"),
    ],
)
def test_sql_is_held_to_the_limits(tmp_path, limits, sql, refusal):
    with pytest.raises(InputError, match=refusal):
        Desk(study_under(tmp_path, **limits)).passing(Sql(sql))


def test_the_queue_is_held_to_the_limit_and_keeps_what_a_higher_one_let_in(tmp_path):
    study = study_under(tmp_path, max_queue=3)
    rules = Desk(study).excerpt(Scope())
    assert review.enqueue(Desk(study), rules.take(slice(3)), "objective") == 3
    with pytest.raises(InputError, match="queue of 4 rules, and it holds 3"):
        review.enqueue(Desk(study), rules.take(slice(3, 4)), "objective")
    assert len(Workspace(tmp_path, Limits(max_queue=1)).open(study.id).ledger.queue) == 3


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_a_limit_must_be_a_positive_number(value):
    with pytest.raises(InputError, match="query_seconds takes a number above 0"):
        Limits(query_seconds=value)
