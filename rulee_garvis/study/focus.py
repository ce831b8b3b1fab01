"""The focus set as the analyst defined it, and the named ones kept for later."""

from dataclasses import dataclass, field, replace
from typing import Self

from rulee_garvis.engine.errors import InputError
from rulee_garvis.study.filters import Filter, Range, Sql, digest

ALL_KNOWLEDGE = "all"


@dataclass(frozen=True)
class Focus:
    filters: tuple[Filter, ...] = ()
    saved: dict[str, tuple[Filter, ...]] = field(default_factory=dict)
    against: str = ALL_KNOWLEDGE  # what its subjective measures compare with; see ``knowledge.py``

    @property
    def sql(self) -> str:
        return next((condition.text for condition in self.filters if isinstance(condition, Sql)), "")

    def adding(self, *added: Filter) -> Self:
        """A new query replaces the old one, and a new bound the same bound on its measure."""
        kept = [old for old in self.filters if not any(_replaces(new, old) for new in added)]
        return replace(self, filters=(*kept, *added))

    def removing(self, name: str) -> Self:
        return replace(self, filters=tuple(kept for kept in self.filters if digest(kept) != name))

    def cleared(self) -> Self:
        return replace(self, filters=())

    def comparing_with(self, against: str) -> Self:
        return replace(self, against=against)

    def saving_as(self, name: str) -> Self:
        name = " ".join(name.split())
        if not name:
            raise InputError("Give the focus set a name.")
        if self.saved.get(name, self.filters) != self.filters:
            raise InputError(
                f"There is a focus set named “{name}” already. Delete it, or choose another name."
            )
        return replace(self, saved={**self.saved, name: self.filters})

    def using(self, name: str) -> Self:
        if name not in self.saved:
            raise InputError(f"There is no focus set named “{name}” any more.")
        return replace(self, filters=self.saved[name])

    def forgetting(self, name: str) -> Self:
        return replace(self, saved={other: kept for other, kept in self.saved.items() if other != name})


def _replaces(new: Filter, old: Filter) -> bool:
    if isinstance(new, Range) and isinstance(old, Range) and new.measure == old.measure:
        return (old.low is None or new.low is not None) and (old.high is None or new.high is not None)
    return new == old or (isinstance(new, Sql) and isinstance(old, Sql))
