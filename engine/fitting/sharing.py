"""Parameters that take one value in all the fits of one person, as the shape of `tcc` does.

For given shared values each fit is a small problem of its own. The sum of their maxima is the
profile likelihood of the shared values, and its slope is the sum of the fits' own slopes there.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW, coordinate, value_at
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.fitting.maxima import Problem, find_maxima
from wmtui.engine.numerics.arrays import Floats

_DIFFERENCE = 1e-5
_FIRST_STRIDE = 0.2


def with_shared(problem: Problem, values: Floats) -> Problem:
    """The problem with its shared parameters held at these values."""
    return problem.within({index: (values[index],) * 2 for index in problem.model.shared})


def best_shared(problems: Sequence[Problem]) -> Floats:
    """Values, of which the shared ones maximise the likelihood of all the problems together."""
    model, shared = problems[0].model, list(problems[0].model.shared)
    starts = []
    for choice in itertools.product(*(model.parameters[index].starts for index in shared)):
        start = model.typical
        start[shared] = choice
        found = [find_maxima(with_shared(problem, start)) for problem in problems]
        height = sum(maxima.heights[maxima.chosen] for maxima in found)
        starts.append((height, np.array([maxima.values[maxima.chosen] for maxima in found])))
    _, values = max(starts, key=lambda start: start[0])
    return np.asarray(_climb_together(problems, values, [{} for _ in problems])[1][0])


def _climb_together(
    problems: Sequence[Problem], start: Floats, held: Sequence[Mapping[int, float]]
) -> tuple[float, Floats]:
    """The nearest joint maximum, and its values, (problems, parameters). `held` is a problem's."""
    from scipy.optimize import minimize

    box, values = problems[0].space.bounds, start.copy()
    free = [index for index in problems[0].model.shared if index not in held[0]]

    def loss(position: Floats) -> tuple[float, Floats]:
        shared = {i: value_at(box, i, at) for i, at in zip(free, position, strict=True)}
        total, slopes = 0.0, np.zeros(len(free))
        for row, problem in enumerate(problems):
            fixed = {index: start[row, index] for index in problem.model.shared} | shared
            height, values[row] = problem.climb_from(values[row], {**fixed, **held[row]})
            total += height
            slopes += [_slope(problem, values[row], height, index) for index in free]
        return -total, -slopes

    position = np.array([coordinate(box, index, start[0, index]) for index in free])
    if free:
        ends = [[coordinate(box, i, box[i, end]) for end in (LOW, HIGH)] for i in free]
        options = {"gtol": 1e-2, "ftol": 1e-9}
        position = minimize(  # type: ignore[call-overload]
            loss, position, jac=True, method="L-BFGS-B", bounds=ends, options=options
        ).x
    return -loss(position)[0], values


def _slope(problem: Problem, values: Floats, height: float, index: int) -> float:
    """In the box's coordinate, by a difference that stays inside the box."""
    box, moved = problem.space.bounds, values.copy()
    here = coordinate(box, index, values[index])
    has_room = value_at(box, index, here + 2 * _DIFFERENCE) < box[index, HIGH]
    step = _DIFFERENCE if has_room else -_DIFFERENCE
    moved[index] = value_at(box, index, here + step)
    return (problem.log_likelihood(moved) - height) / step


def joint_intervals(problems: Sequence[Problem], values: Floats) -> Floats:
    """95% profile intervals that allow for the shared values' error, (problems, parameters, 2)."""
    ends = np.repeat(values[..., None], 2, axis=2)
    for row, problem in enumerate(problems):
        for index in problem.space.free:
            if row and index in problem.model.shared:
                ends[row, index] = ends[0, index]
            else:
                ends[row, index] = [_end(problems, values, row, index, end) for end in (LOW, HIGH)]
    return ends


def _end(problems: Sequence[Problem], fitted: Floats, row: int, index: int, end: int) -> float:
    """Where one parameter's joint profile has fallen by `DROP`, or else its bound."""
    from scipy.optimize import brentq

    box, is_shared = problems[row].space.bounds, index in problems[row].model.shared
    best = sum(problem.log_likelihood(own) for problem, own in zip(problems, fitted, strict=True))
    inner, limit = (coordinate(box, index, at) for at in (fitted[row, index], box[index, end]))
    inside, known = fitted, {inner: -math.sqrt(DROP)}

    def excess(position: float) -> float:
        """Of the drop's square root, which is nearly straight and so needs few steps."""
        nonlocal inside
        if position not in known:
            own = {index: value_at(box, index, position)}
            held = [own if is_shared or other == row else {} for other in range(len(problems))]
            height, values = _climb_together(problems, inside, held)
            known[position] = math.sqrt(max(best - height, 0)) - math.sqrt(DROP)
            if known[position] < 0:
                inside = values
        return known[position]

    stride = math.copysign(_FIRST_STRIDE, limit - inner)
    while inner != limit:
        outer = inner + stride if abs(stride) < abs(limit - inner) else limit
        if excess(outer) > 0:
            return value_at(box, index, brentq(excess, inner, outer, xtol=2e-3))
        inner, stride = outer, 2 * stride
    return float(box[index, end])
