import gzip
import io
import os
import random
import threading

import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats import ReadOptions
from rulee_garvis.study import intake, preparing
from rulee_garvis.study.intake import open_path, receive_into, receive_new
from rulee_garvis.study.limits import Limits
from rulee_garvis.study.uploads import Uploads
from rulee_garvis.study.workspace import Workspace
from tests.studies import finish, make_study

BASKETS = "fig,oat\nfig,oat,rye\nfig\npear,oat\n"
RULES = 'rules,support,confidence,lift,count\n"{fig} => {oat}",0.5,0.6666667,0.8888889,2\n'
# So long that its start reads well, and only the whole shows the damage.
LONG_ARCHIVE = gzip.compress(BASKETS.encode() * 600_000, 1)
HOPELESS = {
    "empty": (b"", "is empty"),
    "binary": (random.Random(0).randbytes(5000), "binary"),
    "short archive": (gzip.compress(BASKETS.encode())[:-10], "cut short"),
    "long archive": (LONG_ARCHIVE[:-10], "cut short"),
    "header alone": (b"order_id,product,quantity\n", "no rows"),
}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "_PATIENCE_SECONDS", 60)  # however busy the machine is
    return Workspace(tmp_path / "home")


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("case", HOPELESS)
def test_a_hopeless_file_makes_no_study(workspace, case):
    content, cause = HOPELESS[case]
    with pytest.raises(InputError, match=cause):
        receive_new(workspace, "shop.csv", io.BytesIO(content))
    assert files_in(workspace.home) == []


@pytest.mark.parametrize("kind", ["baskets", "taxonomy", "rules"])
@pytest.mark.parametrize("case", HOPELESS)
def test_a_hopeless_file_leaves_the_study_as_it_was(workspace, case, kind):
    study = make_study(workspace, BASKETS)
    before = study.contents
    job = receive_into(study, kind, "next.csv", io.BytesIO(HOPELESS[case][0]))
    job.wait()
    assert job.problem
    assert "fault in" not in job.problem
    assert study.contents is before
    assert files_in(study.uploads.folder) == ["baskets.csv"]


def test_an_archive_past_the_limit_is_refused_and_not_left_pending(tmp_path):
    study = make_study(Workspace(tmp_path, Limits(size_limit=17 * 2**20)), BASKETS)
    upload = study.uploads.receive("large.csv.gz", io.BytesIO(LONG_ARCHIVE))
    with pytest.raises(InputError, match="more than the limit"):
        preparing.read_data(
            study.contents, study.job.progress, uploads=study.uploads, upload=upload, options=ReadOptions()
        )


def test_an_upload_past_the_limit_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="over the limit"):
        Uploads(tmp_path, 99).receive("shop.csv", io.BytesIO(b"x" * 100))
    assert list(tmp_path.iterdir()) == []


def test_a_study_that_a_stopped_server_left_blank_goes_after_a_day(workspace):
    old, recent, kept = workspace.create("Old"), workspace.create("Recent"), make_study(workspace, BASKETS)
    old.uploads.receive("half-read.csv", io.BytesIO(b"fig"))
    for study in (old, kept):
        os.utime(study.file.path, (0, 0))
    restarted = Workspace(workspace.home)
    restarted.erase_blanks()
    assert {listing.id for listing in restarted.listings()} == {recent.id, kept.id}
    assert "half-read.csv" not in files_in(workspace.home)


def test_a_cancelled_or_crowded_out_upload_leaves_no_trace(workspace, monkeypatch):
    study = make_study(workspace, BASKETS)
    before, proceed, reading = study.contents, threading.Event(), preparing.interpret
    monkeypatch.setattr(
        preparing, "interpret", lambda *given, **more: proceed.wait() and reading(*given, **more)
    )
    job = receive_into(study, "baskets", "next.csv", io.BytesIO(b"fig,rye\nfig\n"))
    with pytest.raises(InputError, match="still under way"):
        receive_into(study, "baskets", "other.csv", io.BytesIO(b"fig,rye\nfig\n"))
    job.progress.cancel()
    proceed.set()
    job.wait()
    assert job.cancelled
    assert study.contents is before
    assert files_in(study.uploads.folder) == ["baskets.csv"]


def test_a_file_of_the_wrong_kind_is_sent_to_the_right_place(workspace):
    study = make_study(workspace, BASKETS)
    for kind, content, place in [
        ("baskets", RULES.encode(), "Rules step"),
        ("taxonomy", RULES.encode(), "Rules step"),
        ("baskets", study.file.path.read_bytes(), "home page"),
    ]:
        with pytest.raises(InputError, match=place):
            receive_into(study, kind, "file.csv", io.BytesIO(content))
    assert files_in(study.uploads.folder) == ["baskets.csv"]


@pytest.mark.parametrize(
    ("name", "title"),
    [("sales.2024.03.csv.gz", "sales.2024.03"), ("../up/shop.csv", "shop"), ("shop", "shop")],
)
def test_a_study_is_named_after_its_file(workspace, name, title):
    study, step = receive_new(workspace, name, io.BytesIO(BASKETS.encode()))
    finish(study.job)
    assert (study.name, step, len(study.contents.baskets)) == (title, "data", 4)


def test_a_rule_file_opens_with_its_taxonomy(workspace, tmp_path):
    (rules := tmp_path / "rules.csv").write_text(RULES)
    (taxonomy := tmp_path / "kinds.csv").write_text("child,parent\nfig,fruit\n")
    study, step = open_path(workspace, rules, taxonomy)
    finish(study.job)
    assert step == "rules"
    assert study.contents.rules.nodes.names == ["fig", "oat", "fruit*"]

    taxonomy.write_text("child,parent\nkale,greens\n")
    with pytest.raises(InputError, match="matches no item"):
        open_path(workspace, rules, taxonomy)
    assert len(workspace.listings()) == 1


def test_a_cancelled_first_read_leaves_no_study_to_list(workspace, monkeypatch):
    def until_cancelled(_contents, progress, **_):
        while True:
            progress.check()
            threading.Event().wait(0.01)

    with monkeypatch.context() as patch:
        patch.setattr(intake, "_PATIENCE_SECONDS", 0)
        patch.setattr(preparing, "read_data", until_cancelled)
        study, _ = receive_new(workspace, "slow.csv", io.BytesIO(BASKETS.encode()))
        workspace.erase_blanks()
        while_reading = [listing.is_blank for listing in workspace.listings()]
        study.job.progress.cancel()
        study.job.wait()
    assert while_reading == [False]
    assert [listing.is_blank for listing in Workspace(workspace.home).listings()] == [True]

    receive_new(workspace, "waiting.csv", io.BytesIO(b"order_id,product\n1,fig\n1,oat\n2,fig,extra\n"))
    receive_new(workspace, "shop.csv", io.BytesIO(BASKETS.encode()))
    listed = {listing.title.name: listing.is_blank for listing in workspace.listings()}
    assert listed == {"waiting": False, "shop": False}
