"""95% profile-likelihood intervals.

A quantity's interval is its range over all values whose log-likelihood is within 1.92 of the
fit's. Unlike an interval from standard errors it respects bounds, skew and rival maxima.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW, coordinate, value_at
from wmtui.engine.fitting.climb import climb_alone
from wmtui.engine.fitting.likelihood import Sample, pointer_to
from wmtui.engine.fitting.maxima import Problem, find_maxima, maxima_above
from wmtui.engine.models.model import Shape
from wmtui.engine.models.parameters import Derived
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel

DROP = 1.920729410347062
"""Half the 95th percentile of χ² with one degree of freedom."""


def profile_intervals(problem: Problem, values: Floats) -> Floats:
    """The ends for each of the model's quantities, (quantities, 2), on the full circle."""
    model, floor = problem.model, problem.log_likelihood(values) - DROP
    boxes, points = zip(*_profile_ends(problem, values, floor), strict=True)
    reached = model.estimates(np.array([values, *points]))
    ends = {name: [column.min(), column.max()] for name, column in reached.items()}
    for derived in model.derived:
        if len(derived.of) > 1:
            for side, sign in enumerate((-1, 1)):
                best = int(np.argmax(sign * reached[derived.name][1:]))
                ends[derived.name][side] = _push(
                    problem, derived, sign, boxes[best], points[best], floor
                )
    return np.array([ends[name] for name in model.quantities])


def _profile_ends(
    problem: Problem, values: Floats, floor: float
) -> Iterator[tuple[Floats, Floats]]:
    """Each with its box. A profile that reaches the edge of one box carries on in the next."""
    shape, boxes = pointer_to(problem.model.shape), problem.space.boxes
    origins: list[list[Floats]] = [[] for _ in boxes]
    found = find_maxima(problem)
    rivals = found.values[maxima_above(problem, found, floor)]
    pending = [(point, True) for point in (np.array(values), *rivals)]
    for origin, is_maximum in pending:
        for box, earlier in zip(boxes, origins, strict=True):
            inside = ((box[:, LOW] <= origin) & (origin <= box[:, HIGH])).all()
            seen = (not is_maximum or np.allclose(origin, other, 1e-2, 1e-3) for other in earlier)
            if not inside or any(seen):
                continue
            earlier.append(origin)
            for index, end in itertools.product(problem.space.free, (LOW, HIGH)):
                point = _profile_end(shape, problem.sample, box, origin, index, end, floor)
                pending.append((point, False))
                yield box, point


@kernel(no_cfunc_wrapper=True)
def _profile_end(
    shape: Shape, sample: Sample, box: Floats, start: Floats, index: int, end: int, floor: float
) -> Floats:
    """The values at which one parameter's profile falls to the floor, or meets the box's end."""
    pinned, inside = box.copy(), start.copy()
    inner, outer = coordinate(box, index, start[index]), coordinate(box, index, box[index, end])
    stride, bracketed = 0.05, False
    while abs(outer - inner) > (1e-4 if bracketed else 0.0):
        if bracketed:
            position = (inner + outer) / 2
        elif stride < abs(outer - inner):
            position = inner + math.copysign(stride, outer - inner)
        else:
            position = outer
        tried = inside.copy()
        pinned[index, LOW] = pinned[index, HIGH] = value_at(box, index, position)
        above = climb_alone(shape, sample, pinned, tried) - floor
        if above >= 0:
            inner, inside, stride = position, tried, min(2 * stride, 0.8)
        else:
            outer, bracketed = position, True
        if bracketed and 0 <= above < 2e-3:
            break
    return inside


def _push(
    problem: Problem, derived: Derived, sign: int, box: Floats, start: Floats, floor: float
) -> float:
    """The extreme of a function of several parameters, among the values above the floor."""
    from scipy.optimize import NonlinearConstraint, minimize

    free = problem.space.free
    arguments = [problem.model.names.index(name) for name in derived.of]
    begun = float(derived.function(*start[arguments]))

    def values_at(position: Floats) -> Floats:
        values = start.copy()
        values[free] = [value_at(box, index, at) for index, at in zip(free, position, strict=True)]
        return values

    def quantity(position: Floats) -> float:
        return float(derived.function(*values_at(position)[arguments]))

    def slack(position: Floats) -> float:
        return problem.log_likelihood(values_at(position)) - floor

    low, high = ([coordinate(box, i, box[i, end]) for i in free] for end in (LOW, HIGH))
    position = minimize(  # type: ignore[call-overload]
        lambda position: -10 * sign * quantity(position) / max(begun, 0.1),
        np.array([coordinate(box, index, start[index]) for index in free]),
        method="SLSQP",
        bounds=list(zip(low, high, strict=True)),
        constraints=NonlinearConstraint(lambda position: [slack(position)], 0, np.inf),
    ).x
    pushed = quantity(position)
    return pushed if slack(position) > -0.01 and sign * pushed > sign * begun else begun
