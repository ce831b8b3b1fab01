"""The Clusters step: PAR-COM on the analyst's focus set, and what is done with its clusters.

The study keeps a ``Plan``. Clusters follow from the plan and the focus set, so they are not stored.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from rulee_garvis.engine.arrays import IntArray
from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.parcom import map_layout, parcom_suggest, parcom_sweep, varied_rules
from rulee_garvis.engine.progress import Progress
from rulee_garvis.study import review
from rulee_garvis.study.columns import Excerpt
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.filters import Picked
from rulee_garvis.study.grouping import GONE, Board, Choice, Grouping, Pool
from rulee_garvis.study.jobs import Job

SUGGESTED_RULES = 12
BEST_RULES = 5
_STEP = "clusters"
_QUICK_RULES = 10_000
_QUICK_COMPARISONS = 3e12  # pairs of rules times baskets
_CHARTED_KS = (*range(2, 41), 45, 50, 55, 60)
_CHARTED_KS_OF_MANY = (4, 6, 8, 10, 12, 15, 20, 25, 30, 40)

Chart = Literal["map", "sweep"]
Part = Literal["clusters"] | Chart
_TITLES: dict[Part, str] = {"clusters": "Clustering", "map": "Laying out the map", "sweep": "Trying each k"}


@dataclass(frozen=True)
class Split:
    grouping: str  # the id of the grouping that it was made in; in any other it lapses
    number: int
    choice: Choice


@dataclass(frozen=True)
class Plan:
    choice: Choice = field(default_factory=Choice)
    splits: tuple[Split, ...] = ()


class Trail(NamedTuple):
    """The focus set's grouping, then that of each cluster split in turn, as far as they are worked out."""

    groupings: tuple[Grouping, ...]
    plan: Plan  # without its lapsed splits, or those past the first that is not worked out

    @property
    def choice(self) -> Choice:
        return self.plan.splits[-1].choice if self.plan.splits else self.plan.choice

    @property
    def current(self) -> Grouping | None:
        """The grouping on the screen, once it is worked out."""
        return self.groupings[-1] if len(self.groupings) > len(self.plan.splits) else None


def trail(desk: Desk, progress: Progress | None = None) -> Trail:
    """What is ready. With ``progress``, what is missing is worked out first."""
    plan = desk.study.recall(_STEP, Plan) or Plan()
    pool, choice = _focus_pool(desk, gather=progress is not None), plan.choice
    groupings: list[Grouping] = []
    splits: list[Split] = []
    while pool and (grouping := pool.grouped(choice, progress) if progress else pool.groupings.peek(choice)):
        groupings.append(grouping)
        split = next(iter(plan.splits[len(splits) :]), None)
        if not split or split.grouping != grouping.id or not 1 <= split.number <= len(grouping):
            break
        splits.append(split)
        pool, choice = grouping.part(split.number), split.choice
    if groupings:
        Board.of(desk.rules).pin(tuple(groupings))
    return Trail(tuple(groupings), replace(plan, splits=tuple(splits)))


def _focus_pool(desk: Desk, *, gather: bool) -> Pool | None:
    """New filters make a new pool. Judging does not, so that clusters hold still while they are read."""
    desk, board = _analysts(desk), Board.of(desk.rules)
    with board.lock:
        if board.pool and board.passed is not None and np.array_equal(board.passed, desk.filtered.passed):
            return board.pool
        rows = np.flatnonzero(desk.in_focus)
        if not board.pool or not np.array_equal(board.pool.rows, rows):
            if not gather or not len(rows):
                return None
            board.pool = Pool(rows, desk.rules.take(rows))
        board.passed = desk.filtered.passed
        return board.pool


def _analysts(desk: Desk) -> Desk:
    if desk.is_analyst:
        return desk
    analysts = Desk(desk.study)
    analysts.contents = desk.contents
    return analysts


def drift(desk: Desk, grouping: Grouping) -> tuple[int, int]:
    """How many rules judging has taken out of the focus set, and brought back, since it was grouped."""
    staying = int(desk.in_focus[grouping.pool.rows].sum())
    return len(grouping.pool.rows) - staying, int(desk.in_focus.sum()) - staying


def start_afresh(desk: Desk) -> Job:
    """Cluster the focus set as judging has left it."""
    Board.of(desk.rules).passed = None
    return work_out(desk, "clusters")


