"""Least-squares fits of curves that rise with set size and level off at K.

Between two set sizes the cells on either side of K are fixed, so the best K has a closed form. The
global minimum is one of those or a set size itself. Arrays have cells on the last axis, in order
of set size; a NaN value is a cell that is left out.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.statistics import deviations, mean, quotient

FEWEST_SET_SIZES = 3


class Plateau(NamedTuple):
    """All NaN where there are too few set sizes."""

    k: Floats
    scale: Floats
    """SD1, or the slope of a bilinear fit."""
    rmse: Floats
    at_smallest: Bools
    at_largest: Bools


def fit_sd_plateau(set_sizes: Ints, sd: Floats) -> Plateau:
    """SD(N) = SD1 · sqrt(min(N, K))."""
    return _fit_power(set_sizes, sd, 0.5)


def fit_bilinear_items(set_sizes: Ints, items: Floats) -> Plateau:
    """N · Pm = c · min(N, K)."""
    return _fit_power(set_sizes, items, 1.0)


def fit_bilinear_sd(set_sizes: Ints, sd: Floats) -> Plateau:
    """SD(N) = a + b · min(N, K).

    Every K above the first set size and up to the second fits equally well, and gives the second.
    """
    used = ~np.isnan(sd)

    def slope(x: Floats | Ints, cells: Bools) -> Floats:
        return _slope(deviations(x, cells), deviations(sd, cells))

    def meeting_point(rising: Bools) -> Floats:
        b = slope(set_sizes, rising)
        rise = mean(sd, used & ~rising) - mean(sd, rising)
        return np.asarray(mean(set_sizes, rising) + quotient(rise * b, b**2))

    def fit(x: Floats) -> tuple[Floats, Floats]:
        b = np.nan_to_num(slope(x, used))
        return b, deviations(sd, used) - b[..., None] * deviations(x, used)

    return _search(set_sizes, sd, meeting_point, fit)


def _fit_power(set_sizes: Ints, values: Floats, power: float) -> Plateau:
    used = ~np.isnan(values)
    y = np.where(used, values, 0)

    def meeting_point(rising: Bools) -> Floats:
        level = mean(y, used & ~rising)
        return np.asarray(quotient(level, _slope(rising * set_sizes**power, y)) ** (1 / power))

    def fit(x: Floats) -> tuple[Floats, Floats]:
        predictor = used * x**power
        scale = _slope(predictor, y)
        return scale, y - scale[..., None] * predictor

    return _search(set_sizes, values, meeting_point, fit)


def _slope(x: Floats, y: Floats) -> Floats:
    """Of the least-squares line through the origin."""
    return np.asarray(quotient((x * y).sum(axis=-1), (x * x).sum(axis=-1)))


def _search(
    set_sizes: Ints,
    values: Floats,
    meeting_point: Callable[[Bools], Floats],
    fit: Callable[[Floats], tuple[Floats, Floats]],
) -> Plateau:
    """`fit` takes min(N, K) and gives the scale and residuals. Of equal fits, the first wins."""
    used = ~np.isnan(values)
    cells = used.sum(axis=-1)
    smallest = np.where(used, set_sizes, set_sizes[..., -1:]).min(axis=-1)
    largest = np.where(used, set_sizes, set_sizes[..., :1]).max(axis=-1)
    rounding = 1e-13 * np.nansum(values**2, axis=-1)
    best = np.full((3, *cells.shape), np.nan)
    for candidate in _candidates(set_sizes, used, meeting_point):
        k = np.clip(candidate, smallest, largest).astype(np.float64)
        scale, residuals = fit(np.minimum(set_sizes, k[..., None]))
        error = (residuals**2).sum(axis=-1)
        better = ~np.isnan(k) & (np.isnan(best[2]) | (error < best[2] - rounding))
        best = np.where(better & (cells >= FEWEST_SET_SIZES), [k, scale, error], best)
    k, scale, error = best
    return Plateau(k, scale, np.sqrt(quotient(error, cells)), k <= smallest, k >= largest)


def _candidates(
    set_sizes: Ints, used: Bools, meeting_point: Callable[[Bools], Floats]
) -> Iterator[Floats | Ints]:
    columns = np.arange(used.shape[-1])
    for column in columns:
        yield np.where(used[..., column], set_sizes[..., column], np.nan)
    for column in columns[:-1]:
        yield meeting_point(used & (columns <= column))
