"""Where the search for a bias starts. Every cluster of responses is a maximum of its own."""

import functools

import numpy as np

from wmtui.engine.fitting.box import HIGH, LOW
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.fitting.rules import NARROW_KAPPA
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI, von_mises_density, wrap
from wmtui.engine.numerics.grid import GRID, POINTS, histogram

_KAPPAS = np.geomspace(0.4, 5000, 10)
_SHARES = np.array([0.02, 0.08, 0.25, 0.6, 0.97])
_MOST_CLUSTERS = 8
WEAK_GAIN = 15.0
"""Below this gain over guessing, a search also looks for responses to the non-targets."""
_NEAREST = 48
_BETWEEN_CUSPS = np.linspace(-3, 3, 48)
_WITHIN_LIMITS = 11


def likely_biases(problem: Problem, index: int) -> Floats:
    """For this coordinate, in degrees, the strongest cluster's first."""
    low, high = problem.space.bounds[index, [LOW, HIGH]]
    if high - low < 360:
        return np.linspace(low, high, _WITHIN_LIMITS)
    gains = _gains(problem.errors)
    biases = _peaks(gains)
    if problem.model.needs.non_targets and gains.max() < WEAK_GAIN:
        biases += _peaks(_gains(problem.objective.layout.errors))
    return np.degrees(wrap(GRID[list(dict.fromkeys(biases))]))


@functools.cache
def _spectra() -> np.ndarray:
    ratios = TWO_PI * von_mises_density(GRID, _KAPPAS[:, None, None])
    return np.fft.rfft(np.log1p(_SHARES[:, None] * (ratios - 1))).astype(np.complex64)


def _gains(angles: Floats) -> Floats:
    """A mixture's log-likelihood above guessing, (κ, bias), as one circular convolution."""
    counts = histogram(angles) * np.count_nonzero(~np.isnan(angles)) * TWO_PI / POINTS
    spectrum = np.fft.rfft(counts).astype(np.complex64)
    return np.asarray(np.fft.irfft(spectrum * _spectra(), POINTS).max(axis=1))


def _peaks(gains: Floats) -> list[int]:
    """Places on the grid. The bar is low, since the mixture only stands in for the model."""
    beside = np.maximum(gains, np.maximum(np.roll(gains, 1, axis=1), np.roll(gains, -1, axis=1)))
    padded = np.concatenate([beside[:1], beside, beside[-1:]])
    around = np.maximum(beside, np.maximum(padded[2:], padded[:-2]))
    bar = gains[_KAPPAS < NARROW_KAPPA].max()
    kappas, places = np.nonzero((gains >= around) & (gains >= 0.5 * bar - 2))
    standing = gains[kappas, places] - 2 * (_KAPPAS[kappas] > NARROW_KAPPA)
    return list(places[np.argsort(-standing, kind="stable")[:_MOST_CLUSTERS]])


def cusps_near(bias: float, problem: Problem) -> Floats:
    """The biases, in degrees, that put a density's peak exactly on one of the nearest errors.

    Errors from non-targets make peaks too, though lower ones, so they have a quota of their own.
    An even grid follows, for the maxima between peaks.
    """
    kinds = [problem.errors]
    if problem.model.needs.non_targets:
        kinds.append(problem.objective.layout.errors)
    offsets = (np.unique(np.degrees(wrap(own - np.radians(bias))).round(9)) for own in kinds)
    nearest: Floats = np.concatenate(
        [np.resize(own[np.argsort(abs(own))], _NEAREST) for own in offsets]
    )
    return np.append(bias + nearest, bias + _BETWEEN_CUSPS)
