"""The one score of every reading: how much better than guessing it explains a slice's errors.

The errors come from a peak at zero, of any shape that von Mises densities of ten widths can add up
to, and from uniform guesses. That assumes no model of memory. The weights are fitted by EM.
"""

import math

import numpy as np
from scipy import special

from wmtui.datasets.checks.slices import Slices
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI

LARGEST_BIAS = math.radians(35)
"""A reading may be off by this much of the full circle, as 17° of an orientation is."""
_BINS, _STEPS = 24, 30
# Bins are even in the square root of the error, and so finest under the peak.
_MIDDLES = math.pi * ((np.arange(_BINS) + 0.5) / _BINS) ** 2
_KAPPAS = np.append(0, 1.5 * 2.0 ** np.arange(10))[:, None]
_LEAST = 1e-12
"""Of a density or a weight. Smaller ones would underflow, which is slow."""
_OVER_UNIFORM = np.exp(_KAPPAS * (np.cos(_MIDDLES) - 1)) / special.i0e(_KAPPAS) + _LEAST


def gains(errors: Floats, slice_of: Ints, slices: int, is_stretched: bool = False) -> Floats:
    """Each slice's log-likelihood less that of guessing. Errors are radians, not wrapped.

    A rival that stretches them does without the narrowest widths, or very precise subjects would
    favour it only for the finer resolution that it gives.
    """
    turns = errors.astype(np.float32) / np.float32(TWO_PI)
    bins = (np.sqrt(2 * np.abs(turns - np.rint(turns))) * (_BINS - 1e-3)).astype(np.int64)
    counts = np.bincount(bins * slices + slice_of, minlength=_BINS * slices).reshape(_BINS, -1)
    shares = (counts / counts.sum(axis=0).clip(1)).astype(np.float32)
    densities = (_OVER_UNIFORM[:-2] if is_stretched else _OVER_UNIFORM).astype(np.float32)
    weights = np.ones((len(densities), slices), np.float32)
    for _ in range(_STEPS):
        weights *= densities @ (shares / (densities.T @ weights))
        weights += _LEAST
    return np.asarray((counts * np.log(densities.T @ weights)).sum(axis=0).clip(0))


def direction(slices: Slices, errors: Floats) -> Floats:
    """Where each slice's peak is: the circular mean, then the mean of the errors near that."""
    cos, sin = np.cos(errors.astype(np.float32)), np.sin(errors.astype(np.float32))
    centres = np.arctan2(slices.sum(sin), slices.sum(cos)).astype(np.float32)
    for kappa in (4, 16):
        along = cos * np.cos(centres)[slices.of_row] + sin * np.sin(centres)[slices.of_row]
        near = np.exp(kappa * (along - 1))
        centres = np.arctan2(slices.sum(near * sin), slices.sum(near * cos)).astype(np.float32)
    return np.asarray(centres, np.float64)


def about(slices: Slices, errors: Floats, centres: Floats, is_stretched: bool = False) -> Floats:
    return gains(errors - centres[slices.of_row], slices.of_row, len(centres), is_stretched)


def score(slices: Slices, errors: Floats, is_stretched: bool = False) -> Floats:
    """The gain of a reading whose errors gather at zero, give or take a bias."""
    bias = direction(slices, errors).clip(-LARGEST_BIAS, LARGEST_BIAS)
    unbiased = gains(errors, slices.of_row, len(bias), is_stretched)
    return np.maximum(about(slices, errors, bias, is_stretched), unbiased)


def dithered(errors: Floats) -> Floats:
    """Angles on a grid, spread evenly between its points. A spike would pass for a sharp peak."""
    sample = errors[~np.isnan(errors)][:5_000]
    gaps = np.diff(np.unique(sample))
    if not 0 < len(gaps := gaps[gaps > 1e-3]) < min(len(sample) / 2, 750):
        return errors
    offsets = np.random.default_rng(0).uniform(-0.5, 0.5, errors.shape)
    return errors + np.quantile(gaps, 0.25) * offsets
