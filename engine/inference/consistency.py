"""A reliability and its interval, from the scores of many splits into halves."""

from typing import NamedTuple

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import deviations, mean_of_defined, quotient, t_quantile

FEWEST_SUBJECTS = 5
TOO_LOW = 0.5
"""Below this, most of the variance between subjects' scores is noise."""
_NEARLY_ONE = 1 - 1e-12


class Consistency(NamedTuple):
    n: int
    """The subjects with an estimate in both halves, on average over the splits."""
    half_r: float
    reliability: float
    low: float
    high: float


def spearman_brown(half_r: Floats) -> Floats:
    """The reliability of all the trials, from the correlation of their halves. At least 0."""
    r = np.maximum(half_r, 0)
    return np.asarray(2 * r / (1 + r))


def consistency(halves: Floats) -> Consistency:
    """Of (2, splits, subjects), in which a subject without a score is NaN in both halves.

    The 95% interval is on Fisher's z of the mean correlation. Its standard error is the
    jackknife's over subjects, and at least what normal scores and endless splits would give.
    """
    defined = ~np.isnan(halves[0])
    n = round(defined.sum(axis=-1).mean())
    x, y = deviations(halves, defined)
    terms = np.array([defined, x, y, x * x, y * y, x * y])[..., defined.any(axis=0)]
    sums = terms.sum(axis=-1, keepdims=True)
    if n < FEWEST_SUBJECTS or np.isnan(z := _mean_z(sums)[0]):
        return Consistency(n, np.nan, np.nan, np.nan, np.nan)
    without_each = _mean_z(sums - terms)
    jackknife = (len(without_each) - 1) * without_each.var()
    half_width = t_quantile(n - 1) * np.sqrt(np.maximum(jackknife, 0.5 / (n - 1)))
    ends = spearman_brown(np.tanh(z + np.array([0, -half_width, half_width])))
    return Consistency(n, float(np.tanh(z)), *ends.tolist())


def _mean_z(sums: Floats) -> Floats:
    """Fisher's z of the mean over splits of Pearson's r, from (6, splits, samples) sums."""
    n, x, y, xx, yy, xy = sums
    r = quotient(n * xy - x * y, np.sqrt(((n * xx - x * x) * (n * yy - y * y)).clip(0)) * (n > 2))
    return np.asarray(np.arctanh(np.clip(mean_of_defined(r.T), -_NEARLY_ONE, _NEARLY_ONE)))
