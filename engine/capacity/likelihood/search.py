"""Maximum-likelihood fits of one capacity and of two, on the cells' tables.

A point is (ln SD1, K_guess, λ, m, K_plateau). The likelihood has a kink wherever a capacity passes
a set size, so each box between the kinks is climbed by itself, by Levenberg and Marquardt's method:

    step = (H + damping·D)⁻¹·g        g = Σ Jᵀ·∇f        H = −Σ Jᵀ·∇²f·J

where f is a cell's log-likelihood, J the Jacobian of its (ln SD, Pm), and D holds the coordinates'
scales. A coordinate that is held, or pressed against its bound, has infinite information.
"""

import math

import numpy as np

from wmtui.engine.capacity.likelihood.tables import LEAST_SD, MOST_P, look_up
from wmtui.engine.fitting.climb import copy_into, solve
from wmtui.engine.models.two_capacities import LAPSE, MOTOR_SHARE, p_memory, variance_ratio
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel

LOG_SD1, K_GUESS, LAPSES, MOTOR, K_PLATEAU, LOG_LIKELIHOOD = range(6)
"""The columns of a fit: its point, and then its log-likelihood."""
_BOX = np.array(
    [
        [math.log(LEAST_SD), 1, LAPSE.low, MOTOR_SHARE.low, 1],
        [math.log(math.radians(100)), 1, LAPSE.high, MOTOR_SHARE.high, 1],
    ]
)
_START = np.array([0, 1, LAPSE.typical, MOTOR_SHARE.typical, 1])
_STIFFNESS = np.array([25.0, 1.0, 400.0, 10.0, 1.0])
"""D: one over the square of a large step in each coordinate."""
_LEAST_VARIANCE = 0.003
"""In place of Pm·(1 − Pm) near Pm = 1, where a step would otherwise never leave the bound."""
_TOLERANCE = 2e-5
_MOST_STEPS = 80
_SD_STARTS = 16


@kernel(no_cfunc_wrapper=True)
def fit_both(tables: Floats, set_sizes: Floats, first_cells: Ints) -> Floats:
    """(subjects, 2, columns): each subject's fit with one capacity, and then with two."""
    fits = np.empty((len(first_cells) - 1, 2, LOG_LIKELIHOOD + 1))
    for subject in range(len(fits)):
        cells = slice(first_cells[subject], first_cells[subject + 1])
        _fit_subject(tables[cells], set_sizes[cells], fits[subject, 0], fits[subject, 1])
    return fits


@kernel(**INNER)
def _fit_subject(tables: Floats, sizes: Floats, one: Floats, two: Floats) -> None:
    """Box `i` of a capacity ends at set size `i`, and begins at the one before or at 1."""
    box, scratch, first = _BOX.copy(), np.empty((20, 5)), int(sizes[0] == 1)
    tied, point = np.empty((len(sizes), 5)), np.empty(5)
    one[LOG_LIKELIHOOD] = two[LOG_LIKELIHOOD] = -math.inf
    for i in range(first, len(sizes)):
        copy_into(_START, tied[i])
        for k in (K_GUESS, K_PLATEAU):
            box[0, k], box[1, k] = sizes[i - 1] if i else 1.0, sizes[i]
            tied[i, k] = (box[0, k] + box[1, k]) / 2
        _start_sd(tables, sizes, tied[i], scratch)
        reached = _climb(tables, sizes, box, True, tied[i], -math.inf, scratch)
        _keep_best(tied[i], reached, one)
    _keep_best(one[:LOG_LIKELIHOOD], one[LOG_LIKELIHOOD], two)
    for i in range(first, len(sizes)):
        for j in range(first, len(sizes)):
            # Each half of the model starts from the fit in which its own capacity is in this box.
            copy_into(tied[j], point)
            point[K_GUESS], point[LAPSES] = tied[i, K_GUESS], tied[i, LAPSES]
            box[0, K_GUESS], box[1, K_GUESS] = sizes[i - 1] if i else 1.0, sizes[i]
            box[0, K_PLATEAU], box[1, K_PLATEAU] = sizes[j - 1] if j else 1.0, sizes[j]
            reached = _climb(tables, sizes, box, False, point, two[LOG_LIKELIHOOD], scratch)
            _keep_best(point, reached, two)


@kernel(no_cfunc_wrapper=True)
def profile(tables: Floats, sizes: Floats, fit: Floats, capacities: Floats) -> Floats:
    """One subject's best log-likelihood at each K_guess (rows) and K_plateau (columns)."""
    box, scratch, point = _BOX.copy(), np.empty((20, 5)), np.empty(5)
    surface = np.empty((len(capacities), len(capacities)))
    for i in range(len(capacities)):
        copy_into(fit[:LOG_LIKELIHOOD], point)
        for j in range(len(capacities)):
            for k, at in ((K_GUESS, i), (K_PLATEAU, j)):
                point[k] = box[0, k] = box[1, k] = capacities[at]
            surface[i, j] = _climb(tables, sizes, box, False, point, -math.inf, scratch)
    return surface


