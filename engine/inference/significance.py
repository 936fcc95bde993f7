"""Tests of differences between subjects' scores. NaN is a missing score."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import (
    Values,
    deviations,
    mean_of_defined,
    quotient,
    t_p_value,
    t_quantile,
)

# SciPy's search for a noncentrality takes minutes at a huge t, where the limit is as good.
_HUGE_T = 200


class TTest(NamedTuple):
    """Of a difference between means, or of any other weighted sum of them."""

    difference: Values
    standard_error: Values
    df: Values
    spread: Values
    """The SD that standardises the difference."""

    @property
    def t(self) -> Values:
        return quotient(self.difference, self.standard_error)

    @property
    def p(self) -> Values:
        return t_p_value(self.t, self.df)

    @property
    def effect_size(self) -> Values:
        return quotient(self.difference, self.spread)

    def interval(self) -> tuple[float, float]:
        half_width = t_quantile(self.df) * self.standard_error
        return self.difference - half_width, self.difference + half_width

    def effect_size_interval(self) -> tuple[float, float]:
        """The effect sizes whose noncentral t leaves 2.5% beyond the observed one."""
        t, tails = float(self.t), np.array([0.975, 0.025])
        if np.isnan(t):
            return np.nan, np.nan
        if abs(t) > _HUGE_T:
            ends = np.sort(t * np.sqrt(special.chdtri(self.df, tails) / self.df))
        else:
            ends = special.nctdtrinc(self.df, tails, t)
        low, high = ends * self.standard_error / self.spread
        return low, high


class FTest(NamedTuple):
    n: int
    f: float
    df1: float
    df2: float
    eta_squared: float
    """Partial."""

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df1, self.df2, self.f))


def crossed_weights(weights: Iterable[Floats]) -> Floats:
    """(contrasts, cells) of several factors, from each one's (contrasts, levels)."""
    crossed: Floats = np.ones((1, 1))
    for each in weights:
        shape = len(crossed) * len(each), crossed.shape[1] * each.shape[1]
        crossed = np.einsum("ik,jl->ijkl", crossed, each).reshape(shape)
    return crossed


def moments(scores: Floats) -> tuple[Values, Values, Values]:
    """The count, mean and variance."""
    defined = ~np.isnan(scores)
    n = defined.sum(axis=-1)
    squares = (deviations(scores, defined) ** 2).sum(axis=-1)
    return n, mean_of_defined(scores), quotient(squares, n - 1)


def groups_t(scores: Floats, weights: Floats, pooled: bool = False) -> TTest:
    """Of a weighted sum of the means of (..., groups, subjects), for many experiments at once.

    One group of differences gives the paired test, and two groups give Welch's.
    """
    n, means, variances = moments(scores)
    spread, freedoms = np.sqrt(variances.mean(axis=-1)), np.where(n > 1, n - 1, np.nan)
    if not pooled:
        return welch_t(means @ weights, quotient(variances, n) * weights**2, freedoms, spread)
    freedom = freedoms.sum(axis=-1)
    variance = (freedoms * variances).sum(axis=-1) / freedom
    standard_error = np.sqrt(variance * quotient(weights**2, n).sum(axis=-1))
    return TTest(means @ weights, standard_error, freedom, spread)


def welch_t(difference: Values, shares: Floats, freedoms: Floats, spread: Values) -> TTest:
    """With Satterthwaite's df, from each group's share of the squared standard error."""
    variance = shares.sum(axis=-1)
    df = quotient(variance**2, quotient(shares**2, freedoms).sum(axis=-1))
    return TTest(difference, np.sqrt(variance), df, spread)


def holm(p_values: Sequence[float]) -> Floats:
    """Adjusted for the number of tests that have a p-value."""
    p = np.array(p_values, np.float64)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return p


def wilson_interval(hits: Floats, n: int) -> tuple[Floats, Floats]:
    """The 95% interval of a proportion."""
    z = special.ndtri(0.975)
    centre, half_width = hits + z**2 / 2, z * np.sqrt(hits * (n - hits) / n + z**2 / 4)
    low, high = (centre - half_width) / (n + z**2), (centre + half_width) / (n + z**2)
    return low.clip(0), high.clip(max=1)
