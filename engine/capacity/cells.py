"""Who was tested at which set sizes, and how often."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np

from wmtui.engine.fitting.problem import Batch
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.trials import CELL, SUBJECT, CircularTrials, Groups, Subject
from wmtui.engine.trials.design import Design

# Fitting a cell costs about as much as this many more trials in it would.
_CELL_OVERHEAD = 100
_WORK_PER_CHUNK = 500_000


@dataclass(frozen=True, eq=False)
class CellCounts:
    """A grid with one row a subject, and that subject's cells in order of set size.

    A row with fewer cells than the widest ends in cells of no trials at its largest set size.
    """

    subjects: tuple[Subject, ...]
    set_sizes: Ints
    trials: Ints

    @classmethod
    def of(cls, cells: Groups) -> Self:
        people = Groups.of(cells.keys, SUBJECT)
        columns = np.arange(people.sizes.max())
        last = people.sizes[:, None] - 1
        cell = people.offsets[:-1, None] + np.minimum(columns, last)
        subjects = tuple(Subject(*key) for key in people.keys.itertuples(index=False))
        set_sizes = cells.keys["set_size"].to_numpy(np.int64)[cell]
        return cls(subjects, set_sizes, np.where(columns <= last, cells.sizes[cell], 0))

    def __len__(self) -> int:
        return len(self.subjects)

    @property
    def present(self) -> Bools:
        return self.trials > 0

    @property
    def offsets(self) -> Ints:
        """Where each cell starts, with all trials laid end to end."""
        return np.concatenate([[0], np.cumsum(self.trials[self.present])])

    @property
    def subject_offsets(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.trials.sum(axis=1))])

    def each_trial(self, replicates: int = 1) -> Design:
        sizes, counts = (np.tile(own.ravel(), replicates) for own in (self.set_sizes, self.trials))
        return Design.of_set_sizes(sizes.repeat(counts))

    @cached_property
    def rows(self) -> dict[Subject, int]:
        return {subject: row for row, subject in enumerate(self.subjects)}

    @cached_property
    def studies(self) -> dict[str, slice]:
        """Each study's rows."""
        rows, start = {}, 0
        for study, members in groupby(subject.study for subject in self.subjects):
            rows[study] = slice(start, start := start + len(list(members)))
        return rows

    @property
    def mixed_studies(self) -> list[str]:
        """Those whose subjects differ in their set sizes."""
        sizes = self.set_sizes
        return [name for name, rows in self.studies.items() if np.ptp(sizes[rows], axis=0).any()]

    def select(self, rows: slice | Bools | Ints) -> Self:
        numbers = np.arange(len(self))[rows]
        width = self.present[numbers].sum(axis=1).max(initial=1)
        subjects = tuple(self.subjects[row] for row in numbers)
        return type(self)(subjects, self.set_sizes[numbers, :width], self.trials[numbers, :width])

    def on_grid(self, values: Floats | Ints, padding: float = np.nan) -> Floats:
        """Values of the present cells, (..., cells), as (..., subjects, columns)."""
        grid = np.full((*values.shape[:-1], *self.trials.shape), padding, np.float64)
        grid[..., self.present] = values
        return grid

    @property
    def work(self) -> Floats:
        """Each subject's share of a chunk, which is a few tens of milliseconds of fitting."""
        cost = (self.trials + _CELL_OVERHEAD * self.present).sum(axis=1)
        return np.asarray(cost / _WORK_PER_CHUNK)

    def blocks(self, cost: float = 1.0) -> list[slice]:
        """Consecutive rows in chunks, for work that costs `cost` times the mixture fit."""
        work = cost * self.work
        starts = np.unique((np.cumsum(work) - work) // 1, return_index=True)[1].tolist()
        return [slice(*ends) for ends in zip(starts, [*starts[1:], len(self)], strict=False)]


@dataclass(frozen=True, eq=False)
class Sample:
    """A design with its errors, laid end to end cell after cell."""

    design: CellCounts
    errors: Floats

    @classmethod
    def of(cls, trials: CircularTrials) -> Self:
        cells = trials.groups(CELL)
        return cls(CellCounts.of(cells), trials.error[cells.order])

    @cached_property
    def _starts(self) -> Ints:
        return self.design.subject_offsets

    @property
    def fingerprints(self) -> list[str]:
        """Tell subjects apart without the study's name, so that renaming a file changes nothing."""
        sizes = np.add.reduceat(np.abs(self.errors), self._starts[:-1]) / np.diff(self._starts)
        pairs = zip(self.design.subjects, sizes, strict=True)
        return [f"{subject} {size:.4f}" for (_, subject), size in pairs]

    def batch(self, by_subject: bool) -> Batch:
        """With a fit for each subject, or else for each cell."""
        offsets = self._starts if by_subject else self.design.offsets
        return Batch(self.design.each_trial(), self.errors, offsets, np.arange(len(offsets) - 1))

    def block(self, rows: slice) -> Self:
        errors = self.errors[self._starts[rows.start] : self._starts[rows.stop]]
        return type(self)(self.design.select(rows), errors)

    def select(self, kept: Bools) -> Self:
        errors = self.errors[np.repeat(kept, self.design.trials.sum(axis=1))]
        return type(self)(self.design.select(kept), errors)
