"""The exact profile likelihood: for one κ, the best Pm and how the likelihood changes with κ.

With `ratio` the von Mises density over the uniform one, the log-likelihood's gain over pure
guessing is Σ ln(1 − Pm + Pm·ratio), which is concave in Pm.
"""

from typing import NamedTuple

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import scaled_bessels
from wmtui.engine.numerics.fastmath import SUMS, exp, log
from wmtui.engine.numerics.kernel import kernel


class Point(NamedTuple):
    kappa: float
    p_target: float
    rise: float
    """The profile's slope in κ, divided by Pm so that it still leads uphill where Pm is 0."""
    rise_slope: float
    p_slope: float


@kernel
def inside(p: float, trials: int) -> float:
    """A start for Pm that keeps clear of the poles at 0 and 1."""
    edge = 0.1 / (trials + 1)
    return edge if p < edge else 1.0 - edge if p > 1.0 - edge else p


@kernel
def weight_step(p: float, slope: float, bend: float) -> float:
    """Newton's step on the slope in Pm times the distance to the bound ahead.

    That product is convex, so the step cannot overshoot, and it cancels the pole at the bound.
    """
    room = 1.0 - p if slope > 0.0 else p
    return slope * room / (bend * room + abs(slope) + 1e-300)


@kernel(fastmath=SUMS)
def profile(versines: Floats, ratios: Floats, kappa: float, start: float) -> Point:
    """`versines` holds 1 − cos(error). `ratios` is overwritten with those at this κ."""
    trials = len(versines)
    i0, i1 = scaled_bessels(kappa)
    peak, length = 1.0 / i0, i1 / i0
    total = inverse_total = 0.0
    for i in range(trials):
        exponent = kappa * versines[i]
        ratio = peak * exp(-exponent if exponent < 100.0 else -100.0)
        ratios[i] = ratio
        total += ratio
        inverse_total += 1.0 / ratio
    free = total > trials and inverse_total > trials
    p = inside(start, trials) if free else 1.0 if total > trials else 0.0
    for _ in range(100):
        slope = bend = rise = twist = curve = 0.0
        for i in range(trials):
            inverse = 1.0 / (ratios[i] if p == 1.0 else 1.0 + p * (ratios[i] - 1.0))
            score = (ratios[i] - 1.0) * inverse
            pull = 1.0 - length - versines[i]
            share = ratios[i] * inverse * pull
            slope += score
            bend += score * score
            rise += share
            twist += share * score
            curve += share * (pull - p * share)
        step = weight_step(p, slope, bend) if free else 0.0
        if slope * step < 1e-7 and abs(step) < 1e-4:
            break
        p += step
    p_slope = (rise - p * twist) / bend if free else 0.0
    length_slope = 1.0 - length * length - length / kappa
    curve -= length_slope * (trials + (1.0 - p) * slope)
    return Point(kappa, p + step, rise - step * twist, curve - twist * p_slope, p_slope)


@kernel(fastmath=SUMS)
def gain_over_guessing(ratios: Floats, p: float) -> float:
    gain = 0.0
    for i in range(len(ratios)):
        gain += log(ratios[i] if p == 1.0 else 1.0 + p * (ratios[i] - 1.0))
    return gain
