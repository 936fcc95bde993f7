"""Angles and the von Mises distribution, in radians on the full circle unless a period is given.

Each function takes numbers or arrays from Python, where it compiles nothing. The decorated ones
also take numbers inside a kernel.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import scipy.special
from numba.extending import overload, register_jitable

from wmtui.engine.numerics.arrays import Floats

F = TypeVar("F", bound=Callable[..., Any])
X = TypeVar("X", float, Floats)

TWO_PI = 2 * math.pi
_OPTIONS = {"error_model": "numpy"}
_TINY = 1e-150

# Below this argument the power series is exact to rounding, and above it the asymptotic one.
_SERIES_LIMIT = 20.0
_POWER_SERIES = np.array(
    [[1 / (math.factorial(k) * math.factorial(k + order)) for k in range(36)] for order in (0, 1)]
)
_ASYMPTOTIC_SERIES = np.array(
    [
        np.cumprod([1.0] + [((2 * k - 1) ** 2 - 4 * order) / (8 * k) for k in range(1, 24)])
        for order in (0, 1)
    ]
)


def also_in_kernels(function: F) -> F:
    """Leaves a function as it is for Python, and lets kernels call it too."""
    return cast(F, register_jitable(**_OPTIONS)(function))


def scaled_bessels(kappa: X) -> tuple[X, X]:
    """I0(κ)·exp(−κ) and I1(κ)·exp(−κ), for κ ≥ 0."""
    return scipy.special.i0e(kappa), scipy.special.i1e(kappa)


def _bessel_series(kappa: Any) -> Any:
    i0 = i1 = 0.0
    if kappa < _SERIES_LIMIT:
        x = 0.25 * kappa * kappa
        for k in range(int(9 + 1.35 * kappa), -1, -1):  # later terms are lost to rounding
            i0 = i0 * x + _POWER_SERIES[0, k]
            i1 = i1 * x + _POWER_SERIES[1, k]
        scale = math.exp(-kappa)
        return i0 * scale, 0.5 * kappa * i1 * scale
    x = 1.0 / kappa
    for k in range(int(6 + 350 * x), -1, -1):
        i0 = i0 * x + _ASYMPTOTIC_SERIES[0, k]
        i1 = i1 * x + _ASYMPTOTIC_SERIES[1, k]
    scale = math.sqrt(x / TWO_PI)
    return i0 * scale, i1 * scale


# A kernel that calls SciPy cannot be cached, so kernels sum the series themselves.
overload(scaled_bessels, jit_options={**_OPTIONS, "fastmath": {"contract"}}, strict=False)(
    lambda kappa: _bessel_series
)


@also_in_kernels
def wrap(angle: X) -> X:
    """The same angle within ±π. One that is there already comes back unchanged."""
    turned = angle - TWO_PI * np.rint(angle / TWO_PI)
    wrapped: X = np.minimum(np.maximum(turned, -math.pi), math.pi)
    return wrapped


def nearest_turn(angles: Any, centre: Any, period: Any) -> Any:
    """The same angles within half a period of the centre, so that they add and subtract."""
    return angles - period * np.rint((angles - centre) / period)


def circular_mean(angles: Floats, period: Any, axis: int = -1) -> Any:
    """The direction of the angles that are not NaN, in the period's unit. It keeps the axis."""
    total = np.nansum(np.exp(1j * TWO_PI * angles / period), axis=axis, keepdims=True)
    return np.angle(total) * period / TWO_PI


def unwrapped(angles: Floats, period: Any, axis: int = -1) -> Any:
    """Each angle as the turn of it that is nearest their circular mean."""
    return nearest_turn(angles, circular_mean(angles, period, axis), period)


@also_in_kernels
def i0e(kappa: X) -> X:
    """I0(κ)·exp(−κ)."""
    return scaled_bessels(kappa)[0]


@also_in_kernels
def resultant_length(kappa: X) -> X:
    """A(κ) = I1(κ) / I0(κ), the mean cosine of a von Mises error."""
    i0, i1 = scaled_bessels(kappa)
    return i1 / i0


@also_in_kernels
def von_mises_density(error: Any, kappa: Any) -> Any:
    return np.exp(kappa * (np.cos(error) - 1.0)) / (TWO_PI * i0e(kappa))


@also_in_kernels
def kappa_to_sd(kappa: X) -> X:
    """The circular standard deviation sqrt(−2 ln A(κ)), for κ > 0."""
    sd: X = np.sqrt(-2.0 * np.log(resultant_length(kappa)))
    return sd


@also_in_kernels
def sd_to_kappa(sd: X) -> X:
    """The inverse of `kappa_to_sd`, for SD > 0, by Newton's method."""
    length = np.maximum(np.exp(-0.5 * sd * sd), _TINY)
    kappa: X = length * (2.0 - length * length) / -np.expm1(-sd * sd)
    for _ in range(4):
        found = resultant_length(kappa)
        # The slope is lost to rounding at very large κ, where its lower bound is as good.
        slope = np.maximum(1.0 - found * found - found / kappa, 0.5 / (1.0 + kappa * kappa))
        kappa = kappa - (found - length) / slope
    return kappa


@also_in_kernels
def precision_to_kappa(precision: X) -> X:
    """The κ whose Fisher information κ·A(κ) is J ≥ 0, by Newton's method."""
    kappa: X = np.sqrt(precision * (precision + 1.0 + 1.0 / (1.0 + precision))) + _TINY
    for _ in range(3):
        length = resultant_length(kappa)
        slope = np.maximum(kappa * (1.0 - length * length), kappa / (1.0 + kappa))
        kappa = kappa - (kappa * length - precision) / slope
    return kappa
