"""What one reviewer can undo."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.rules import RuleKey

_DEPTH = 200


@dataclass(frozen=True, eq=False)
class Step:
    label: str  # completes "Undo …"
    revert: Callable[[], object]  # any text that it returns becomes the ``remark``
    about: RuleKey | None = None
    heavy: bool = False  # it holds a whole data or rule set, so only the latest such step is kept
    remark: str = ""


class History:
    def __init__(self) -> None:
        self._steps: deque[Step] = deque(maxlen=_DEPTH)

    @property
    def next_label(self) -> str:
        return next((step.label for step in reversed(self._steps.copy())), "")

    def record(self, step: Step) -> None:
        if step.heavy:
            self._steps = deque((kept for kept in self._steps.copy() if not kept.heavy), _DEPTH)
        self._steps.append(step)

    def undo(self) -> Step:
        try:
            step = self._steps.pop()
        except IndexError:
            raise InputError("There is nothing to undo.") from None
        try:
            outcome = step.revert()
        except Exception:
            self._steps.append(step)
            raise
        return replace(step, remark=outcome) if isinstance(outcome, str) else step