@kernel(**INNER)
def _keep_best(point: Floats, reached: float, fit: Floats) -> None:
    if reached > fit[LOG_LIKELIHOOD]:
        copy_into(point, fit)
        fit[LOG_LIKELIHOOD] = reached


@kernel(**INNER)
def _start_sd(tables: Floats, sizes: Floats, point: Floats, scratch: Floats) -> None:
    best, highest = 0.0, -math.inf
    for index in range(_SD_STARTS):
        point[LOG_SD1] = _BOX[0, 0] + (_BOX[1, 0] - _BOX[0, 0]) * (index + 0.5) / _SD_STARTS
        here = _evaluate(tables, sizes, point[K_GUESS], point[K_PLATEAU], point, scratch)
        if here > highest:
            best, highest = point[LOG_SD1], here
    point[LOG_SD1] = best


@kernel(**INNER)
def _climb(
    tables: Floats,
    sizes: Floats,
    box: Floats,
    is_tied: bool,
    point: Floats,
    to_beat: float,
    scratch: Floats,
) -> float:
    """Moves `point` to the box's maximum, unless that plainly lies below `to_beat`."""
    here, there, factor = scratch[:6], scratch[6:12], scratch[12:17]
    step, tried, damping = scratch[17], scratch[18], 0.3
    ends = box[1, K_GUESS], box[1, K_PLATEAU]
    current = _evaluate(tables, sizes, *ends, point, here)
    for _ in range(_MOST_STEPS):
        gradient, information = here[5], here[:5]
        if is_tied:
            _tie(gradient, information)
        for k in range(5):
            if point[k] == box[int(gradient[k] > 0), k]:
                information[k, k] = math.inf
            information[k, k] += damping * _STIFFNESS[k]
        reached = predicted = math.nan
        if solve(information, 0.0, gradient, factor, step):
            predicted = 0.0
            for k in range(5):
                predicted += step[k] * gradient[k] / 2
                tried[k] = min(max(point[k] + step[k], box[0, k]), box[1, k])
            if is_tied:
                tried[K_PLATEAU] = tried[K_GUESS]
            if predicted * (1 + damping) < _TOLERANCE:
                break
            if damping < 1 and current + 3 * predicted + 2 < to_beat:
                break
            reached = _evaluate(tables, sizes, *ends, tried, there)
        if reached > current:
            copy_into(tried, point)
            current, damping, here, there = reached, damping / 3, there, here
        else:
            damping = max(5 * damping, 0.3)
            _evaluate(tables, sizes, *ends, point, here)
    return current


@kernel(inline="always")
def _tie(gradient: Floats, information: Floats) -> None:
    """K_guess stands for both capacities."""
    gradient[K_GUESS] += gradient[K_PLATEAU]
    information[K_GUESS, K_GUESS] += 2 * information[K_PLATEAU, K_GUESS]
    for k in (LOG_SD1, LAPSES, MOTOR):
        information[max(k, K_GUESS), min(k, K_GUESS)] += information[K_PLATEAU, k]
    information[K_GUESS, K_GUESS] += information[K_PLATEAU, K_PLATEAU]
    information[K_PLATEAU, K_PLATEAU] = math.inf


@kernel(**INNER, fastmath={"contract"})
def _evaluate(
    tables: Floats, sizes: Floats, guess_end: float, plateau_end: float, point: Floats, out: Floats
) -> float:
    """The log-likelihood. It writes the lower triangle of H to `out[:5]`, and g to `out[5]`.

    The capacities' boxes have these upper ends, which tell the side of a kink.
    """
    k_guess, lapse, m, k_plateau = point[K_GUESS], point[LAPSES], point[MOTOR], point[K_PLATEAU]
    for i in range(6):
        for j in range(5):
            out[i, j] = 0.0
    total = 0.0
    for cell in range(len(sizes)):
        size = sizes[cell]
        p, ratio = MOST_P * p_memory(size, k_guess, lapse), variance_ratio(size, k_plateau, m)
        y, z = point[LOG_SD1] + math.log(ratio) / 2, math.log(p / (1 - p))
        f, f_y, f_z, f_yy, f_yz, f_zz = look_up(tables, cell, y, z)
        total += f
        y_plateau = (1 - m) / (2 * ratio) if size >= plateau_end else 0.0
        in_y = 1.0, 0.0, 0.0, (1 - min(size, k_plateau)) / (2 * ratio), y_plateau
        in_p = 0.0, p / k_guess if size >= guess_end else 0.0, -p / (1 - lapse), 0.0, 0.0
        variance = p * (1 - p)
        f_p, h_yp = f_z / variance, -f_yz / variance
        h_pp = max(-f_zz, abs(f_z)) / (variance * max(variance, _LEAST_VARIANCE))
        h_yy = abs(f_yy)
        limit = 0.95 * math.sqrt(h_yy * h_pp)  # keeps H positive
        h_yp = min(max(h_yp, -limit), limit)
        for i in range(5):
            out[5, i] += f_y * in_y[i] + f_p * in_p[i]
            by_y, by_p = h_yy * in_y[i] + h_yp * in_p[i], h_yp * in_y[i] + h_pp * in_p[i]
            for j in range(i + 1):
                out[i, j] += by_y * in_y[j] + by_p * in_p[j]
    return total
