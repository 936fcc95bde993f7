"""The maxima of a model that contains others, which never lie below theirs."""

import hashlib

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.maxima import Maxima, find_maxima, search_from
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.fitting.rules import CLOSE
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.arrays import Floats

_MOST_REMEMBERED = 50_000
_best_points: dict[tuple[Model, bytes], Floats] = {}
"""By model and trials. It only saves time: a comparison fits each model once, not ten times."""


def nested_maxima(problem: Problem) -> Maxima:
    """The general search, and two climbs from each simpler model's fit.

    The parameters that it lacks are switched off in one climb, and typical in the other.
    """
    model, found, starts = problem.model, find_maxima(problem), []
    if not model.contains:
        return found
    for simpler in map(get_model, model.contains):
        known = dict(zip(simpler.names, _best_point(simpler, problem), strict=True))
        starts.append([known.get(each.name, each.switched_off) for each in model.parameters])
        starts.append([known.get(each.name, each.typical) for each in model.parameters])
    found = _with_climbs(problem, found, np.array(starts))
    if len(_best_points) > _MOST_REMEMBERED:
        _best_points.clear()
    _best_points[_key(model, problem)] = found.point.copy()
    return found


def _with_climbs(problem: Problem, found: Maxima, starts: Floats) -> Maxima:
    space, leading = problem.space, found.log_likelihoods >= found.log_likelihood - CLOSE
    points = np.vstack([found.points[leading], starts])
    points = points.clip(space.bounds[:, LOW], space.bounds[:, HIGH])
    # With a box to itself, no start is passed over for being worse than its neighbours.
    boxes = np.array([space.box_of(point) for point in points])
    return search_from(problem, boxes, points[:, None, None].copy())


def _best_point(model: Model, problem: Problem) -> Floats:
    known = _best_points.get(_key(model, problem))
    if known is None:
        return nested_maxima(Problem.of(model, problem.design, problem.errors)).point
    return known


def _key(model: Model, problem: Problem) -> tuple[Model, bytes]:
    """The model, and a digest of what it reads of the trials."""
    arrays = [problem.errors, problem.design.set_sizes]
    if model.needs.non_targets:
        arrays.append(problem.design.non_targets)
    return model, hashlib.blake2b(b"".join(each.tobytes() for each in arrays)).digest()
