"""A constant bias, around any model: p(e) = f(e − μ)."""

import math
from dataclasses import replace

import numpy as np

from wmtui.engine.models.density import Block, call_inner, per_trial
from wmtui.engine.models.layout import versines_of
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Parameter
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.trials.design import Design

BIAS = Parameter(
    "bias",
    "bias",
    DEGREES,
    low=-360.0,
    high=360.0,
    typical=0.0,
    plausible=(-10, 10),
    is_direction=True,
    describes_memory=True,
)


def with_bias(model: Model) -> Model:
    def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
        return model.draw(values[:-1], design, rng) + math.radians(values[-1])

    def curve(values: Floats, design: Design, shift: float) -> Floats:
        return model.mean_density(values[:-1], design, shift + math.radians(values[-1]))

    return replace(
        model.extended(BIAS),
        kernels=(*per_trial(_density), *model.kernels),
        draw=draw,
        curve=curve,
        as_mixture=None,
        fitter=None,
    )


@kernel(**INNER)
def _density(values: Floats, trials: Block, out: Floats) -> None:
    bias, errors = math.radians(values[-1]), np.empty(len(trials.errors))
    for index in range(len(errors)):
        errors[index] = trials.errors[index] - bias
    call_inner(0, values[:-1], trials, errors, versines_of(errors), out)
