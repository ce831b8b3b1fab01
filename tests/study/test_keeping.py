"""Nothing is lost: to other people, a full disk, a failed job, deletion or a bad file."""

import random
import re
import resource
import shutil
import sqlite3
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.study import packing, review
from rulee_garvis.study.contents import Contents
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.file import RECORDS, NotSavedError, checksum
from rulee_garvis.study.filters import Picked, Range
from rulee_garvis.study.judgements import CLASSES
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace
from tests.studies import key_of, make_study, shown


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "home")


@pytest.fixture
def study(workspace):
    return make_study(workspace, "fig,oat\nfig,oat\nfig,rye\ntea,rye\n")


@pytest.fixture
def key(study):
    return key_of(study, "fig => oat")


def on_disk(study, reviewer="Analyst"):
    return Study(study.file.path).ledger.judgements(reviewer)


@contextmanager
def files_capped_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_changes_made_at_once_from_stale_tabs_all_hold(study, key):
    ticks = [(Desk(study, name), tick) for name in ("Ann", "Ben") for tick in CLASSES]
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda pair: review.classify(pair[0], key, pair[1]), ticks))
    assert on_disk(study, "Ann")[key].classes == on_disk(study, "Ben")[key].classes == CLASSES


def test_a_second_program_cannot_overwrite_the_first(workspace, study, key):
    review.classify(Desk(Workspace(workspace.home).open(study.id)), key, "useful")
    with pytest.raises(NotSavedError):
        review.classify(Desk(study), key, "obvious")
    review.classify(Desk(workspace.open(study.id)), key, "obvious")
    assert on_disk(study)[key].classes == ("obvious", "useful")


def test_removals_and_knowledge_are_each_reviewers_own(study, key):
    everything = shown(study)
    review.remove_similar(Desk(study, "Ann"), key, key.lhs)
    review.believe(Desk(study, "Ann"), ["tea"], ["rye"])
    review.retract(Desk(study, "Ben"), 1)
    assert everything - shown(study, reviewer="Ann") == {"fig ⇒ oat", "fig ⇒ rye"}
    assert shown(study, reviewer="Ben") == shown(study) == everything
    assert [len(Desk(study, name).columns().knowledge) for name in ("Ann", "Ben")] == [1, 0]


def test_undoing_an_addition_to_the_queue_spares_what_others_want(study):
    judged, asked_for, _ = keys = [key_of(study, text) for text in ("fig => oat", "oat => fig", "tea => rye")]
    ann, ben = Desk(study, "Ann"), Desk(study, "Ben")
    review.enqueue(ann, ann.loose(keys), "subjective")
    review.enqueue(Desk(study), ann.loose([asked_for]), "objective")
    review.classify(ben, judged, "useful")
    assert ann.history.undo().remark.startswith("2 stayed")
    assert list(Study(study.file.path).ledger.queue) == [judged, asked_for]
    with pytest.raises(InputError, match="nothing to undo"):
        ann.history.undo()
    assert on_disk(study, "Ben")[judged].interesting


def test_undo_finds_a_belief_that_was_deleted_and_brought_back(study):
    ann = Desk(study, "Ann")
    number = review.believe(ann, ["tea"], ["rye"])
    review.believe(Desk(study, "Ben"), ["tea"], ["rye"])
    review.retract(ann, number)
    ann.history.undo()
    ann.history.undo()
    assert [len(study.ledger.beliefs(name)) for name in ("Ann", "Ben")] == [0, 1]


def test_a_save_that_runs_out_of_room_changes_nothing_and_can_be_repeated(workspace, study, key):
    review.classify(Desk(study), key, "useful")
    note = "€" * review.MAX_NOTE  # more than a page of the file, which must grow
    with files_capped_at(study.file.path.stat().st_size), pytest.raises(NotSavedError):
        review.write_note(Desk(study), key, note)
    assert Desk(study).judgements[key].note == on_disk(study)[key].note == ""
    assert workspace.open(study.id) is study
    review.write_note(Desk(study), key, note)
    assert on_disk(study)[key].note == note


