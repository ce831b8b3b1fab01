"""The limits that whoever starts the dashboard can raise. They belong to the machine, never to a study."""

from dataclasses import asdict, dataclass

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.query_limits import MEGABYTES, SECONDS
from rulee_garvis.formats.options import SIZE_LIMIT

_ADVICE = {
    "raise size_limit.": "start RulEE-GARVis with a higher --size-limit.",
    "allow it more seconds.": "start RulEE-GARVis with a higher --query-seconds.",
    "allow it more megabytes.": "start RulEE-GARVis with a higher --query-megabytes.",
}


@dataclass(frozen=True)
class Limits:
    size_limit: int = SIZE_LIMIT  # bytes in a file, after unpacking
    query_seconds: float = SECONDS
    query_megabytes: float = MEGABYTES
    max_queue: int = 2_000

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < 2**63:
                raise InputError(f"{name} takes a number above 0.")


USUAL_LIMITS = Limits()


def with_start_option(message: str) -> str:
    """A refusal that names a limit as Python does, for someone at the dashboard."""
    for advice, instead in _ADVICE.items():
        if message.endswith(advice):
            return message.removesuffix(advice) + instead
    return message
