"""The errors that callers are expected to handle."""

import difflib
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """Something that the user can put right. The message names the cause and the remedy."""


class CancelledError(Exception):
    """The work stopped because its ``Progress`` was cancelled."""


def require_known(options: Iterable[str], known: Collection[str], purpose: str) -> None:
    for name in options:
        if name not in known:
            near = difflib.get_close_matches(name, known) or known
            raise InputError(f"There is no option {name!r} for {purpose}. Try {', '.join(near)}.")
