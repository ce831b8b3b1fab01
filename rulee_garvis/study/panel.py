"""Several reviewers' judgements in one file."""

from collections.abc import Sequence
from typing import IO

import numpy as np

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.rules import write_rules
from rulee_garvis.study.desk import Desk


def write_judgements(desk: Desk, reviewers: Sequence[str], destination: IO[bytes], file_format: str) -> None:
    """A row for each rule and each of ``reviewers`` who judged it or left a note on it."""
    rows = [
        (name, judgement)
        for name in reviewers
        for judgement in desk.study.ledger.judgements(name).values()
        if judgement.settled or judgement.note
    ]
    if not rows:
        raise InputError("There are no judgements to export yet.")
    rows.sort(key=lambda row: row[1].rule.key)
    columns = {
        "reviewer": [name for name, _ in rows],
        "classes": [", ".join(said.classes) for _, said in rows],
        "interesting": ["yes" if said.interesting else "no" if said.settled else "" for _, said in rows],
        "found_by": [said.origin for _, said in rows],
        "note": [said.note for _, said in rows],
    }
    write_rules(
        desk.loose([said.rule.key for _, said in rows]).to_rule_set(),
        destination,
        format=file_format,
        extra={name: np.array(cells, object) for name, cells in columns.items()},
    )
