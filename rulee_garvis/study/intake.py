"""Taking in a file: as a new study, or as the data, taxonomy or rules of an open one."""

import re
import tempfile
from functools import partial
from pathlib import Path
from typing import IO

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.formats import ReadOptions, interpret, preview
from rulee_garvis.formats.rules import is_rule_file
from rulee_garvis.study import comparing, correcting, preparing
from rulee_garvis.study.contents import Contents
from rulee_garvis.study.file import is_study_file
from rulee_garvis.study.jobs import Job
from rulee_garvis.study.limits import with_start_option
from rulee_garvis.study.study import Preparation, Study
from rulee_garvis.study.uploads import Upload, Uploads
from rulee_garvis.study.wording import refusing_in
from rulee_garvis.study.workspace import Workspace

_PATIENCE_SECONDS = 2.0  # for a new file's refusal; after that its study opens and shows the progress
_SUFFIXES = re.compile(r"(\.[A-Za-z]{2,7}\d?){1,2}$")


def open_path(workspace: Workspace, path: Path, taxonomy: Path | None = None) -> tuple[Study, str]:
    """As ``receive_new``, for a file on this machine."""
    if not is_study_file(path):
        with path.open("rb") as stream:
            return receive_new(workspace, path.name, stream, taxonomy)
    study = workspace.adopt(path)
    if taxonomy:
        setting = partial(preparing.set_taxonomy, path=taxonomy, uploads=study.uploads)
        _raise_if_refused(study.prepare(f"Reading {taxonomy.name}", setting))
    return study, ""


@refusing_in(with_start_option)
def receive_new(
    workspace: Workspace, name: str, stream: IO[bytes], taxonomy: Path | None = None
) -> tuple[Study, str]:
    """Start a study from a file of any kind. Returns it with the step to show; it may still be loading."""
    with tempfile.TemporaryDirectory(dir=workspace.home) as folder:
        arrivals = Uploads(Path(folder), workspace.limits.size_limit)
        upload = arrivals.receive(name, stream)
        path = arrivals.path(upload)
        if is_study_file(path):
            return workspace.adopt(path), ""
        holds_rules = is_rule_file(path)
        if not holds_rules and not preparing.has_rows(preview(path, arrivals.limited())):
            interpret(path, arrivals.limited())  # no option can mend it, so it gets the refusal at once
        workspace.erase_blanks()
        study = workspace.create(_SUFFIXES.sub("", upload.name) or upload.name)
        study.uploads.folder.mkdir()
        path.parent.rename(study.uploads.path(upload).parent)
    reading = _reading(study, "rules" if holds_rules else "baskets", upload)

    def with_taxonomy(contents: Contents, progress: Progress) -> Contents:
        return reading(preparing.set_taxonomy(contents, progress, path=taxonomy), progress)

    try:
        _raise_if_refused(_start(study, upload, with_taxonomy if taxonomy else reading))
    except InputError:
        workspace.delete(study.id)
        workspace.erase(study.id)
        raise
    return study, "rules" if holds_rules else "data"


def receive_into(study: Study, kind: str, name: str, stream: IO[bytes]) -> Job:
    """``kind`` is baskets, taxonomy, rules, or second for baskets to compare with."""
    if kind == "second":
        return comparing.receive_second(study, name, stream)
    upload = study.uploads.receive(name, stream)
    try:
        path = study.uploads.path(upload)
        if is_study_file(path):
            raise InputError(f"{upload.name} is a whole study. Open it from the home page.")
        if kind != "rules" and is_rule_file(path):
            raise InputError(f"{upload.name} holds rules. Import it in the Rules step.")
        return _start(study, upload, _reading(study, kind, upload))
    except InputError:
        study.uploads.discard(upload)
        raise


def _start(study: Study, upload: Upload, reading: Preparation) -> Job:
    """Read an upload, which stays on the disk only if the study will need it again."""

    def read_and_tidy(contents: Contents, progress: Progress) -> Contents:
        needed = []
        try:
            contents = reading(contents, progress)
            progress.check()
            needed = contents.recipe.uploads
            return contents
        finally:
            if upload not in needed:
                study.uploads.discard(upload)

    return study.prepare(f"Reading {upload.name}", read_and_tidy)


def _reading(study: Study, kind: str, upload: Upload) -> Preparation:
    uploads = study.uploads
    if kind == "taxonomy":
        return partial(preparing.set_taxonomy, path=uploads.path(upload), uploads=uploads)
    if kind == "rules":
        return partial(preparing.read_rules, uploads=uploads, upload=upload)
    if kind != "baskets":
        raise InputError("A study takes baskets, a taxonomy or rules.")

    def read_baskets(contents: Contents, progress: Progress) -> Contents:
        earlier = contents.recipe.data
        options = correcting.for_next_file(earlier, uploads, upload) if earlier else ReadOptions()
        return preparing.read_data(contents, progress, uploads=uploads, upload=upload, options=options)

    return read_baskets


def _raise_if_refused(job: Job) -> None:
    job.wait(_PATIENCE_SECONDS)
    if job.problem:
        raise InputError(job.problem)
