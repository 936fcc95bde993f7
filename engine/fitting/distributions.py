"""Observed and fitted distributions of errors, as densities on one fine grid."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wmtui.engine.fitting.flags import Flag
from wmtui.engine.fitting.table import Fits
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.grid import POINTS, histogram
from wmtui.engine.trials import ModelledTrials, Subject
from wmtui.engine.trials.design import Design, Needs
from wmtui.engine.work import Progress, Work

MOST_SUBJECTS_AVERAGED = 100


@dataclass(frozen=True, eq=False)
class Cell:
    """One subject's trials at one set size and one level of each condition."""

    set_size: int
    levels: tuple[str, ...]
    design: Design
    errors: Floats


@dataclass(frozen=True, eq=False)
class MeanDistributions:
    """Means over subjects, (set sizes, POINTS). Each subject counts equally."""

    subjects: int
    set_sizes: Ints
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


def by_set_size(trials: ModelledTrials, fits: Fits, subject: Subject) -> dict[int, Floats]:
    """The observed and the fitted density, (2, POINTS), with the conditions pooled."""
    parts: dict[int, list[tuple[int, Floats]]] = {}
    for cell, row in fitted_cells(trials, fits, subject):
        fitted = fits.model.mean_density(fits.solutions.values[row], cell.design)
        both = np.array([histogram(cell.errors), fitted])
        parts.setdefault(cell.set_size, []).append((len(cell.errors), both))
    return {
        set_size: np.asarray(sum(n * both for n, both in cells) / sum(n for n, _ in cells))
        for set_size, cells in parts.items()
    }


def spread_of_subjects(trials: ModelledTrials) -> tuple[Subject, ...]:
    return trials.subjects[:: math.ceil(len(trials.subjects) / MOST_SUBJECTS_AVERAGED)]


def mean_distributions(trials: ModelledTrials, fits: Fits) -> Work[MeanDistributions]:
    """The mean of the subjects' curves, which is not the curve of their mean parameters.

    Answers in change detection have no curves, and so nobody counts.
    """
    subjects = () if fits.choice.task else spread_of_subjects(trials)
    found: dict[int, list[Floats]] = {}
    counted = 0
    for index, subject in enumerate(subjects):
        own = by_set_size(trials, fits, subject)
        counted += bool(own)
        for set_size, both in own.items():
            found.setdefault(set_size, []).append(both)
        if index % 10 == 0:
            yield Progress(index / len(subjects), "Averaging curves")
    set_sizes = np.array(sorted(found), np.int64)
    means = np.reshape([np.mean(found[size], axis=0) for size in set_sizes], (-1, 2, POINTS))
    result = MeanDistributions(counted, set_sizes, means[:, 0], means[:, 1])
    yield Progress(1.0, "Averaging curves", lambda: result)
