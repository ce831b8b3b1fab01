"""Twenty experts classify rules while the analyst mines the same study again and again."""

import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path

import numpy as np

from benchmarks.harness import Figure
from benchmarks.served import Person, Served
from rulee_garvis.engine.rules import RuleKey
from rulee_garvis.study import review
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.judgements import CLASSES, RuleClass, to_handle
from rulee_garvis.study.samples import create_sample
from rulee_garvis.study.scope import Scope
from rulee_garvis.study.study import Study
from rulee_garvis.study.workspace import Workspace

_EXPERTS, _QUEUE = 20, 200
_THINKING_SECONDS = (0.5, 1.5)
_MIN_COUNT, _LENGTH = 500, 6  # on Adult, some hundreds of thousands of rules


@dataclass
class _Record:
    ticked: dict[RuleKey, RuleClass] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    errors: int = 0


def _classify(expert: Person, keys: list[RuleKey], seed: int, deadline: float) -> _Record:
    chance, record = random.Random(seed), _Record()
    for key in keys:
        time.sleep(chance.uniform(*_THINKING_SECONDS))
        if (start := time.monotonic()) > deadline:
            break
        name = chance.choice(CLASSES)
        try:
            expert.act("classify", handle=to_handle(key), name=name, ticked=True)
            record.seconds.append(time.monotonic() - start)
            record.ticked[key] = name
            expert.draw_form(to_handle(key))
        except (OSError, HTTPException, RuntimeError):
            record.errors += 1
    return record


def _mine_until(analyst: Person, deadline: float) -> int:
    runs = 0
    while time.monotonic() < deadline:
        job = analyst.mine(_MIN_COUNT + runs % 2, _LENGTH)["job"]
        while job["running"]:
            time.sleep(0.2)
            job = analyst.status()["job"]
        runs += 1
    return runs


def run(_data: Path, seconds: float = 60) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        study = create_sample(workspace, "adult")
        study.job.wait()
        keys = [rule.key for rule in Desk(study).excerpt(Scope()).sorted_by("lift").rules()][:_QUEUE]
        review.enqueue(Desk(study), Desk(study).loose(keys), "objective")
        tokens = dict(workspace.links.invite(study.id, f"Expert {number}") for number in range(_EXPERTS))
        server = Served(Path(home))
        try:
            analyst = Person(server, server.analysts_token, study.id)
            analyst.status()
            experts = [Person(server, token, study.id) for token in tokens.values()]
            deadline = time.monotonic() + seconds
            with ThreadPoolExecutor(_EXPERTS) as pool:
                working = [
                    pool.submit(_classify, one, keys, seed, deadline) for seed, one in enumerate(experts)
                ]
                runs = _mine_until(analyst, deadline)
            records = dict(zip(tokens, (future.result() for future in working), strict=True))
        finally:
            server.kill()
        found = Study(study.file.path)

    lost = 0
    for name, record in records.items():
        saved = {key: said.classes for key, said in found.ledger.judgements(name).items()}
        lost += sum(saved.get(key) != (ticked,) for key, ticked in record.ticked.items())
    waits = 1000 * np.concatenate([record.seconds for record in records.values()])
    detail = f"median {np.median(waits):.0f} ms, slowest {waits.max():.0f} ms"
    load = f"of {len(waits):,}, during {runs} minings of {found.title.n_rules:,} rules"
    yield Figure("A save, 95th percentile", float(np.percentile(waits, 95)), "ms", at_most=200, detail=detail)
    yield Figure("Judgements lost", lost, "", at_most=0, detail=load)
    yield Figure("Errors", sum(record.errors for record in records.values()), "", at_most=0)
