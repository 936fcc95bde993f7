"""Where a model's parameters may lie, and where the search starts, given the design."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Space:
    bounds: Floats
    """One box around everything."""
    boxes: Floats
    """The pieces within which the likelihood is smooth."""
    starts: Floats
    """(boxes, levels of the leading parameter, points, parameters)."""
    held: Bools
    """The parameters that the design makes redundant."""
    set_sizes: tuple[int, ...]

    @property
    def free(self) -> list[int]:
        return [index for index, (low, high, _) in enumerate(self.bounds.tolist()) if low < high]

    def within(self, limits: Mapping[int, tuple[float, float]]) -> Self:
        """The space with some parameters, other than a capacity, kept to narrower ranges."""
        bounds, boxes = self.bounds.copy(), self.boxes.copy()
        for index, ends in limits.items():
            bounds[index, :2] = boxes[:, index, :2] = ends
        return replace(self, bounds=bounds, boxes=boxes)


@functools.lru_cache(maxsize=512)
def space_of(model: Model, set_sizes: tuple[int, ...], non_targets: int) -> Space:
    """`set_sizes` are distinct and rising. `non_targets` is the most that any trial has."""
    bounds = np.array(
        [(*_range(item, set_sizes, non_targets), item.log) for item in model.parameters], float
    )
    boxes = _smooth_pieces(model, bounds)
    held = bounds[:, LOW] == bounds[:, HIGH]
    starts = np.array([_starts(model, box) for box in boxes])
    return Space(bounds, boxes, starts, held, set_sizes)


def _range(
    parameter: Parameter, set_sizes: tuple[int, ...], non_targets: int
) -> tuple[float, float]:
    if parameter.role in ("swap_share", "swap_rate") and not non_targets:
        return 0, 0
    if parameter.role == "swap_rate":
        return 0, 1 / non_targets
    if parameter.compares_set_sizes and len(set_sizes) == 1:
        return 0, 0
    if parameter.flat_above_set_sizes:
        return parameter.low, min(parameter.high, set_sizes[-1])
    return parameter.low, parameter.high


def _smooth_pieces(model: Model, bounds: Floats) -> Floats:
    if (index := model.roles.get("capacity")) is None:
        return bounds[None].copy()
    low, high = bounds[index, :2]
    edges = np.array([low, *range(math.floor(low) + 1, math.ceil(high)), high])
    boxes = np.repeat(bounds[None], len(edges) - 1, axis=0)
    boxes[:, index, LOW], boxes[:, index, HIGH] = edges[:-1], edges[1:]
    return boxes


def _starts(model: Model, box: Floats) -> Floats:
    choices = [
        _parameter_starts(parameter, low, high)
        for parameter, (low, high, _) in zip(model.parameters, box, strict=True)
    ]
    leading = model.roles.get("concentration", 0)
    points = np.array(list(itertools.product(*choices)), float)
    return np.array([points[points[:, leading] == level] for level in choices[leading]])


def _parameter_starts(parameter: Parameter, low: float, high: float) -> tuple[float, ...]:
    if low == high:
        return (low,)
    if parameter.role == "capacity":
        return (low + 0.25 * (high - low), low + 0.85 * (high - low))
    if parameter.role == "swap_rate":
        return (0.1 * high,)
    return parameter.starts or (parameter.typical,)
