"""exp, log and 1 − cos for use inside kernels, as polynomials that a loop can vectorise.

Calls to the C library stop a loop from vectorising. So does a sum, unless the kernel that holds it
is declared `@kernel(fastmath=SUMS)`. Loop over `range(len(x))` of a contiguous array.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from wmtui.engine.numerics.kernel import kernel

SUMS = {"reassoc", "contract", "nsz"}
"""Lets the compiler reorder sums, without assuming that there is no NaN or infinity."""

_LOG2_E = 1 / math.log(2)
# ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
_LN2_HIGH = 0.693359375
_LN2_LOW = -2.1219444005469057e-4
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))

_EXP_SERIES = tuple(1 / math.factorial(k) for k in reversed(range(13)))
_ATANH_SERIES = tuple(2 / (2 * k + 1) for k in reversed(range(10)))
_SINE_SERIES = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(11)))
# The minimax quartic for ln(1 + m), then ln 2.
_ROUGH = tuple(map(np.float32, (-0.2284859, 0.3587162, -0.5024657, 0.9993520, math.log(2))))


def _reinterpreter(source: Any, target: Any) -> Callable[[Any], Any]:
    def reinterpret(_context: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(target))

        return target(source), generate

    function: Callable[[Any], Any] = intrinsic(reinterpret)
    return function


_to_bits = _reinterpreter(types.float64, types.int64)
_from_bits = _reinterpreter(types.int64, types.float64)
_single_to_bits = _reinterpreter(types.float32, types.int32)
_single_from_bits = _reinterpreter(types.int32, types.float32)
_piece = kernel(forceinline=True, fastmath={"contract"})


@_piece
def _horner(x: float, coefficients: tuple[float, ...]) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@_piece
def exp(x: float) -> float:
    """Relative error under 1e-15. The argument is clamped to ±700, so the result is never 0."""
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    exponent = np.rint(x * _LOG2_E)
    rest = x - exponent * _LN2_HIGH - exponent * _LN2_LOW
    power: float = _from_bits((np.int64(np.int32(exponent)) + 1023) << 52)
    return power * _horner(rest, _EXP_SERIES)


@_piece
def log(x: float) -> float:
    """Relative error under 1e-15, for finite x of at least 1e-307."""
    bits = _to_bits(x)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = _from_bits(bits - (exponent << 52))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    result: float = np.int32(exponent) * math.log(2) + ratio * _horner(ratio * ratio, _ATANH_SERIES)
    return result


@_piece
def versine(angle: float) -> float:
    """1 − cos(angle), without the subtraction that would lose small angles."""
    half: float = 0.5 * angle - math.pi * np.rint(angle * (0.5 / math.pi))
    sine = half * _horner(half * half, _SINE_SERIES)
    return 2.0 * sine * sine


@_piece
def single_bits(x: float) -> int:
    """The bits of x in single precision."""
    bits: int = _single_to_bits(np.float32(x))
    return bits


@_piece
def rough_log(x: np.float32) -> np.float32:
    """In single precision, with an absolute error under 1e-4, for x of at least 1e-37."""
    bits = _single_to_bits(x)
    exponent = np.int32(bits - 0x3F3504F3) >> 23
    m = _single_from_bits(np.int32(bits - (exponent << 23))) - np.float32(1)
    series = (_ROUGH[0] * m + _ROUGH[1]) * m + _ROUGH[2]
    result: np.float32 = (series * m + _ROUGH[3]) * m + np.float32(exponent) * _ROUGH[4]
    return result
