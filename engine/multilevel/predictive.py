"""Posterior predictive checks: each condition's responses, beside those that the fit gives."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from wmtui.engine.multilevel.draws import Draws
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.random import new_states
from wmtui.engine.numerics.seeds import replicate_seeds
from wmtui.engine.simulation.responses import respond
from wmtui.engine.summaries.changes import rates
from wmtui.engine.trials import ModelledTrials
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Work

REPLICATES = 100
BANDS = 12
"""Of the error's size. Their edges, every 15°, lie on or midway between most grids' steps."""
MISFIT = 3.0
"""Predictive SDs."""
MEAN_ABS_ERROR, NEAR, FAR = range(BANDS, BANDS + 3)
"""The statistics after the bands' shares. Near is the first band, and far is beyond 90°."""


class Checks(NamedTuple):
    """The arrays are (conditions, statistics), in shares of trials and in radians."""

    observed: Floats
    predicted: Floats
    sd: Floats
    set_sizes: tuple[int, ...] = ()
    """In change detection, whose statistics are the hit rate at each and then the false alarms."""

    @property
    def z(self) -> Floats:
        return (self.observed - self.predicted) / self.sd

    @property
    def misfits(self) -> list[tuple[int, int]]:
        """The condition and statistic of each, the worst first."""
        first = 0 if self.set_sizes else BANDS
        size = np.abs(self.z[:, first:])
        found = [(cell, first + at) for cell, at in np.argwhere(size > MISFIT).tolist()]
        return sorted(found, key=lambda place: -abs(self.z[place]))


def check_predictions(
    multilevel: Multilevel, draws: Draws, trials: ModelledTrials, rows: Ints, seed: int
) -> Work[Checks]:
    """The same subjects do the same trials again. `rows` has each trial's row of the model."""
    order, draws = np.argsort(rows, kind="stable"), draws.thinned(REPLICATES)
    design = Design.of(trials, multilevel.model.needs, order)
    offsets = np.append(0, np.bincount(rows).cumsum())
    cells = multilevel.grouped(multilevel.factors)[1][rows[order]]
    values = np.hstack([own for _, own in draws.values(multilevel, multilevel.rows)])
    sizes = task.set_sizes if (task := multilevel.choice.task) else ()
    statistics = partial(_rates, design, sizes) if sizes else _statistics
    replicates = []
    for index, own in enumerate(values):
        seeds = replicate_seeds(range(index, index + 1), len(own), seed, "predictions")
        errors = respond(multilevel.model, own, design, offsets, new_states(np.array(seeds)))
        replicates.append(statistics(errors, cells))
        yield Progress(index / len(values), "Checking predictions")
    # One trial more or less is never a misfit, though the model predicts none.
    sd = np.hypot(np.std(replicates, axis=0, ddof=1), 1 / np.bincount(cells)[:, None])
    checks = Checks(
        statistics(trials.answers[order], cells), np.mean(replicates, axis=0), sd, sizes
    )
    yield Progress(1.0, "Checking predictions", lambda: checks)


def _rates(design: Design, sizes: Sequence[int], answers: Floats, cells: Ints) -> Floats:
    places, count = cells * len(sizes) + np.searchsorted(sizes, design.set_sizes), cells.max() + 1
    return np.hstack([*rates(design, answers, places, count * len(sizes))[0].reshape(2, count, -1)])


def _statistics(errors: Floats, cells: Ints) -> Floats:
    sizes, trials = np.abs(errors), np.bincount(cells)[:, None]
    # A gridded response on an edge counts half to each side.
    bands = (sizes * BANDS / np.pi + [[-1e-3], [1e-3]]).astype(np.int64).clip(max=BANDS - 1)
    counts = np.bincount((cells * BANDS + bands).ravel(), minlength=len(trials) * BANDS) / 2
    counts = counts.reshape(-1, BANDS)
    far = counts[:, BANDS // 2 :].sum(axis=1)
    return np.column_stack([counts, np.bincount(cells, sizes), counts[:, 0], far]) / trials
