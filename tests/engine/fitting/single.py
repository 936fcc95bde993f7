"""One person's fits to bare arrays. A design may be given as its set sizes, or as one for all."""

from typing import NamedTuple

import numpy as np

from wmtui.engine.fitting.fit import Solutions, fit_batch
from wmtui.engine.fitting.flags import doubts
from wmtui.engine.fitting.intervals import profile_intervals
from wmtui.engine.fitting.problem import Batch, Problem
from wmtui.engine.models.model import Model
from wmtui.engine.trials.design import Design


def as_design(design, trials):
    return design if isinstance(design, Design) else Design.of_set_sizes(np.full(trials, design))


class Fit(NamedTuple):
    model: Model
    solutions: Solutions
    row: int

    @property
    def values(self):
        return self.solutions.values[self.row]

    @property
    def log_likelihood(self):
        return self.solutions.log_likelihood[self.row]

    @property
    def n_parameters(self):
        return self.solutions.n_parameters[self.row]

    @property
    def flag_names(self):
        flags, statuses = int(self.solutions.flags[self.row]), self.solutions.statuses[self.row]
        return list(map(str, doubts(self.model, flags, statuses.tolist())))

    def estimates(self, period=360):
        found = self.solutions.reported(self.model, period)
        return {name: float(values[self.row]) for name, values in found.items()}


def problem_of(model, errors, design):
    # The fits of one batch have the same columns.
    return Problem.of(model, widened(as_design(design, len(errors)), 7), errors)


def widened(design, width):
    def padded(values):
        return np.pad(values, ((0, 0), (0, width - values.shape[1])), constant_values=np.nan)

    return Design(design.set_sizes, padded(design.non_targets), padded(design.distances))


def solve_together(problems, assess=False):
    model, offsets = problems[0].model, np.cumsum([0, *(len(each.errors) for each in problems)])
    design = Design.joined([each.design for each in problems])
    errors = np.concatenate([each.errors for each in problems])
    batch = Batch(design, errors, offsets, np.zeros(len(problems), int))
    solutions = fit_batch(model, batch, assess=assess)
    return [Fit(model, solutions, row) for row in range(len(problems))]


def solve(problem):
    return solve_together([problem])[0]


def fit_model(model, errors, design):
    design = as_design(design, len(errors))
    batch = Batch(design, errors, np.array([0, len(errors)]), np.zeros(1, int))
    return Fit(model, fit_batch(model, batch, assess=True), 0)


def intervals_of(problem, values):
    return profile_intervals([problem], values[None])[0]