@pytest.mark.parametrize("ending", ["cancelled", "refused", "no room"])
def test_a_job_holds_up_no_review_and_leaves_no_trace_if_it_fails(workspace, study, key, ending):
    before, go_on = shown(study), threading.Event()

    def empty_the_study(_contents, _progress):
        go_on.wait(30)
        if ending == "refused":
            raise InputError("No.")
        return Contents(taxonomy_file=bytes(2**20))

    job = study.prepare("Emptying", empty_the_study)
    review.classify(Desk(study, "Ann"), key, "useful")
    workspace.close_idle(0)
    assert job.running
    assert workspace.open(study.id) is study
    if ending == "cancelled":
        job.progress.cancel()
    with files_capped_at(2**19):
        go_on.set()
        job.wait()
    assert job.cancelled or job.problem.startswith("No")
    assert shown(study) == shown(Study(study.file.path)) == before
    assert on_disk(study, "Ann")[key].interesting


def test_an_idle_study_leaves_memory(workspace, study, key):
    workspace.close_idle(0)
    review.classify(Desk(workspace.open(study.id)), key, "useful")
    held = weakref.ref(workspace.open(study.id).contents)
    workspace.close_idle()
    assert held() is not None
    workspace.close_idle(0)
    assert held() is None
    assert Desk(workspace.open(study.id)).interesting == [key]


def test_a_deleted_study_is_restored_whole(workspace, study, key):
    review.classify(Desk(study, "Ann"), key, "useful")
    workspace.delete(study.id)
    with pytest.raises(InputError, match="restore"):
        workspace.open(study.id)
    workspace.restore(study.id)
    back = workspace.open(study.id)
    assert Desk(back, "Ann").interesting == [key]
    assert back.uploads.has(back.contents.recipe.data.upload)


def test_a_download_while_in_use_opens_elsewhere(study, key, tmp_path):
    def write():
        for number in range(1, 40):
            review.write_note(Desk(study), key, str(number), str(number - 1))

    review.write_note(Desk(study), key, "0")
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        for _ in range(5):
            saved = int(Desk(study).judgements[key].note)
            with study.file.snapshot() as stream:
                (tmp_path / "mailed.rulee").write_bytes(stream.read())
            copy = Workspace(tmp_path / "elsewhere").adopt(tmp_path / "mailed.rulee")
            assert int(Desk(copy).judgements[key].note) >= saved
            assert shown(copy) == shown(study)
        writing.result()


def assert_refused(workspace, path, words):
    before, listed = path.read_bytes(), len(workspace.listings())
    with pytest.raises(InputError, match=f"{path.name} {words}.*left as it is"):
        workspace.adopt(path)
    assert (path.read_bytes(), len(workspace.listings())) == (before, listed)


@pytest.mark.parametrize(
    "change",
    [
        "PRAGMA user_version = 2",
        "PRAGMA application_id = 7",
        "DROP TABLE belief",
        "CREATE TRIGGER lose AFTER INSERT ON judgement BEGIN DELETE FROM judgement; END",
        "UPDATE part SET crc = crc + 1 WHERE name = 'rules'",
        "DELETE FROM part WHERE name = 'baskets.nodes'",
        "DELETE FROM setting WHERE name = 'title'",
        "UPDATE setting SET json = json_set(json, '$.n_items', 1) WHERE name = 'baskets'",
        "UPDATE setting SET json = json_set(json, '$.data.upload.folder', '..') WHERE name = 'recipe'",
        "UPDATE judgement SET json = 7",
        "UPDATE judgement SET json = json_set(json, '$.rule.lhs', json('[]'))",
    ],
)
def test_a_newer_or_altered_file_is_refused_by_name(workspace, study, key, change, tmp_path):
    review.classify(Desk(study), key, "useful")
    path = shutil.copy(study.file.path, tmp_path / "mailed.rulee")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(change)
        # As a forger would, so that the checks behind the checksums are the ones to refuse it.
        database.create_function("checksum", -1, checksum)
        for table in ("setting", "judgement"):
            database.execute(f"UPDATE {table} SET crc = checksum({', '.join(RECORDS[table])})")
    assert_refused(workspace, path, "was saved by a newer" if "user_version" in change else "is damaged")


