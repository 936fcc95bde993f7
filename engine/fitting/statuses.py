"""Which estimates the trials leave unidentified, at a bound, or imprecise.

An estimate is imprecise if its 95% profile-likelihood interval reaches further from it than half
the span of typical subjects, so that it cannot place a subject among the others. Finding that takes
the profile at two values, which is much quicker than finding the interval's ends.
"""

import math
from typing import Any

from wmtui.engine.fitting.flags import Status
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Floats

_PROBABILITY_REACH = 0.25
"""In place of half the span, for a probability: swaps vary too little for any cell to pass."""
_OUT_OF_REACH = 5.0
"""Standard errors beyond which no profile is still within its interval."""
_VAGUE_LOGARITHM = 5.0
"""A standard error beyond this, or beyond a plain parameter's whole range, says nothing."""


def is_at_bound(parameter: Parameter, value: Any, low: float, high: float) -> Any:
    return ((value == low) | (value == high)) & (not parameter.is_probability)


def far_values(parameter: Parameter, estimate: Any, high: float) -> tuple[Any, Any]:
    """The values that are too far below and above an estimate. `high` is its upper bound."""
    least, most = parameter.plausible
    if parameter.log:
        return estimate / math.sqrt(most / least), estimate * math.sqrt(most / least)
    reach = _PROBABILITY_REACH * high if parameter.is_probability else (most - least) / 2
    return estimate - reach, estimate + reach


def statuses_of(
    problem: Problem, point: Floats, standard_errors: Floats, is_guessing: bool, assess: bool
) -> list[Status]:
    """One a coordinate. `assess` also looks for imprecise estimates, which takes time."""
    space, confounded, statuses = problem.space, _confounded(problem, point), []
    # That next to nothing was remembered is an estimate, and means without it would be too high.
    errors = 0 * standard_errors if is_guessing and problem.model.has_guesses else standard_errors
    for index, (low, high, _) in enumerate(space.bounds.tolist()):
        parameter = space.parameters[index]
        vague = _VAGUE_LOGARITHM if parameter.log else high - low
        if space.redundant[index]:
            is_moot = parameter.only_where or (
                parameter.needs_non_targets and problem.set_sizes == {1}
            )
            statuses.append(Status.NOT_APPLICABLE if is_moot else Status.UNIDENTIFIED)
        elif low == high or parameter.is_nuisance:
            statuses.append(Status.SOUND)
        elif parameter.name in confounded or errors[index] > vague:
            statuses.append(Status.UNIDENTIFIED)
        elif is_at_bound(parameter, float(point[index]), low, high):
            statuses.append(Status.AT_BOUND)
        elif assess and not is_guessing and _is_imprecise(problem, point, errors, index):
            statuses.append(Status.IMPRECISE)
        else:
            statuses.append(Status.SOUND)
    return statuses


def _confounded(problem: Problem, point: Floats) -> tuple[str, ...]:
    """Those that one set size alone cannot tell apart, unless one of them is fixed."""
    model = problem.model
    if not model.confounded or len(problem.set_sizes) > 1:
        return ()
    names = model.confounded(point[problem.objective.columns[0]], *problem.set_sizes)
    return () if any(p.is_fixed and p.name in names for p in model.parameters) else names


def _is_imprecise(problem: Problem, point: Floats, standard_errors: Floats, index: int) -> bool:
    parameter, estimate = problem.space.parameters[index], float(point[index])
    low, high, _ = problem.space.bounds[index].tolist()
    # Standard errors only save work. At a bound there is none, and the others' are too small.
    is_interior = standard_errors[problem.space.free].all()
    for value in far_values(parameter, estimate, high):
        distance = abs(math.log(value / estimate) if parameter.log else value - estimate)
        if is_interior and distance > _OUT_OF_REACH * standard_errors[index]:
            continue
        if low <= value <= high and problem.profile(point, index, value)[0] > (
            problem.log_likelihood(point) - DROP
        ):
            return True
    return False
