"""A box of parameter values, and the coordinates in which it is searched.

A box has one row a parameter: lowest value, highest value, and 1 if the scale is logarithmic.
Other parameters get a logit that is cut off at finite coordinates. It spreads out the ends, where
the likelihood of a probability bends most sharply, yet lets a fit land exactly on a bound.
"""

import math

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel

LOW, HIGH, LOGARITHMIC = range(3)
_MARGIN = 0.02


@kernel
def coordinate(box: Floats, index: int, value: float) -> float:
    low, high = box[index, LOW], box[index, HIGH]
    if low == high:
        return 0.0
    value = min(max(value, low), high)
    if box[index, LOGARITHMIC]:
        return math.log(value)
    share = (value - low) / (high - low)
    return math.log((share + _MARGIN) / (1 - share + _MARGIN))


@kernel
def value_at(box: Floats, index: int, position: float) -> float:
    low, high = box[index, LOW], box[index, HIGH]
    if box[index, LOGARITHMIC]:
        value = math.exp(position)
    else:
        value = low + (high - low) * ((1 + 2 * _MARGIN) / (1 + math.exp(-position)) - _MARGIN)
    rounding = 1e-12 * (abs(value) if box[index, LOGARITHMIC] else high - low)
    return float(low if value < low + rounding else high if value > high - rounding else value)
