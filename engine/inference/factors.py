"""What a contrast compares: crossed factors, within subjects or between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.inference.estimators import Estimator
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import circular_mean, nearest_turn, unwrapped
from wmtui.engine.numerics.statistics import mean
from wmtui.engine.trials import SUBJECT, Groups, ModelledTrials, Subject
from wmtui.engine.work import Progress, Runner, Work

_FEW_TRIALS = 100


class Factor(NamedTuple):
    name: str
    levels: tuple[str, ...]
    paired: bool
    """Whether it varies within subjects."""


class Scores(NamedTuple):
    values: Floats
    """(people, cells), and NaN where there is no estimate."""
    is_short: Bools
    """Whose average lacks one of the estimates that it should have."""


@dataclass(frozen=True, eq=False)
class Factorial:
    """A cell is one level of each factor. The last factor's levels change fastest."""

    factors: tuple[Factor, ...]
    people: pd.DataFrame
    """The labels that tell one person from another, and their groups, a row each."""
    covariates: pd.DataFrame
    """With the same rows."""
    set_sizes: tuple[int, ...]
    period: int
    """Angles are in degrees of this period: the data's, or 360 where studies differ."""
    mixed_periods: bool
    by: tuple[str, ...]
    """The other conditions whose trials are estimated apart, and their estimates averaged."""
    pooled: tuple[str, ...]
    """The rest, whose trials are taken together."""
    too_sparse: tuple[str, ...]
    """Those of the pooled that would have been kept apart, had their cells been large enough."""
    other_trials: int
    """Left out, since they have another level or none."""
    unpaired_subjects: int
    """Left out, since they lack a cell."""
    unmatched_trials: int
    """Left out, since their set size is missing in another cell."""
    trial_counts: tuple[float, float] = (1, 1)
    """The fewest and most trials that a cell has, on average, for each subject and set size."""
    passed_over: tuple[str, ...] = ()
    """Where no column was named: the likelier ones that could not be compared."""
    alternatives: tuple[str, ...] = ()
    """And the less likely ones."""

    @property
    def names(self) -> list[str]:
        return [factor.name for factor in self.factors]

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(self.factors)

    @property
    def within(self) -> list[Factor]:
        return [factor for factor in self.factors if factor.paired]

    @property
    def between(self) -> list[Factor]:
        return [factor for factor in self.factors if not factor.paired]

    @property
    def is_one_way(self) -> bool:
        return len(self.factors) == 1 and not len(self.covariates.columns)

    @property
    def has_uneven_cells(self) -> bool:
        """Whether the bias of estimates from few trials could pass for an effect."""
        fewest, most = self.trial_counts
        return fewest < _FEW_TRIALS and most >= 2 * fewest

    @cached_property
    def subjects(self) -> list[Subject]:
        """Each person as a subject. Empty where people are matched across studies."""
        if "study" not in self.people:
            return []
        return list(map(Subject, self.people["study"].tolist(), self.people["subject"].tolist()))

    @cached_property
    def members(self) -> Bools:
        """(groups, people). A group is one level of each factor between subjects."""
        groups = np.arange(math.prod(shape_of(self.between)))
        return np.asarray(groups[:, None] == cells_of(self.people, self.between))

    def own_cells(self, scores: Floats) -> Floats:
        """(people, cells) as (people, the cells of their own group)."""
        order = [1 + self.factors.index(factor) for factor in (*self.between, *self.within)]
        grid = scores.reshape(-1, *self.shape).transpose(0, *order)
        return np.asarray(grid.reshape(len(scores), len(self.members), -1)[self.members.T])

    def scores(
        self, trials: ModelledTrials, estimator: Estimator, names: Sequence[str], runner: Runner
    ) -> Work[dict[str, Scores]]:
        person = list(self.people.columns)
        cells, parts = estimator.cells(trials, [*self.names, *self.by], person), []
        yield Progress(0.0, stage := f"Estimating: {estimator.name}")
        task, done = partial(estimator.estimates, self.period), 0
        for part in runner.map(task, estimator.batches(trials, cells, person)):
            parts.append(part)
            done += len(part[names[0]])
            yield Progress(done / len(cells), stage)
        estimates = {name: np.concatenate([part[name] for part in parts]) for name in names}
        found = {
            n: self._averaged(cells.keys, estimates[n], estimator.quantities[n]) for n in names
        }
        yield Progress(1.0, stage, lambda: found)

    def _averaged(self, keys: pd.DataFrame, estimates: Floats, quantity: Quantity) -> Scores:
        """Over the set sizes and conditions that were estimated apart."""
        averaged = list(keys.columns.difference([*SUBJECT, *self.names]))
        part = Groups.of(keys, averaged).of_rows if averaged else np.zeros(len(keys), np.int64)
        person, cell = rows_in(self.people, keys), cells_of(keys, self.factors)
        grid = np.full((len(self.people), math.prod(self.shape), part.max() + 1), np.nan)
        grid[person, cell, part] = estimates
        paired = not self.between
        if quantity.is_direction:
            scores = self._aligned(mean_over_cells(unwrapped(grid, self.period), paired))
        else:
            scores = mean_over_cells(grid, paired)
        # What no one can estimate, as swaps with one item, is nobody's loss.
        possible = ~np.asarray(np.isnan(grid).all(axis=(0, 1)))
        counted = np.broadcast_to(_counted_cells(grid, paired), grid.shape)
        lacking = possible[part] & ~counted[person, cell, part] & ~np.isnan(scores[person, cell])
        return Scores(scores, np.bincount(person[lacking], minlength=len(scores)) > 0)

    def _aligned(self, directions: Floats) -> Floats:
        """Directions, (people, cells), turned so that differences go the short way round."""
        centres = circular_mean(directions, self.period, axis=0)
        centres = nearest_turn(centres, centres[0, 0], self.period)
        centres = centres + circular_mean(directions - centres, self.period)
        return np.asarray(nearest_turn(directions, centres, self.period))


def shape_of(factors: Sequence[Factor]) -> tuple[int, ...]:
    return tuple(len(factor.levels) for factor in factors)


def cells_of(keys: pd.DataFrame, factors: Sequence[Factor]) -> Ints:
    """Each row's cell among those of these factors."""
    cells = np.zeros(len(keys), np.int64)
    for name, levels, _ in factors:
        codes, labels = keys[name].factorize()
        cells = (
            cells * len(levels) + np.array([levels.index(str(each)) for each in labels], int)[codes]
        )
    return cells


def rows_in(people: pd.DataFrame, keys: pd.DataFrame) -> Ints:
    """The person of each row of `keys`."""
    index = pd.MultiIndex.from_frame(people)
    return index.get_indexer(pd.MultiIndex.from_frame(keys[people.columns]))


def mean_over_cells(estimates: Floats, paired: bool) -> Floats:
    """(people, levels, cells) to (people, levels), over the same cells at each level.

    An estimate missing on one side alone would otherwise pass for an effect.
    """
    return np.asarray(mean(estimates, _counted_cells(estimates, paired)))


def _counted_cells(estimates: Floats, paired: bool) -> Bools:
    defined = ~np.isnan(estimates)
    # Groups are judged as a whole. A level with no estimate at all holds no other level back.
    measured = np.asarray(defined if paired else defined.any(axis=0, keepdims=True))
    return np.asarray((measured | ~measured.any(axis=2, keepdims=True)).all(axis=1, keepdims=True))
