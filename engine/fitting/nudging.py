"""Values moved away from a fit, a step at a time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.distributions import Cell
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials.design import Design

_LOG_STEP = 1.05
_STEPS_ACROSS_PLAUSIBLE = 50
_SLICE_STEPS = 15
_SLICE_POINTS = 61


@dataclass(frozen=True, eq=False)
class Nudged:
    problem: Problem
    fitted: Floats
    values: Floats

    @classmethod
    def at_fit(cls, model: Model, cells: list[Cell], fitted: Floats) -> Self:
        design = Design.joined([cell.design for cell in cells])
        problem = Problem.of(model, design, np.concatenate([cell.errors for cell in cells]))
        return cls(problem, fitted, fitted)

    @property
    def movable(self) -> list[int]:
        return self.problem.space.free

    @property
    def is_fitted(self) -> bool:
        return bool(np.allclose(self.values, self.fitted, rtol=1e-9, atol=1e-12))

    @cached_property
    def log_likelihood(self) -> float:
        return self.problem.log_likelihood(self.values)

    @cached_property
    def change(self) -> float:
        return self.log_likelihood - self.problem.log_likelihood(self.fitted)

    def moved(self, index: int, steps: int) -> Self:
        return replace(self, values=self._stepped(self.values, index, steps))

    def restored(self) -> Self:
        return replace(self, values=self.fitted)

    def slice_along(self, index: int) -> tuple[Floats, Floats]:
        """Rows of values that vary one parameter, and their log-likelihoods less the fit's."""
        ends = [self._stepped(self.fitted, index, sign * _SLICE_STEPS)[index] for sign in (-1, 1)]
        ends.append(self.values[index])
        spaced = np.geomspace if self.problem.model.parameters[index].log else np.linspace
        rows = np.tile(self.values, (_SLICE_POINTS, 1))
        rows[:, index] = spaced(min(ends), max(ends), _SLICE_POINTS)
        log_likelihoods = np.array([self.problem.log_likelihood(row) for row in rows])
        return rows, log_likelihoods - self.problem.log_likelihood(self.fitted)

    def _stepped(self, values: Floats, index: int, steps: int) -> Floats:
        parameter, bounds = self.problem.model.parameters[index], self.problem.space.bounds[index]
        moved = values.copy()
        if parameter.is_whole:
            moved[index] += steps
        elif parameter.log:
            moved[index] *= _LOG_STEP**steps
        else:
            moved[index] += steps * np.ptp(parameter.plausible) / _STEPS_ACROSS_PLAUSIBLE
        moved[index] = np.clip(moved[index], bounds[LOW], bounds[HIGH])
        return moved
