"""Newton's method within a box and a trust region, on derivatives by finite differences."""

import math

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW, coordinate, value_at
from wmtui.engine.fitting.likelihood import Sample, inner_kernel, log_likelihood, step_kernel
from wmtui.engine.models.model import Shape
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel

_DIFFERENCE = 2e-4
_WIDEST_STEP = 1.0
_TOLERANCE = 1e-7
_MOST_STEPS = 200
_SAME_HILL = 0.1


@inner_kernel
def climb(
    shape: Shape, sample: Sample, box: Floats, values: Floats, known: Floats, bend: Floats
) -> float:
    """Moves `values` to the nearest maximum, and returns its log-likelihood.

    It gives up with −inf on coming close to a row of `known`, the maxima found already. `bend`
    receives minus the Hessian in the box's coordinates, with infinity for a parameter at a bound.
    """
    count = len(values)
    here, slope, step, tried = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    for index in range(count):
        here[index] = coordinate(box, index, values[index])
        values[index] = value_at(box, index, here[index])
    height, radius = log_likelihood(shape, sample, values), _WIDEST_STEP
    for _ in range(_MOST_STEPS):
        if _is_near(box, here, known):
            return -math.inf
        _differentiate(shape, sample, box, here, values, height, slope, bend)
        gain = -1.0
        while not gain > 0:
            length, promise = _trusted_step(slope, bend, radius, step)
            if not promise > _TOLERANCE:
                return height
            for index in range(count):
                tried[index] = value_at(box, index, here[index] + step[index])
            gain = log_likelihood(shape, sample, tried) - height
            radius = min(2 * radius, _WIDEST_STEP) if gain > 0.25 * promise else length / 3
        height += gain
        for index in range(count):
            values[index] = tried[index]
            here[index] = coordinate(box, index, tried[index])
    return height


@kernel(no_cfunc_wrapper=True)
def climb_alone(shape: Shape, sample: Sample, box: Floats, values: Floats) -> float:
    """`climb`, for a caller who knows no other maxima and needs no Hessian."""
    count = len(values)
    return climb(shape, sample, box, values, np.empty((0, count)), np.empty((count, count)))


@inner_kernel
def _is_near(box: Floats, here: Floats, known: Floats) -> bool:
    for row in range(len(known)):
        distance = 0.0
        for index in range(len(here)):
            distance += (coordinate(box, index, known[row, index]) - here[index]) ** 2
        if distance < _SAME_HILL**2:
            return True
    return False


@step_kernel
def _differentiate(
    shape: Shape,
    sample: Sample,
    box: Floats,
    here: Floats,
    values: Floats,
    height: float,
    slope: Floats,
    bend: Floats,
) -> None:
    """The differences look inwards only, since there may be a kink or nothing beyond the box."""
    count = len(here)
    shifts, shifted, heights = np.empty(count), np.empty(count), np.empty(count)
    for i in range(count):
        value, free = values[i], box[i, LOW] < box[i, HIGH]
        if free:
            room = value_at(box, i, here[i] + 3 * _DIFFERENCE) < box[i, HIGH]
            shifts[i] = _DIFFERENCE if room else -_DIFFERENCE
            values[i] = value_at(box, i, here[i] + 2 * shifts[i])
            further = log_likelihood(shape, sample, values)
            values[i] = shifted[i] = value_at(box, i, here[i] + shifts[i])
            heights[i] = log_likelihood(shape, sample, values)
            slope[i] = (4 * heights[i] - 3 * height - further) / (2 * shifts[i])
            bend[i, i] = (2 * heights[i] - height - further) / shifts[i] ** 2
            free = value != box[i, HIGH if slope[i] > 0 else LOW]
        if not free:
            slope[i], bend[i, i] = 0.0, math.inf
        for j in range(i):
            bend[i, j] = 0.0
            if free and bend[j, j] < math.inf:
                other, values[j] = values[j], shifted[j]
                both = log_likelihood(shape, sample, values)
                bend[i, j] = (heights[i] + heights[j] - both - height) / (shifts[i] * shifts[j])
                values[j] = other
            bend[j, i] = bend[i, j]
        values[i] = value


@inner_kernel
def _trusted_step(slope: Floats, bend: Floats, radius: float, step: Floats) -> tuple[float, float]:
    """Damps Newton's step until it climbs and fits the radius. Returns length and likely gain."""
    steepness = 0.0
    for component in slope:
        steepness += component**2
    damping, factor = 1e-6, np.empty(bend.shape)
    while damping < 1e30:
        if solve(bend, damping, slope, factor, step):
            squares = rise = 0.0
            for index in range(len(step)):
                squares += step[index] ** 2
                rise += step[index] * slope[index]
            if squares <= radius**2:
                return math.sqrt(squares), (rise + damping * squares) / 2
        damping = max(2 * damping, math.sqrt(steepness) / radius / 256)
    return 0.0, 0.0


@inner_kernel
def solve(matrix: Floats, damping: float, right: Floats, factor: Floats, out: Floats) -> bool:
    """(matrix + damping·I)·out = right by Cholesky, or False if that is not positive definite."""
    count = len(right)
    for i in range(count):
        for j in range(i + 1):
            rest = matrix[i, j] + (damping if i == j else 0.0)
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if i == j and not rest > 0:
                return False
            factor[i, j] = math.sqrt(rest) if i == j else rest / factor[j, j]
        rest = right[i]
        for k in range(i):
            rest -= factor[i, k] * out[k]
        out[i] = rest / factor[i, i]
    for i in range(count - 1, -1, -1):
        rest = out[i]
        for k in range(i + 1, count):
            rest -= factor[k, i] * out[k]
        out[i] = rest / factor[i, i]
    return True
