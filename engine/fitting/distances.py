"""Swaps against the non-target's distance from the target, observed and predicted.

The measure is the share of responses near a non-target, less the share that the same cell's errors
would put there by chance. It needs no model, so a model's prediction is the same measure of
responses simulated from its fits.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wmtui.engine.fitting.distributions import simulated_cells, spread_of_subjects
from wmtui.engine.fitting.non_targets import NEAR
from wmtui.engine.fitting.table import Fits
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.grid import convolve, histogram, nearest_points
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import Interval, mean_of_defined, quotient, t_interval
from wmtui.engine.trials import ModelledTrials
from wmtui.engine.trials.design import Design, Needs
from wmtui.engine.work import Progress, Work

NEEDS = Needs(non_targets=True, distances=True)
_MOST_BINS = 8
_STAGE = "Swaps by distance"


@dataclass(frozen=True, eq=False)
class SwapsByDistance:
    distances: Floats
    """The mean of each bin."""
    observed: Floats
    predicted: Floats
    """Both (subjects, bins), and NaN where a subject has no non-target at that distance."""
    nearest_less_rest: Floats
    """A subject's measure in the first bin less that in the others, within cells that have both.

    Between cells it would be confounded, since items lie closer together at larger set sizes.
    """

    @property
    def observed_means(self) -> Interval:
        """Over subjects, with t intervals."""
        each = [t_interval(column[~np.isnan(column)]) for column in self.observed.T]
        return Interval(*np.transpose(each))

    @property
    def predicted_means(self) -> Floats:
        return np.asarray(mean_of_defined(self.predicted.T))


class _Bins(NamedTuple):
    edges: Floats
    """Between the bins."""

    def sums(self, distances: Floats, values: Floats) -> Floats:
        """Rows of the values' sums and of their counts."""
        bins, count = np.searchsorted(self.edges, distances), len(self.edges) + 1
        return np.array([np.bincount(bins, values, count), np.bincount(bins, minlength=count)])


def _bins_for(distances: Floats) -> _Bins:
    """One for each distance if there are few, and otherwise bins of about equal counts."""
    step = 1e-3 * distances.max() or 1.0
    distinct = step * np.unique(np.rint(distances / step))
    between = (distinct[1:] + distinct[:-1]) / 2
    if len(distinct) <= _MOST_BINS:
        return _Bins(between)
    quantiles = np.quantile(distances, np.linspace(0, 1, _MOST_BINS + 1)[1:-1])
    return _Bins(np.unique(between[np.searchsorted(between, quantiles).clip(max=len(between) - 1)]))


def _excess(bins: _Bins, design: Design, errors: Floats) -> Floats:
    shown = ~np.isnan(design.non_targets)
    is_near = NEAR[nearest_points((errors[:, None] - design.non_targets)[shown])]
    chance = convolve(histogram(errors), NEAR)[nearest_points(design.non_targets[shown])]
    return bins.sums(design.distances[shown], is_near - chance)


def _weighted_difference(first: Floats, second: Floats) -> tuple[float, float]:
    """From two sums with their counts: the difference of the means times its weight, and that."""
    (sum1, n1), (sum2, n2) = first, second
    return (sum1 * n2 - sum2 * n1) / max(n1 + n2, 1), n1 * n2 / max(n1 + n2, 1)


def swaps_by_distance(trials: ModelledTrials, fits: Fits) -> Work[SwapsByDistance | None]:
    """None unless the trials have distances."""
    if NEEDS.unmet_by(trials):
        yield Progress(1.0, _STAGE, lambda: None)
        return
    distances = Design.of(trials, NEEDS).distances[~np.isnan(trials.non_target_errors)]
    bins, subjects = _bins_for(distances), spread_of_subjects(trials)
    sums = np.zeros((2, 2, len(subjects), len(bins.edges) + 1))
    gradients = np.zeros((2, len(subjects)))
    for index, subject in enumerate(subjects):
        rng = generator(0, "distances", index)
        for cell, copy in simulated_cells(trials, fits, subject, NEEDS, rng):
            sums[:, 0, index] += (own := _excess(bins, cell.design, cell.errors))
            gradients[:, index] += _weighted_difference(own[:, 0], own[:, 1:].sum(axis=1))
            sums[:, 1, index] += _excess(bins, copy.design, copy.errors)
        yield Progress(index / len(subjects), _STAGE)
    gradient = quotient(*gradients)
    centres, (observed, predicted) = quotient(*bins.sums(distances, distances)), quotient(*sums)
    result = SwapsByDistance(centres, observed, predicted, gradient[~np.isnan(gradient)])
    yield Progress(1.0, _STAGE, lambda: result)
