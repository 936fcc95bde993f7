"""One maximum-likelihood fit of any model to arrays of trials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from wmtui.engine.errors import InputError
from wmtui.engine.fitting import flags as flag_bits
from wmtui.engine.fitting import guessing
from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.maxima import Maxima, Problem, find_maxima, has_rival
from wmtui.engine.fitting.mixture import Flag, fit_cells
from wmtui.engine.fitting.precision import imprecise_in_mixtures, imprecise_parameters
from wmtui.engine.fitting.sharing import best_shared, with_shared
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI

# A standard error beyond these leaves a parameter free to take almost any value.
_VAGUE_LOGARITHM = 5.0
_VAGUE_SHARE_OF_RANGE = 1.0
_OF_REMEMBERED_ITEMS = ("concentration", "bias", "swap_share", "swap_rate")
"""The roles that say nothing where nothing was remembered."""


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    values: Floats
    """Complete, for densities and simulation, even where an estimate is withheld."""
    log_likelihood: float
    n: int
    n_parameters: int
    flags: int

    @property
    def aic(self) -> float:
        return float(aic(self.log_likelihood, self.n_parameters))

    @property
    def bic(self) -> float:
        return float(bic(self.log_likelihood, self.n_parameters, self.n))

    @property
    def flag_names(self) -> list[str]:
        return flag_bits.describe(self.model, self.flags)

    def estimates(self, period: int = 360) -> dict[str, float]:
        """Every quantity, with angles in degrees of the stimulus. NaN where it is withheld."""
        found = reported(self.model, self.values, self.flags, period)
        return {name: float(value) for name, value in found.items()}


def aic(log_likelihood: ArrayLike, n_parameters: ArrayLike) -> Floats:
    return np.asarray(2 * np.subtract(n_parameters, log_likelihood))


def bic(log_likelihood: ArrayLike, n_parameters: ArrayLike, trials: ArrayLike) -> Floats:
    return np.asarray(np.log(trials) * n_parameters - np.multiply(2, log_likelihood))


def reported(
    model: Model, values: Floats, flags: int | Ints, period: ArrayLike
) -> dict[str, Floats]:
    """The estimates of one fit or of many, NaN where the data do not support one."""
    withheld = {
        name: flag_bits.unidentified(index) | flag_bits.not_applicable(index)
        for index, name in enumerate(model.names)
    }
    withheld |= {item.name: withheld.get(item.follows or "", 0) for item in model.derived}
    return {
        name: np.where(flags & (withheld[name] | flag_bits.TOO_FEW_TRIALS), np.nan, value)
        for name, value in model.estimates(values, period).items()
    }


def usable(model: Model, values: Floats, flags: int | Ints, period: ArrayLike) -> dict[str, Floats]:
    """The estimates to average and test: also NaN for the precision or bias of mere guesses."""
    void = {item.name for item in model.parameters if item.role in _OF_REMEMBERED_ITEMS}
    void |= {item.name for item in model.derived if void.issuperset(item.of)}
    return {
        name: np.where(flags & Flag.GUESSING, np.nan, value) if name in void else value
        for name, value in reported(model, values, flags, period).items()
    }


def fit_model(
    model: Model, errors: Floats, set_sizes: ArrayLike, non_target_errors: Floats | None = None
) -> Fit:
    """One fit to all the trials given, so give a per-cell model one cell at a time.

    `errors` are radians on the full circle, and NaN is a missing response. `set_sizes` is one a
    trial, or one for all. `non_target_errors` is (trials, m), NaN where none was shown.
    """
    errors = np.asarray(errors, np.float64)
    sizes = np.full(len(errors), set_sizes, np.int64)
    if not (answered := np.isfinite(errors)).all():
        errors, sizes = errors[answered], sizes[answered]
        non_target_errors = None if non_target_errors is None else non_target_errors[answered]
    if not len(errors):
        raise InputError("There are no answered trials to fit.")
    return solve_together([Problem(model, errors, sizes, non_target_errors)], assess=True)[0]


def solve_together(problems: Sequence[Problem], assess: bool = False) -> list[Fit]:
    """The fits of one person. The first counts the parameters that they share."""
    shared = problems[0].model.shared
    if not shared:
        return [solve(problem, assess) for problem in problems]
    values = best_shared(problems)
    first, *others = (solve(with_shared(problem, values), assess) for problem in problems)
    return [replace(first, n_parameters=first.n_parameters + len(shared)), *others]


def solve(problem: Problem, assess: bool = False) -> Fit:
    """`assess` also flags imprecise estimates, which a simulation has no use for."""
    model, n = problem.model, len(problem.errors)
    if is_plain_mixture(model):
        values, heights, flags = fit_mixtures(problem.errors, np.array([0, n]), assess)
        return Fit(model, values[0], float(heights[0]), n, len(model.names), int(flags[0]))
    found, doubts = _reported_maximum(problem)
    values, height = found.values[found.chosen].copy(), float(found.heights[found.chosen])
    doubts |= _parameter_flags(problem, values, found.standard_errors, doubts & Flag.GUESSING > 0)
    if n < flag_bits.LEAST_TRIALS:
        doubts |= flag_bits.TOO_FEW_TRIALS
    elif assess and not doubts & Flag.GUESSING:
        imprecise = imprecise_parameters(problem, values, found.standard_errors)
        doubts |= sum(map(flag_bits.imprecise, imprecise))
    return Fit(model, values, height, n, len(problem.space.free), doubts)


def _reported_maximum(problem: Problem) -> tuple[Maxima, int]:
    """The search that the rule against flat peaks accepts, with the flags of the whole fit."""
    model, uniform = problem.model, -len(problem.errors) * math.log(TWO_PI)
    found = find_maxima(problem)
    values, gain = found.values[found.chosen], found.heights[found.chosen] - uniform
    flags: int = Flag.RIVAL_MAXIMUM if has_rival(problem, found) else 0
    refits = guessing.is_too_flat(model, values, gain)
    if gain < guessing.margin(model):
        flags |= Flag.GUESSING
        refits = refits or "bias" in model.roles
    # With strong evidence, a model that spans set sizes can measure even a flat peak.
    elif refits or (model.scope == "cell" and guessing.is_flat(model, values)):
        flags |= Flag.FLAT_PEAK
    if refits:
        refit = find_maxima(problem.within(guessing.limits(model, gain)))
        if guessing.prefers_refit(model, gain, refit.heights[refit.chosen] - uniform):
            return refit, flags
    return found, flags


def is_plain_mixture(model: Model) -> bool:
    """It has a fitter of its own, which the capacity analyses share."""
    return model.name == "mixture" and model.parameters == get_model("mixture").parameters


def fit_mixtures(errors: Floats, offsets: Ints, assess: bool) -> tuple[Floats, Floats, Ints]:
    """The values, log-likelihoods and flags of many cells, by the same rules as `solve`."""
    model, fits, n = get_model("mixture"), fit_cells(errors, offsets), np.diff(offsets)
    values, heights = np.column_stack([fits.kappa, fits.p_target]), fits.log_likelihood
    flags, uniform = fits.flags & (Flag.RIVAL_MAXIMUM | Flag.GUESSING), -n * math.log(TWO_PI)
    kappa, remembered = model.parameters[0], flags & Flag.GUESSING == 0
    flags[remembered & guessing.is_flat(model, values)] |= Flag.FLAT_PEAK
    if (flat := guessing.is_too_flat(model, values, heights - uniform)).any():
        refit = fit_cells(
            errors[flat.repeat(n)], np.append(0, n[flat].cumsum()), kappa.flattest_peak
        )
        gains = heights[flat] - uniform[flat], refit.log_likelihood - uniform[flat]
        taken = guessing.prefers_refit(model, *gains)
        cells = np.flatnonzero(flat)[taken]
        values[cells] = np.column_stack([refit.kappa, refit.p_target])[taken]
        heights[cells] = refit.log_likelihood[taken]
    flags[(values[:, 0] == kappa.low) | (values[:, 0] == kappa.high)] |= flag_bits.at_bound(0)
    flags[n < flag_bits.LEAST_TRIALS] |= flag_bits.TOO_FEW_TRIALS
    if assess:
        for index, imprecise in enumerate(imprecise_in_mixtures(errors, offsets, values).T):
            flags[imprecise & remembered] |= flag_bits.imprecise(index)
    return values, heights, flags


def _parameter_flags(
    problem: Problem, values: Floats, standard_errors: Floats, is_guessing: bool
) -> int:
    model, space, flags = problem.model, problem.space, 0
    confounded: tuple[str, ...] = ()
    if model.confounded and len(space.set_sizes) == 1:
        confounded = model.confounded(values, *space.set_sizes)
    # That next to nothing was remembered is an estimate, and means without it would be too high.
    if is_guessing and model.guess_rate:
        standard_errors = np.zeros(len(values))
    for index, parameter in enumerate(model.parameters):
        if index in problem.limits:
            continue
        low, high = space.bounds[index, LOW], space.bounds[index, HIGH]
        vague = _VAGUE_LOGARITHM if parameter.log else _VAGUE_SHARE_OF_RANGE * (high - low)
        if parameter.is_probability and space.held[index] and space.set_sizes == (1,):
            flags |= flag_bits.not_applicable(index)
        elif space.held[index] or parameter.name in confounded or standard_errors[index] > vague:
            flags |= flag_bits.unidentified(index)
        # A probability of 0 or 1 is an ordinary estimate, not a limit of the search.
        elif values[index] in (low, high) and not parameter.is_probability:
            flags |= flag_bits.at_bound(index)
    return flags
