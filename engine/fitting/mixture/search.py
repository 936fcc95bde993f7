"""Every maximum that could be reported or be a rival, and the choice among them.

A gain is a log-likelihood less that of pure guessing.
"""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.fitting.mixture.profile import Point, gain_over_guessing, profile
from wmtui.engine.fitting.mixture.scan import (
    HIGHEST_KAPPA,
    KAPPAS,
    LOWEST_KAPPA,
    NODES,
    node_below,
    scan,
)
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import sd_to_kappa
from wmtui.engine.numerics.fastmath import versine
from wmtui.engine.numerics.kernel import kernel

NARROW_KAPPA = float(sd_to_kappa(math.radians(5)))
CLOSE = 2.0
"""Log-likelihood units within which two maxima are rivals."""


class Found(NamedTuple):
    """The maximum to report so far, and the gains of the two highest interior maxima."""

    kappa: float
    p_target: float
    gain: float
    first: float
    second: float


@kernel
def _standing(kappa: float, gain: float) -> float:
    """The rule for several maxima: the one that stands highest is reported."""
    if kappa == HIGHEST_KAPPA:
        return -2 * CLOSE
    return gain - CLOSE if kappa > NARROW_KAPPA else gain


@kernel
def _ceiling(gains: Floats, left: int, trials: int) -> float:
    """More than the profile reaches between two nodes, allowing for its arch and for binning."""
    arch = 0.0
    for node in range(max(left, 1), min(left + 2, NODES - 1)):
        arch = max(arch, 2.0 * gains[node] - gains[node - 1] - gains[node + 1])
    higher: float = max(gains[left], gains[left + 1])
    return higher + 0.25 * arch + 0.3 + 0.002 * trials


@kernel
def _is_plain(left: Point, right: Point) -> bool:
    """Whether the slope clearly changes sign at most once between two points."""
    width = right.kappa - left.kappa
    if width < 0.01 * right.kappa:
        return True
    # The slope has a kink where Pm leaves 1, and may turn sharply beyond it.
    if (left.p_target == 1.0) != (right.p_target == 1.0) and width > 0.04 * right.kappa:
        return False
    after = left.rise + width * left.rise_slope
    before = right.rise - width * right.rise_slope
    if (left.rise > 0.0) == (right.rise > 0.0):
        return after * left.rise > 0.0 and before * right.rise > 0.0
    chord = (right.rise - left.rise) / width
    return left.rise_slope / chord > 0.3 and right.rise_slope / chord > 0.3


@kernel(inline="always")
def _summit(
    versines: Floats, ratios: Floats, left: Point, right: Point
) -> tuple[float, float, float]:
    """κ, Pm and gain at the maximum between two points, by bracketed Newton steps."""
    low, high = left.kappa, right.kappa
    # The first try is the root of the cubic through both ends, with κ as a function of the rise.
    x = left.rise / (left.rise - right.rise)
    drop = right.rise - left.rise
    lean = (1.0 - x) * (drop / left.rise_slope - high + low)
    lean -= x * (drop / right.rise_slope - high + low)
    kappa = low + x * (high - low + (1.0 - x) * lean)
    p = left.p_target + x * (right.p_target - left.p_target)
    for _ in range(60):
        kappa = kappa if low <= kappa <= high else 0.5 * (low + high)
        point = profile(versines, ratios, kappa, p)
        low, high = (kappa, high) if point.rise > 0.0 else (low, kappa)
        step = -point.rise / point.rise_slope
        # The last step is taken unseen, which squares its error unless it crosses the kink.
        if abs(step) < (1e-4 if point.p_target < 0.99 else 1e-7) * kappa:
            break
        kappa, p = kappa + step, point.p_target + step * point.p_slope
    else:
        kappa, step = point.kappa, 0.0
    gain = gain_over_guessing(ratios, point.p_target) + 0.5 * point.p_target * point.rise * step
    p = min(max(point.p_target + step * point.p_slope, 0.0), 1.0)
    return min(max(kappa + step, low), high), p, gain


@kernel
def _consider(found: Found, kappa: float, p: float, gain: float) -> Found:
    """Pure guessing, where it is a maximum, counts as a broad one."""
    if p == 0.0:
        kappa, gain = LOWEST_KAPPA, 0.0
    first, second = found.first, found.second
    if LOWEST_KAPPA < kappa < HIGHEST_KAPPA:
        first, second = max(first, gain), max(second, min(first, gain))
    if _standing(kappa, gain) > _standing(found.kappa, found.gain):
        return Found(kappa, p, gain, first, second)
    return Found(found.kappa, found.p_target, found.gain, first, second)


@kernel
def _likely_gain(gains: Floats, first: int) -> float:
    """What the rule picks on the rough profile."""
    gain = standing = -math.inf
    for node in range(first, NODES - 1):
        is_peak = gains[node] >= max(gains[node + 1], gains[max(node - 1, first)])
        if is_peak and _standing(KAPPAS[node], gains[node]) > standing:
            gain, standing = gains[node], _standing(KAPPAS[node], gains[node])
    return gain


@kernel(inline="always")
def _sweep(
    versines: Floats, ratios: Floats, gains: Floats, weights: Floats, least: float, floor: float
) -> Found:
    """Consider every maximum whose gain may exceed `floor`."""
    found = Found(LOWEST_KAPPA, 0.0, -math.inf, -math.inf, -math.inf)
    left = Point(0.0, 0.0, 0.0, 0.0, 0.0)
    ahead, first = False, node_below(least)
    for node in range(first, NODES):
        behind, ahead = ahead, node < NODES - 1 and _ceiling(gains, node, len(versines)) > floor
        if not (behind or ahead):
            continue
        end = profile(versines, ratios, max(KAPPAS[node], least), weights[node])
        if end.p_target == 0.0 or node == (NODES - 1 if end.rise > 0.0 else first):
            gain = gain_over_guessing(ratios, end.p_target) if end.p_target > 0.0 else 0.0
            found = _consider(found, end.kappa, end.p_target, gain)
        while behind and left.kappa < end.kappa:
            right = end
            while not _is_plain(left, right):
                middle = math.sqrt(left.kappa * right.kappa)
                right = profile(versines, ratios, middle, 0.5 * (left.p_target + right.p_target))
            if left.rise > 0.0 >= right.rise:
                kappa, p, gain = _summit(versines, ratios, left, right)
                found = _consider(found, kappa, p, gain)
            left = right
        left = end
    return found


@kernel(inline="always")
def search(errors: Floats, least: float) -> Found:
    """The maximum to report, among the values of κ from `least` up."""
    versines, ratios = np.empty(len(errors)), np.empty(len(errors))
    for trial in range(len(errors)):
        versines[trial] = versine(errors[trial])
    gains, weights = np.empty(NODES), np.empty(NODES)
    scan(errors, gains, weights)
    floor = _likely_gain(gains, node_below(least)) - CLOSE - 0.2
    while True:
        found = _sweep(versines, ratios, gains, weights, least, floor)
        # If the rough profile promised too much, lower maxima matter after all.
        needed = -math.inf if found.kappa == HIGHEST_KAPPA else found.gain - CLOSE
        if not needed < floor:
            return found
        floor = needed
