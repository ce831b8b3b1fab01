"""Sharing chunks of work among the cores.

Kernels release the GIL and run in plain threads. Numba's own ``parallel=True`` can abort the process
when several server threads call it.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rulee_garvis.engine.progress import Progress

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into slices of at most ``size``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_chunks(
    work: Callable[[Chunk], Result],
    chunks: Sequence[Chunk],
    progress: Progress | None = None,
    stage: str = "",
) -> list[Result]:
    """Return ``work(chunk)`` for each chunk, in order. A cancel or an error drops the chunks not begun."""
    progress = progress or Progress()
    progress.report(stage)
    if len(chunks) <= 1:
        return [work(chunk) for chunk in chunks]
    results: list[Result] = []
    pool = ThreadPoolExecutor(core_count())
    try:
        for result in pool.map(work, chunks):
            results.append(result)
            progress.report(stage, len(results) / len(chunks))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
