"""What finds the maxima of a batch of fits, and the general search that does so for any model."""

from typing import NamedTuple, Protocol

import numpy as np

from wmtui.engine.fitting.maxima import Maxima, has_rival
from wmtui.engine.fitting.nested import nested_maxima
from wmtui.engine.fitting.problem import Batch, Problem
from wmtui.engine.fitting.rules import Limits
from wmtui.engine.fitting.sharing import Joint
from wmtui.engine.fitting.statuses import statuses_of
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Bools, Floats, Ints


class Best(NamedTuple):
    """The maximum that stands highest, with one row a fit."""

    values: Floats
    log_likelihood: Floats
    standard_errors: Floats
    has_rival: Bools


class Fitter(Protocol):
    """Made from `(model, batch)`. It searches and measures, and `fit_batch` applies the rules."""

    n_parameters: Ints

    def best(self, fits: Bools, limits: Limits) -> Best:
        """Of these fits alone."""

    def statuses(self, best: Best, is_guessing: Bools, assess: bool) -> Ints:
        """A `Status` for each fit and parameter."""


class GeneralFitter:
    """Shared parameters are fitted first. Each fit is then a problem of its own, given those."""

    def __init__(self, model: Model, batch: Batch) -> None:
        self._problems: list[Problem] = []
        self._joints: list[tuple[slice, Joint, Maxima]] = []
        self._has_shared_rival = np.zeros(len(batch.people), np.bool_)
        shared = np.zeros(len(batch.people), np.int64)
        for problems in batch.problems(model):
            if model.shared:
                joint, fits = (
                    Joint.of(problems),
                    slice(first := len(self._problems), first + len(problems)),
                )
                found = joint.maxima()
                problems, shared[first] = joint.given(found.point), len(joint.shared)
                if not all(model.parameters[index].is_nuisance for index in model.shared):
                    self._joints.append((fits, joint, found))
                    self._has_shared_rival[fits] = has_rival(joint.whole, found)
            self._problems += problems
        self.n_parameters: Ints = np.array([len(each.space.free) for each in self._problems])
        self.n_parameters += shared

    def best(self, fits: Bools, limits: Limits) -> Best:
        rows = []
        for index in np.flatnonzero(fits).tolist():
            found = nested_maxima(problem := self._problems[index].within(limits))
            is_rivalled = self._has_shared_rival[index] or has_rival(problem, found)
            rows.append((found.point, found.log_likelihood, found.standard_errors, is_rivalled))
        return Best(*map(np.array, zip(*rows, strict=True)))

    def statuses(self, best: Best, is_guessing: Bools, assess: bool) -> Ints:
        each = zip(self._problems, best.values, best.standard_errors, is_guessing, strict=True)
        statuses = np.array([statuses_of(*fit, assess) for fit in each], np.int64)
        # Together the fits show what the shared parameters' own error adds to each one's.
        for fits, joint, found in self._joints:
            all_guess = bool(is_guessing[fits].all())
            together = statuses_of(
                joint.whole, found.point, found.standard_errors, all_guess, assess
            )
            is_judged = ~is_guessing[fits, None] | np.isin(joint.columns, joint.shared)
            statuses[fits] = np.maximum(
                statuses[fits], is_judged * np.array(together)[joint.columns]
            )
        return statuses
