"""Two processor instructions that numba has no name for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic


def _emit_bit_count(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _emit_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address, flag = (
            builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer()),
            ir.IntType(32),
        )
        declared = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        read, keep_close, is_data = flag(0), flag(3), flag(1)
        function = get_or_insert_function(builder.module, declared, "llvm.prefetch")  # type: ignore[no-untyped-call]
        builder.call(function, [address, read, keep_close, is_data])

    return types.void(array, index), emit


bit_count: Any = intrinsic(_emit_bit_count)
"""The number of ones in an integer."""

prefetch: Any = intrinsic(_emit_prefetch)
"""Starts to load `array[index]` into the cache. It never faults, and changes no result."""
