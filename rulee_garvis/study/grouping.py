"""Clusterings of a study's rules, numbered as the screens name them, and kept while those rules stay."""

import hashlib
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from string import ascii_lowercase
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rulee_garvis.engine.arrays import BoolArray, IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.nodes import Node
from rulee_garvis.engine.parcom import MAX_K, Clusters, parcom, parcom_sweep
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.rules import RuleSet
from rulee_garvis.study.memo import Memo

MAX_SHOWN = 8  # as many as have colours that can be told apart
MAX_TOP = 200
MANY_RULES = 50_000  # past this, fewer settings are tried
GONE = "The clusters have changed since this page was drawn. Reload it."
_TRIED_KS = (4, 6, 8, 10, 12, 15, 20, 25, 30, 40)
_TRIED_KS_OF_MANY = (15, 30)
_GOOD_ENOUGH = 0.5  # a merit at which many rules are spared the other similarity
_BEST_ON_A_CARD = 2
_KEPT_MEMBERSHIPS = 12


@dataclass(frozen=True)
class Choice:
    """PAR-COM's settings as the analyst left them. None is chosen to suit the rules."""

    measure: str = "lift"
    algorithm: Literal["pam", "average", "complete", "single"] = "pam"
    similarity: Literal["transactions", "items"] | None = None
    k: Annotated[int, Field(ge=1, le=MAX_K)] | None = None
    h: Annotated[int, Field(ge=1, le=MAX_TOP)] = 15
    m: Annotated[int, Field(ge=1, le=MAX_SHOWN)] = 3


class Profile(NamedTuple):
    """What a cluster is about. Rows are among the study's rules."""

    label: str
    size: int
    medoid: int
    best: IntArray  # its first rules in the ranking, no two of the same items
    n_top: int  # how many of the top h it holds
    commonest: list[tuple[Node, float]]


@dataclass(frozen=True, eq=False)
class Pool:
    """Rules to cluster: a focus set, or one cluster. Its distances serve every choice of settings."""

    rows: IntArray  # among the study's rules, ascending
    rules: RuleSet
    name: str = ""  # of the cluster that it is
    depth: int = 0
    first_look: int = 0  # its clusters' colours start after those of the clusters above it
    groupings: Memo = field(default_factory=partial(Memo, 4), init=False)
    charts: Memo = field(default_factory=partial(Memo, 8), init=False)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.blake2b(self.rows.tobytes() + self.rules.count.tobytes()).digest()

    def places(self, rows: IntArray) -> IntArray:
        """Where each of the study's ``rows`` is in the pool, or -1."""
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, places, -1)

    def grouped(self, choice: Choice, progress: Progress) -> "Grouping":
        return self.groupings.get(choice, lambda: Grouping(self, _cluster(self.rules, choice, progress)))


