"""Which maximum is reported, and when it is doubted. Every fitter follows these rules.

A gain is a log-likelihood less that of uniform responding.

Narrow peaks. A few small errors can pass for a narrow peak, and errors of exactly zero support an
ever narrower spike, so such maxima have a handicap.

Flat peaks. A flat peak predicts what guessing predicts, so uniform errors are fitted as well by
"always remembered, with no precision" as by "never remembered". Where there is little evidence of
memory, the peak must therefore be a real one. These functions take one fit or arrays of many.
"""

import math
from typing import Any

import numpy as np

from wmtui.engine.models.model import Model
from wmtui.engine.numerics.circular import TWO_PI, also_in_kernels, sd_to_kappa

Limits = dict[str, tuple[float, float]]
"""Ranges narrower than the model's own, by the parameter's name."""

NARROW_KAPPA = float(sd_to_kappa(math.radians(5)))
CLOSE = 2.0
"""Log-likelihood units within which two maxima are rivals."""
NEAR_GUESSING = 3.0
WEAK_EVIDENCE = 7.0
"""The gain beyond the margin below which a flat peak needs support of its own."""
LARGEST_BIAS = 15.0
"""In degrees, for a fit no better than guessing, whose bias would follow any chance cluster."""
_CHANCE_GAIN_OF_A_BIAS = 4.0
_NO_GAIN = 1e-6


@also_in_kernels
def gain_of(log_likelihood: Any, trials: Any) -> Any:
    return log_likelihood + trials * math.log(TWO_PI)


@also_in_kernels
def standing(kappa: float, highest: float, gain: float) -> tuple[bool, float]:
    """The maximum that stands highest is reported.

    A spike, at the highest κ, loses to any other. A narrow peak must beat a broad one by `CLOSE`.
    Pure guessing counts as broad, whatever its κ.
    """
    if abs(gain) < _NO_GAIN:
        return True, gain
    return kappa < highest, gain - CLOSE if kappa > NARROW_KAPPA else gain


@also_in_kernels
def can_be_rival(kappa: float, lowest: float, highest: float, gain: float) -> bool:
    """Pure guessing is no rival, and nor is a maximum at a bound of κ."""
    return lowest < kappa < highest and gain > _NO_GAIN


def free_bias(model: Model) -> str | None:
    return next((p.name for p in model.parameters if p.is_direction and not p.is_fixed), None)


def margin(model: Model) -> float:
    """A fit with a smaller gain may describe mere guesses."""
    return NEAR_GUESSING + (_CHANCE_GAIN_OF_A_BIAS if free_bias(model) else 0.0)


def is_guessing(model: Model, gain: Any) -> Any:
    return gain <= margin(model)


def flattest_peaks(model: Model) -> dict[int, float]:
    """The concentration's position, with its least real peak. A model without guesses has none."""
    return {
        index: parameter.flattest_peak
        for index, parameter in enumerate(model.parameters)
        if model.has_guesses and parameter.flattest_peak and not parameter.is_fixed
    }


def is_flat(model: Model, values: Any) -> Any:
    peaks = flattest_peaks(model)
    return (values[..., list(peaks)] < np.array(list(peaks.values()))).any(axis=-1)


def needs_refit(model: Model, values: Any, gain: Any) -> Any:
    """Whether to fit again within `refit_limits`."""
    is_too_flat = is_flat(model, values) & (gain < margin(model) + WEAK_EVIDENCE)
    return is_too_flat | is_guessing(model, gain) if free_bias(model) else is_too_flat


def refit_limits(model: Model, guessing: bool) -> Limits:
    limits = {model.names[i]: (least, math.inf) for i, least in flattest_peaks(model).items()}
    if guessing and (bias := free_bias(model)):
        limits[bias] = -LARGEST_BIAS, LARGEST_BIAS
    return limits


def prefers_refit(model: Model, gain: Any, refitted_gain: Any) -> Any:
    """A flat peak stands if it beats both guessing and the real peak clearly."""
    return is_guessing(model, gain) | (gain - refitted_gain <= CLOSE)
