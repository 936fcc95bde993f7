"""Parameters that take one value in all the fits of one person.

Their fits make one problem, whose point has each fit's own parameters and then the shared ones.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from wmtui.engine.fitting import rules
from wmtui.engine.fitting.bias import likely_biases
from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.maxima import (
    Maxima,
    climb_from,
    find_maxima,
    with_biases_aligned,
)
from wmtui.engine.fitting.objective import SHARED, objective_of
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.fitting.space import Space
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.trials.design import Design

_MOST_ROUNDS = 10
_GAIN_WORTH_A_ROUND = 1e-3


@dataclass(frozen=True, eq=False)
class Joint:
    parts: Sequence[Problem]
    whole: Problem

    @classmethod
    def of(cls, parts: Sequence[Problem]) -> Self:
        """A fit that cannot show a shared parameter, such as swaps at N = 1, stays out of it."""
        model = parts[0].model
        bounds = np.array([part.space.bounds for part in parts])
        redundant = np.array([part.space.redundant for part in parts])
        is_shared = ~redundant & [parameter.shared for parameter in model.parameters]
        fits, own = np.nonzero(~is_shared)
        shared = np.flatnonzero(is_shared.any(axis=0))
        columns = np.empty(is_shared.shape, np.int64)
        columns[:, shared] = len(own) + np.arange(len(shared))
        columns[fits, own] = np.arange(len(own))
        widest = bounds[bounds[..., HIGH].argmax(axis=0)[shared], shared]
        space = Space(
            tuple(model.parameters[index] for index in (*own, *shared)),
            np.concatenate([bounds[fits, own], widest]),
            np.append(redundant[fits, own], np.zeros(len(shared), np.bool_)),
        )
        design = Design.joined([part.design for part in parts])
        errors = np.concatenate([part.errors for part in parts])
        fit_of_trial = np.repeat(np.arange(len(parts)), [len(part.errors) for part in parts])
        owners = np.append(fits, np.full(len(shared), SHARED))
        objective = objective_of(model, design, errors, fit_of_trial, columns, owners)
        return cls(parts, Problem(model, design, errors, objective, space))

    @property
    def columns(self) -> Ints:
        return self.whole.objective.columns

    @property
    def shared(self) -> list[int]:
        """The coordinates that are."""
        return list(np.flatnonzero(self.whole.objective.owners == SHARED).tolist())

    def point_of(self, values: Floats) -> Floats:
        """From (fits, parameters). The inverse is `point[columns]`."""
        point = np.empty(len(self.whole.space.parameters))
        point[self.columns] = values
        return point

    def given(self, point: Floats) -> list[Problem]:
        """Each fit by itself, with the shared parameters held as they are at this point."""
        shared = self.shared
        return [
            part.holding({index: point[at] for index, at in enumerate(columns) if at in shared})
            for part, columns in zip(self.parts, self.columns.tolist(), strict=True)
        ]

    def best_given(self, point: Floats) -> Floats:
        """The point with each fit's own parameters at their best, from a full search."""
        return self.point_of(np.array([find_maxima(part).point for part in self.given(point)]))

    def maxima(self) -> Maxima:
        """By the rules of a single fit, which judge the shared parameters on all the trials."""
        model, trials, found = self.whole.model, len(self.whole.errors), self._search(self.whole)
        gain = rules.gain_of(found.log_likelihood, trials)
        limits = rules.refit_limits(model, rules.is_guessing(model, gain))
        limits = {
            name: ends for name, ends in limits.items() if model.names.index(name) in model.shared
        }
        if limits and rules.needs_refit(model, found.point[self.columns[0]], gain):
            refit = self._search(self.whole.within(limits))
            if rules.prefers_refit(model, gain, rules.gain_of(refit.log_likelihood, trials)):
                return refit
        return found

    def _search(self, whole: Problem) -> Maxima:
        space, shared = whole.space, self.shared
        starts = []
        for values in itertools.product(*(_starts_of(whole, index) for index in shared)):
            point = space.bounds[:, LOW].copy()
            point[shared] = values
            starts.append(self.best_given(point))
        found = climb_from(whole, np.array(starts))
        # A climb cannot leave its box, or a fit's own local maximum. Searching each fit can.
        for _ in range(_MOST_ROUNDS):
            point = self.best_given(found.point)
            if whole.log_likelihood(point) < found.log_likelihood + _GAIN_WORTH_A_ROUND:
                break
            found = climb_from(whole, np.vstack([found.points, point]))
        for index in shared:
            if space.parameters[index].is_direction:
                found = with_biases_aligned(found, index)
        return found


def _starts_of(whole: Problem, index: int) -> list[float]:
    space = whole.space
    if space.parameters[index].is_direction:
        return list(likely_biases(whole, index))
    return [start for ends in space.pieces(index) for start in space.starts_of(index, *ends)]
