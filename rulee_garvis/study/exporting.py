"""Writing rules out together with what a reviewer said of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from rulee_garvis.engine import measures
from rulee_garvis.formats.rules import write_rules
from rulee_garvis.study.clustering import export_columns
from rulee_garvis.study.columns import SUBJECTIVE, Excerpt
from rulee_garvis.study.desk import Desk


def write_excerpt(
    desk: Desk,
    excerpt: Excerpt,
    destination: Path | IO[bytes],
    file_format: str | None = None,
    further: Sequence[str] = (),
    every_measure: bool = False,
) -> None:
    """Write the common measures and those in ``further``, then each rule's verdict, note and cluster."""
    chosen = [
        measure for measure in measures.available(desk.rules) if every_measure or measure.group == "common"
    ]
    chosen += map(
        measures.resolve, [*further, *(SUBJECTIVE if every_measure and excerpt.columns.knowledge else ())]
    )
    chosen = list(dict.fromkeys(chosen))
    # These depend on more than the rules written, so they come from the study.
    supplied = [measure.name for measure in chosen if measure.group == "subjective" or measure.compares_rules]
    write_rules(
        excerpt.to_rule_set(),
        destination,
        format=file_format,
        measures=[measure.name for measure in chosen if measure.name not in supplied],
        extra={name: excerpt[name] for name in supplied}
        | _verdicts(desk, excerpt)
        | export_columns(desk, excerpt),
    )


def _verdicts(desk: Desk, excerpt: Excerpt) -> dict[str, Any]:
    columns = {
        name: np.full(len(excerpt), "", object) for name in ("classes", "interesting", "found_by", "note")
    }
    for place, judgement in zip(excerpt.places(list(desk.judgements)), desk.judgements.values(), strict=True):
        if place >= 0:
            columns["note"][place] = judgement.note
        if place >= 0 and judgement.settled:
            columns["classes"][place] = ", ".join(judgement.classes)
            columns["interesting"][place] = "yes" if judgement.interesting else "no"
            columns["found_by"][place] = judgement.origin
    return columns
