"""The rule that keeps guesses from passing for memory.

A flat peak predicts what guessing predicts, so uniform errors are fitted as well by "always
remembered, with no precision" as by "never remembered". Where there is little evidence of memory,
the peak must therefore be a real one. A gain is a log-likelihood less that of uniform responding.
The functions take one fit or arrays of many.
"""

from typing import Any

from wmtui.engine.fitting.mixture.fit import NEAR_GUESSING
from wmtui.engine.fitting.mixture.search import CLOSE
from wmtui.engine.models.model import Model

LARGEST_BIAS = 15.0
"""In degrees, for a fit no better than guessing, whose bias would follow any chance cluster."""
WEAK_EVIDENCE = 7.0
"""The gain beyond the margin below which a flat peak needs support of its own."""
_CHANCE_GAIN_OF_A_BIAS = 4.0


def margin(model: Model) -> float:
    """A fit with a smaller gain may describe mere guesses."""
    return NEAR_GUESSING + (_CHANCE_GAIN_OF_A_BIAS if "bias" in model.roles else 0.0)


def peak_position(model: Model) -> int | None:
    """That of the parameter which the rule limits. A model without guesses has none."""
    return model.roles.get("concentration") if model.guess_rate else None


def is_flat(model: Model, values: Any) -> Any:
    index = peak_position(model)
    return index is not None and values[..., index] < model.parameters[index].flattest_peak


def is_too_flat(model: Model, values: Any, gain: Any) -> Any:
    """Whether to fit again with a real peak."""
    return is_flat(model, values) & (gain < margin(model) + WEAK_EVIDENCE)


def prefers_refit(model: Model, gain: Any, refitted_gain: Any) -> Any:
    """A flat peak stands if it beats both guessing and the real peak clearly."""
    return (gain < margin(model)) | (gain - refitted_gain <= CLOSE)


def limits(model: Model, gain: float) -> dict[int, tuple[float, float]]:
    """The ranges of the second fit, by the parameter's position."""
    ranges = {}
    if (index := peak_position(model)) is not None:
        ranges[index] = model.parameters[index].flattest_peak, model.parameters[index].high
    if "bias" in model.roles and gain < margin(model):
        ranges[model.roles["bias"]] = -LARGEST_BIAS, LARGEST_BIAS
    return ranges
