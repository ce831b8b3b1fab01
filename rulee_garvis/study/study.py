"""One data set, its rules, and all the work done on them."""

import base64
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.study.contents import Contents, load_contents, save_contents
from rulee_garvis.study.file import DamagedError, StudyFile
from rulee_garvis.study.filters import Picked, is_subjective
from rulee_garvis.study.focus import Focus
from rulee_garvis.study.history import History, Step
from rulee_garvis.study.jobs import Job
from rulee_garvis.study.judgements import ANALYST, from_handle
from rulee_garvis.study.ledger import Ledger
from rulee_garvis.study.limits import USUAL_LIMITS, Limits
from rulee_garvis.study.uploads import Uploads

Value = TypeVar("Value")
Preparation = Callable[[Contents, Progress], Contents]


@dataclass(frozen=True)
class Title:
    """What the list of studies shows, kept apart so that listing loads no data."""

    name: str
    n_baskets: int | None = None
    n_rules: int | None = None


class Study:
    """The state that all reviewers share. Every change is on the disk before it is seen in memory."""

    def __init__(self, path: Path, limits: Limits = USUAL_LIMITS) -> None:
        self.file, self.limits = StudyFile(path), limits
        with self.file.reading() as stored:
            stored.check_integrity()
            title = stored.setting("title", Title)
            if title is None:
                raise DamagedError("it has no name")
            self.title = title
            self.contents = load_contents(stored)
            self.focus = stored.setting("focus", Focus) or Focus()
            _check_focus(self.focus)
            self.ledger = Ledger(self.file, stored, limits.max_queue)
        self.uploads = Uploads.beside(path, limits.size_limit)
        self.opening = uuid.uuid4().hex  # tells this copy in memory from an earlier one
        self.job: Job | None = None
        self.histories: defaultdict[str, History] = defaultdict(History)
        self.times_remembered = 0
        self._remembered: dict[str, Any] = {}
        self._lock = threading.RLock()

    @classmethod
    def create(cls, path: Path, name: str) -> Self:
        with StudyFile.create(path).writing() as saving:
            saving.set_setting("title", Title(name))
        return cls(path)

    @property
    def id(self) -> str:
        return self.file.path.stem

    @property
    def name(self) -> str:
        return self.title.name

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.running

    def rename(self, name: str) -> None:
        if not (name := " ".join(name.split())):
            raise InputError("Give the study a name.")
        with self._lock:
            title = replace(self.title, name=name)
            with self.file.writing() as saving:
                saving.set_setting("title", title)
            self.title = title

    def change_focus(self, change: Callable[[Focus], Focus]) -> None:
        """Apply ``change`` to the focus as it is now, so that two tabs' changes both take effect."""
        with self._lock:
            before = self.focus
            if (after := change(before)) != before:
                self._set_focus(after)
                self.histories[ANALYST].record(Step("the change of focus", lambda: self._set_focus(before)))

    def recall(self, name: str, shape: type[Value]) -> Value | None:
        """A step's own settings, as ``remember`` left them."""
        if name not in self._remembered:
            with self.file.reading() as stored:
                self._remembered.setdefault(name, stored.setting(f"step.{name}", shape))
        value: Value | None = self._remembered[name]
        return value

    def remember(self, name: str, value: object | None) -> None:
        with self._lock:
            with self.file.writing() as saving:
                saving.set_setting(f"step.{name}", value)
            self._remembered[name] = value
            self.times_remembered += 1

    def start(self, title: str, work: Callable[[Progress], object]) -> Job:
        with self._lock:
            self._require_idle()
            self.job = Job(title, work)
            return self.job

    def prepare(self, title: str, preparation: Preparation) -> Job:
        """Start a job that makes new data or rules. The queue, judgements and focus stay."""

        def work(progress: Progress) -> None:
            before = self.contents
            after = preparation(before, progress).following(before)
            progress.report("Saving", 1.0)
            self._set_contents(after)
            if before.baskets is not None or before.rules is not None:
                self.histories[ANALYST].record(Step(title.lower(), lambda: self._restore(before), heavy=True))

        return self.start(title, work)

    def _restore(self, contents: Contents) -> None:
        with self._lock:
            self._require_idle()
            self._set_contents(contents)

    def _require_idle(self) -> None:
        if self.job and self.job.running:
            raise InputError(f"{self.job.title} is still under way. Wait for it, or cancel it.")

    def _set_focus(self, focus: Focus) -> None:
        with self._lock:
            with self.file.writing() as saving:
                saving.set_setting("focus", focus)
            self.focus = focus

    def _set_contents(self, contents: Contents) -> None:
        sizes = (None if part is None else len(part) for part in (contents.baskets, contents.rules))
        with self._lock:
            title = Title(self.name, *sizes)
            with self.file.writing() as saving:
                save_contents(saving, contents, self.contents)
                saving.set_setting("title", title)
            self.contents, self.title = contents, title


def _check_focus(focus: Focus) -> None:
    """Try the parts that are stored as plain text, or every page of the study would fail on them."""
    try:
        if focus.against.startswith("rule:"):
            from_handle(focus.against.removeprefix("rule:"))
        for filters in (focus.filters, *focus.saved.values()):
            for condition in filters:
                is_subjective(condition)
                if isinstance(condition, Picked) and len(base64.b64decode(condition.fingerprints)) % 8:
                    raise ValueError("a fingerprint is cut short")
    except ValueError as error:
        raise DamagedError("its focus set is malformed") from error
