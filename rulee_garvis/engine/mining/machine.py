"""What the miner's kernels need beyond ``engine.compiled``.

Numba's cache does not see a change here: clear it after one.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy import uint64

from rulee_garvis.engine.compiled import Function, popcount

VECTOR_WORDS = 8  # the widest vector, and a cache line: bitsets that start and end on one are faster
READ, KEEP_CLOSE, DATA = 0, 3, 1  # the arguments of ``llvm.prefetch``


def step(function: Function) -> Function:
    """A part of a kernel that makes no arrays, and so can skip counting references to them.

    The counts are atomic, so threads that share an array would take turns at every call.
    """
    return cast(Function, register_jitable(_nrt=False, forceinline=True)(function))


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
