"""The search for every maximum that could matter, and the choice among them."""

import math

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOGARITHMIC, LOW, coordinate, value_at
from wmtui.engine.fitting.climb import climb, solve
from wmtui.engine.fitting.likelihood import Sample, inner_kernel, log_likelihood, step_kernel
from wmtui.engine.fitting.mixture.search import CLOSE, NARROW_KAPPA
from wmtui.engine.models.model import Shape
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.numerics.kernel import kernel

_WORTH_CLIMBING = 12.0
_HILL_DEPTH_A_TRIAL = 0.15


@kernel(no_cfunc_wrapper=True)
def search(
    shape: Shape, sample: Sample, trials: int, boxes: Floats, starts: Floats, concentration: int
) -> tuple[Floats, Floats, int, Floats]:
    """`starts` is (boxes, levels, points, parameters). A climb begins at a level's best point.

    Returns the maxima, their log-likelihoods, which to report, and its standard errors.
    `concentration` is the position of κ among the values, or −1.
    """
    levels, count = starts.shape[1], starts.shape[3]
    begun, heights = _best_starts(shape, sample, starts)
    worth = _worth(heights, levels, trials)
    maxima, found = np.empty((len(begun), count)), np.empty(len(begun))
    homes, known = np.empty(len(begun), np.int64), np.empty((len(begun), count))
    bends = np.empty((len(begun), count, count))
    total, chosen, best_score = 0, 0, -math.inf
    for _ in range(len(begun)):
        start = _take_highest(heights)
        if worth[start] < best_score:
            continue
        home, neighbours = start // levels, 0
        for row in range(total):
            if homes[row] == home:
                _copy(maxima[row], known[neighbours])
                neighbours += 1
        _copy(begun[start], maxima[total])
        height = climb(shape, sample, boxes[home], maxima[total], known[:neighbours], bends[total])
        if height > -math.inf:
            score = _score(height, trials, boxes[home], maxima[total], concentration)
            if score > best_score:
                chosen, best_score = total, score
            found[total], homes[total] = height, home
            total += 1
    errors = _standard_errors(boxes[homes[chosen]], maxima[chosen], bends[chosen])
    return maxima[:total], found[:total], chosen, errors


@inner_kernel
def _copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inner_kernel
def _take_highest(heights: Floats) -> int:
    highest = 0
    for index in range(len(heights)):
        if heights[index] > heights[highest]:
            highest = index
    heights[highest] = -math.inf
    return highest


@step_kernel
def _best_starts(shape: Shape, sample: Sample, starts: Floats) -> tuple[Floats, Floats]:
    boxes, levels, points, count = starts.shape
    best, heights = np.empty((boxes * levels, count)), np.empty(boxes * levels)
    for row in range(len(best)):
        for point in range(points):
            values = starts[row // levels, row % levels, point]
            height = log_likelihood(shape, sample, values)
            if point == 0 or height > heights[row]:
                heights[row] = height
                _copy(values, best[row])
    return best, heights


@inner_kernel
def _worth(heights: Floats, levels: int, trials: int) -> Floats:
    """A generous guess at how high each start could lead: most, where it tops its neighbours."""
    worth = np.empty(len(heights))
    for row in range(len(heights)):
        below = row % levels == 0 or heights[row - 1] <= heights[row]
        above = row % levels == levels - 1 or heights[row + 1] <= heights[row]
        worth[row] = heights[row] + _WORTH_CLIMBING + below * above * _HILL_DEPTH_A_TRIAL * trials
    return worth


@inner_kernel
def _score(height: float, trials: int, box: Floats, values: Floats, concentration: int) -> float:
    """The log-likelihood, less the handicaps that keep a chance cluster of errors from winning."""
    if height < 1e-6 - trials * math.log(TWO_PI):
        return height - 2e9
    if concentration < 0 or values[concentration] <= NARROW_KAPPA:
        return height
    return height - (1e9 if values[concentration] == box[concentration, HIGH] else CLOSE)


@inner_kernel
def _standard_errors(box: Floats, values: Floats, bend: Floats) -> Floats:
    """Of the logarithm on a logarithmic scale. Zero at a bound, and huge along a flat ridge."""
    count = len(values)
    errors, unit, column = np.empty(count), np.empty(count), np.empty(count)
    factor = np.empty(bend.shape)
    for index in range(count):
        for other in range(count):
            unit[other] = other == index
        damping = 1e-6
        while not solve(bend, damping, unit, factor, column) and damping < 1e30:
            damping *= 2
        errors[index] = math.sqrt(column[index])
        if not box[index, LOGARITHMIC] and box[index, LOW] < box[index, HIGH]:
            here = coordinate(box, index, values[index])
            rise = value_at(box, index, here + 1e-4) - value_at(box, index, here - 1e-4)
            errors[index] *= rise / 2e-4
    return errors
