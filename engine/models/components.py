"""Densities built up from a uniform part and von Mises components."""

import numpy as np

from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI, i0e
from wmtui.engine.numerics.kernel import kernel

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


def draw_or_guess(
    p_memory: Floats | float, kappa: Floats | float, trials: int, rng: np.random.Generator
) -> Floats:
    """A von Mises error with probability `p_memory`, and otherwise a uniform one."""
    return rng.vonmises(0.0, np.where(rng.random(trials) < p_memory, kappa, 0.0), trials)
