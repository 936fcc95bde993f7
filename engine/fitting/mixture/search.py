"""Every maximum of the profile in κ that could be reported or be a rival.

The rough scan says which intervals between its nodes could hold one. In each, the exact profile's
slope S is followed, and a maximum is where S falls through zero. `profile` defines S.
"""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.fitting.mixture.profile import Point, gain_over_guessing, profile
from wmtui.engine.fitting.mixture.scan import KAPPAS, NODES, node_below, scan
from wmtui.engine.fitting.rules import CLOSE, can_be_rival, standing
from wmtui.engine.models.parameters import HIGHEST_KAPPA, LOWEST_KAPPA
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.fastmath import versine
from wmtui.engine.numerics.kernel import kernel

# The most that the scan's gain falls short of the exact one: a constant, and so much a trial.
_SCAN_ERROR, _SCAN_ERROR_A_TRIAL = 0.3, 0.002


class Found(NamedTuple):
    """The maximum to report so far, and the two highest gains of those that could be rivals."""

    kappa: float
    p_target: float
    gain: float
    highest: float
    second: float


@kernel
def _ceiling(gains: Floats, left: int, trials: int) -> float:
    """More than the profile reaches between two nodes.

    A parabola rises above its chord by an eighth of its second difference, and this allows twice
    that.
    """
    second_difference = 0.0
    for node in range(max(left, 1), min(left + 2, NODES - 1)):
        own = 2.0 * gains[node] - gains[node - 1] - gains[node + 1]
        second_difference = max(second_difference, own)
    higher: float = max(gains[left], gains[left + 1])
    return higher + second_difference / 4 + _SCAN_ERROR + _SCAN_ERROR_A_TRIAL * trials


@kernel
def _has_one_root_at_most(left: Point, right: Point) -> bool:
    """Whether S plainly changes sign at most once between two points."""
    width = right.kappa - left.kappa
    if width < 0.01 * right.kappa:
        return True
    # S has a kink where Pm leaves 1, and may turn sharply beyond it.
    if (left.p_target == 1.0) != (right.p_target == 1.0) and width > 0.04 * right.kappa:
        return False
    # With one sign at both ends, neither end's tangent may cross zero.
    if (left.slope > 0.0) == (right.slope > 0.0):
        at_right, at_left = (
            left.slope + width * left.curvature,
            right.slope - width * right.curvature,
        )
        return at_right * left.slope > 0.0 and at_left * right.slope > 0.0
    # With two signs, both tangents must run roughly along the chord.
    chord = (right.slope - left.slope) / width
    return left.curvature / chord > 0.3 and right.curvature / chord > 0.3


@kernel(inline="always")
def _maximum_between(
    versines: Floats, ratios: Floats, left: Point, right: Point
) -> tuple[float, float, float]:
    """κ, Pm and gain at the root of S, by Newton's steps −S/S′ within a shrinking bracket."""
    low, high = left.kappa, right.kappa
    # The first try is Hermite's cubic for κ as a function of S, at S = 0.
    x, change = left.slope / (left.slope - right.slope), right.slope - left.slope
    beside_chord = (1.0 - x) * (change / left.curvature - high + low)
    beside_chord -= x * (change / right.curvature - high + low)
    kappa = low + x * (high - low + (1.0 - x) * beside_chord)
    p = left.p_target + x * (right.p_target - left.p_target)
    for _ in range(60):
        kappa = kappa if low <= kappa <= high else 0.5 * (low + high)
        point = profile(versines, ratios, kappa, p)
        low, high = (kappa, high) if point.slope > 0.0 else (low, kappa)
        step = -point.slope / point.curvature
        # The last step is taken unseen, which squares its error unless it crosses the kink.
        if abs(step) < (1e-4 if point.p_target < 0.99 else 1e-7) * kappa:
            break
        kappa, p = kappa + step, point.p_target + step * point.dp_dkappa
    else:
        kappa, step = point.kappa, 0.0
    gain = gain_over_guessing(ratios, point.p_target) + 0.5 * point.p_target * point.slope * step
    p = min(max(point.p_target + step * point.dp_dkappa, 0.0), 1.0)
    return min(max(kappa + step, low), high), p, gain


