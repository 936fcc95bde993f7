"""A mixture of von Mises memories, seen through von Mises response noise.

A memory of precision J has the Fourier coefficients c_m = I_m(κ(J))/I0(κ(J)). Mixing averages them
and response noise multiplies them by its own, r_m, so that

    p(e) = (1 + 2·Σ_m r_m·Σ_i w_i·c_m(J_i)·cos(m·e)) / 2π

costs little more for hundreds of memories than for one. The c_m are interpolated from a table, to
about 1e-9. That would swamp the far tails, which take the closed form instead:

    h(e; κ) = I0(sqrt(κ² + κ_r² + 2·κ·κ_r·cos e)) / (2π·I0(κ)·I0(κ_r))
"""

import functools
import math

import numpy as np
from scipy import special

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI, i0e, precision_to_kappa
from wmtui.engine.numerics.kernel import INNER, kernel

HIGHEST_RESPONSE_KAPPA = 500.0
_TERMS = 184
"""Beyond these, r_m is under 1e-14 even at the highest κ_r."""
_NEGLIGIBLE = 1e-14
_LEAST_FROM_SERIES = 1e-7
_ROWS, _STEP = 330, 0.025
"""The table's rows are even in ln(1 + √J), in which c_m is smooth from J = 0 up to 1e7."""
_STENCIL = 6
_DENOMINATORS = np.array([-120.0, 24.0, -12.0, 12.0, -24.0, 120.0])
"""Of Lagrange's weights for six evenly spaced rows."""


@functools.cache
def coefficient_table() -> Floats:
    """c_m, with a row for each precision and a column for each m from 0."""
    kappa = precision_to_kappa(np.expm1(_STEP * np.arange(_ROWS)) ** 2)[:, None]
    table = special.ive(np.arange(_TERMS), kappa) / special.i0e(kappa)
    return np.where(table > _NEGLIGIBLE**2, table, 0.0)


@kernel(**INNER)
def set_convolved(
    precisions: Floats,
    weights: Floats,
    kappa_r: float,
    versines: Floats,
    table: Floats,
    out: Floats,
) -> None:
    """The weights sum to 1, and a precision of 0 is a guess."""
    terms = _response_coefficients(kappa_r)
    _multiply_by_memory(precisions, weights, table, terms)
    _sum_series(terms, versines, out)
    in_tails = [index for index in range(len(out)) if out[index] < _LEAST_FROM_SERIES]
    for index in in_tails:
        out[index] = 0.0
    for memory in range(len(weights) if in_tails else 0):
        kappa = precision_to_kappa(precisions[memory])
        scale = weights[memory] / (TWO_PI * i0e(kappa) * i0e(kappa_r))
        for index in in_tails:
            both = math.sqrt(abs((kappa + kappa_r) ** 2 - 2 * kappa * kappa_r * versines[index]))
            out[index] += scale * i0e(both) * math.exp(both - kappa - kappa_r)


@kernel(**INNER)
def _response_coefficients(kappa: float) -> Floats:
    """r_m as far as it matters, by the backward recurrence I_m/I_m−1 = 1/(2m/κ + I_m+1/I_m)."""
    count = min(4 * int(3 + 2 * math.sqrt(kappa)), _TERMS)
    terms, ratio = np.empty(count), 0.0
    for m in range(count + 8, 0, -1):
        ratio = kappa / (2 * m + kappa * ratio)
        terms[min(m, count - 1)] = ratio
    terms[0] = 1.0
    for m in range(1, count):
        terms[m] *= terms[m - 1]
    return terms


@kernel(**INNER, fastmath={"contract"})
def _multiply_by_memory(precisions: Floats, weights: Floats, table: Floats, terms: Floats) -> None:
    """Each memory's weight is spread over its nearest rows, so that each row is read once."""
    of_rows, mixed = np.zeros(_ROWS), np.zeros(len(terms))
    for memory in range(len(weights)):
        place = min(math.log(1 + math.sqrt(precisions[memory])) / _STEP, _ROWS - 1)
        first = min(max(int(place) - 2, 0), _ROWS - _STENCIL)
        for row in range(_STENCIL):
            share = weights[memory] / _DENOMINATORS[row]
            for other in range(_STENCIL):
                share *= 1.0 if other == row else place - first - other
            of_rows[first + row] += share
    for row in range(_ROWS):
        weight, own = of_rows[row], table[row]
        if weight != 0:
            for m in range(len(mixed)):
                mixed[m] += weight * own[m]
    for m in range(len(terms)):
        terms[m] *= mixed[m]


@kernel(**INNER, fastmath={"contract"})
def _sum_series(terms: Floats, versines: Floats, out: Floats) -> None:
    """Clenshaw's recurrence b_m = t_m + 2·cos e·b_m+1 − b_m+2, four terms a pass over the trials.

    It ends with p(e) = (b_0 − b_2)/2π.
    """
    count, later = len(terms), np.zeros(len(out))
    while count > 4 and abs(terms[count - 4]) < _NEGLIGIBLE:
        count -= 4
    for index in range(len(out)):
        out[index] = 0.0
    for m in range(count - 4, -1, -4):
        t0, t1, t2, t3 = terms[m], terms[m + 1], terms[m + 2], terms[m + 3]
        for index in range(len(out)):
            twice_cosine = 2 - 2 * versines[index]
            b3 = twice_cosine * out[index] + (t3 - later[index])
            b2 = twice_cosine * b3 + (t2 - out[index])
            b1 = twice_cosine * b2 + (t1 - b3)
            b0 = twice_cosine * b1 + (t0 - b2)
            out[index], later[index] = b0 if m else (b0 - b2) / TWO_PI, b1