def named(desk: Desk, grouping_id: str) -> Grouping:
    """The grouping on the screen, provided that it is the one which the browser named."""
    current = trail(desk).current
    if not current or current.id != grouping_id:
        raise InputError(GONE)
    return current


# Work


def chart(grouping: Grouping, name: Chart, progress: Progress | None = None) -> Any:
    """The map's places, or the sweep's frame. Without ``progress``, None unless it is ready."""
    rules, settings, charts = grouping.pool.rules, grouping.found.settings, grouping.pool.charts
    how: dict[str, Any] = {"similarity": settings.similarity, "progress": progress}
    key: tuple[Chart, str]
    work: Callable[[], Any]
    if name == "map":
        key, work = (name, settings.similarity), partial(map_layout, rules, **how)
    else:
        charted = _CHARTED_KS_OF_MANY if len(rules) > _QUICK_RULES else _CHARTED_KS
        ks = sorted({settings.k, *(k for k in charted if k <= grouping.found.n_itemsets)})
        how |= {"measures": [settings.measure], "algorithm": settings.algorithm, "h": settings.h}
        key = (name, repr((replace(settings, k=1), ks)))
        work = partial(parcom_sweep, rules, ks=ks, m=settings.m, **how)
    return charts.get(key, work) if progress else charts.peek(key)


def work_out(desk: Desk, part: Part) -> Job:
    board = Board.of(desk.rules)

    def work(progress: Progress) -> None:
        grouping = trail(desk, progress).current
        if grouping and part != "clusters":
            chart(grouping, part, progress)
        board.unfinished = None

    if desk.study.recall(_STEP, Plan) is None:  # From now on, exports wait for the clusters.
        desk.study.remember(_STEP, Plan())
    board.unfinished = _request(desk, part)
    return desk.study.start(_TITLES[part], work)


def was_stopped(desk: Desk, part: Part) -> bool:
    """Whether this very work was cancelled or refused, and so should not begin again unasked."""
    return not desk.study.busy and Board.of(desk.rules).unfinished == _request(desk, part)


def _request(desk: Desk, part: Part) -> object:
    return part, desk.focus.filters, desk.study.recall(_STEP, Plan)


# Settings


def choose(desk: Desk, **changes: Any) -> None:
    """Change the settings of the grouping on the screen."""
    now = trail(desk)
    _save_choice(desk, now.plan, TypeAdapter(Choice).validate_python(vars(now.choice) | changes))


def _save_choice(desk: Desk, plan: Plan, choice: Choice) -> None:
    if plan.splits:
        plan = replace(plan, splits=(*plan.splits[:-1], replace(plan.splits[-1], choice=choice)))
    desk.study.remember(_STEP, plan if plan.splits else Plan(choice))


def suggest_settings(desk: Desk) -> Job:
    def work(progress: Progress) -> None:
        now = trail(desk, progress)
        if not now.groupings:
            raise InputError("No rules are in focus. Remove or relax a filter.")
        pool, choice = now.groupings[-1].pool, now.choice
        found = parcom_suggest(pool.rules, measure=choice.measure, h=choice.h, m=choice.m, progress=progress)
        settled: dict[str, Any] = {
            name: getattr(found.settings, name) for name in ("algorithm", "similarity", "k")
        }
        choice = replace(choice, **settled)
        pool.groupings.get(choice, lambda: Grouping(pool, found, suggested=True))
        _save_choice(desk, now.plan, choice)

    return desk.study.start("Suggesting settings", work)


def split(desk: Desk, grouping: Grouping, number: int) -> None:
    if grouping.profile(number).size < 2:
        raise InputError("This cluster has one rule, so it cannot be split.")
    now = trail(desk)
    deeper = Split(grouping.id, number, replace(now.choice, k=None))
    desk.study.remember(_STEP, replace(now.plan, splits=(*now.plan.splits, deeper)))


def go_up(desk: Desk, depth: int) -> None:
    """Keep the first ``depth`` splits."""
    plan = trail(desk).plan
    desk.study.remember(_STEP, replace(plan, splits=plan.splits[:depth]))


# What is done with clusters


def make_focus(desk: Desk, grouping: Grouping, number: int) -> None:
    label = f"cluster {grouping.name(number)}: {grouping.profile(number).label}"
    picked = Picked.of(label, desk.rules.fingerprints[grouping.rows_of(number)])
    desk.study.change_focus(lambda focus: focus.adding(picked))


