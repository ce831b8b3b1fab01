"""Testing many pairs of shares at once."""

import numpy as np

from rulee_garvis.engine.arrays import FloatArray, IntArray
from rulee_garvis.engine.compiled import kernel
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.threads import map_chunks, spans

CHUNK_ROWS = 20_000
TIE = 1 + 1e-9  # tables as likely as the observed one count, whichever way they were rounded
NEGLIGIBLE = 1e-13  # a table this much less likely than the observed one adds nothing
TINY = 1e-290  # a p-value below this is 0


def fisher_two_sided(
    hits: IntArray,
    trials: IntArray,
    other_hits: IntArray,
    other_trials: IntArray,
    progress: Progress | None = None,
) -> FloatArray:
    """Fisher's exact test that ``hits / trials`` equals ``other_hits / other_trials``, row by row."""
    tables = np.stack([hits, trials, other_hits, other_trials], axis=1).astype(np.int64)
    p_values = np.empty(len(tables))
    chunks = spans(len(tables), CHUNK_ROWS)
    map_chunks(lambda span: _fisher(tables[span], p_values[span]), chunks, progress, "Testing the changes")
    return p_values


def holm(p_values: FloatArray) -> FloatArray:
    """Holm's correction: those at or below 0.05 hold a false alarm in at most one run of 20."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


@kernel
def _fisher(tables: IntArray, p_values: FloatArray) -> None:
    """Walk outwards from the likeliest table with these margins, each weight a ratio times the last."""
    for row in range(len(tables)):
        hits, trials, other_trials = tables[row, 0], tables[row, 1], tables[row, 3]
        all_hits = hits + tables[row, 2]
        mode = (trials + 1) * (all_hits + 1) // (trials + other_trials + 2)
        # Swapping hits for misses turns a walk down into a walk up. The observed table's way goes first.
        downwards = hits < mode
        observed = 1.0 if hits == mode else 0.0
        total, as_rare = 1.0, observed
        for _ in range(2):
            drawn = trials + other_trials - all_hits if downwards else all_hits
            at, target = (trials - mode, trials - hits) if downwards else (mode, hits)
            weight = 1.0
            while weight > TINY and weight > observed * NEGLIGIBLE:
                passed = weight
                weight *= (trials - at) * float(drawn - at) / ((at + 1.0) * (other_trials - drawn + at + 1))
                at += 1
                total += weight
                if at == target:
                    observed = weight
                    if passed <= observed * TIE:  # it ties with the mode
                        as_rare += passed
                if weight <= observed * TIE:
                    as_rare += weight
            downwards = not downwards
        p_values[row] = min(as_rare / total, 1.0)
