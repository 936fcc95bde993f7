"""The compiled log-likelihood that the search maximises, as a function of a point.

A point holds each parameter of one fit, or of several fits that share some of them.
"""

from typing import NamedTuple

import numpy as np

from wmtui.engine.models.layout import ROW, Layout, block_densities
from wmtui.engine.models.model import LEAST_DENSITY
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel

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


def objective_of(layout: Layout, columns: Ints, owners: Ints) -> Objective:
    latest = np.full((len(layout.blocks), columns.shape[1] + 1), np.nan)
    return Objective(layout, columns, owners, latest, np.empty(len(layout.order)))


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
            latest[block, count] = _sum_of_logs(own)
        total += latest[block, count]
    return total


@kernel(**INNER, fastmath=fastmath.SUMS)
def _sum_of_logs(densities: Floats) -> float:
    total = 0.0
    for index in range(len(densities)):
        total += fastmath.log(densities[index] + LEAST_DENSITY)
    return total
