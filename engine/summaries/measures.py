"""Model-free measures of errors on a circle, for many cells at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Quantity
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI, wrap
from wmtui.engine.numerics.grid import GRID
from wmtui.engine.trials.design import Design, Needs

MEASURES = {
    each.name: each
    for each in (
        Quantity("mean_abs_error", "mean absolute error", DEGREES),
        Quantity("circular_sd", "circular SD of all errors", DEGREES),
        Quantity("bias", "mean error", DEGREES, is_direction=True),
        Quantity("kurtosis", "kurtosis", qualifier="circular"),
    )
}


def describe(
    errors: Floats, offsets: Ints, period: int = 360, signed: bool = True
) -> dict[str, Floats]:
    """Each measure of each cell. Cell `i` is `errors[offsets[i]:offsets[i + 1]]`, in radians.

    Angles come in degrees of the period. Errors without signs count once with each.
    """
    n = np.diff(offsets)
    moments = np.divide(np.add.reduceat(_powers(errors), offsets[:-1], axis=1), n)
    if not signed:
        moments, n = moments - 1j * moments.imag, 2 * n
    found = _from_moments(moments, period)
    found["circular_sd"][n < 2] = found["kurtosis"][n < 4] = np.nan
    return found if signed else found | {"bias": np.full(len(n), np.nan)}


@dataclass(frozen=True)
class AngleMeasures:
    signed: bool = True
    quantities = MEASURES
    usual = "mean_abs_error"
    unbiased = (usual,)
    """A mean has no bias however few its trials. The other measures and all fits have some."""
    needs = Needs()

    def describe(
        self, design: Design, errors: Floats, offsets: Ints, period: int
    ) -> dict[str, Floats]:
        return describe(errors, offsets, period, self.signed)

    def expected(
        self, model: Model, rows: Floats, design: Design, period: int
    ) -> dict[str, Floats]:
        """What endless trials like those of the design would give, for each row of values."""
        densities = np.array([model.mean_density(row, design) for row in rows])
        shares = densities / densities.sum(axis=1, keepdims=True)
        return _from_moments(_powers(wrap(GRID)) @ shares.T, period)


def _powers(errors: Floats) -> NDArray[np.complex128]:
    """The terms whose means are the absolute error and the first two trigonometric moments."""
    vectors = np.exp(1j * errors)
    return np.array([np.abs(errors), vectors, vectors * vectors])


def _from_moments(moments: NDArray[np.complex128], period: int) -> dict[str, Floats]:
    """Circular SD and kurtosis are Fisher's (1993), about the mean direction."""
    (absolute, first, second), degrees = moments, period / TWO_PI
    has_direction = np.abs(first) >= 1e-12
    length = np.where(has_direction, np.minimum(np.abs(first), 1), np.nan)
    bias = np.where(has_direction, np.angle(first), np.nan)
    variance = np.where(length > 1 - 1e-6, np.nan, 1 - length)
    about_mean = second.real * np.cos(2 * bias) + second.imag * np.sin(2 * bias)
    return {
        "mean_abs_error": absolute.real * degrees,
        "circular_sd": np.sqrt(2 * np.log(1 / length)) * degrees,
        "bias": bias * degrees,
        "kurtosis": (about_mean - length**4) / variance**2,
    }
