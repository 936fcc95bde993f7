"""The log-likelihood of the trials, as a function of each row's linear predictors."""

from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.models.layout import FIRST_TRIAL, ROW, Layout, block_densities
from wmtui.engine.models.model import LEAST_DENSITY
from wmtui.engine.multilevel.links import Links, unlinked
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.trials import ModelledTrials
from wmtui.engine.trials.design import Design

_DIFFERENCE = 1e-6


class Likelihood(NamedTuple):
    """Trials that are alike in every way that the model sees are laid out once, and counted."""

    layout: Layout
    counts: Floats
    """In the layout's order."""
    links: Links
    estimated: Bools

    @classmethod
    def of(cls, multilevel: Multilevel, trials: ModelledTrials, rows: Ints) -> tuple[Self, Ints]:
        """With each trial's place in the layout's order."""
        model, design = multilevel.model, Design.of(trials, multilevel.model.needs)
        layout, counts, places = model.counted_layout(design, trials.answers, rows)
        estimated = np.ascontiguousarray(multilevel.rows.estimated)
        return cls(layout, counts, multilevel.links, estimated), places


@kernel(**INNER)
def log_likelihoods(likelihood: Likelihood, predictors: Floats, gradient: Floats) -> Floats:
    """Of each row. It adds the slopes to `gradient`, which is (rows, parameters) too, or empty.

    The slopes are forward differences, which cost one more density a parameter. Their error cannot
    bias the draws, since the sampler weighs points by the exact value.
    """
    layout, counts, (kinds, lows, highs), estimated = likelihood
    values, weights, scratch = np.empty(len(kinds)), np.empty(len(counts)), np.empty(len(counts))
    totals = np.zeros(len(predictors))
    for block in range(len(layout.blocks)):
        row, first = layout.blocks[block, ROW], layout.blocks[block, FIRST_TRIAL]
        for p in range(len(values)):
            values[p] = lows[p] if lows[p] == highs[p] else 0.0
            if estimated[row, p]:
                values[p] = unlinked(kinds[p], lows[p], highs[p], predictors[row, p])
        own = block_densities(layout, block, values, weights)
        here, at_centre = _weigh(own, counts[first:])
        totals[row] += here
        for p in range(gradient.shape[1]):
            if estimated[row, p]:
                value = values[p]
                values[p] = unlinked(kinds[p], lows[p], highs[p], predictors[row, p] + _DIFFERENCE)
                beside = _dot(block_densities(layout, block, values, scratch), own)
                gradient[row, p] += (beside - at_centre) / _DIFFERENCE
                values[p] = value
    return totals


@kernel(**INNER, fastmath=fastmath.SUMS)
def _weigh(densities: Floats, counts: Floats) -> tuple[float, float]:
    """Σ n·ln f and Σ w·f, with the weights w = n/f, which take the densities' place."""
    logs = weighted = 0.0
    for index in range(len(densities)):
        density = densities[index]
        logs += counts[index] * fastmath.log(density + LEAST_DENSITY)
        densities[index] = counts[index] / (density + LEAST_DENSITY)
        weighted += densities[index] * density
    return logs, weighted


@kernel(**INNER, fastmath=fastmath.SUMS)
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for index in range(len(one)):
        total += one[index] * other[index]
    return total
