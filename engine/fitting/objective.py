"""The compiled log-likelihood that the search maximises, as a function of a point.

A point holds each parameter of one fit, or of several fits that share some of them.
"""

from typing import NamedTuple

import numpy as np

from wmtui.engine.models.layout import FIRST_TRIAL, ROW, Layout, block_densities
from wmtui.engine.models.model import LEAST_DENSITY, Model
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.trials.design import Design

SHARED = -1


class Objective(NamedTuple):
    """It remembers each block's latest sum, so one thread at a time may use it."""

    layout: Layout
    columns: Ints
    """(fits, parameters): the coordinate of the point that gives each fit each of its values."""
    owners: Ints
    """For each coordinate, the one fit that depends on it, or `SHARED`."""
    latest: Floats
    """A row a block: its latest values, and then its log-likelihood there."""
    densities: Floats
    counts: Floats
    """How many trials each one of the layout stands for. Empty if each stands for itself."""
    trials: int


def objective_of(
    model: Model,
    design: Design,
    errors: Floats,
    fit_of_trial: Ints | int,
    columns: Ints,
    owners: Ints,
) -> Objective:
    if model.needs.base_rates:
        layout, counts, _ = model.counted_layout(design, errors, fit_of_trial)
    else:
        layout, counts = model.layout(design, errors, fit_of_trial), np.empty(0)
    latest = np.full((len(layout.blocks), columns.shape[1] + 1), np.nan)
    return Objective(
        layout, columns, owners, latest, np.empty(len(layout.order)), counts, len(errors)
    )


@kernel(no_cfunc_wrapper=True)
def log_likelihood(objective: Objective, point: Floats) -> float:
    """A step in one fit's own parameter recomputes that fit's blocks alone."""
    layout, latest, count = objective.layout, objective.latest, objective.columns.shape[1]
    total = 0.0
    for block in range(len(latest)):
        has_moved = False
        for index in range(count):
            value = point[objective.columns[layout.blocks[block, ROW], index]]
            has_moved |= value != latest[block, index]
            latest[block, index] = value
        if has_moved:
            own = block_densities(layout, block, latest[block, :count], objective.densities)
            latest[block, count] = _sum_of_logs(
                own, objective.counts[layout.blocks[block, FIRST_TRIAL] :]
            )
        total += latest[block, count]
    return total


@kernel(**INNER, fastmath=fastmath.SUMS)
def _sum_of_logs(densities: Floats, counts: Floats) -> float:
    total = 0.0
    if len(counts):
        for index in range(len(densities)):
            total += counts[index] * fastmath.log(densities[index] + LEAST_DENSITY)
        return total
    for index in range(len(densities)):
        total += fastmath.log(densities[index] + LEAST_DENSITY)
    return total
