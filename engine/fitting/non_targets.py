"""Whether responses cluster around non-targets by more than chance.

Where items keep a minimum separation, non-target errors are far from uniform even without swaps.
Chance is therefore what the same errors give against the non-targets of all the cell's trials.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wmtui.engine.fitting.distributions import Cell, cells_of, simulated_cells, spread_of_subjects
from wmtui.engine.fitting.table import Fits
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI, wrap
from wmtui.engine.numerics.grid import GRID, POINTS, convolve, histogram
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import Interval, t_interval
from wmtui.engine.trials import ModelledTrials, Subject
from wmtui.engine.trials.design import Needs
from wmtui.engine.work import Progress, Work

NEAR_DEGREES = 25
"""On the full circle."""
NEAR = np.where(np.abs(wrap(GRID)) < np.radians(NEAR_DEGREES + 0.1), 1.0, 0.0)
"""1 at the points of the grid that are that near to zero."""


@dataclass(frozen=True, eq=False)
class NonTargetErrors:
    """The densities are (set sizes, POINTS). For a group they are means over subjects."""

    set_sizes: Ints
    observed: Floats
    chance: Floats
    near: Floats
    """(subjects, 2): the share of errors near a non-target, observed and by chance."""

    @property
    def mean_near(self) -> Floats:
        return np.asarray(self.near.mean(axis=0))

    @property
    def excess(self) -> Interval:
        return t_interval(self.near[:, 0] - self.near[:, 1])


def has_non_targets(trials: ModelledTrials) -> bool:
    return not np.isnan(trials.non_target_errors).all()


def subject_non_target_errors(trials: ModelledTrials, subject: Subject) -> NonTargetErrors | None:
    return _of_cells(cells_of(trials, subject, Needs(non_targets=True)))


def _of_cells(cells: Iterable[Cell]) -> NonTargetErrors | None:
    set_sizes, densities, counts = [], [], []
    for cell in cells:
        non_targets = cell.design.non_targets
        if count := (shown := ~np.isnan(non_targets)).sum():
            chance = convolve(histogram(cell.errors[shown.any(axis=1)]), histogram(-non_targets))
            set_sizes.append(cell.set_size)
            densities.append([histogram(cell.errors[:, None] - non_targets), chance])
            counts.append(count)
    if not set_sizes:
        return None
    both = np.array(densities)
    near = np.average(both @ NEAR * TWO_PI / POINTS, axis=0, weights=counts)
    return NonTargetErrors(np.array(set_sizes), both[:, 0], both[:, 1], near[None])


def non_target_errors(trials: ModelledTrials) -> Work[NonTargetErrors | None]:
    """Over all the subjects who have any."""
    subjects = trials.subjects if has_non_targets(trials) else ()
    return _mean(subjects, partial(subject_non_target_errors, trials))


def predicted_non_target_errors(trials: ModelledTrials, fits: Fits) -> Work[NonTargetErrors | None]:
    """The same, of responses that are simulated from the fits."""
    subjects = spread_of_subjects(trials) if has_non_targets(trials) else ()
    needs = Needs(non_targets=True)

    def errors_of(subject: Subject) -> NonTargetErrors | None:
        rng = generator(0, "swaps", subjects.index(subject))
        return _of_cells(copy for _, copy in simulated_cells(trials, fits, subject, needs, rng))

    return _mean(subjects, errors_of)


def _mean(
    subjects: Sequence[Subject], errors_of: Callable[[Subject], NonTargetErrors | None]
) -> Work[NonTargetErrors | None]:
    sums: dict[int, Floats] = {}
    counts: dict[int, int] = {}
    near = []
    for index, subject in enumerate(subjects):
        if own := errors_of(subject):
            near.append(own.near[0])
            for size, *both in zip(own.set_sizes, own.observed, own.chance, strict=True):
                sums[size] = sums.get(size, 0) + np.array(both)
                counts[size] = counts.get(size, 0) + 1
        yield Progress(index / len(subjects), "Non-target errors")
    result = None
    if set_sizes := sorted(sums):
        means = np.array([sums[size] / counts[size] for size in set_sizes])
        result = NonTargetErrors(np.array(set_sizes), means[:, 0], means[:, 1], np.array(near))
    yield Progress(1.0, "Non-target errors", lambda: result)
