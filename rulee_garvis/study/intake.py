"""Taking in a file: as a new study, or as the data, taxonomy or rules of an open one."""

import tempfile
from functools import partial
from pathlib import Path
from typing import IO

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import ReadOptions, interpret, preview
from rulee_garvis.formats.rules import is_rule_file
from rulee_garvis.study import preparing
from rulee_garvis.study.contents import Contents
from rulee_garvis.study.file import is_study_file
from rulee_garvis.study.jobs import Job
from rulee_garvis.study.study import Preparation, Study
from rulee_garvis.study.uploads import Upload, Uploads
from rulee_garvis.study.workspace import Workspace


def open_path(workspace: Workspace, path: Path, taxonomy: Path | None = None) -> tuple[Study, str]:
    """As ``receive_new``, for a file on this machine."""
    if not is_study_file(path):
        with path.open("rb") as stream:
            return receive_new(workspace, path.name, stream, taxonomy)
    study = workspace.adopt(path)
    if taxonomy:
        study.prepare(f"Reading {taxonomy.name}", partial(preparing.set_taxonomy, path=taxonomy))
    return study, ""


def receive_new(
    workspace: Workspace, name: str, stream: IO[bytes], taxonomy: Path | None = None
) -> tuple[Study, str]:
    """Start a study from a file of any kind. Returns it with the step to show; it may still be loading."""
    with tempfile.TemporaryDirectory(dir=workspace.home) as folder:
        arrivals = Uploads(Path(folder))
        upload = arrivals.receive(name, stream)
        path = arrivals.path(upload)
        if is_study_file(path):
            return workspace.adopt(path), ""
        holds_rules = is_rule_file(path)
        if not holds_rules:
            _refuse_without_rows(path)
        study = workspace.create(upload.name.split(".")[0] or upload.name)
        study.uploads.folder.mkdir()
        path.parent.rename(study.uploads.path(upload).parent)
    reading = _reading(study, "rules" if holds_rules else "baskets", upload)

    def with_taxonomy(contents: Contents, progress: Progress) -> Contents:
        return reading(preparing.set_taxonomy(contents, progress, path=taxonomy), progress)

    study.prepare(f"Reading {upload.name}", with_taxonomy if taxonomy else reading)
    return study, "rules" if holds_rules else "data"


def receive_into(study: Study, kind: str, name: str, stream: IO[bytes]) -> Job:
    """``kind`` is baskets, taxonomy or rules."""
    upload = study.uploads.receive(name, stream)
    try:
        if kind == "baskets" and is_rule_file(study.uploads.path(upload)):
            raise InputError(f"{upload.name} holds rules, not baskets. Import it in the Rules step.")
        return study.prepare(f"Reading {upload.name}", _reading(study, kind, upload))
    except InputError:
        study.uploads.discard(upload)
        raise


def _reading(study: Study, kind: str, upload: Upload) -> Preparation:
    if kind == "taxonomy":
        return partial(preparing.set_taxonomy, path=study.uploads.path(upload))
    if kind == "rules":
        return partial(preparing.read_rules, uploads=study.uploads, upload=upload)
    if kind != "baskets":
        raise InputError("A study takes baskets, a taxonomy or rules.")
    # Next month's file is read the way that this month's was.
    earlier = study.contents.recipe.data
    options = earlier.chosen if earlier else ReadOptions()
    return partial(preparing.read_data, uploads=study.uploads, upload=upload, options=options)


def _refuse_without_rows(path: Path) -> None:
    """No option can mend such a file, so it gets the reader's refusal and no study."""
    top = preview(path, ReadOptions())
    if len(top.rows) <= top.data_start and not top.sheets:
        interpret(path, ReadOptions())
