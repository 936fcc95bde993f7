"""The maxima of one fit's likelihood, and whether the reported one has a rival."""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.fitting.bias import WEAK_GAIN, cusps_near, likely_biases
from wmtui.engine.fitting.box import HIGH, LOGARITHMIC, LOW
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.fitting.rules import CLOSE, can_be_rival, gain_of
from wmtui.engine.fitting.search import search
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import nearest_turn

_FEW_OUTLIERS = 3
_VALLEY_DEPTH = 1e-3
_ALONG_THE_WAY = (0.05, 0.25, 0.5, 0.9)


class Maxima(NamedTuple):
    points: Floats
    log_likelihoods: Floats
    chosen: int
    standard_errors: Floats
    """Of the chosen one."""

    @property
    def point(self) -> Floats:
        return np.asarray(self.points[self.chosen])

    @property
    def log_likelihood(self) -> float:
        return float(self.log_likelihoods[self.chosen])


def find_maxima(problem: Problem) -> Maxima:
    space, (boxes, starts) = problem.space, problem.space.grid
    found = _search_with_biases(problem, boxes, starts)
    rates = [index for index in space.free if space.parameters[index].per_non_target]
    # What looks like guessing may be reports of the non-targets, far from the usual swap rate.
    if rates and gain_of(found.log_likelihood, len(problem.errors)) < WEAK_GAIN:
        swapping = starts.copy()
        swapping[..., rates] = 0.9 * space.bounds[rates, HIGH]
        found = _search_with_biases(
            problem, np.vstack([boxes, boxes]), np.vstack([starts, swapping])
        )
    # A climb that ends on a kink might have gone on beyond it.
    if any(found.point[index].is_integer() for index in space.kinked if index not in space.whole):
        beyond = space.boxes_around(found.point)
        boxes = np.array([*map(space.box_of, found.points), *beyond])
        starts = np.vstack([found.points, np.tile(found.point, (len(beyond), 1))])
        found = search_from(problem, boxes, starts[:, None, None].copy())
    # A few outliers may be guesses or the tail of a broader peak, and each reading is a maximum.
    for index in space.free:
        outliers = (1 - found.point[index]) * len(problem.errors)
        if space.parameters[index].is_probability and 0 < outliers < _FEW_OUTLIERS:
            reached, point = problem.profile(found.point, index, space.bounds[index, HIGH])
            if reached > found.log_likelihood:
                found = climb_from(problem, np.vstack([found.points, point]))
    return found


def climb_from(problem: Problem, points: Floats) -> Maxima:
    """The maxima nearest these points, each within its own box."""
    space, boxes = problem.space, np.array([problem.space.box_of(point) for point in points])
    if problem.model.has_cusp:
        # Newton's method stalls on a cusp, so a fit's own bias stays where the full search put it.
        own = [
            i for i, each in enumerate(space.parameters) if each.is_direction and not each.shared
        ]
        boxes[:, own, LOW] = boxes[:, own, HIGH] = points[:, own]
    # In one box, a climb can stop as soon as it nears a maximum that another has found.
    if (boxes == boxes[0]).all():
        return search_from(problem, boxes[:1], points[None, :, None].copy())
    return search_from(problem, boxes, points[:, None, None].copy())


def _search_with_biases(problem: Problem, boxes: Floats, starts: Floats) -> Maxima:
    if (index := problem.space.bias) is None:
        return search_from(problem, boxes, starts)
    biases = likely_biases(problem, index)
    starts = np.tile(starts, (len(biases), 1, 1, 1))
    starts[..., index] = np.repeat(biases, len(boxes))[:, None, None]
    found = search_from(problem, np.tile(boxes, (len(biases), 1, 1)), starts)
    if problem.model.has_cusp:
        found = _on_cusps(problem, found, index)
    return with_biases_aligned(found, index)


def search_from(problem: Problem, boxes: Floats, starts: Floats) -> Maxima:
    """`starts` is (boxes, levels, points, coordinates)."""
    space = problem.space
    found = Maxima(*search(problem.objective, boxes, starts, space.concentration))
    for index in space.whole:
        if (found.points[:, index] % 1).any():
            found = _on_whole_numbers(problem, found, index)
    return found


def _on_whole_numbers(problem: Problem, found: Maxima, index: int) -> Maxima:
    """Climbs again from the leading maxima, with one coordinate rounded down and then up."""
    space = problem.space
    near = found.points[found.log_likelihoods > found.log_likelihood - CLOSE]
    points = np.vstack([near, near])
    points[:, index] = np.append(np.floor(near[:, index]), np.ceil(near[:, index]))
    boxes = np.array([space.box_of(point) for point in points])
    held = [each for each in space.whole if each <= index]
    boxes[:, held, LOW] = boxes[:, held, HIGH] = points[:, held]
    starts = points[:, None, None].copy()
    return Maxima(*search(problem.objective, boxes, starts, space.concentration))


def with_biases_aligned(found: Maxima, index: int) -> Maxima:
    """The chosen bias within ±180°, and each other as the turn of it that is nearest that one."""
    chosen = nearest_turn(found.point[index], 0, 360)
    found.points[:, index] = nearest_turn(found.points[:, index], chosen, 360)
    return found


def _on_cusps(problem: Problem, found: Maxima, index: int) -> Maxima:
    """A pointed density gives the likelihood a small peak at every error. Try the nearest."""
    found, bounds = _with_bias_held(problem, found, index), problem.space.bounds
    biases = np.array([[at, *cusps_near(at, problem)] for at in found.points[:, index]])
    starts = np.repeat(found.points[:, None, None], biases.shape[1], axis=2)
    starts[:, 0, :, index] = biases.clip(*bounds[index, :2])
    found = search_from(problem, np.tile(bounds, (len(starts), 1, 1)), starts)
    return _with_bias_held(problem, found, index)


def _with_bias_held(problem: Problem, found: Maxima, index: int) -> Maxima:
    """Newton's method stalls on such a peak before the other parameters have settled."""
    boxes = np.tile(problem.space.bounds, (len(found.points), 1, 1))
    boxes[:, index, LOW] = boxes[:, index, HIGH] = found.points[:, index]
    return search_from(problem, boxes, found.points[:, None, None].copy())


def kappa_within_bounds(problem: Problem, point: Floats) -> tuple[float, float, float]:
    """κ, its lowest and its highest value. With no κ, these are those of a broad peak."""
    if (index := problem.space.concentration) < 0:
        return 1.0, 0.0, math.inf
    return point[index], problem.space.bounds[index, LOW], problem.space.bounds[index, HIGH]


def has_rival(problem: Problem, found: Maxima) -> bool:
    """A rival is nearly as high, and across a valley: the edge of a box or a ridge is none."""
    best, trials = found.log_likelihood, len(problem.errors)
    return any(
        problem.log_likelihood(_between(problem, found.points[row], found.point, share))
        < min(own, best) - _VALLEY_DEPTH
        for row, own in enumerate(found.log_likelihoods.tolist())
        if row != found.chosen and own >= best - CLOSE
        if can_be_rival(*kappa_within_bounds(problem, found.points[row]), gain_of(own, trials))
        for share in _ALONG_THE_WAY
    )


def _between(problem: Problem, start: Floats, end: Floats, share: float) -> Floats:
    logs = problem.space.bounds[:, LOGARITHMIC].tolist()
    scales = zip(start.tolist(), end.tolist(), logs, strict=True)
    return np.array(
        [a * (b / a) ** share if log and a else a + (b - a) * share for a, b, log in scales]
    )
