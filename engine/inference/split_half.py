"""The split-half reliability of parameters and model-free measures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.fitting.problem import Batch
from wmtui.engine.fitting.table import checked_conditions, trials_in
from wmtui.engine.inference.consistency import Consistency, consistency
from wmtui.engine.inference.estimators import Estimator
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import unwrapped
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import mean_of_defined, quotient
from wmtui.engine.trials import SUBJECT, Groups, ModelledTrials
from wmtui.engine.work import Progress, Runner, Work

MOST_SPLITS = 200
"""Their mean has settled long before."""


@dataclass(frozen=True, eq=False)
class SplitHalf:
    """One quantity."""

    estimator: Estimator
    name: str
    overall: Consistency
    """Of each subject's mean over their cells."""
    cells: pd.DataFrame
    """The set sizes and conditions that are estimated apart, a row each. Empty if none are."""
    in_cells: tuple[Consistency, ...]
    trials: float
    """A subject's median number."""
    example: Floats
    """(2, subjects): the two halves' scores in the first split."""

    @property
    def quantity(self) -> Quantity:
        return self.estimator.quantities[self.name]


class SplitHalves(NamedTuple):
    estimates: tuple[SplitHalf, ...]
    splits: int


def split_halves(
    trials: ModelledTrials,
    wanted: Mapping[Estimator, Sequence[str]],
    by: Sequence[str],
    splits: int,
    seed: int,
    runner: Runner,
) -> Work[SplitHalves]:
    """Studies are told apart even where they are not among `by`, but then share their rows."""
    splits, found = min(splits, MOST_SPLITS), list[SplitHalf]()
    for step, (estimator, names) in enumerate(wanted.items()):
        yield Progress(step / len(wanted), stage := f"Splitting into halves: {estimator.name}")
        conditions = checked_conditions(trials, estimator.layout, by)
        cells = estimator.cells(trials, conditions)
        if not (cells.sizes > 1).any():
            continue
        chosen = trials_in(trials, cells, cells.sizes > 1)
        cells = estimator.cells(chosen, conditions)
        batches, parts = list(estimator.batches(chosen, cells)), []
        task = partial(_halves, estimator, names, trials.common_period, seed)
        tasks = ((split, *each) for split in range(splits) for each in enumerate(batches))
        for part in runner.map(task, tasks):
            parts.append(part)
            yield Progress((step + len(parts) / splits / len(batches)) / len(wanted), stage)
        halves = np.concatenate(parts, axis=-1).reshape(len(names), 2, splits, -1)
        columns = [name for name in cells.keys.columns if name not in SUBJECT or name in by]
        columns = [name for name in columns if name != "subject" and cells.keys[name].nunique() > 1]
        for name, own in zip(names, halves, strict=True):
            found.append(_split_half(estimator, name, own, cells, columns, trials.common_period))
            yield Progress((step + 1) / len(wanted), stage, partial(SplitHalves, (*found,), splits))
    yield Progress(1.0, "Splitting into halves", partial(SplitHalves, (*found,), splits))


def _halves(
    estimator: Estimator, names: Sequence[str], period: int, seed: int, task: tuple[int, int, Batch]
) -> Floats:
    """(names, 2, cells)."""
    split, number, batch = task
    found = [estimator.estimates(period, half) for half in deal(batch, seed, split, number)]
    return np.array([[half[name] for half in found] for name in names])


def deal(batch: Batch, seed: int, *path: int) -> Iterator[Batch]:
    """Two halves of every cell at random, with each of its kinds of trial shared evenly."""
    rng, cell, sizes = generator(seed, "halves", *path), batch.fit_of_trial, batch.design.strata
    strata = cell * (sizes.max() + 1) + sizes
    shuffled = rng.permutation(len(cell))
    # Small integers sort in linear time.
    order = shuffled[
        np.argsort(strata.astype(np.min_scalar_type(strata.max()))[shuffled], kind="stable")
    ]
    for rows in (order[::2], order[1::2]):
        offsets = np.searchsorted(cell[rows], np.arange(len(batch.offsets)))
        yield Batch(batch.design[rows], batch.errors[rows], offsets, batch.people)


def _split_half(
    estimator: Estimator, name: str, halves: Floats, cells: Groups, columns: list[str], period: int
) -> SplitHalf:
    """`halves` is (2, splits, cells).

    Scores are centred within each study, set size and condition, whose differences would otherwise
    pass for differences between people.
    """
    halves = np.where(np.isnan(halves).any(axis=0), np.nan, halves)
    strata, centres = Groups.of(cells.keys, [*dict.fromkeys(["study", *columns])]), []
    for rows in map(strata.rows, range(len(strata))):
        own = halves[..., rows]
        if estimator.quantities[name].is_direction:
            own = unwrapped(own, period)
        centres.append(centre := mean_of_defined(own)[..., None])
        is_alone = (~np.isnan(own)).sum(axis=-1, keepdims=True) < 2
        halves[..., rows] = np.where(is_alone, np.nan, own - centre)
    starts = Groups.of(cells.keys, SUBJECT).offsets[:-1]
    means = quotient(
        *(
            np.add.reduceat(each, starts, axis=-1)
            for each in (np.nan_to_num(halves), 1 - np.isnan(halves))
        )
    )
    shown = Groups.of(cells.keys, columns) if columns else None
    return SplitHalf(
        estimator,
        name,
        consistency(means),
        shown.keys if shown else pd.DataFrame(),
        tuple(consistency(halves[..., shown.rows(i)]) for i in range(len(shown))) if shown else (),
        float(np.median(np.add.reduceat(cells.sizes, starts))),
        means[:, 0] + mean_of_defined(np.ravel(centres)),
    )
