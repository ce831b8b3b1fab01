"""Kill the server at random moments while experts save and the analyst mines. Nothing saved may be lost."""

import random
import shutil
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from benchmarks.harness import Figure
from benchmarks.served import Person, Served
from rulee_garvis.engine.mining import MiningSettings, mine
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import to_handle
from rulee_garvis.study.samples import create_sample
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace

_COUNTS, _LENGTH = (5, 8), 4  # the analyst mines at each count in turn


class _Expert:
    """Judges a new rule with each save, so that any save that is lost shows."""

    def __init__(self, name: str, token: str, keys: list[RuleKey]) -> None:
        self.name, self.token, self._keys = name, token, iter(keys)
        self.acknowledged: list[RuleKey] = []
        self.saved = threading.Event()

    def save(self, person: Person) -> None:
        key = next(self._keys)
        person.act("classify", handle=to_handle(key), name="useful", ticked=True)
        self.acknowledged.append(key)
        self.saved.set()


def kill_repeatedly(home: Path, times: int, seed: int = 0) -> Counter[str]:
    """Counts what happened. It raises if the study does not open, or the server declines anything."""
    workspace, chance, tally = Workspace(home), random.Random(seed), Counter[str]()
    study = create_sample(workspace, "groceries")
    study.job.wait()
    minings = [
        mine(study.contents.baskets, MiningSettings(min_count=count, min_confidence=0.1, max_length=_LENGTH))
        for count in _COUNTS
    ]
    whole_sizes = {len(rules) for rules in (study.contents.rules, *minings)}
    keys = [minings[1].rule(row).key for row in range(min(len(minings[1]), 200 * times))]
    experts = [_Expert(*workspace.links.invite(study.id, name), keys) for name in ("Ann", "Ben")]
    for _ in range(times):
        tally["during mining"] += _work_until_killed(Served(home), study.id, experts, chance.uniform(0, 0.4))
        tally["during a save"] += Path(f"{study.file.path}-journal").exists()
        with tempfile.TemporaryDirectory() as folder:  # a copy, so that the next server meets the wreckage
            for path in study.file.path.parent.glob(f"{study.file.path.name}*"):
                shutil.copy(path, folder)
            found = Study(Path(folder) / study.file.path.name)
            tally["torn"] += len(Desk(found).excerpt(Scope("all"))) not in whole_sizes
        for expert in experts:
            tally["lost"] += len(set(expert.acknowledged) - set(Desk(found, expert.name).interesting))
    tally["acknowledged"] = sum(len(expert.acknowledged) for expert in experts)
    return tally


def _work_until_killed(server: Served, study_id: str, experts: list[_Expert], seconds: float) -> bool:
    """Returns whether mining was under way, as far as the analyst knew."""
    mining = threading.Event()

    def mine_at_each_count(analyst: Person) -> None:
        for count in _COUNTS:
            mining.set()
            job = analyst.mine(count, _LENGTH)["job"]
            while job["running"]:
                time.sleep(0.02)
                job = analyst.status()["job"]
            mining.clear()

    with ThreadPoolExecutor(len(experts) + 1) as pool:
        try:
            work = [(expert.save, expert.token) for expert in experts]
            work.append((mine_at_each_count, server.analysts_token))
            people = [(step, Person(server, token, study_id)) for step, token in work]
            experts[0].saved.clear()
            running = [pool.submit(_repeat, *pair) for pair in people]
            experts[0].saved.wait(60)
            time.sleep(seconds)
        finally:
            server.kill()
    for future in running:
        future.result()
    return mining.is_set()


def _repeat(step: Callable[[Person], None], person: Person) -> None:
    with suppress(OSError, HTTPException):  # the server has gone
        try:
            while True:
                step(person)
        except HTTPError as error:
            raise RuntimeError(f"The server answered {error.code}") from error


def run(_data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        tally = kill_repeatedly(Path(home), 200)
    moments = f"{tally['during a save']} kills fell in a save, {tally['during mining']} in mining"
    detail = f"of {tally['acknowledged']:,} acknowledged"
    yield Figure("Judgements lost in 200 kills", tally["lost"], "", at_most=0, detail=detail)
    yield Figure("Rule sets left half saved", tally["torn"], "", at_most=0, detail=moments)
