"""Bays's test of K_Pm = K_SD against a regression. Subjects lie along the last axis."""

from typing import NamedTuple

import numpy as np
from scipy import special

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import Values, deviations, mean, pearson, quotient

FEWEST_SUBJECTS = 3


class Equality(NamedTuple):
    """`n` counts the subjects with both estimates. Whatever is undefined is NaN."""

    n: Values
    r: Values
    r_p: Values
    f: Values
    p: Values
    delta_bic: Values
    """Positive against equality."""
    slope: Values
    intercept: Values
    residual_sd: Values


def equality_test(k_pm: Floats, k_sd: Floats) -> Equality:
    """Regresses K_Pm on K_SD; the other direction is another test."""
    both = ~(np.isnan(k_pm) | np.isnan(k_sd))
    n = both.sum(axis=-1)
    dx, dy = deviations(k_sd, both), deviations(k_pm, both)
    slope = quotient((dx * dy).sum(axis=-1), (dx**2).sum(axis=-1) * (n >= FEWEST_SUBJECTS))
    intercept = mean(k_pm, both) - slope * mean(k_sd, both)

    rss0 = (np.where(both, k_pm - k_sd, 0) ** 2).sum(axis=-1)
    rss1 = ((dy - np.expand_dims(slope, -1) * dx) ** 2).sum(axis=-1)
    # A line through every point leaves no error to test against.
    rss1 = np.where(rss1 > 1e-18 * n, rss1, np.nan)
    ratio = np.maximum(rss0 / rss1, 1)
    f = (ratio - 1) * (n - 2) / 2
    p = special.fdtrc(2, n - 2, f)
    delta_bic = n * np.log(ratio) - 2 * np.log(np.maximum(n, 1))
    residual_sd = np.sqrt(quotient(rss1, n - 2))
    return Equality(n, *pearson(k_sd, k_pm, both), f, p, delta_bic, slope, intercept, residual_sd)


def regression_band(test: Equality, k_sd: Floats, at: Floats) -> tuple[Floats, Floats]:
    """The regression line and its standard error. `k_sd` is of the subjects in the test."""
    leverage = 1 / test.n + quotient((at - mean(k_sd)) ** 2, (deviations(k_sd) ** 2).sum())
    return test.intercept + test.slope * at, test.residual_sd * np.sqrt(leverage)
