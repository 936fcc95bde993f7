"""Maximum-likelihood fits of any model to a batch of trials, under the rules on maxima."""

import pkgutil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from wmtui.engine.fitting import rules
from wmtui.engine.fitting.fitter import Fitter, GeneralFitter
from wmtui.engine.fitting.flags import LEAST_TRIALS, Flag, Status
from wmtui.engine.fitting.intervals import profile_intervals
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Bools, Floats, Ints


class Solutions(NamedTuple):
    """One row a fit."""

    values: Floats
    """Complete, for densities and simulation, even where an estimate is withheld."""
    log_likelihood: Floats
    n_parameters: Ints
    """A person's first fit counts the parameters that they share."""
    flags: Ints
    statuses: Ints
    """(fits, parameters)."""
    intervals: Floats
    """(fits, quantities, 2) on the full circle. The middle axis is empty unless asked for."""

    def has(self, flag: Flag) -> Bools:
        return self.flags & flag.value > 0

    def reported(self, model: Model, period: ArrayLike) -> dict[str, Floats]:
        """The estimates, NaN where the data do not support one."""
        too_few = self.has(Flag.TOO_FEW_TRIALS)
        withheld = dict(
            zip(model.names, (self.statuses.T >= Status.UNIDENTIFIED) | too_few, strict=True)
        )
        for derived in model.derived:
            withheld[derived.name] = withheld[derived.follows] if derived.follows else too_few
        estimates = model.estimates(self.values, period)
        return {name: np.where(withheld[name], np.nan, own) for name, own in estimates.items()}

    def usable(self, model: Model, period: ArrayLike) -> dict[str, Floats]:
        """The estimates to average and test: also NaN for the precision or bias of mere guesses."""
        is_guessing, estimates = self.has(Flag.GUESSING), self.reported(model, period)
        for name, quantity in model.quantities.items():
            if quantity.describes_memory:
                estimates[name][is_guessing] = np.nan
        return estimates


def aic(log_likelihood: ArrayLike, n_parameters: ArrayLike) -> Floats:
    return np.asarray(2 * np.subtract(n_parameters, log_likelihood))


def bic(log_likelihood: ArrayLike, n_parameters: ArrayLike, trials: ArrayLike) -> Floats:
    return np.asarray(np.log(trials) * n_parameters - np.multiply(2, log_likelihood))


def fit_batch(
    model: Model,
    batch: Batch,
    *,
    assess: bool = False,
    intervals: bool = False,
    real_peaks: bool = True,
) -> Solutions:
    """`assess` also flags imprecise estimates, which a simulation has no use for.

    Without `real_peaks`, a flat peak is flagged but never replaced.
    """
    kind = pkgutil.resolve_name(model.fitter) if model.fitter else GeneralFitter
    fitter: Fitter = kind(model, batch)
    trials = batch.sizes
    best = fitter.best(np.ones(len(trials), np.bool_), {})
    gain = rules.gain_of(best.log_likelihood, trials)
    is_guessing, needs_refit = (
        rules.is_guessing(model, gain),
        rules.needs_refit(model, best.values, gain),
    )
    # With strong evidence, a model that spans set sizes can measure even a flat peak.
    is_flat = needs_refit if model.spans_set_sizes else rules.is_flat(model, best.values)
    flags = np.zeros(len(trials), np.int64)
    flags[best.has_rival] |= Flag.RIVAL_MAXIMUM.value
    flags[is_guessing] |= Flag.GUESSING.value
    flags[is_flat & ~is_guessing] |= Flag.FLAT_PEAK.value
    flags[trials < LEAST_TRIALS] |= Flag.TOO_FEW_TRIALS.value
    for guessing in (True, False) if real_peaks and needs_refit.any() else ():
        if (fits := needs_refit & (is_guessing == guessing)).any():
            refit = fitter.best(fits, rules.refit_limits(model, guessing))
            refitted_gain = rules.gain_of(refit.log_likelihood, trials[fits])
            taken = rules.prefers_refit(model, gain[fits], refitted_gain)
            for whole, part in zip(best, refit, strict=True):
                whole[np.flatnonzero(fits)[taken]] = part[taken]
    statuses, ends = fitter.statuses(best, is_guessing, assess), np.empty((len(trials), 0, 2))
    if intervals:
        each = np.split(best.values, np.flatnonzero(np.diff(batch.people)) + 1)
        ends = np.concatenate(list(map(profile_intervals, batch.problems(model), each)))
    return Solutions(best.values, best.log_likelihood, fitter.n_parameters, flags, statuses, ends)
