"""Maximum-likelihood fits of p(e) = Pm · VM(e; κ) + (1 − Pm) / 2π."""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.mixture.flags import Flag
from wmtui.engine.fitting.mixture.scan import HIGHEST_KAPPA, LOWEST_KAPPA
from wmtui.engine.fitting.mixture.search import CLOSE, search
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI, kappa_to_sd, von_mises_density
from wmtui.engine.numerics.kernel import kernel

FEW_TRIALS = 30
NEAR_GUESSING = 3.0


class MixtureFits(NamedTuple):
    """One value a cell."""

    kappa: Floats
    p_target: Floats
    sd: Floats
    """Radians on the full circle."""
    log_likelihood: Floats
    flags: Ints


def mixture_density(error: Floats, p_target: float, kappa: float) -> Floats:
    density: Floats = p_target * von_mises_density(error, kappa) + (1 - p_target) / TWO_PI
    return density


def fit_cells(errors: Floats, offsets: Ints, least_kappa: float = LOWEST_KAPPA) -> MixtureFits:
    """Cell `i` is `errors[offsets[i]:offsets[i + 1]]`, in radians within ±π.

    Where pure guessing fits best, as in an empty cell, Pm is 0 and κ is at its lower bound.
    Any other κ is `least_kappa` or more.
    """
    # Another type, a stride or a read-only array would each compile the kernel again.
    errors = np.require(errors, np.float64, ["C", "W"])
    offsets = np.require(offsets, np.int64, ["C", "W"])
    maxima = np.empty((4, len(offsets) - 1))
    if not _search_cells(errors, offsets, least_kappa, maxima):
        raise InputError("Errors must be radians within ±π, none missing. Drop or wrap the others.")
    kappa, p_target, gain, rival_gain = maxima
    trials = offsets[1:] - offsets[:-1]
    flags = (
        Flag.RIVAL_MAXIMUM.value * (rival_gain >= gain - CLOSE)
        | Flag.KAPPA_AT_BOUND.value * ((kappa == LOWEST_KAPPA) | (kappa == HIGHEST_KAPPA))
        | Flag.FEW_TRIALS.value * (trials < FEW_TRIALS)
        | Flag.GUESSING.value * (gain <= NEAR_GUESSING)
    )
    return MixtureFits(kappa, p_target, kappa_to_sd(kappa), gain - trials * math.log(TWO_PI), flags)


@kernel
def _search_cells(errors: Floats, offsets: Ints, least_kappa: float, maxima: Floats) -> bool:
    """False, at once, if a cell holds anything but errors."""
    for cell in range(len(offsets) - 1):
        trials = errors[offsets[cell] : offsets[cell + 1]]
        strays = 0
        for trial in range(len(trials)):
            strays += not abs(trials[trial]) < math.pi + 1e-6
        if strays:
            return False
        found = search(trials, least_kappa)
        maxima[0, cell], maxima[1, cell], maxima[2, cell] = found.kappa, found.p_target, found.gain
        maxima[3, cell] = found.second if found.first == found.gain else found.first
    return True
