"""Bias curves: the mean error in a window that slides round the circle, with a 95% band."""

import numpy as np

from wmtui.engine.inference.biases.angles import ROUNDING
from wmtui.engine.inference.significance import moments
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.numerics.statistics import quotient, t_quantile

_STEP = 10
HALF_WINDOW = 20
"""Degrees of the full circle, as the step is."""
_FEW_ANGLES = 24
_FEWEST_IN_A_WINDOW = 3


def windows_for(angles: Floats, start: int) -> tuple[Floats, float]:
    """The centres, from `start` degrees on, and their reach. A few fixed angles stand alone."""
    degrees = (np.unique(np.degrees(angles).round()) - start) % 360 + start
    if len(fixed := np.unique(degrees)) <= _FEW_ANGLES:
        return np.radians(fixed), np.radians(0.5)
    centres = np.arange(start, start + 361.0, _STEP)
    gaps = np.abs(wrap(np.radians(centres[:, None] - fixed))).min(axis=1)
    # NaN breaks the curve where a design, as by a minimum separation, has no trials.
    centres[gaps > np.radians(_STEP / 2) + ROUNDING] = np.nan
    return np.radians(centres), np.radians(HALF_WINDOW)


def subject_curve(
    angles: Floats, values: Floats, weights: Floats, centres: Floats, reach: float
) -> Floats:
    """(3, centres): the mean, and the ends of its t interval over trials."""
    inside = weights * (np.abs(wrap(angles - centres[:, None])) < reach + ROUNDING)
    total = inside.sum(axis=1)
    n = quotient(total**2, (inside**2).sum(axis=1))  # Kish's effective number of trials
    n = np.where(n > _FEWEST_IN_A_WINDOW - ROUNDING, n, np.nan)
    mean = np.where(np.isnan(n), np.nan, quotient(inside @ values, total))
    squares = ((inside * (values - mean[:, None])) ** 2).sum(axis=1)
    return _with_band(mean, quotient(squares, total**2) * n / (n - 1), n)


def group_curve(curves: Floats) -> Floats:
    """From (subjects, 3, centres): their mean, with its t interval over subjects."""
    if len(curves) == 1:
        return np.asarray(curves[0])
    n, mean, variance = moments(curves[:, 0].T)
    return _with_band(mean, quotient(variance, n), n)


def _with_band(mean: Floats, squared_error: Floats, n: Floats) -> Floats:
    half_width = t_quantile(n - 1) * np.sqrt(squared_error)
    return np.array([mean, mean - half_width, mean + half_width])
