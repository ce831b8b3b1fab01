"""What every Numba kernel shares: how it is compiled, and the hardware popcount."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile ``function`` at its first call, without the GIL, and keep the machine code on disk.

    Numba's cache watches only the kernel's own file, so a kernel calls only kernels in that file.
    """
    try:
        return cast(Function, njit(nogil=True, cache=True)(function))
    except RuntimeError:  # No folder is writable: compile in each process.
        return cast(Function, njit(nogil=True)(function))


def _popcount(_typing_context: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


popcount: Callable[[Any], int] = intrinsic(_popcount)
