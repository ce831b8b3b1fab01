"""What every Numba kernel shares: how it is compiled, and the hardware's own instructions."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, register_jitable
from numpy import uint64

Function = TypeVar("Function", bound=Callable[..., Any])
READ, KEEP_CLOSE, DATA = 0, 3, 1  # the arguments of ``llvm.prefetch``
LOOKAHEAD = 12  # baskets that lie far apart are each asked for this many baskets early
VECTOR_WORDS = 8  # the widest vector, and a cache line: bitsets that start and end on one are faster


def kernel(function: Function) -> Function:
    """Compile ``function`` at its first call, without the GIL, and keep the machine code on disk.

    Numba's cache watches only the kernel's own file, so a kernel calls only kernels in that file.
    """
    try:
        return cast(Function, njit(nogil=True, cache=True)(function))
    except RuntimeError:  # No folder is writable: compile in each process.
        return cast(Function, njit(nogil=True)(function))


def step(function: Function) -> Function:
    """A part of a kernel that makes no arrays, and so can skip counting references to them.

    The counts are atomic, so threads that share an array would take turns at every call.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True)(function))


def _popcount(_typing_context: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


popcount: Callable[[Any], int] = intrinsic(_popcount)


@step
def lowest_bit(word: Any) -> int:
    return popcount(~uint64(word) & (uint64(word) - uint64(1)))


def _prefetch(_typing_context: Any, array: Any, _place: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        byte_pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte_pointer)
        shape = ir.FunctionType(ir.VoidType(), [byte_pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte_pointer], shape)
        builder.call(function, [address, number(READ), number(KEEP_CLOSE), number(DATA)])
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


# ``prefetch(array, place)`` starts loading ``array[place]``. A place past the end does no harm.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
