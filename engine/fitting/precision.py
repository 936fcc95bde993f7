"""Which estimates the data leave imprecise.

An estimate is imprecise if its 95% profile-likelihood interval reaches further from it than half
the span of typical subjects, so that it cannot place a subject among the others. Finding that takes
the profile at two values, which is much quicker than finding the interval's ends.
"""

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOGARITHMIC, LOW
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.fitting.maxima import Problem
from wmtui.engine.fitting.mixture.scan import profile_drops
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.arrays import Bools, Floats, Ints

PROBABILITY_REACH = 0.25
"""In place of half the span, for a probability: swaps vary too little for any cell to pass."""
_OUT_OF_REACH = 5.0
"""Standard errors beyond which no profile is still within its interval."""


def far_values(model: Model, values: Floats, bounds: Floats) -> Floats:
    """The values that are too far below and above each estimate, (..., parameters, 2).

    NaN where that is beyond the bounds.
    """
    far, sides = np.empty((*values.shape, 2)), np.array([-1, 1])
    for index, parameter in enumerate(model.parameters):
        (low, high), estimate = parameter.plausible, values[..., index, None]
        if parameter.is_probability:
            far[..., index, :] = estimate + sides * PROBABILITY_REACH * bounds[index, HIGH]
        elif parameter.log:
            far[..., index, :] = estimate * (high / low) ** (sides / 2)
        else:
            far[..., index, :] = estimate + (high - low) * sides / 2
    return np.where((bounds[:, [LOW]] <= far) & (far <= bounds[:, [HIGH]]), far, np.nan)


def imprecise_parameters(problem: Problem, values: Floats, standard_errors: Floats) -> list[int]:
    """Their positions. The standard errors, of logarithms on that scale, only save work."""
    floor = problem.log_likelihood(values) - DROP
    far = far_values(problem.model, values, problem.space.bounds)
    # At a bound there is no standard error, and the others' are too small.
    if standard_errors[problem.space.free].all():
        logarithmic = problem.space.bounds[:, LOGARITHMIC] > 0
        distances = far - values[:, None]
        distances[logarithmic] = np.log(far[logarithmic] / values[logarithmic, None])
        far[abs(distances) > _OUT_OF_REACH * standard_errors[:, None]] = np.nan
    return [
        index
        for index in problem.space.free
        if any(
            problem.climb_from(values, {index: value})[0] > floor
            for value in far[index, ~np.isnan(far[index])]
        )
    ]


def imprecise_in_mixtures(errors: Floats, offsets: Ints, values: Floats) -> Bools:
    """The same for many cells of the plain mixture, (cells, 2), from its binned likelihood."""
    model = get_model("mixture")
    far = far_values(model, values, np.array([(item.low, item.high) for item in model.parameters]))
    errors = np.require(errors, np.float64, ["C", "W"])
    offsets = np.require(offsets, np.int64, ["C", "W"])
    drops = profile_drops(errors, offsets, values[:, 0].copy(), far)
    return np.asarray((drops < DROP).any(axis=2))
