"""The exact profile likelihood: for one κ, the best Pm and how the likelihood changes with κ.

For each trial let r = 2π·VM(e; κ), the ratio of the von Mises density to the uniform one, and
d = 1 + Pm·(r − 1). The gain over pure guessing is G = Σ ln d, which is concave in Pm. With

    u = ∂ ln d/∂Pm = (r − 1)/d        c = ∂ ln r/∂κ = cos e − A(κ)        w = r·c/d

its derivatives are

    ∂G/∂Pm = Σ u        −∂²G/∂Pm² = Σ u²        ∂G/∂κ = Pm·Σ w

The profile's slope in κ is that last one, at the best Pm. The search uses S = Σ w, the slope over
Pm, which has the same sign and still leads uphill where Pm is 0. Along the profile,

    dPm/dκ = (Σ w − Pm·Σ w·u) / Σ u²
    dS/dκ  = Σ w·(c − Pm·w) − A′(κ)·Σ r/d − Σ w·u · dPm/dκ

where A′ = 1 − A² − A/κ, and Σ r/d = n + (1 − Pm)·Σ u.
"""

from typing import NamedTuple

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import scaled_bessels
from wmtui.engine.numerics.fastmath import SUMS, exp, log
from wmtui.engine.numerics.kernel import kernel

_LARGEST_EXPONENT = 100.0


class Point(NamedTuple):
    """A point of the profile."""

    kappa: float
    p_target: float
    slope: float
    """S."""
    curvature: float
    """dS/dκ."""
    dp_dkappa: float


@kernel
def inside(p: float, trials: int) -> float:
    """A start for Pm that keeps clear of the poles at 0 and 1."""
    edge = 0.1 / (trials + 1)
    return edge if p < edge else 1.0 - edge if p > 1.0 - edge else p


@kernel
def step_in_p(p: float, score: float, information: float) -> float:
    """Newton's step towards the root of score·room, where room is the way to the bound ahead.

    That product is convex, so the step cannot overshoot, and it cancels the pole at the bound.
    """
    room = 1.0 - p if score > 0.0 else p
    return score * room / (information * room + abs(score) + 1e-300)


@kernel(fastmath=SUMS)
def profile(versines: Floats, ratios: Floats, kappa: float, start: float) -> Point:
    """`versines` holds 1 − cos e, and `start` is a guess at Pm. `ratios` receives r."""
    n = len(versines)
    i0, i1 = scaled_bessels(kappa)
    peak, length = 1.0 / i0, i1 / i0
    sum_r = sum_inverse_r = 0.0
    for i in range(n):
        exponent = kappa * versines[i]
        ratio = peak * exp(-exponent if exponent < _LARGEST_EXPONENT else -_LARGEST_EXPONENT)
        ratios[i] = ratio
        sum_r += ratio
        sum_inverse_r += 1.0 / ratio
    # ∂G/∂Pm is Σ r − n at Pm = 0, and n − Σ 1/r at Pm = 1.
    is_interior = sum_r > n and sum_inverse_r > n
    p = inside(start, n) if is_interior else 1.0 if sum_r > n else 0.0
    for _ in range(100):
        score = information = slope = sum_wu = curvature = 0.0
        for i in range(n):
            inverse_d = 1.0 / (ratios[i] if p == 1.0 else 1.0 + p * (ratios[i] - 1.0))
            u = (ratios[i] - 1.0) * inverse_d
            c = 1.0 - length - versines[i]
            w = ratios[i] * inverse_d * c
            score += u
            information += u * u
            slope += w
            sum_wu += w * u
            curvature += w * (c - p * w)
        step = step_in_p(p, score, information) if is_interior else 0.0
        if score * step < 1e-7 and abs(step) < 1e-4:
            break
        p += step
    dp_dkappa = (slope - p * sum_wu) / information if is_interior else 0.0
    curvature -= (1.0 - length * length - length / kappa) * (n + (1.0 - p) * score)
    # The last step in Pm is taken unseen. It changes S by −Σ w·u for each unit.
    return Point(kappa, p + step, slope - step * sum_wu, curvature - sum_wu * dp_dkappa, dp_dkappa)


@kernel(fastmath=SUMS)
def gain_over_guessing(ratios: Floats, p: float) -> float:
    gain = 0.0
    for i in range(len(ratios)):
        gain += log(ratios[i] if p == 1.0 else 1.0 + p * (ratios[i] - 1.0))
    return gain
