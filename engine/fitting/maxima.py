"""A model with its trials, and the maxima of their likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.fitting.bias import cusps_near, likely_biases
from wmtui.engine.fitting.box import HIGH, LOGARITHMIC, LOW
from wmtui.engine.fitting.climb import climb_alone
from wmtui.engine.fitting.likelihood import Sample, log_likelihood, pointer_to, sample_of
from wmtui.engine.fitting.mixture.search import CLOSE
from wmtui.engine.fitting.search import search
from wmtui.engine.fitting.space import Space, space_of
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats, Ints

_BIASES_WITHIN_LIMITS = 11
_VALLEY_DEPTH = 1e-3
_ALONG_THE_WAY = (0.05, 0.25, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class Problem:
    """A model with the trials that it is to explain."""

    model: Model
    errors: Floats
    set_sizes: Ints
    non_target_errors: Floats | None = None
    limits: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """Ranges narrower than the model's own, by the parameter's position."""

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.model, self.errors, self.set_sizes, self.non_target_errors)

    @cached_property
    def space(self) -> Space:
        set_sizes, non_targets = self.sample.blocks[:, :2].T.tolist()
        space = space_of(self.model, tuple(dict.fromkeys(set_sizes)), max(non_targets))
        return space.within(self.limits) if self.limits else space

    def within(self, limits: Mapping[int, tuple[float, float]]) -> Self:
        return replace(self, limits={**self.limits, **limits})

    def log_likelihood(self, values: Floats) -> float:
        return log_likelihood(pointer_to(self.model.shape), self.sample, np.array(values, float))

    def climb_from(self, start: Floats, held: Mapping[int, float]) -> tuple[float, Floats]:
        """The log-likelihood and values of the nearest maximum, with some parameters held."""
        box, values = self.space.bounds.copy(), np.array(start, float)
        for index, value in held.items():
            box[index, LOW] = box[index, HIGH] = value
        return climb_alone(pointer_to(self.model.shape), self.sample, box, values), values


class Maxima(NamedTuple):
    values: Floats
    heights: Floats
    chosen: int
    standard_errors: Floats
    """Of the chosen one."""


def find_maxima(problem: Problem) -> Maxima:
    space = problem.space
    if (index := problem.model.roles.get("bias")) is None:
        return _search(problem, space.boxes, space.starts)
    others = problem.non_target_errors if problem.model.uses_non_targets else None
    if index in problem.limits:
        biases = np.linspace(*problem.limits[index], _BIASES_WITHIN_LIMITS)
    else:
        biases = likely_biases(problem.errors, others)
    starts = np.tile(space.starts, (len(biases), 1, 1, 1))
    starts[..., index] = np.repeat(biases, len(space.boxes))[:, None, None]
    found = _search(problem, np.tile(space.boxes, (len(biases), 1, 1)), starts)
    if problem.model.has_cusp:
        found = _on_cusps(problem, found, index)
    # Each bias is given as the turn of it that is nearest the chosen one, itself within ±180°.
    biases = found.values[:, index]
    chosen = (biases[found.chosen] + 180) % 360 - 180
    found.values[:, index] = chosen + (biases - chosen + 180) % 360 - 180
    return found


def _search(problem: Problem, boxes: Floats, starts: Floats) -> Maxima:
    model, trials = problem.model, len(problem.errors)
    concentration = model.roles.get("concentration", -1)
    shape = pointer_to(model.shape)
    starts = starts.clip(boxes[:, None, None, :, LOW], boxes[:, None, None, :, HIGH])
    return Maxima(*search(shape, problem.sample, trials, boxes, starts, concentration))


def _on_cusps(problem: Problem, found: Maxima, index: int) -> Maxima:
    """A pointed density gives the likelihood a small peak at every error. Try the nearest."""
    found = _with_bias_held(problem, found, index)
    biases = np.array([[at, *cusps_near(at, problem.errors)] for at in found.values[:, index]])
    starts = np.repeat(found.values[:, None, None], biases.shape[1], axis=2)
    starts[:, 0, :, index] = biases
    found = _search(problem, np.tile(problem.space.bounds, (len(starts), 1, 1)), starts)
    return _with_bias_held(problem, found, index)


def _with_bias_held(problem: Problem, found: Maxima, index: int) -> Maxima:
    """Newton's method stalls on such a peak before the other parameters have settled."""
    boxes = np.tile(problem.space.bounds, (len(found.values), 1, 1))
    boxes[:, index, LOW] = boxes[:, index, HIGH] = found.values[:, index]
    return _search(problem, boxes, found.values[:, None, None].copy())


def maxima_above(problem: Problem, found: Maxima, floor: float) -> list[int]:
    """The rows above the floor, except spikes at the bound of κ."""
    index = problem.model.roles.get("concentration")
    return [
        row
        for row, height in enumerate(found.heights.tolist())
        if height >= floor
        if index is None or found.values[row, index] < problem.space.bounds[index, HIGH]
    ]


def has_rival(problem: Problem, found: Maxima) -> bool:
    """A rival is nearly as high, and across a valley: the edge of a box or a ridge is none."""
    best, height = found.values[found.chosen], found.heights[found.chosen]
    return any(
        problem.log_likelihood(_between(problem.space, found.values[row], best, share))
        < min(found.heights[row], height) - _VALLEY_DEPTH
        for row in maxima_above(problem, found, height - CLOSE)
        if row != found.chosen
        for share in _ALONG_THE_WAY
    )


def _between(space: Space, start: Floats, end: Floats, share: float) -> Floats:
    scales = zip(start.tolist(), end.tolist(), space.bounds[:, LOGARITHMIC].tolist(), strict=True)
    return np.array([a * (b / a) ** share if log else a + (b - a) * share for a, b, log in scales])
