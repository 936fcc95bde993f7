"""Densities built up from a uniform part and von Mises components."""

import numpy as np

from wmtui.engine.models.model import AsMixture, Draw
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI, i0e
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design

# Keeps products clear of subnormal numbers, which some processors handle very slowly.
_LEAST_EXPONENT = -500.0


@kernel
def set_uniform(weight: float, out: Floats) -> None:
    for index in range(len(out)):
        out[index] = weight / TWO_PI


@kernel(fastmath={"contract"})
def add_von_mises(weight: float, kappa: float, versines: Floats, out: Floats) -> None:
    peak = weight / (TWO_PI * i0e(kappa))
    for index in range(len(out)):
        out[index] += peak * fastmath.exp(max(-kappa * versines[index], _LEAST_EXPONENT))


@kernel(inline="always")
def set_mixture(kappa: float, p_memory: float, versines: Floats, out: Floats) -> None:
    """p(e) = Pm·VM(e; κ) + (1 − Pm)/2π."""
    set_uniform(1 - p_memory, out)
    add_von_mises(p_memory, kappa, versines, out)


@kernel
def von_mises_shape(
    values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats
) -> None:
    """With κ as the first parameter."""
    set_mixture(values[0], 1.0, versines, out)


def von_mises_draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    return rng.vonmises(0.0, values[0], len(design))


def mixture_draw(as_mixture: AsMixture) -> Draw:
    """The simulator of a model that is a mixture at each set size."""

    def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
        sizes, of_trial = np.unique(design.set_sizes, return_inverse=True)
        kappa, p_memory = np.array(np.broadcast_arrays(*as_mixture(values, sizes), sizes))[
            :2, of_trial
        ]
        return rng.vonmises(0.0, np.where(rng.random(len(design)) < p_memory, kappa, 0.0))

    return draw
