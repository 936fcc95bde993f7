"""95% profile-likelihood intervals.

A quantity's interval is its range over all points whose log-likelihood is within 1.92 of the
fit's. Unlike an interval from standard errors it respects bounds, skew and rival maxima, and it
allows for the error in parameters that several fits share.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW, coordinate, value_at
from wmtui.engine.fitting.climb import climb_alone
from wmtui.engine.fitting.maxima import Maxima, find_maxima, kappa_within_bounds
from wmtui.engine.fitting.objective import Objective
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.fitting.sharing import Joint
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel

DROP = 1.920729410347062
"""Half the 95th percentile of χ² with one degree of freedom."""
_TOLERANCE = 2e-3


def profile_intervals(problems: Sequence[Problem], values: Floats) -> Floats:
    """For one person's fits and their values: (fits, quantities, 2), on the full circle."""
    joint = Joint.of(problems)
    whole, fitted, model = joint.whole, joint.point_of(values), joint.whole.model
    floor = whole.log_likelihood(fitted) - DROP
    rivals = [
        point for point in _other_maxima(joint, fitted) if whole.log_likelihood(point) >= floor
    ]
    reached = [
        (whole.space.box_of(fitted), fitted),
        *_profile_ends(whole, [fitted, *rivals], floor),
    ]
    estimates = model.estimates(np.array([point for _, point in reached])[:, joint.columns])
    ends = {name: np.array([own.min(axis=0), own.max(axis=0)]).T for name, own in estimates.items()}
    for derived in model.derived:
        if len(derived.of) > 1:
            arguments = joint.columns[:, [model.names.index(name) for name in derived.of]]
            for fit, (side, sign) in itertools.product(range(len(values)), enumerate((-1, 1))):
                box, point = reached[int(np.argmax(sign * estimates[derived.name][:, fit]))]
                ends[derived.name][fit, side] = _extreme(
                    whole, derived.function, arguments[fit], sign, box, point, floor
                )
    return np.stack([ends[name] for name in model.quantities], axis=1)


def _other_maxima(joint: Joint, fitted: Floats) -> Iterator[Floats]:
    """Of each fit given the shared parameters, and of those."""
    for part, columns in zip(joint.given(fitted), joint.columns, strict=True):
        for values in _without_spikes(part, find_maxima(part)):
            point = fitted.copy()
            point[columns] = values
            yield point
    if joint.shared:
        yield from _without_spikes(joint.whole, joint.maxima())


def _without_spikes(problem: Problem, found: Maxima) -> Iterator[Floats]:
    for point in found.points:
        kappa, _, highest = kappa_within_bounds(problem, point)
        if kappa < highest:
            yield point


def _profile_ends(
    problem: Problem, maxima: Sequence[Floats], floor: float
) -> Iterator[tuple[Floats, Floats]]:
    """Each with its box. A profile that reaches the edge of one box carries on in the next."""
    boxes = problem.space.boxes_around(maxima[0])
    origins: list[list[Floats]] = [[] for _ in boxes]
    pending = [(point, True) for point in maxima]
    for origin, is_maximum in pending:
        inside = ((boxes[..., LOW] <= origin) & (origin <= boxes[..., HIGH])).all(axis=1)
        for box, earlier in itertools.compress(
            zip(boxes, origins, strict=True), np.asarray(inside)
        ):
            if any(not is_maximum or np.allclose(origin, other, 1e-2, 1e-3) for other in earlier):
                continue
            earlier.append(origin)
            for index, end in itertools.product(problem.space.free, (LOW, HIGH)):
                point = _profile_end(problem.objective, box, origin, index, end, floor)
                pending.append((point, False))
                yield box, point


@kernel(no_cfunc_wrapper=True)
def _profile_end(
    objective: Objective, box: Floats, start: Floats, index: int, end: int, floor: float
) -> Floats:
    """The point at which one coordinate's profile falls to the floor, or meets the box's end.

    Strides double until one passes the floor. The square root of the drop is then nearly straight,
    so it is interpolated, with a bisection now and then in case it is not.
    """
    held, inside = box.copy(), start.copy()
    inner, outer = coordinate(box, index, start[index]), coordinate(box, index, box[index, end])
    inner_root, outer_root, wanted = 0.0, 0.0, math.sqrt(DROP - _TOLERANCE / 2)
    stride, narrowings = 0.05, 0
    while abs(outer - inner) > (1e-4 if outer_root else 0.0):
        if outer_root:
            narrowings += 1
            share = (wanted - inner_root) / (outer_root - inner_root) if narrowings % 4 else 0.5
            position = inner + share * (outer - inner)
        elif stride < abs(outer - inner):
            position = inner + math.copysign(stride, outer - inner)
        else:
            position = outer
        tried = inside.copy()
        held[index, LOW] = held[index, HIGH] = value_at(box, index, position)
        above = climb_alone(objective, held, tried) - floor
        root = math.sqrt(max(DROP - above, 0.0))
        if above >= 0:
            inner, inner_root, inside, stride = position, root, tried, min(2 * stride, 0.8)
        else:
            outer, outer_root = position, root
        if outer_root and 0 <= above < _TOLERANCE:
            break
    return inside


def _extreme(
    problem: Problem,
    function: Callable[..., float],
    arguments: Ints,
    sign: int,
    box: Floats,
    start: Floats,
    floor: float,
) -> float:
    """The least or greatest value of a function of several coordinates, above the floor."""
    from scipy.optimize import NonlinearConstraint, minimize

    free, begun = problem.space.free, float(function(*start[arguments]))
    if not set(arguments.tolist()) <= set(free):
        return begun  # with one argument left, that one's own profile has reached the extreme

    def point_at(x: Floats) -> Floats:
        point = start.copy()
        point[free] = [value_at(box, index, at) for index, at in zip(free, x, strict=True)]
        return point

    def quantity(x: Floats) -> float:
        return float(function(*point_at(x)[arguments]))

    def slack(x: Floats) -> float:
        return problem.log_likelihood(point_at(x)) - floor

    x = minimize(  # type: ignore[call-overload]
        lambda x: -10 * sign * quantity(x) / max(begun, 0.1),
        np.array([coordinate(box, index, start[index]) for index in free]),
        method="SLSQP",
        bounds=[[coordinate(box, i, box[i, end]) for end in (LOW, HIGH)] for i in free],
        constraints=NonlinearConstraint(lambda x: [slack(x)], 0, np.inf),
    ).x
    return quantity(x) if slack(x) > -0.01 and sign * quantity(x) > sign * begun else begun