@kernel
def _with_maximum(found: Found, kappa: float, p: float, gain: float) -> Found:
    if p == 0.0:
        kappa, gain = LOWEST_KAPPA, 0.0
    highest, second = found.highest, found.second
    if can_be_rival(kappa, LOWEST_KAPPA, HIGHEST_KAPPA, gain):
        highest, second = max(highest, gain), max(second, min(highest, gain))
    if standing(kappa, HIGHEST_KAPPA, gain) > standing(found.kappa, HIGHEST_KAPPA, found.gain):
        return Found(kappa, p, gain, highest, second)
    return Found(found.kappa, found.p_target, found.gain, highest, second)


@kernel
def _likely_gain(gains: Floats, first: int) -> float:
    """That of the maximum which stands highest in the rough scan."""
    gain, best = -math.inf, (False, -math.inf)
    for node in range(first, NODES - 1):
        is_peak = gains[node] >= max(gains[node + 1], gains[max(node - 1, first)])
        if is_peak and standing(KAPPAS[node], HIGHEST_KAPPA, gains[node]) > best:
            gain, best = gains[node], standing(KAPPAS[node], HIGHEST_KAPPA, gains[node])
    return gain


@kernel(inline="always")
def _sweep(
    versines: Floats, ratios: Floats, gains: Floats, p_targets: Floats, least: float, floor: float
) -> Found:
    """Takes in every maximum whose gain may exceed `floor`, from the least κ upwards."""
    found = Found(HIGHEST_KAPPA, 0.0, -math.inf, -math.inf, -math.inf)
    left = Point(0.0, 0.0, 0.0, 0.0, 0.0)
    search_next, first = False, node_below(least)
    for node in range(first, NODES):
        search_previous = search_next
        search_next = node < NODES - 1 and _ceiling(gains, node, len(versines)) > floor
        if not (search_previous or search_next):
            continue
        end = profile(versines, ratios, max(KAPPAS[node], least), p_targets[node])
        # Pure guessing is a maximum, and so is a bound that the profile rises towards.
        if end.p_target == 0.0 or node == (NODES - 1 if end.slope > 0.0 else first):
            gain = gain_over_guessing(ratios, end.p_target) if end.p_target > 0.0 else 0.0
            found = _with_maximum(found, end.kappa, end.p_target, gain)
        while search_previous and left.kappa < end.kappa:
            right = end
            while not _has_one_root_at_most(left, right):
                middle = math.sqrt(left.kappa * right.kappa)
                right = profile(versines, ratios, middle, 0.5 * (left.p_target + right.p_target))
            if left.slope > 0.0 >= right.slope:
                kappa, p, gain = _maximum_between(versines, ratios, left, right)
                found = _with_maximum(found, kappa, p, gain)
            left = right
        left = end
    return found


@kernel(inline="always")
def _search(errors: Floats, least: float) -> Found:
    versines, ratios = np.empty(len(errors)), np.empty(len(errors))
    for trial in range(len(errors)):
        versines[trial] = versine(errors[trial])
    gains, p_targets = np.empty(NODES), np.empty(NODES)
    scan(errors, gains, p_targets)
    floor = _likely_gain(gains, node_below(least)) - CLOSE - 0.2
    while True:
        found = _sweep(versines, ratios, gains, p_targets, least, floor)
        # If the rough scan promised too much, lower maxima matter after all.
        needed = -math.inf if found.kappa == HIGHEST_KAPPA else found.gain - CLOSE
        if not needed < floor:
            return found
        floor = needed


@kernel
def search_cells(errors: Floats, offsets: Ints, least_kappa: float, maxima: Floats) -> bool:
    """Writes κ, Pm, gain and rival's gain to a column a cell. False if an error is beyond ±π."""
    for cell in range(len(offsets) - 1):
        trials = errors[offsets[cell] : offsets[cell + 1]]
        strays = 0
        for trial in range(len(trials)):
            strays += not abs(trials[trial]) < math.pi + 1e-6
        if strays:
            return False
        found = _search(trials, least_kappa)
        maxima[0, cell], maxima[1, cell], maxima[2, cell] = found.kappa, found.p_target, found.gain
        maxima[3, cell] = found.second if found.highest == found.gain else found.highest
    return True
