"""What reading a file has to tell the user."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice


@dataclass
class Findings:
    notes: list[str] = field(default_factory=list)  # what was dropped or merged
    doubts: list[str] = field(default_factory=list)  # unsure guesses, each with the option that settles it

    def count(self, what: str, number: int, examples: Iterable[str] = ()) -> None:
        """Note "Empty rows skipped: 3.", unless there were none."""
        if number:
            shown = some(examples)
            self.notes.append(f"{what}: {number:,}{f' ({shown})' if shown else ''}.")


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, quoted."""
    first = list(islice(names, limit + 1))
    shown = [repr(name if len(name) <= 60 else name[:59] + "…") for name in first[:limit]]
    return ", ".join(shown + ["…"] * (len(first) > limit))
