"""Small parts of several updates."""

import math

from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, normal, uniform

# The normal's tail beyond this many SDs is under 1e-16, which is lost to rounding beside 1.
_FAR = 8.3


@kernel
def log_normal_cdf(z: float) -> float:
    if z < -37.0:  # erfc underflows
        return -0.5 * z * z - math.log((-z - 1.0 / z) * math.sqrt(2.0 * math.pi))
    return 0.0 if z > _FAR else math.log(0.5 * math.erfc(-z * math.sqrt(0.5)))


@kernel
def positive_normal(state: State, mean: float, sd: float) -> float:
    """By rejection, from the tail alone (Marsaglia) where few draws would be positive."""
    edge = -mean / sd
    while edge > 0.5:
        z = math.sqrt(edge * edge - 2.0 * math.log(uniform(state)))
        if uniform(state) * z < edge:
            return mean + sd * z
    value = 0.0
    while value <= 0.0:
        value = mean + sd * normal(state)
    return value


@kernel
def hidden_draws(state: State, mean: float, sd: float) -> tuple[float, float, float]:
    """The count, sum and squared deviations of a normal's draws before its first positive one.

    An observation of N⁺ together with such draws is a sample from the whole normal, so given them
    the updates are those of a model without truncation. The mean must not be negative, or there
    could be any number of them.
    """
    count = total = squares = 0.0
    while mean < _FAR * sd:
        deviation = sd * normal(state)
        if not mean + deviation < 0.0:
            break
        count, total, squares = count + 1.0, total + mean + deviation, squares + deviation**2
    return count, total, squares


@kernel
def accepts(state: State, log_ratio: float) -> bool:
    """The Metropolis test. NaN is refused."""
    return log_ratio >= 0.0 or uniform(state) < math.exp(log_ratio)


@kernel
def jump(state: State, shortest: float, longest: float) -> float:
    """A symmetric step whose length is even in its logarithm, so that it needs no tuning."""
    side = 2.0 * uniform(state) - 1.0
    return math.copysign(shortest * math.exp(abs(side) * math.log(longest / shortest)), side)


@kernel
def log_gamma_prior(precision: float, shape: float, rate: float) -> float:
    """As a density of the logarithm of the precision, or of the SD."""
    return shape * math.log(precision) - rate * precision
