"""Climbs from many starts, to every maximum that could be reported or be a rival."""

import math

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOGARITHMIC, LOW, coordinate, value_at
from wmtui.engine.fitting.climb import LEAST_DAMPING, MOST_DAMPING, climb, copy_into, solve
from wmtui.engine.fitting.objective import Objective, log_likelihood
from wmtui.engine.fitting.rules import gain_of, standing
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel

# A climb gains at most about this much, and this much more a trial if it starts near a maximum.
_LIKELY_CLIMB = 12.0
_LIKELY_CLIMB_A_TRIAL = 0.15


@kernel(no_cfunc_wrapper=True)
def search(
    objective: Objective, boxes: Floats, starts: Floats, concentration: int
) -> tuple[Floats, Floats, int, Floats]:
    """The maxima, their log-likelihoods, which to report, and that one's standard errors.

    `starts` is (boxes, levels, points, coordinates), and a climb begins at each level's best
    point, the highest first. `concentration` is the coordinate of κ, or −1 if there is none.
    """
    levels, count, trials = starts.shape[1], starts.shape[3], objective.trials
    begun, at_start = _best_starts(objective, starts)
    ceilings = _ceilings(at_start, levels, trials)
    maxima, at_maximum = np.empty((len(begun), count)), np.empty(len(begun))
    box_of, known = np.empty(len(begun), np.int64), np.empty((len(begun), count))
    information, best_information = np.empty((count, count)), np.empty((count, count))
    found, chosen, best = 0, 0, (False, -math.inf)
    for _ in range(len(begun)):
        start = _take_highest(at_start)
        if (True, gain_of(ceilings[start], trials)) < best:
            continue
        box, in_box = start // levels, 0
        for row in range(found):
            if box_of[row] == box:
                copy_into(maxima[row], known[in_box])
                in_box += 1
        point = maxima[found]
        copy_into(begun[start], point)
        reached = climb(objective, boxes[box], point, known[:in_box], information)
        if reached == -math.inf:
            continue
        kappa, highest = 0.0, math.inf
        if concentration >= 0:
            kappa, highest = point[concentration], boxes[box, concentration, HIGH]
        own = standing(kappa, highest, gain_of(reached, trials))
        if own > best:
            chosen, best = found, own
            information, best_information = best_information, information
        at_maximum[found], box_of[found], found = reached, box, found + 1
    errors = _standard_errors(boxes[box_of[chosen]], maxima[chosen], best_information)
    return maxima[:found], at_maximum[:found], chosen, errors


@kernel(**INNER)
def _take_highest(values: Floats) -> int:
    """The position of the highest, which is then struck out."""
    highest = 0
    for index in range(len(values)):
        if values[index] > values[highest]:
            highest = index
    values[highest] = -math.inf
    return highest


@kernel(inline="always")
def _best_starts(objective: Objective, starts: Floats) -> tuple[Floats, Floats]:
    """The best point of each level of each box, and its log-likelihood."""
    boxes, levels, points, count = starts.shape
    best, at_best = np.empty((boxes * levels, count)), np.empty(boxes * levels)
    for row in range(len(best)):
        for index in range(points):
            point = starts[row // levels, row % levels, index]
            here = log_likelihood(objective, point)
            if index == 0 or here > at_best[row]:
                at_best[row] = here
                copy_into(point, best[row])
    return best, at_best


@kernel(**INNER)
def _ceilings(at_start: Floats, levels: int, trials: int) -> Floats:
    """A generous guess at the log-likelihood that each start could lead to."""
    ceilings = np.empty(len(at_start))
    for row in range(len(at_start)):
        ceilings[row] = at_start[row] + _LIKELY_CLIMB
        tops_previous = row % levels == 0 or at_start[row - 1] <= at_start[row]
        tops_next = row % levels == levels - 1 or at_start[row + 1] <= at_start[row]
        if tops_previous and tops_next:
            ceilings[row] += _LIKELY_CLIMB_A_TRIAL * trials
    return ceilings


@kernel(**INNER)
def _standard_errors(box: Floats, point: Floats, information: Floats) -> Floats:
    """sqrt(diag(H⁻¹)), carried from the coordinates to the values, or to their logarithms.

    It is zero at a bound, and huge along a flat ridge.
    """
    count = len(point)
    errors, unit, column = np.empty(count), np.empty(count), np.empty(count)
    factor = np.empty(information.shape)
    for index in range(count):
        for other in range(count):
            unit[other] = other == index
        damping = LEAST_DAMPING
        while not solve(information, damping, unit, factor, column) and damping < MOST_DAMPING:
            damping *= 2
        errors[index] = math.sqrt(column[index])
        if not box[index, LOGARITHMIC] and box[index, LOW] < box[index, HIGH]:
            x = coordinate(box, index, point[index])
            errors[index] *= (
                value_at(box, index, x + 1e-4) - value_at(box, index, x - 1e-4)
            ) / 2e-4
    return errors
