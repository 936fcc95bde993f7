"""Observed and fitted distributions of errors, as densities on one fine grid."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wmtui.engine.fitting.flags import Flag
from wmtui.engine.fitting.table import Fits
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.grid import POINTS, histogram
from wmtui.engine.trials import ModelledTrials, Subject
from wmtui.engine.trials.design import Design, Needs
from wmtui.engine.work import Progress, Work

MOST_SUBJECTS_AVERAGED = 100
_SIMULATED_TRIALS, _MOST_REPEATS = 150_000, 100


@dataclass(frozen=True, eq=False)
class Cell:
    """One subject's trials at one set size and one level of each condition."""

    set_size: int
    levels: tuple[str, ...]
    design: Design
    errors: Floats


@dataclass(frozen=True, eq=False)
class MeanDistributions:
    """Means over subjects, (cells, POINTS). Each subject counts equally."""

    subjects: int
    cells: list[tuple[int, tuple[str, ...]]]
    """The set size of each, and its levels of the conditions."""
    conditions: Sequence[str]
    observed: Floats
    fitted: Floats


def cells_of(
    trials: ModelledTrials, subject: Subject, needs: Needs, by: Sequence[str] = ()
) -> list[Cell]:
    rows = trials.subject_rows[subject]
    conditions = [trials.frame[name].array.take(rows) for name in by if name != "set_size"]
    set_sizes = trials.frame["set_size"].to_numpy()[rows]
    keys = np.array([set_sizes, *(labels.codes for labels in conditions)])
    order = np.lexsort(keys[::-1])
    runs = np.split(order, np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1)
    design, errors = Design.of(trials, needs, rows), trials.answers[rows]
    return [
        Cell(
            int(set_sizes[run[0]]),
            tuple(str(labels[run[0]]) for labels in conditions),
            design[run],
            errors[run],
        )
        for run in runs
    ]


def fitted_cells(
    trials: ModelledTrials, fits: Fits, subject: Subject, needs: Needs | None = None
) -> Iterator[tuple[Cell, int]]:
    """The subject's cells that have estimates, each with its row of the fits."""
    rows = fits.rows_by_levels(subject)
    for cell in cells_of(trials, subject, needs or fits.model.needs, fits.by) if rows else ():
        row = rows.get((cell.set_size if fits.splits_set_sizes else None, cell.levels))
        if row is not None and not fits.solutions.flags[row] & Flag.TOO_FEW_TRIALS.value:
            yield cell, row


def _densities(fits: Fits, cell: Cell, row: int) -> Floats:
    fitted = fits.model.mean_density(fits.solutions.values[row], cell.design)
    return np.array([histogram(cell.errors), fitted])


def by_set_size(trials: ModelledTrials, fits: Fits, subject: Subject) -> dict[int, Floats]:
    """The observed and the fitted density, (2, POINTS), with the conditions pooled."""
    parts: dict[int, list[tuple[int, Floats]]] = {}
    for cell, row in fitted_cells(trials, fits, subject):
        parts.setdefault(cell.set_size, []).append((len(cell.errors), _densities(fits, cell, row)))
    return {
        set_size: np.asarray(sum(n * both for n, both in cells) / sum(n for n, _ in cells))
        for set_size, cells in parts.items()
    }


def spread_of_subjects(trials: ModelledTrials) -> tuple[Subject, ...]:
    return trials.subjects[:: math.ceil(len(trials.subjects) / MOST_SUBJECTS_AVERAGED)]


def simulated_cells(
    trials: ModelledTrials, fits: Fits, subject: Subject, needs: Needs, rng: np.random.Generator
) -> Iterator[tuple[Cell, Cell]]:
    """Each fitted cell, and its trials many times over with responses drawn from the fit."""
    real = sum(len(trials.subject_rows[each]) for each in spread_of_subjects(trials))
    repeats = min(max(_SIMULATED_TRIALS // real, 1), _MOST_REPEATS)
    for cell, row in fitted_cells(trials, fits, subject, Needs.of_all([needs, fits.model.needs])):
        design = cell.design[np.tile(np.arange(len(cell.design)), repeats)]
        errors = fits.model.simulate(fits.solutions.values[row], design, rng)
        yield cell, replace(cell, design=design, errors=errors)


def mean_distributions(trials: ModelledTrials, fits: Fits) -> Work[MeanDistributions]:
    """The mean of the subjects' curves, which is not the curve of their mean parameters.

    Answers in change detection have no curves, and so nobody counts.
    """
    subjects = () if fits.choice.task else spread_of_subjects(trials)
    found: dict[tuple[int, tuple[str, ...]], list[Floats]] = {}
    counted = 0
    for index, subject in enumerate(subjects):
        own = list(fitted_cells(trials, fits, subject))
        counted += bool(own)
        for cell, row in own:
            found.setdefault((cell.set_size, cell.levels), []).append(_densities(fits, cell, row))
        if index % 10 == 0:
            yield Progress(index / len(subjects), "Averaging curves")
    orders = [[*map(str, trials.frame[name].cat.categories), "nan"] for name in fits.conditions]
    keys = sorted(found, key=lambda key: (*map(list.index, orders, key[1]), key[0]))
    means = np.reshape([np.mean(found[key], axis=0) for key in keys], (-1, 2, POINTS))
    result = MeanDistributions(counted, keys, fits.conditions, means[:, 0], means[:, 1])
    yield Progress(1.0, "Averaging curves", lambda: result)
