"""Small classical statistics. Each works along the last axis, and is NaN where undefined."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from wmtui.engine.numerics.arrays import Bools, Floats

Values = Any
"""A float for one sample, or an array with one value a sample."""

# Values that differ by less than this share of their size differ by rounding alone.
_ROUNDING = 1e-10


class Correlation(NamedTuple):
    r: Values
    p: Values


class Interval(NamedTuple):
    mean: Values
    low: Values
    high: Values


def quotient(numerator: ArrayLike, denominator: ArrayLike) -> Values:
    """Division that gives NaN, and no warning, where the denominator is not positive."""
    divisor = np.asarray(denominator, dtype=np.float64)
    return (np.asarray(numerator) / np.where(divisor > 0, divisor, np.nan))[()]


def mean(values: ArrayLike, where: Bools | bool = True) -> Values:
    sample, counted = np.broadcast_arrays(np.asarray(values, dtype=np.float64), where)
    return quotient(np.where(counted, sample, 0).sum(axis=-1), counted.sum(axis=-1))


def mean_of_defined(values: ArrayLike) -> Values:
    """The mean of the values that are not NaN."""
    return mean(values, ~np.isnan(values))


def deviations(values: ArrayLike, where: Bools | bool = True) -> Floats:
    """Values less their mean. Zero outside `where`, and if they vary by rounding alone."""
    sample = np.where(where, np.asarray(values, dtype=np.float64), 0)
    centred = np.where(where, sample - np.expand_dims(mean(sample, where), -1), 0)
    constant = (centred**2).sum(axis=-1) <= _ROUNDING**2 * (sample**2).sum(axis=-1)
    return np.where(np.expand_dims(constant, -1), 0.0, centred)


def standard_deviation(values: ArrayLike) -> Values:
    """With n − 1."""
    centred = deviations(values)
    return np.sqrt(quotient((centred**2).sum(axis=-1), centred.shape[-1] - 1))


def z_scores(values: ArrayLike) -> Floats:
    return np.asarray(quotient(deviations(values), np.expand_dims(standard_deviation(values), -1)))


def t_p_value(t: ArrayLike, degrees_of_freedom: ArrayLike) -> Values:
    """Two-sided."""
    return 2 * special.stdtr(np.asarray(degrees_of_freedom, np.float64), -np.abs(t))


def t_quantile(degrees_of_freedom: ArrayLike, level: float = 0.95) -> Values:
    """The half-width of a central interval, in standard errors."""
    return special.stdtrit(np.asarray(degrees_of_freedom, np.float64), (1 + level) / 2)


def t_interval(values: ArrayLike, level: float = 0.95) -> Interval:
    """The mean with its confidence interval, whose ends need two values."""
    n = np.shape(values)[-1]
    centre = mean(values)
    half_width = t_quantile(n - 1, level) * quotient(standard_deviation(values), np.sqrt(n))
    return Interval(centre, centre - half_width, centre + half_width)


def pearson(x: ArrayLike, y: ArrayLike, where: Bools | bool = True) -> Correlation:
    """r and its two-sided p. They need three pairs, and both variables to vary."""
    dx, dy = deviations(x, where), deviations(y, where)
    freedom = np.broadcast_to(where, dx.shape).sum(axis=-1) - 2
    scale = np.sqrt((dx**2).sum(axis=-1) * (dy**2).sum(axis=-1)) * (freedom > 0)
    r = np.clip(quotient((dx * dy).sum(axis=-1), scale), -1, 1)
    return Correlation(r, special.betainc(np.maximum(freedom, 1) / 2, 0.5, (1 - r) * (1 + r)))


def pearson_of_defined(x: ArrayLike, y: ArrayLike) -> Correlation:
    """Over the pairs without a NaN."""
    return pearson(x, y, ~(np.isnan(x) | np.isnan(y)))


def monte_carlo_p(as_extreme: ArrayLike, simulations: ArrayLike) -> Values:
    """The observed data count as one more simulation (Davison & Hinkley, 1997)."""
    return (np.asarray(as_extreme) + 1) / (np.asarray(simulations) + 1)


def orthonormal_contrasts(levels: int) -> Floats:
    """(levels, levels − 1): each later level against those before it, as in Helmert's coding.

    The columns sum to zero and have length 1, so two levels are −1/√2 and +1/√2.
    """
    later = np.arange(1, levels)
    codes = np.vstack([np.zeros(levels - 1), np.diag(later)]) - np.triu(
        np.ones((levels, levels - 1))
    )
    return np.asarray(codes / np.sqrt(later * (later + 1)))
