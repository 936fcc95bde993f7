"""One model's fits to a data set, with their means over subjects."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wmtui.engine.fitting.distances import SwapsByDistance, swaps_by_distance
from wmtui.engine.fitting.distributions import MeanDistributions, mean_distributions
from wmtui.engine.fitting.probabilities import trial_probabilities
from wmtui.engine.fitting.table import Fits, fit_trials
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import unwrapped
from wmtui.engine.numerics.statistics import quotient, t_quantile
from wmtui.engine.trials import CircularTrials, Groups, ModelledTrials
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Runner, Work, finish, nested


@dataclass(frozen=True, eq=False)
class FittedModel:
    fits: Fits
    distributions: MeanDistributions | None = None
    probabilities: pd.DataFrame | None = None
    by_distance: SwapsByDistance | None = None

    @cached_property
    def means(self) -> pd.DataFrame:
        return means_over_subjects(self.fits)


def estimates_to_average(fits: Fits, name: str) -> Floats:
    """The usable estimates. A bias is the turn of it that is nearest its group's direction."""
    estimates = fits.usable(name)
    if fits.model.quantities[name].is_direction:
        groups = Groups.of(fits.keys, list(fits.keys.columns.drop("subject")))
        for rows in map(groups.rows, range(len(groups))):
            estimates[rows] = unwrapped(estimates[rows], fits.periods[rows[0]])
    return estimates


def means_over_subjects(fits: Fits) -> pd.DataFrame:
    """A row for each study, set size, condition and parameter, with a 95% t interval."""
    keys = fits.keys.drop(columns="subject")
    names = fits.model.headline
    grouped = keys.assign(**{name: estimates_to_average(fits, name) for name in names}).groupby(
        list(keys.columns), observed=True, dropna=False
    )
    n, mean, sd, median = (grouped.agg(how) for how in ("count", "mean", "std", "median"))
    counts = n.to_numpy().ravel()
    centres, spreads = mean.to_numpy().ravel(), sd.to_numpy().ravel()
    half_width = t_quantile(counts - 1) * quotient(spreads, np.sqrt(counts))
    least, most = np.tile(_natural_limits(fits.model), len(n))
    groups = n.index.to_frame(index=False)
    return (
        groups.iloc[np.repeat(np.arange(len(groups)), len(names))]
        .reset_index(drop=True)
        .assign(
            parameter=np.tile(names, len(groups)),
            n_subjects=counts,
            mean=centres,
            mean_low=np.maximum(centres - half_width, least),
            mean_high=np.minimum(centres + half_width, most),
            sd_across_subjects=spreads,
            median=median.to_numpy().ravel(),
        )
    )


def _natural_limits(model: Model) -> Floats:
    """For the headline: no SD is below 0 and no probability above 1, so no interval need be."""
    corners = itertools.product(*((item.low, item.high) for item in model.parameters))
    estimates = model.estimates(np.array(list(corners), float))
    reached = np.array([estimates[name] for name in model.headline])
    least = np.where(reached.min(axis=1) >= 0, 0, -np.inf)
    return np.array([least, np.where(reached.max(axis=1) <= 1, 1, np.inf)])


def fit_and_summarise(
    trials: ModelledTrials,
    choice: ModelChoice,
    by: Sequence[str],
    runner: Runner,
    *,
    intervals: bool = False,
    probabilities: bool = False,
) -> Work[FittedModel]:
    # Whoever draws a partial result would otherwise wait for the density to compile.
    choice.model.mean_density(choice.model.typical, Design.of(trials, choice.model.needs, slice(1)))
    share = 0.5 if probabilities else 0.9
    for step in fit_trials(trials, choice, by, intervals, runner):
        so_far = None if step.result is None else lambda build=step.result: FittedModel(build())
        yield Progress(share * step.fraction, step.stage, so_far)
    fits = finish(iter([step]))
    distributions = yield from nested(mean_distributions(trials, fits), share, share + 0.1)
    classified = by_distance = None
    if choice.model.needs.non_targets:
        by_distance = yield from nested(swaps_by_distance(trials, fits), share + 0.1, share + 0.1)
    if probabilities and isinstance(trials, CircularTrials):
        classified = yield from nested(trial_probabilities(trials, fits), share + 0.1, 1)
    yield Progress(
        1.0, step.stage, lambda: FittedModel(fits, distributions, classified, by_distance)
    )
