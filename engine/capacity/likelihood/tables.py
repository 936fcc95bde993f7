"""Each cell's mixture log-likelihood, tabulated over y = ln SD and z = logit Pm.

A cell's trials matter to either model only through that function. One matrix product gives it for
many cells, and a fit then costs the same however many trials there are. The tables are within
about 0.002 of the trials' own log-likelihood for every hundred trials.
"""

import functools
import math

import numpy as np
from scipy import special

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI, sd_to_kappa, von_mises_density
from wmtui.engine.numerics.interpolation import cubic
from wmtui.engine.numerics.kernel import kernel

LEAST_SD = math.radians(1.5)
MOST_P = 1 - 1e-6
"""Pm is scaled by this, which keeps z finite."""
_Y_NODES, _Y_FIRST, _Y_STEP = 64, math.log(LEAST_SD), 0.08
_Z_NODES, _Z_FIRST, _Z_STEP = 78, -5.4, 0.25
_SIZES, _SIZE_UNIT = 128, math.radians(2)
"""The nodes for an error's size are even in ln(1 + |e|/unit)."""
_SIZE_STEP = math.log1p(math.pi / _SIZE_UNIT) / (_SIZES - 1)


def tabulate(errors: Floats, offsets: Ints) -> Floats:
    """(cells, y, z). Cell `i` has the errors from `offsets[i]` up to `offsets[i + 1]`."""
    places = np.log1p(np.abs(errors) / _SIZE_UNIT) / _SIZE_STEP
    return np.reshape(_counts(places, offsets) @ _log_densities(), (-1, _Y_NODES, _Z_NODES))


@functools.cache
def _log_densities() -> Floats:
    sizes = _SIZE_UNIT * np.expm1(_SIZE_STEP * np.arange(_SIZES))
    kappa = sd_to_kappa(np.exp(_Y_FIRST + _Y_STEP * np.arange(_Y_NODES)))
    p = special.expit(_Z_FIRST + _Z_STEP * np.arange(_Z_NODES))
    densities = p * von_mises_density(sizes[:, None], kappa)[..., None] + (1 - p) / TWO_PI
    return np.asarray(np.log(densities).reshape(_SIZES, -1))


@kernel
def _counts(places: Floats, offsets: Ints) -> Floats:
    """Each trial is shared among the nearest nodes, by the weights that interpolate there."""
    counts = np.zeros((len(offsets) - 1, _SIZES))
    for cell in range(len(counts)):
        for trial in range(offsets[cell], offsets[cell + 1]):
            first, weights, _, _ = cubic(places[trial], _SIZES)
            for node in range(4):
                counts[cell, first + node] += weights[node]
    return counts


@kernel(inline="always")
def look_up(
    tables: Floats, cell: int, y: float, z: float
) -> tuple[float, float, float, float, float, float]:
    """The log-likelihood f, and then f_y, f_z, f_yy, f_yz and f_zz."""
    row, y0, y1, y2 = cubic((y - _Y_FIRST) / _Y_STEP, _Y_NODES)
    column, z0, z1, z2 = cubic((z - _Z_FIRST) / _Z_STEP, _Z_NODES)
    f = f_y = f_z = f_yy = f_yz = f_zz = 0.0
    for i in range(4):
        value = slope = curvature = 0.0
        for j in range(4):
            node = tables[cell, row + i, column + j]
            value += z0[j] * node
            slope += z1[j] * node
            curvature += z2[j] * node
        f, f_y, f_yy = f + y0[i] * value, f_y + y1[i] * value, f_yy + y2[i] * value
        f_z, f_yz, f_zz = f_z + y0[i] * slope, f_yz + y1[i] * slope, f_zz + y0[i] * curvature
    y_rate, z_rate = 1 / _Y_STEP, 1 / _Z_STEP
    return f, f_y * y_rate, f_z * z_rate, f_yy * y_rate**2, f_yz * y_rate * z_rate, f_zz * z_rate**2
