"""A bias that differs between trials, around any model: p(e) = f(e − a·x).

x is each trial's height on a bias curve whose peak is 1, so a is that curve's amplitude. Only
responses to the target move: x says nothing of where a swap lands.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wmtui.engine.models.density import Block, call_inner, per_trial
from wmtui.engine.models.layout import versines_of
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Parameter
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.trials.design import Design

REGRESSOR = "height on the bias curve"
"""The covariate that holds x."""
AMPLITUDE = Parameter(
    "amplitude",
    "amplitude",
    DEGREES,
    low=-90.0,
    high=90.0,
    typical=0.0,
    plausible=(-10, 10),
    describes_memory=True,
)


class Attraction(NamedTuple):
    """What x is a curve of."""

    against: str
    peak: float | None
    """The distance of the strongest pull, in degrees of the stimulus. None for a cardinal bias."""
    needs_non_targets: bool


def with_attraction(model: Model, attraction: Attraction) -> Model:
    def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
        shift = math.radians(values[-1]) * design.covariates[REGRESSOR]
        from_shifted = replace(design, non_targets=design.non_targets - shift[:, None])
        return np.asarray(model.draw(values[:-1], from_shifted, rng) + shift)

    return replace(
        model.extended(replace(AMPLITUDE, needs_non_targets=attraction.needs_non_targets)),
        kernels=(*per_trial(_density), *model.kernels),
        needs=model.needs._replace(covariates=(*model.needs.covariates, REGRESSOR)),
        draw=draw,
        curve=None,
        as_mixture=None,
        fitter=None,
    )


@kernel(**INNER)
def _density(values: Floats, trials: Block, out: Floats) -> None:
    amplitude, errors = math.radians(values[-1]), trials.errors.copy()
    for trial in range(len(out)):
        errors[trial] -= amplitude * trials.covariates[trial, -1]
    call_inner(0, values[:-1], trials, errors, versines_of(errors), out)
