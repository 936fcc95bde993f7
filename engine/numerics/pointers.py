"""Kernels that call other kernels by address.

Numba compiles a caller anew, in every process, for each kernel that it is handed. An address is
only a number, so the optimiser compiles once for all models and can be cached.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

VECTOR, MATRIX = types.float64[::1], types.float64[:, ::1]


class Pointer(NamedTuple):
    """A kernel that returns nothing, with Numba's types of its arguments."""

    kernel: Callable[..., None]
    arguments: tuple[Any, ...]


@functools.cache
def address_of(pointer: Pointer) -> int:
    """Where the kernel is in this process. It is compiled first if need be."""
    dispatcher: Any = pointer.kernel
    dispatcher.compile(pointer.arguments)
    compiled = dispatcher.overloads[pointer.arguments]
    if compiled.signature.return_type != types.none:
        raise TypeError(f"{dispatcher.__name__} must write its result to its last argument.")
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def caller(arguments: tuple[Any, ...]) -> Callable[[int, tuple[Any, ...]], None]:
    """`call(address, arguments)`, for use inside kernels on a pointer with these types."""

    def generate(context: Any, builder: Any, _signature: Any, operands: Any) -> None:
        convention = context.call_conv
        kind = convention.get_function_type(types.none, arguments).as_pointer()
        function, values = builder.inttoptr(operands[0], kind), operands[1]
        status, _ = convention.call_function(
            builder, function, types.none, arguments, cgutils.unpack_tuple(builder, values)
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)

    def call(_context: Any, address: Any, values: Any) -> Any:
        return types.none(types.int64, types.Tuple(arguments)), generate

    function: Callable[[int, tuple[Any, ...]], None] = intrinsic(call)
    return function
