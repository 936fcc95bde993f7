"""Newton's method within a box and a trust region, on derivatives by finite differences.

At the coordinates x, with the gradient g of the log-likelihood and the information H (minus its
Hessian), a step is

    s = (H + λ·I)⁻¹·g

with the least damping λ for which H + λ·I is positive definite and |s| is within the radius. It
predicts a gain of (g·s + λ·|s|²)/2. The radius doubles if a quarter of that comes true, and shrinks
otherwise. A parameter that is held, or pressed against a bound, has infinite information and so
does not move.
"""

import math

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW, coordinate, value_at
from wmtui.engine.fitting.objective import SHARED, Objective, log_likelihood
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel

_DIFFERENCE = 2e-4
_WIDEST_STEP = 1.0
_TOLERANCE = 1e-7
_MOST_STEPS = 200
_SAME_MAXIMUM = 0.1
LEAST_DAMPING, MOST_DAMPING = 1e-6, 1e30


@kernel(**INNER)
def climb(
    objective: Objective, box: Floats, point: Floats, known: Floats, information: Floats
) -> float:
    """Moves `point` to the nearest maximum, and returns its log-likelihood.

    It gives up with −inf on coming close to a row of `known`, the maxima found already.
    `information` receives H at the maximum.
    """
    count = len(point)
    x, gradient, step, tried = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    for index in range(count):
        x[index] = coordinate(box, index, point[index])
        point[index] = value_at(box, index, x[index])
    current, radius = log_likelihood(objective, point), _WIDEST_STEP
    for _ in range(_MOST_STEPS):
        if _is_near(box, x, known):
            return -math.inf
        _differentiate(objective, box, x, point, current, gradient, information)
        gain = -1.0
        while not gain > 0:
            length, predicted = _trusted_step(gradient, information, radius, step)
            if not predicted > _TOLERANCE:
                return current
            for index in range(count):
                tried[index] = value_at(box, index, x[index] + step[index])
            gain = log_likelihood(objective, tried) - current
            radius = min(2 * radius, _WIDEST_STEP) if gain > 0.25 * predicted else length / 3
        current += gain
        for index in range(count):
            point[index] = tried[index]
            x[index] = coordinate(box, index, tried[index])
    return current


@kernel(no_cfunc_wrapper=True)
def climb_alone(objective: Objective, box: Floats, point: Floats) -> float:
    """`climb`, for a caller who knows no other maxima and needs no information matrix."""
    count = len(point)
    return climb(objective, box, point, np.empty((0, count)), np.empty((count, count)))


@kernel(**INNER)
def copy_into(source: Floats, target: Floats) -> None:
    """A slice assignment would take seconds longer to compile."""
    for index in range(len(source)):
        target[index] = source[index]


@kernel(**INNER)
def _is_near(box: Floats, x: Floats, known: Floats) -> bool:
    for row in range(len(known)):
        distance = 0.0
        for index in range(len(x)):
            distance += (coordinate(box, index, known[row, index]) - x[index]) ** 2
        if distance < _SAME_MAXIMUM**2:
            return True
    return False


@kernel(inline="always")
def _differentiate(
    objective: Objective,
    box: Floats,
    x: Floats,
    point: Floats,
    current: float,
    gradient: Floats,
    information: Floats,
) -> None:
    """g and H from the log-likelihood L at x and at small steps h from it.

        g_i  = (4·L(h_i) − 3·L − L(2h_i)) / 2h_i
        H_ii = (2·L(h_i) − L − L(2h_i)) / h_i²
        H_ij = (L(h_i) + L(h_j) − L − L(h_i, h_j)) / h_i·h_j

    The steps go inwards only, since there may be a kink or nothing beyond the box.
    """
    count, owners = len(x), objective.owners
    h, stepped, one_step = np.empty(count), np.empty(count), np.empty(count)
    for i in range(count):
        value, is_free = point[i], box[i, LOW] < box[i, HIGH]
        if is_free:
            has_room = value_at(box, i, x[i] + 3 * _DIFFERENCE) < box[i, HIGH]
            h[i] = _DIFFERENCE if has_room else -_DIFFERENCE
            point[i] = value_at(box, i, x[i] + 2 * h[i])
            two_steps = log_likelihood(objective, point)
            point[i] = stepped[i] = value_at(box, i, x[i] + h[i])
            one_step[i] = log_likelihood(objective, point)
            gradient[i] = (4 * one_step[i] - 3 * current - two_steps) / (2 * h[i])
            information[i, i] = (2 * one_step[i] - current - two_steps) / h[i] ** 2
            is_free = value != box[i, HIGH if gradient[i] > 0 else LOW]
        if not is_free:
            gradient[i], information[i, i] = 0.0, math.inf
        for j in range(i):
            information[i, j] = 0.0
            # The shared coordinates come last, so j is shared only if i is.
            interacts = owners[i] == owners[j] or owners[i] == SHARED
            if is_free and interacts and information[j, j] < math.inf:
                other, point[j] = point[j], stepped[j]
                both = log_likelihood(objective, point)
                information[i, j] = (one_step[i] + one_step[j] - both - current) / (h[i] * h[j])
                point[j] = other
            information[j, i] = information[i, j]
        point[i] = value


@kernel(**INNER)
def _trusted_step(
    gradient: Floats, information: Floats, radius: float, step: Floats
) -> tuple[float, float]:
    """Writes s to `step`, and returns its length and its predicted gain."""
    steepness = 0.0
    for component in gradient:
        steepness += component**2
    damping, factor = LEAST_DAMPING, np.empty(information.shape)
    while damping < MOST_DAMPING:
        if solve(information, damping, gradient, factor, step):
            squared_length = along_gradient = 0.0
            for index in range(len(step)):
                squared_length += step[index] ** 2
                along_gradient += step[index] * gradient[index]
            if squared_length <= radius**2:
                return math.sqrt(squared_length), (along_gradient + damping * squared_length) / 2
        # λ = |g|/radius would do if H were zero, so the doubling starts well below that.
        damping = max(2 * damping, math.sqrt(steepness) / radius / 256)
    return 0.0, 0.0


@kernel(**INNER)
def solve(matrix: Floats, damping: float, right: Floats, factor: Floats, out: Floats) -> bool:
    """(matrix + damping·I)·out = right by Cholesky, or False if that is not positive definite.

    A row's leading zeros stay zero in the factor, so fits that share parameters cost little more.
    """
    count = len(right)
    for i in range(count):
        first = 0
        while first < i and matrix[i, first] == 0:
            factor[i, first], first = 0.0, first + 1
        for j in range(first, i + 1):
            rest = matrix[i, j] + (damping if i == j else 0.0)
            for k in range(first, j):
                rest -= factor[i, k] * factor[j, k]
            if i == j and not rest > 0:
                return False
            factor[i, j] = math.sqrt(rest) if i == j else rest / factor[j, j]
        rest = right[i]
        for k in range(first, i):
            rest -= factor[i, k] * out[k]
        out[i] = rest / factor[i, i]
    for i in range(count - 1, -1, -1):
        rest = out[i]
        for k in range(i + 1, count):
            rest -= factor[k, i] * out[k]
        out[i] = rest / factor[i, i]
    return True
