"""Long work on a study, run in a thread so that the screen can watch and cancel it."""

import logging
import threading
import uuid
from collections.abc import Callable

from rulee_garvis.engine.errors import CancelledError, InputError
from rulee_garvis.engine.progress import Progress
from rulee_garvis.study.file import NotSavedError

_log = logging.getLogger(__name__)


class Job:
    """``work`` saves its result as its last step, so a job that fails or is cancelled changes nothing."""

    def __init__(self, title: str, work: Callable[[Progress], object]) -> None:
        self.id = uuid.uuid4().hex
        self.title = title
        self.progress = Progress()
        self.problem = ""
        self.cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), name=title, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            work(self.progress)
        except CancelledError:
            self.cancelled = True
        except InputError as error:
            self.problem = str(error)
        except (NotSavedError, OSError) as error:
            self.problem = f"Not saved: {error}. The study is as it was."
        except MemoryError:
            self.problem = "This machine ran out of memory. The study is as it was: ask for less."
        except Exception:
            _log.exception("%s failed", self.title)
            self.problem = "That failed because of a fault in RulEE-GARVis; the terminal has the details."
