"""The review queue and everyone's judgements and beliefs: the part of a study that cannot be recomputed."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study.file import DamagedError, StudyFile, Transaction, from_json, to_json
from rulee_garvis.study.judgements import ANALYST, Belief, Judgement, QueueEntry, Sides


class Ledger:
    """Each change reaches the disk before memory, and replaces a mapping whole, so readers need no lock."""

    def __init__(self, file: StudyFile, stored: Transaction, max_queue: int) -> None:
        self._file, self._max_queue = file, max_queue
        self._lock = threading.Lock()
        self.revision = 0
        entries = stored.execute("SELECT json FROM queue ORDER BY position")
        queue = (from_json(QueueEntry, text) for (text,) in entries)
        self.queue: Mapping[RuleKey, QueueEntry] = {entry.rule.key: entry for entry in queue}

        self._judgements: dict[str, dict[RuleKey, Judgement]] = {}
        for reviewer, text in stored.execute(
            "SELECT CAST(reviewer AS TEXT), json FROM judgement ORDER BY id"
        ):
            judgement = from_json(Judgement, text)
            self._judgements.setdefault(reviewer, {})[judgement.rule.key] = judgement
        self._beliefs: dict[str, dict[int, Belief]] = {}
        for number, reviewer, text in stored.execute("SELECT id, CAST(reviewer AS TEXT), json FROM belief"):
            self._beliefs.setdefault(reviewer, {})[number] = from_json(Belief, text)
        rules = [*self.queue, *(key for judged in self._judgements.values() for key in judged)]
        if not all(lhs and rhs and len({*lhs, *rhs}) == len(lhs) + len(rhs) for lhs, rhs in rules):
            raise DamagedError("it speaks of a rule that cannot be")
        # Like undo, which it serves, this lasts only while the study is in memory.
        self._asked_for_by: defaultdict[RuleKey, set[str]] = defaultdict(set)

    @property
    def reviewers(self) -> list[str]:
        return sorted(self._judgements)

    def judgements(self, reviewer: str) -> Mapping[RuleKey, Judgement]:
        return self._judgements.get(reviewer, {})

    def beliefs(self, reviewer: str) -> Mapping[int, Belief]:
        return self._beliefs.get(reviewer, {})

    def recorded(self, key: RuleKey) -> Sides | None:
        """A rule as it was named when it was queued or judged."""
        judged = (judgements[key] for judgements in self._judgements.values() if key in judgements)
        record = self.queue.get(key) or next(judged, None)
        return record.rule if record else None

    def check_queue_size(self, size: int) -> None:
        if size > self._max_queue:
            raise InputError(
                f"That would make a queue of {size:,} rules, and it holds {self._max_queue:,}. "
                "Brush a smaller area, or tick the rules that you want."
            )

    def enqueue(self, entries: Iterable[QueueEntry], reviewer: str = ANALYST) -> list[QueueEntry]:
        """Add the rules that are not queued yet, and return those."""
        with self._lock:
            asked_for = {entry.rule.key: entry for entry in entries}
            fresh = {key: entry for key, entry in asked_for.items() if key not in self.queue}
            self.check_queue_size(len(self.queue) + len(fresh))
            self._set_queue({**self.queue, **fresh})
            for key in asked_for:
                self._asked_for_by[key].add(reviewer)
        return list(fresh.values())

    def withdraw(self, keys: Iterable[RuleKey], reviewer: str) -> int:
        """Take back rules that ``reviewer`` queued. Returns how many stay because others want them."""
        with self._lock:
            others = [judged for name, judged in self._judgements.items() if name != reviewer]
            queued = {key for key in keys if key in self.queue}
            unwanted = {
                key
                for key in queued
                if self._asked_for_by[key] <= {reviewer} and not any(key in judged for judged in others)
            }
            self._set_queue({key: entry for key, entry in self.queue.items() if key not in unwanted})
            for key in queued:
                self._asked_for_by[key].discard(reviewer)
        return len(queued - unwanted)

    def dequeue(self, keys: Iterable[RuleKey]) -> list[QueueEntry]:
        """Take rules off the queue, and return their entries. Their judgements stay."""
        with self._lock:
            kept = dict(self.queue)
            removed = [kept.pop(key) for key in keys if key in kept]
            self._set_queue(kept)
        return removed

    def amend(
        self, reviewer: str, blank: Judgement, change: Callable[[Judgement], Judgement]
    ) -> tuple[Judgement, Judgement]:
        """Apply ``change`` to the judgement now in force, or to ``blank``. Returns it before and after.

        Changes name one field each, so two tabs that edit the same rule both take effect.
        """
        with self._lock:
            before = self.judgements(reviewer).get(blank.rule.key, blank)
            after = change(before)
            if after != before:
                self._append("judgement", reviewer, after)
                mine = {**self.judgements(reviewer), after.rule.key: after}
                self._judgements = {**self._judgements, reviewer: mine}
                self.revision += 1
        return before, after

    def believe(self, reviewer: str, belief: Belief) -> int:
        with self._lock:
            if belief in self.beliefs(reviewer).values():
                raise InputError("You have stated that belief already.")
            number = self._append("belief", reviewer, belief)
            self._beliefs[reviewer] = {**self.beliefs(reviewer), number: belief}
            self.revision += 1
        return number

    def retract(self, reviewer: str, number: int) -> Belief | None:
        with self._lock:
            kept = dict(self.beliefs(reviewer))
            if belief := kept.pop(number, None):
                with self._file.writing() as saving:
                    saving.execute("DELETE FROM belief WHERE id = ?", (number,))
                self._beliefs[reviewer] = kept
                self.revision += 1
        return belief

    def _append(self, table: str, reviewer: str, record: object) -> int:
        row = (reviewer, datetime.now(UTC).isoformat(timespec="seconds"), to_json(record))
        with self._file.writing() as saving:
            return saving.append(table, *row)

    def _set_queue(self, queue: dict[RuleKey, QueueEntry]) -> None:
        with self._file.writing() as saving:
            saving.execute("DELETE FROM queue")
            for entry in queue.values():
                saving.append("queue", to_json(entry))
        self.queue = queue
        self.revision += 1
