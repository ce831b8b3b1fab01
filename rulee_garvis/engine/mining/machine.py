"""What the miner's kernels need beyond ``engine.compiled``.

Numba's cache does not see a change here: clear it after one.
"""

from typing import Any, cast

from numba.extending import register_jitable
from numpy import uint64

from rulee_garvis.engine.compiled import Function, popcount

VECTOR_WORDS = 8  # the widest vector, and a cache line: bitsets that start and end on one are faster


def step(function: Function) -> Function:
    """A part of a kernel that makes no arrays, and so can skip counting references to them.

    The counts are atomic, so threads that share an array would take turns at every call.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True)(function))


@step
def lowest_bit(word: Any) -> int:
    return popcount(~uint64(word) & (uint64(word) - uint64(1)))
