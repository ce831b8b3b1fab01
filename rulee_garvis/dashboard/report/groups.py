"""Whether the interesting rules hold in each month, or each store."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from rulee_garvis.dashboard.figures.evidence import VERDICT_LOOKS
from rulee_garvis.dashboard.palette import Look
from rulee_garvis.engine.evidence.compare import MAX_CELLS, Comparison
from rulee_garvis.study import comparing
from rulee_garvis.study.findings import Findings

_MAX_GROUPS = 14  # two lines of a printed page


class Cell(NamedTuple):
    group: str
    look: Look
    hits: int
    out_of: int


@dataclass(frozen=True)
class Groups:
    by: str
    compared: dict[str, Comparison]

    @classmethod
    def of(cls, findings: Findings) -> Self | None:
        """Split the way that Compare first shows, if the baskets can be."""
        desk, by = findings.desk, comparing.usual_grouping(findings.desk)
        if (
            not by
            or not 0 < len(findings.interesting) * len(comparing.grouping(desk, by).labels) <= MAX_CELLS
        ):
            return None
        return cls(by, comparing.in_each_group(desk, findings.interesting, by))

    def summary(self, place: int) -> str:
        capped = f" The largest {_MAX_GROUPS} of {len(self.compared):,} groups are shown."
        return comparing.verdicts_in_words(self.compared, place) + capped * (len(self.compared) > _MAX_GROUPS)

    def cells(self, place: int) -> list[Cell]:
        return [
            Cell(
                label,
                VERDICT_LOOKS[str(found.verdicts[place])],
                int(found.after.count[place]),
                int(found.after.lhs_count[place]),
            )
            for label, found in comparing.largest_groups(self.compared, _MAX_GROUPS).items()
        ]

    @property
    def looks(self) -> list[Look]:
        """Of the verdicts that occur."""
        return [
            look
            for name, look in VERDICT_LOOKS.items()
            if any(name in found.verdicts for found in self.compared.values())
        ]
