"""Where the parameters may lie, and where the search starts, given the design."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.rules import Limits
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Space:
    """Each field has a row for each coordinate of a point."""

    parameters: tuple[Parameter, ...]
    bounds: Floats
    """One box around everything."""
    redundant: Bools
    """The coordinates that the design cannot show, which are held at zero."""

    @cached_property
    def free(self) -> list[int]:
        return [index for index, (low, high, _) in enumerate(self.bounds.tolist()) if low < high]

    @cached_property
    def concentration(self) -> int:
        """The free coordinate that the rule on narrow peaks is about. −1 unless there is one."""
        found = [index for index in self.free if self.parameters[index].flattest_peak]
        return found[0] if len(found) == 1 else -1

    @cached_property
    def bias(self) -> int | None:
        return next((index for index in self.free if self.parameters[index].is_direction), None)

    def within(self, limits: Limits) -> Self:
        bounds = self.bounds.copy()
        for index, parameter in enumerate(self.parameters):
            if parameter.name in limits:
                bounds[index, :2] = np.clip(limits[parameter.name], *bounds[index, :2])
        return replace(self, bounds=bounds)

    def holding(self, values: Mapping[int, float]) -> Self:
        bounds = self.bounds.copy()
        for index, value in values.items():
            bounds[index, :2] = value
        return replace(self, bounds=bounds)

    def pieces(self, index: int) -> list[tuple[float, float]]:
        """The ranges of one coordinate within which the likelihood is smooth."""
        low, high, _ = self.bounds[index].tolist()
        if not self.parameters[index].has_kinks:
            return [(low, high)]
        edges = [low, *range(math.floor(low) + 1, math.ceil(high)), high]
        if self.parameters[index].is_whole:
            return [(edge, edge) for edge in dict.fromkeys(edges)]
        return list(itertools.pairwise(edges))

    def box_of(self, point: Floats) -> Floats:
        """A box that holds the point, and no kink."""
        box = self.bounds.copy()
        for index in self.kinked:
            box[index, :2] = next(ends for ends in self.pieces(index) if point[index] <= ends[1])
        return box

    def boxes_around(self, point: Floats) -> Floats:
        """The point's box, and those that differ from it in one coordinate, or in one fit's two."""
        boxes, names = [self.box_of(point)], {self.parameters[i].name for i in self.kinked}
        for index in self.kinked:
            for box in boxes[: None if len(names) == len(self.kinked) else 1]:
                for ends in self.pieces(index):
                    if ends[1] != box[index, HIGH]:
                        boxes.append(box.copy())
                        boxes[-1][index, :2] = ends
        return np.array(boxes)

    @cached_property
    def kinked(self) -> list[int]:
        return [index for index in self.free if self.parameters[index].has_kinks]

    @cached_property
    def whole(self) -> list[int]:
        return [index for index in self.free if self.parameters[index].is_whole]

    def starts_of(self, index: int, low: float, high: float) -> list[float]:
        """The values of one coordinate to try within one of its pieces."""
        parameter = self.parameters[index]
        starts = parameter.starts or (parameter.typical,)
        if parameter.has_kinks:
            starts = (low + 0.25 * (high - low), low + 0.85 * (high - low))
        elif parameter.per_non_target:
            starts = (0.1 * high,)
        return list(dict.fromkeys(min(max(start, low), high) for start in starts))

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """The boxes of one fit, and their starts: (boxes, levels, points, coordinates).

        A level has one start of κ, or else of the first free coordinate, and one of each
        coordinate that has several maxima.
        """
        leading = self.concentration if self.concentration >= 0 else min(self.free, default=0)
        several = [i for i in self.free if self.parameters[i].has_several_maxima and i != leading]
        levels, boxes, starts = [*several, leading], self.boxes_around(self.bounds[:, LOW]), []
        order = [*levels, *(index for index in range(len(self.bounds)) if index not in levels)]
        for box in boxes.tolist():
            choices = [self.starts_of(index, *box[index][:2]) for index in order]
            points = np.array(list(itertools.product(*choices)), np.float64)[:, np.argsort(order)]
            count = math.prod(map(len, choices[: len(levels)]))
            starts.append(points.reshape(count, -1, len(order)))
        grid = np.array(starts, order="C")
        if self.parameters[leading].has_several_maxima:
            # With a box to itself, no level is passed over for being worse than its neighbours.
            return boxes.repeat(grid.shape[1], axis=0), grid.reshape(-1, 1, *grid.shape[2:])
        return boxes, grid


@functools.lru_cache(maxsize=512)
def space_of(
    model: Model, set_sizes: tuple[int, ...], non_targets: int, unused: tuple[str, ...] = ()
) -> Space:
    """`set_sizes` are distinct and rising. `non_targets` is the most that any trial has.

    The `unused` parameters play a part in none of the trials.
    """
    bounds, redundant = [], []
    for parameter in model.parameters:
        low, high = parameter.low, parameter.high
        is_redundant = parameter.name in unused or (parameter.needs_non_targets and not non_targets)
        if not parameter.is_fixed:
            is_redundant |= parameter.compares_set_sizes and len(set_sizes) == 1
            if parameter.per_non_target:
                high = 1 / max(non_targets, 1)
            if parameter.flat_above_set_sizes:
                high = min(high, set_sizes[-1])
        bounds.append((0, 0, False) if is_redundant else (low, high, parameter.log))
        redundant.append(is_redundant)
    return Space(model.parameters, np.array(bounds, np.float64), np.array(redundant))
