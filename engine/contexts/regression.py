"""The likelihood of recall errors, as a weighted sum of pulls plus heavy-tailed noise.

    response − x = Σ_k weight_k · pull_k + noise

The noise is an isotropic two-dimensional Student t. Its scale and the weights are fitted.
"""

import math
from typing import NamedTuple

import numpy as np

from wmtui.engine.numerics.arrays import Floats

NOISE_DF = 4

_TOLERANCE = 1e-6
_MOST_STEPS = 500
# Where two thirds of the errors are fitted exactly, the likelihood grows without limit as the
# scale falls. This is in arena radii.
_LEAST_SCALE = 1e-6
_ROUNDING = 1e-10


class Regression(NamedTuple):
    """All NaN where the likelihood has no maximum."""

    log_likelihood: float
    weights: Floats
    """NaN for a pull that the others can stand in for."""


def regress(errors: Floats, pulls: Floats) -> Regression:
    """The maximum likelihood fit of (trials, 2) errors on (pulls, trials, 2) pulls.

    Each step of EM is least squares, with less weight on the trials that look like outliers.
    """
    target = errors.ravel()
    # An orthonormal basis, since pulls may be collinear, as when all dots have one radius.
    mixing, sizes, basis = np.linalg.svd(pulls.reshape(-1, len(target)), full_matrices=False)
    kept = sizes > _ROUNDING * sizes.max(initial=1.0)
    mixing, sizes, basis = mixing[:, kept], sizes[kept], basis[kept]
    squares = (errors**2).sum(axis=1)
    variance, coefficients, previous = squares.mean() / 2, np.zeros(len(basis)), -math.inf
    for _ in range(_MOST_STEPS):
        if variance < _LEAST_SCALE**2:
            break
        log_likelihood = _log_likelihood(squares, variance)
        if log_likelihood - previous < _TOLERANCE:
            identified = (mixing**2).sum(axis=1) > 1 - _ROUNDING
            weights = np.where(identified, mixing @ (coefficients / sizes), np.nan)
            return Regression(log_likelihood, weights)
        precision = (NOISE_DF + 2) / (NOISE_DF + squares / variance)
        weighted = basis * precision.repeat(2)
        coefficients = np.linalg.solve(weighted @ basis.T, weighted @ target)
        residuals = target - coefficients @ basis
        squares = residuals[::2] ** 2 + residuals[1::2] ** 2
        # The precisions average 1 at the maximum. Dividing by their sum gets there sooner.
        variance, previous = precision @ squares / (2 * precision.sum()), log_likelihood
    return Regression(math.nan, np.full(len(pulls), np.nan))


def _log_likelihood(squares: Floats, variance: float) -> float:
    """Of residuals with these squared lengths, where `variance` is the squared scale."""
    decay = (NOISE_DF / 2 + 1) * np.log1p(squares / (NOISE_DF * variance)).sum()
    return float(-len(squares) * math.log(2 * math.pi * variance) - decay)
