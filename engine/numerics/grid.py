"""Densities on one fine grid around the circle."""

import numpy as np

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI

POINTS = 720
GRID = np.arange(POINTS) * TWO_PI / POINTS
"""Radians from 0 once around the circle."""


def nearest_points(angles: Floats) -> Ints:
    return np.rint(angles * POINTS / TWO_PI).astype(np.int64) % POINTS


def histogram(angles: Floats, masses: Floats | None = None) -> Floats:
    """The density of the angles that are not NaN. By default they have equal shares of 1."""
    known = ~np.isnan(angles)
    nearest = nearest_points(angles[known])
    if masses is None:
        return np.bincount(nearest, minlength=POINTS) * POINTS / TWO_PI / max(len(nearest), 1)
    return np.asarray(np.bincount(nearest, masses[known], POINTS) * POINTS / TWO_PI)


def convolve(first: Floats, second: Floats) -> Floats:
    """The density of the sum of two independent angles."""
    product = np.fft.rfft(first) * np.fft.rfft(second)
    return np.asarray(np.fft.irfft(product, POINTS).clip(min=0) * TWO_PI / POINTS)
