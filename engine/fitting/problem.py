"""A model with the trials that it is to explain, and batches of such trials."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.fitting.climb import climb_alone
from wmtui.engine.fitting.objective import Objective, log_likelihood, objective_of
from wmtui.engine.fitting.rules import Limits
from wmtui.engine.fitting.space import Space, space_of
from wmtui.engine.models.layout import NON_TARGETS, SET_SIZE
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.trials.design import Design


@dataclass(frozen=True, eq=False)
class Problem:
    """One fit, whose point is the model's values, or several that share parameters."""

    model: Model
    design: Design
    errors: Floats
    objective: Objective
    space: Space

    @classmethod
    def of(cls, model: Model, design: Design, errors: Floats) -> Self:
        columns = np.arange(len(model.names))
        objective = objective_of(model, design, errors, 0, columns[None], 0 * columns)
        set_sizes, non_targets = objective.layout.blocks[:, SET_SIZE : NON_TARGETS + 1].T.tolist()
        has = {"set_size": design.set_sizes, **design.covariates}
        partial = ((p.name, *p.only_where) for p in model.parameters if p.only_where)
        unused = tuple(name for name, column, value in partial if value not in has[column])
        space = space_of(model, tuple(dict.fromkeys(set_sizes)), max(non_targets), unused)
        return cls(model, design, errors, objective, space)

    @property
    def set_sizes(self) -> set[int]:
        return set(self.objective.layout.blocks[:, SET_SIZE].tolist())

    def within(self, limits: Limits) -> Self:
        return replace(self, space=self.space.within(limits)) if limits else self

    def holding(self, values: Mapping[int, float]) -> Self:
        return replace(self, space=self.space.holding(values))

    def log_likelihood(self, point: Floats) -> float:
        return log_likelihood(self.objective, np.array(point, np.float64))

    def profile(self, start: Floats, index: int, value: float) -> tuple[float, Floats]:
        """The log-likelihood and point of the maximum nearest `start`, with one coordinate held."""
        box, point = self.space.bounds.copy(), np.array(start, np.float64)
        box[index, :2] = value
        return climb_alone(self.objective, box, point), point


class Batch(NamedTuple):
    """The trials of several fits. Fit `i` has those from `offsets[i]` up to `offsets[i + 1]`."""

    design: Design
    errors: Floats
    offsets: Ints
    people: Ints
    """A number for each fit's person. One person's fits are neighbours."""

    @property
    def sizes(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def fit_of_trial(self) -> Ints:
        return np.repeat(np.arange(len(self.people)), self.sizes)

    def problems(self, model: Model) -> Iterator[list[Problem]]:
        """Those of each person in turn."""
        edges = self.offsets.tolist()
        fits = zip(self.people.tolist(), map(slice, edges, edges[1:]), strict=True)
        for _, own in itertools.groupby(fits, key=lambda fit: fit[0]):
            yield [Problem.of(model, self.design[rows], self.errors[rows]) for _, rows in own]

    def select(self, kept: Bools) -> Self:
        """The same fits, to some of their trials."""
        offsets = np.append(0, kept.cumsum())[self.offsets]
        return self._replace(design=self.design[kept], errors=self.errors[kept], offsets=offsets)