@dataclass(frozen=True, eq=False)
class Grouping:
    """A pool's clusters, numbered from 1: the shown ones, best first, then the rest, largest first."""

    pool: Pool
    found: Clusters
    suggested: bool = False  # its settings were searched for on these very rules
    _profiles: dict[int, Profile] = field(default_factory=dict, init=False)
    _parts: Memo = field(default_factory=partial(Memo, 1), init=False)

    def __len__(self) -> int:
        return len(self.found)

    @cached_property
    def id(self) -> str:
        """The same for the same rules and settings, also after a restart."""
        settings = repr(self.found.settings).encode()
        return hashlib.blake2b(self.pool.digest + settings, digest_size=8).hexdigest()

    @property
    def shown(self) -> range:
        return range(1, len(self.found.shown) + 1)

    @cached_property
    def numbers(self) -> IntArray:
        """The cluster of each rule in the pool."""
        return self.found.labels.astype(np.int16)

    @property
    def top_rows(self) -> IntArray:
        return self.pool.rows[self.found.top_rows]

    def numbers_at(self, rows: IntArray) -> IntArray:
        """The cluster of each of the study's ``rows``, or 0 outside the pool."""
        places = self.pool.places(rows)
        return np.where(places >= 0, self.numbers[places], 0)

    def rows_of(self, number: int) -> IntArray:
        """A cluster's rows among the study's rules, best first."""
        return self.pool.rows[self.found.rows_of(number)]

    def name(self, number: int) -> str:
        """Cluster 2 splits into 2a and 2b, and 2a into 2a1 and 2a2."""
        laps, letter = divmod(number - 1, len(ascii_lowercase))
        return self.pool.name + (ascii_lowercase[letter] * (laps + 1) if self.pool.depth % 2 else str(number))

    def profile(self, number: int) -> Profile:
        if number not in self._profiles:
            found = self.found
            self._profiles[number] = Profile(
                " · ".join(node.name for node in found.label_items(number)),
                int(found.sizes[number]),
                int(self.pool.rows[found.medoids[number]]),
                self.pool.rows[self._best_unlike(number)],
                int((found.labels[found.top_rows] == number).sum()),
                found.commonest_items(number, 4),
            )
        return self._profiles[number]

    def _best_unlike(self, number: int) -> list[int]:
        first_with: dict[frozenset[int], int] = {}
        rules = self.pool.rules
        for place in map(int, self.found.rows_of(number)):
            first_with.setdefault(frozenset([*rules.lhs[place], *rules.rhs[place]]), place)
            if len(first_with) == _BEST_ON_A_CARD:
                break
        return list(first_with.values())

    def part(self, number: int) -> Pool:
        """A cluster as a pool of its own."""

        def gather() -> Pool:
            places = np.sort(self.found.rows_of(number))
            pool, first_look = self.pool, self.pool.first_look + len(self.shown)
            return Pool(
                pool.rows[places], pool.rules.take(places), self.name(number), pool.depth + 1, first_look
            )

        return self._parts.get(number, gather)


class Board:
    """What has been worked out for one rule set. It lives in that set's cache, and goes with it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.pool: Pool | None = None
        self.passed: BoolArray | None = None  # what the filters let through when the pool was gathered
        self.latest: tuple[Grouping, ...] = ()
        self.unfinished: object = None  # the work last begun, until it succeeds
        # A page may still name a grouping that has been replaced. These hold none of its distances.
        self._memberships = Memo(_KEPT_MEMBERSHIPS)

    @classmethod
    def of(cls, rules: RuleSet) -> "Board":
        board: Board = rules.cache.setdefault("board", cls())
        return board

    def pin(self, groupings: tuple[Grouping, ...]) -> None:
        self.latest = groupings
        for grouping in groupings:
            self._memberships.get(grouping.id, partial(tuple, (grouping.pool.rows, grouping.numbers)))

    def rows_in(self, grouping_id: str, numbers: tuple[int, ...]) -> IntArray:
        """The rows of these clusters of a grouping, or of all its clusters if none is named."""
        membership: tuple[IntArray, IntArray] | None = self._memberships.peek(grouping_id)
        if membership is None:
            raise InputError(GONE)
        rows, number_of_row = membership
        return rows[np.isin(number_of_row, numbers)] if numbers else rows


def _cluster(rules: RuleSet, choice: Choice, progress: Progress) -> Clusters:
    similarities = [choice.similarity] if choice.similarity else ["transactions", "items"]
    similarities = ["items"] if rules.baskets is None else similarities
    ks = [choice.k] if choice.k else _TRIED_KS_OF_MANY if len(rules) > MANY_RULES else _TRIED_KS
    how: dict[str, Any] = {"algorithm": choice.algorithm, "h": choice.h, "m": choice.m, "progress": progress}
    trials = []
    for similarity in similarities:
        sweep = parcom_sweep(rules, measures=[choice.measure], similarity=similarity, ks=ks, **how)
        # A product, so that neither lumping the rules nor scattering the best ones scores well.
        merits = sweep["reduction"] * (sweep["top_coverage"] + sweep["next_coverage"]) / 2
        trials.append((merits.max(), similarity, ks[int(merits.argmax())]))
        if len(rules) > MANY_RULES and merits.max() >= _GOOD_ENOUGH:
            break
    _, similarity, k = max(trials, key=lambda trial: trial[0])
    found = parcom(rules, measure=choice.measure, similarity=similarity, k=k, **how)
    # Nobody asked for this k, so falling short of it needs no apology.
    return found if choice.k else replace(found, settings=replace(found.settings, k=len(found)))
