"""Tests of differences between subjects' scores. NaN is a missing score."""

from collections.abc import Sequence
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
    """Of the second scores less the first. Both tests work along the last axis."""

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
    """Partial, for repeated measures."""

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df1, self.df2, self.f))


def moments(scores: Floats) -> tuple[Values, Values, Values]:
    """The count, mean and variance."""
    defined = ~np.isnan(scores)
    n = defined.sum(axis=-1)
    squares = (deviations(scores, defined) ** 2).sum(axis=-1)
    return n, mean_of_defined(scores), quotient(squares, n - 1)


def paired_t(first: Floats, second: Floats) -> TTest:
    """Its effect size is Cohen's dz."""
    n, mean, variance = moments(second - first)
    return TTest(
        mean,
        np.sqrt(quotient(variance, n)),
        np.where(n > 1, n - 1.0, np.nan)[()],
        np.sqrt(variance),
    )


def welch_t(first: Floats, second: Floats) -> TTest:
    """Its effect size is Cohen's d on the mean of the two variances, which it need not equate."""
    (n1, mean1, variance1), (n2, mean2, variance2) = moments(first), moments(second)
    share1, share2 = quotient(variance1, n1), quotient(variance2, n2)
    df = quotient((share1 + share2) ** 2, quotient(share1**2, n1 - 1) + quotient(share2**2, n2 - 1))
    spread = np.sqrt((variance1 + variance2) / 2)
    return TTest(mean2 - mean1, np.sqrt(share1 + share2), df, spread)


def holm(p_values: Sequence[float]) -> Floats:
    """Adjusted for the number of tests that have a p-value."""
    p = np.array(p_values, np.float64)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return p


def repeated_measures_f(scores: Floats) -> FTest:
    """On the rows of (subjects, levels) that are complete, with Greenhouse and Geisser's df."""
    scores = scores[~np.isnan(scores).any(axis=1)]
    n = len(scores)
    if n < 2:
        return FTest(n, np.nan, np.nan, np.nan, np.nan)
    within = scores - scores.mean(axis=1, keepdims=True)
    residuals = deviations(within.T)
    effect, error = n * (within.mean(axis=0) ** 2).sum(), (residuals**2).sum()
    df1 = quotient(error**2, ((residuals @ residuals.T) ** 2).sum())  # ε·(levels − 1)
    f = quotient(effect * (n - 1), error)
    return FTest(n, f, df1, df1 * (n - 1), quotient(effect, effect + error))


def welch_f(scores: Floats) -> FTest:
    """Between the columns of (subjects, levels), without assuming equal variances."""
    n, means, variances = moments(scores.T)
    levels, weights = len(n), quotient(n, variances)
    shares = weights / weights.sum()
    unevenness = quotient((1 - shares) ** 2, n - 1).sum() / (levels**2 - 1)
    between = weights @ (means - shares @ means) ** 2 / (levels - 1)
    explained = n @ (means - n @ means / n.sum()) ** 2
    eta_squared = quotient(explained, explained + (n - 1) @ variances)
    f = between / (1 + 2 * (levels - 2) * unevenness)
    return FTest(int(n.sum()), f, levels - 1, quotient(1, 3 * unevenness), eta_squared)


def wilson_interval(hits: Floats, n: int) -> tuple[Floats, Floats]:
    """The 95% interval of a proportion."""
    z = special.ndtri(0.975)
    centre, half_width = hits + z**2 / 2, z * np.sqrt(hits * (n - hits) / n + z**2 / 4)
    return ((centre - half_width) / (n + z**2)).clip(0), ((centre + half_width) / (n + z**2)).clip(
        max=1
    )
