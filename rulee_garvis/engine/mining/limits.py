"""Counting what the threads have found, so that a search stops as soon as it is too large."""

import threading

import numpy as np

from rulee_garvis.engine.arrays import IntArray


class LimitError(Exception):
    """The search found more ``what`` ("rules" or "itemsets") than it may."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.what = what


class Allowance:
    """How many more rules or itemsets may be found, by all threads together."""

    def __init__(self, what: str, limit: int) -> None:
        self._what, self._left, self._lock = what, limit, threading.Lock()

    def spend(self, found: int) -> None:
        with self._lock:
            self._left -= found
            if self._left < 0:
                raise LimitError(self._what)


def enlarged(table: IntArray, used: int, rows: int) -> IntArray:
    """A table of ``rows`` rows that starts with the first ``used`` of ``table``."""
    larger = np.empty((rows, *table.shape[1:]), table.dtype)
    larger[:used] = table[:used]
    return larger
