"""Maximum-likelihood fits of p(e) = Pm · VM(e; κ) + (1 − Pm) / 2π."""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.fitter import Best
from wmtui.engine.fitting.flags import Status
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.fitting.mixture.scan import profile_drops
from wmtui.engine.fitting.mixture.search import search_cells
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.fitting.rules import CLOSE, Limits, gain_of
from wmtui.engine.fitting.statuses import far_values, is_at_bound
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import LOWEST_KAPPA
from wmtui.engine.numerics.arrays import Bools, Floats, Ints


class CellMaxima(NamedTuple):
    """One value a cell. A gain is a log-likelihood less that of pure guessing."""

    kappa: Floats
    p_target: Floats
    gain: Floats
    rival_gain: Floats
    """Of the best other maximum that could be a rival, or −inf."""


def fit_cells(errors: Floats, offsets: Ints, least_kappa: float = LOWEST_KAPPA) -> CellMaxima:
    """Cell `i` is `errors[offsets[i]:offsets[i + 1]]`, in radians within ±π.

    Where pure guessing fits best, as in an empty cell, Pm is 0 and κ is at its lower bound.
    Any other κ is `least_kappa` or more.
    """
    maxima = np.empty((len(CellMaxima._fields), len(offsets) - 1))
    if not search_cells(*_as_compiled(errors, offsets), least_kappa, maxima):
        raise InputError("Errors must be radians within ±π, none missing. Drop or wrap the others.")
    return CellMaxima(*maxima)


def _as_compiled(errors: Floats, offsets: Ints) -> tuple[Floats, Ints]:
    """Another type, a stride or a read-only array would each compile a kernel again."""
    return np.require(errors, np.float64, ["C", "W"]), np.require(offsets, np.int64, ["C", "W"])


class MixtureFitter:
    """A `Fitter`. It needs no standard errors, since both parameters always show in the errors."""

    def __init__(self, model: Model, batch: Batch) -> None:
        self._model, self._batch = model, batch
        self.n_parameters = np.full(len(batch.people), len(model.parameters))

    def best(self, fits: Bools, limits: Limits) -> Best:
        errors, sizes = self._batch.errors, self._batch.sizes
        if not fits.all():
            errors, sizes = errors[fits.repeat(sizes)], sizes[fits]
        least, _ = limits.get("kappa", (LOWEST_KAPPA, math.inf))
        found = fit_cells(errors, np.append(0, sizes.cumsum()), least)
        values, log_likelihood = np.column_stack(found[:2]), found.gain - gain_of(0, sizes)
        return Best(values, log_likelihood, 0 * values, found.rival_gain >= found.gain - CLOSE)

    def statuses(self, best: Best, is_guessing: Bools, assess: bool) -> Ints:
        statuses = np.zeros(best.values.shape, np.int64)
        columns = list(zip(self._model.parameters, best.values.T, strict=True))
        if assess:
            far = np.empty((*statuses.shape, 2))
            for index, (parameter, estimates) in enumerate(columns):
                own = np.column_stack(far_values(parameter, estimates, parameter.high))
                far[:, index] = np.where(
                    own == own.clip(parameter.low, parameter.high), own, np.nan
                )
            cells = _as_compiled(self._batch.errors, self._batch.offsets)
            is_within = profile_drops(*cells, best.values[:, 0].copy(), far) < DROP
            statuses[is_within.any(axis=2) & ~is_guessing[:, None]] = Status.IMPRECISE
        for index, (parameter, estimates) in enumerate(columns):
            at_bound = is_at_bound(parameter, estimates, parameter.low, parameter.high)
            statuses[at_bound, index] = Status.AT_BOUND
        return statuses
