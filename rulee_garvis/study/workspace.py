"""The folder of studies, and which of them are in memory."""

import re
import secrets
import shutil
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import platformdirs

from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.contents import Recipe
from rulee_garvis.study.file import SUFFIX, StudyFile
from rulee_garvis.study.limits import USUAL_LIMITS, Limits
from rulee_garvis.study.links import Links
from rulee_garvis.study.study import Study, Title
from rulee_garvis.study.uploads import Uploads

IDLE_SECONDS = 15 * 60
_ID = re.compile(r"[\w-][\w .()-]*")  # a file's name, so that a study copied into the folder opens too


@dataclass(frozen=True)
class Listing:
    id: str
    title: Title
    changed: datetime
    problem: str = ""
    is_blank: bool = False  # its first file was refused or cancelled, so there is nothing to go back to


class Workspace:
    def __init__(self, home: Path | None = None, limits: Limits = USUAL_LIMITS) -> None:
        self.limits = limits
        self.home = (
            (home or platformdirs.user_data_path("rulee-garvis", appauthor=False)).expanduser().resolve()
        )
        self._studies, self._deleted = self.home / "studies", self.home / "deleted"
        try:
            for folder in (self._studies, self._deleted):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Studies cannot be kept in {self.home}: {error.strerror}. Set --home."
            ) from None
        self.links = Links(self.home)
        self._open: dict[str, tuple[Study, float]] = {}  # with when each was last asked for
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def listings(self, *, deleted: bool = False) -> list[Listing]:
        """The latest first. A file that cannot be read is listed with the reason."""
        paths = (self._deleted if deleted else self._studies).glob(f"*{SUFFIX}")
        found = [self._listing(path) for path in paths if _ID.fullmatch(path.stem)]
        return sorted(found, key=lambda listing: listing.changed, reverse=True)

    def create(self, name: str) -> Study:
        path = self._new_path()
        Study.create(draft := path.with_suffix(".draft"), name)
        draft.replace(path)
        return self.open(path.stem)

    def adopt(self, source: Path) -> Study:
        """Open a study file from elsewhere, as a copy. One of this workspace's own is simply opened."""
        if source.resolve().parent == self._studies and source.suffix == SUFFIX:
            return self.open(source.stem)
        path = self._new_path()
        Study(source).file.copy_to(draft := path.with_suffix(".draft"))
        draft.replace(path)
        return self.open(path.stem)

    def open(self, study_id: str) -> Study:
        path = self._existing(self._studies, study_id)
        with self._locks[study_id]:
            study, _ = self._open.get(study_id, (None, 0.0))
            if study is None or study.file.changed_elsewhere():
                first_time, study = study is None, Study(path, self.limits)
                if first_time:  # with no undo history, nothing can go back to an earlier file
                    study.uploads.keep_only(study.contents.recipe.uploads)
            self._open[study_id] = study, time.monotonic()
        return study

    def close_idle(self, seconds: float = IDLE_SECONDS) -> None:
        """Let go of the studies that nobody has asked for lately."""
        for study_id in list(self._open):
            with self._locks[study_id]:
                study, last_used = self._open.get(study_id, (None, 0.0))
                if study and not study.busy and time.monotonic() - last_used >= seconds:
                    del self._open[study_id]

    def delete(self, study_id: str) -> None:
        """Move a study to where ``restore`` finds it."""
        path = self._existing(self._studies, study_id)
        with self._locks[study_id]:
            study, _ = self._open.pop(study_id, (None, 0.0))
            if study and study.job:
                study.job.progress.cancel()
                study.job.wait()
            _move(path, self._deleted)

    def restore(self, study_id: str) -> None:
        _move(self._existing(self._deleted, study_id), self._studies)

    def erase(self, study_id: str) -> None:
        """Remove a deleted study for good."""
        path = self._existing(self._deleted, study_id)
        if not (self._studies / path.name).exists():
            self.links.revoke_all(study_id)
        shutil.rmtree(Uploads.beside(path).folder, ignore_errors=True)
        path.unlink()

    def erase_blanks(self) -> None:
        """Remove the studies whose first job has ended, or was cut off, and left nothing."""
        for listing in self.listings():
            study, _ = self._open.get(listing.id, (None, 0.0))
            # Another process may still be reading a recent one's first file.
            is_over = (study and study.job) or datetime.now() - listing.changed > timedelta(days=1)
            if listing.is_blank and is_over:
                self.delete(listing.id)
                self.erase(listing.id)

    def _listing(self, path: Path) -> Listing:
        changed = datetime.fromtimestamp(path.stat().st_mtime)
        study, _ = self._open.get(path.stem, (None, 0.0))
        busy = bool(study and study.busy)
        try:
            with StudyFile(path).reading() as stored:
                title = stored.setting("title", Title)
                if title is None:
                    return Listing(path.stem, Title(path.name), changed)
                is_blank = not busy and _holds_nothing(title, stored.setting("recipe", Recipe))
                return Listing(path.stem, title, changed, is_blank=is_blank)
        except InputError as error:
            return Listing(path.stem, Title(path.name), changed, str(error))

    def _new_path(self) -> Path:
        return self._studies / f"{secrets.token_hex(6)}{SUFFIX}"

    def _existing(self, folder: Path, study_id: str) -> Path:
        path = folder / f"{study_id}{SUFFIX}"
        if not (_ID.fullmatch(study_id) and len(study_id) < 100 and path.is_file()):
            raise InputError("There is no such study here. If it was deleted, restore it from the home page.")
        return path


def _holds_nothing(title: Title, recipe: Recipe | None) -> bool:
    return title == Title(title.name) and recipe in (None, Recipe())


def _move(path: Path, folder: Path) -> None:
    target = folder / path.name
    while target.exists():  # only a file that was copied in by hand can have a twin
        target = target.with_stem(f"{target.stem} (2)")
    StudyFile(path)  # undoes a half-made save while its journal is still beside it
    path.rename(target)
    if (uploads := Uploads.beside(path).folder).exists():
        uploads.rename(Uploads.beside(target).folder)