def queue_best(desk: Desk, grouping: Grouping, number: int, progress: Progress | None = None) -> int:
    """Queue a cluster's best rules that are not redundant, first those that improve on every shorter rule."""
    columns, rows = desk.columns(), grouping.rows_of(number)
    rows = rows[~np.isin(rows, _spent_rows(desk)) & ~(columns["redundant"][rows] > 0)]
    if not len(rows):
        raise InputError(
            "Every rule of this cluster is queued, judged or redundant. Open it to pick one yourself."
        )
    rows = rows[np.argsort(columns["improvement"][rows] <= 0, kind="stable")]
    if progress:
        progress.check()
    return review.enqueue(desk, Excerpt(columns, rows[:BEST_RULES]), "cluster")


def queue_varied(desk: Desk, grouping: Grouping, progress: Progress | None = None) -> int:
    """Queue strong rules of the shown clusters that differ from each other."""
    spent = grouping.pool.places(_spent_rows(desk))
    places = varied_rules(grouping.found, SUGGESTED_RULES, skip=spent[spent >= 0], progress=progress)
    if not len(places):
        raise InputError(
            "Every rule of these clusters is queued or judged. Show more clusters, or widen the focus."
        )
    return review.enqueue(desk, Excerpt(desk.columns(), grouping.pool.rows[places]), "cluster")


def _spent_rows(desk: Desk) -> IntArray:
    return np.concatenate([desk.rules.find([*desk.queue, *desk.judged]), np.flatnonzero(desk.removed)])


def fared(desk: Desk, grouping: Grouping) -> dict[int, Counter[str]]:
    """For each cluster, its rules that are "waiting", "judged", "interesting" and of each class."""
    outcomes: dict[Any, list[str]] = {key: ["waiting"] for key in desk.waiting}
    for key in desk.judged:
        judgement = desk.judgements[key]
        outcomes[key] = ["judged", *judgement.classes, *["interesting"] * judgement.interesting]
    counts: dict[int, Counter[str]] = {number: Counter() for number in range(len(grouping) + 1)}
    numbers = grouping.numbers_at(desk.rules.find(list(outcomes)))
    for number, outcome in zip(numbers.tolist(), outcomes.values(), strict=True):
        counts[number].update(outcome)
    del counts[0]
    return counts


# Clusters in other steps


def known(desk: Desk, *, patient: bool = False) -> tuple[Grouping, ...]:
    """The groupings that colour and label rules outside the Clusters step. There may be none.

    While the focus set only narrows, as when a cluster becomes the focus, rules keep their clusters.
    Otherwise they are worked out now, if that is quick or the caller is ``patient``.
    """
    if ready := trail(desk).groupings:
        return ready
    latest, rows = Board.of(desk.rules).latest, np.flatnonzero(_analysts(desk).in_focus)
    if latest and (latest[0].pool.places(rows) >= 0).all():
        return latest
    comparisons = len(rows) ** 2 * (len(desk.rules.baskets) if desk.rules.baskets else 1)
    if not patient and (len(rows) > _QUICK_RULES or comparisons > _QUICK_COMPARISONS):
        return ()
    try:
        return trail(desk, Progress()).groupings
    except InputError:  # The measure ranks nothing, which the Clusters step explains.
        return ()


def study_rows(excerpt: Excerpt) -> IntArray:
    """Each rule's row among the study's rules, or -1."""
    among = excerpt.columns.among
    return among.rows[excerpt.rows] if among else excerpt.rows


def export_columns(desk: Desk, excerpt: Excerpt) -> dict[str, Any]:
    """Each rule's cluster, empty outside the focus set, and its sub-cluster while one is split."""
    rows = study_rows(excerpt)
    groupings = known(desk, patient=desk.study.recall(_STEP, Plan) is not None)
    columns = {"cluster": np.full(len(rows), "", object)}
    for grouping in groupings:
        names = np.array(["", *map(grouping.name, range(1, len(grouping) + 1))], object)
        column = columns.setdefault(
            "subcluster" if grouping.pool.depth else "cluster", np.full(len(rows), "", object)
        )
        numbers = grouping.numbers_at(rows)
        column[numbers > 0] = names[numbers[numbers > 0]]
    return columns