@pytest.mark.parametrize("text", [b"Shelve", b"Beatrice", b"Test", b"cluster"])
def test_one_changed_letter_in_any_record_is_refused(workspace, study, key, tmp_path, text):
    review.enqueue(Desk(study), Desk(study).loose([key]), "cluster")
    review.write_note(Desk(study, "Beatrice"), key, "Shelve together")
    whole, path = study.file.path.read_bytes(), tmp_path / "mailed.rulee"
    path.write_bytes(whole.replace(text, text.swapcase()))
    assert_refused(workspace, path, "is damaged .*fails its checksum")


@pytest.mark.parametrize("codec", ["zstd", "lz4"])
def test_a_compressed_part_is_refused_before_it_unpacks(workspace, study, tmp_path, codec):
    table, sink = pa.table({"row": np.zeros(2**22, np.int64)}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
        writer.write_table(table)
    with study.file.writing() as saving:
        saving.set_part("new_rows", sink.getvalue().to_pybytes())
    path = shutil.copy(study.file.path, tmp_path / "mailed.rulee")
    assert_refused(workspace, path, "is damaged .*its new_rows cannot be read")


@pytest.mark.parametrize("wrong", ["ids", "counts", "measure", "fingerprints"])
def test_well_formed_nonsense_is_refused(workspace, study, wrong, tmp_path):
    rules = study.contents.rules
    with study.file.writing() as saving:
        if wrong == "ids":
            beyond = Ragged.from_lengths(rules.lhs.lengths, rules.lhs.values + np.int32(99))
            packing.save_rules(saving, "rules", replace(rules, lhs=beyond))
        elif wrong == "counts":
            packing.save_rules(saving, "rules", replace(rules, count=rules.count + 99))
        else:
            condition = Range("nothing", 1) if wrong == "measure" else Picked("Some", "AAAA")
            saving.set_setting("focus", study.focus.adding(condition))
    assert_refused(workspace, shutil.copy(study.file.path, tmp_path / "mailed.rulee"), "is damaged")


@pytest.mark.parametrize("name", [b"rules", b"baskets", b"recipe"])
def test_a_damaged_name_never_opens_as_a_study_without_that_part(workspace, study, tmp_path, name):
    whole, path = study.file.path.read_bytes(), tmp_path / "mailed.rulee"
    for found in re.finditer(name + rb"[^a-z]", whole):
        path.write_bytes(whole[: found.start()] + b"X" + whole[found.start() + 1 :])
        with suppress(InputError):
            contents = Study(path).contents
            assert (len(contents.rules), len(contents.baskets), contents.recipe.mining.min_count) == (6, 4, 1)


def test_a_file_that_is_cut_short_or_scrambled_opens_or_is_refused(workspace, study, tmp_path):
    whole, path, chance = study.file.path.read_bytes(), tmp_path / "mailed.rulee", random.Random(0)
    for size in (0, 10, 100, 5000, len(whole) // 2):
        path.write_bytes(whole[:size])
        assert_refused(workspace, path, "is damaged")
    used, outcomes = [place for place, byte in enumerate(whole) if byte], []
    for places in [used] * 150 + [range(len(whole))] * 10:  # most of a page is empty, and can take damage
        scrambled = bytearray(whole)
        scrambled[chance.choice(places)] = chance.randrange(256)
        path.write_bytes(scrambled)
        try:
            outcomes.append(len(Desk(Study(path)).in_focus) if Study(path).contents.rules else "no rules")
        except InputError:
            outcomes.append("refused")
    assert set(outcomes) == {len(study.contents.rules), "refused"}
    path.write_bytes(whole)
    assert shown(Study(path)) == shown(study)
