"""How long work reports on itself, and how it is stopped."""

import threading
from collections.abc import Callable

from rulee_garvis.engine.errors import CancelledError


class Progress:
    """Shared between the thread that works and the one that watches or cancels it."""

    def __init__(self, on_report: Callable[[str, float], None] | None = None) -> None:
        self.stage = ""
        self.share = 0.0
        self._on_report = on_report
        self._cancelled = threading.Event()

    def report(self, stage: str, share: float = 0.0) -> None:
        """Say what is being done and what share of it is finished. Raises once cancelled."""
        self.check()
        self.stage, self.share = stage, share
        if self._on_report:
            self._on_report(stage, share)

    def check(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def cancel(self) -> None:
        self._cancelled.set()
