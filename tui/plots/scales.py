"""Limits and round ticks of an axis, for the terminal and for image files alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.plots.figures import Axis, Band, Bars, Layer, Line, Points, Rule, Segments

Tick = tuple[float, str]
"""Its value on the scale (a logarithm, on a log axis) and its label."""

_LARGEST = 1e300
"""Values are held within this, so that their differences are finite."""


def numbers(values: ArrayLike) -> Floats:
    """A flat array with NaN for whatever cannot be drawn."""
    flat = np.asarray(values, np.float64).ravel()
    if not flat.size or np.abs(flat).max() <= _LARGEST:
        return flat
    return np.where(np.isfinite(flat), flat.clip(-_LARGEST, _LARGEST), np.nan)


def columns(*values: ArrayLike) -> list[Floats]:
    """`numbers` of one length. A single value is repeated."""
    arrays = [numbers(each) for each in values]
    size = min((len(array) for array in arrays if len(array) != 1), default=1)
    return [np.repeat(array, size) if len(array) == 1 else array[:size] for array in arrays]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool = False
    whole: bool = False
    """Whether the data are whole numbers, so that a tick at 1.5 would mean nothing."""

    def values(self, data: Floats) -> Floats:
        return np.log10(np.where(data > 0, data, np.nan)) if self.log else data

    def widened(self, below: float, above: float) -> Self:
        span = self.high - self.low
        return replace(self, low=self.low - below * span, high=self.high + above * span)

    def share(self, values: Floats) -> Floats:
        """0 at the low limit and 1 at the high one. Always finite or NaN."""
        return np.minimum(np.maximum((values - self.low) / (self.high - self.low), -1e9), 1e9)


def scale_of(axis: Axis, layers: Sequence[Layer], direction: Literal["x", "y"]) -> Scale:
    data = np.concatenate([[], *(each for layer in layers for each in _data(layer, direction))])
    data = Scale(0, 1, axis.log).values(data)
    data = data[np.isfinite(data)]
    low, high = (float(data.min()), float(data.max())) if data.size else (0.0, 1.0)
    whole = not axis.log and high - low >= 2 and bool((data == np.rint(data)).all())
    if axis.limits is not None:
        limits = Scale(0, 1, axis.log).values(numbers(axis.limits))
        low, high = sorted(np.where(np.isnan(limits), (low, high), limits).tolist())
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-280):
        margin = 0.5 if abs(low) < 1e-280 or axis.log else abs(low) / 10
        low, high = (low if low == 0 and not axis.log else low - margin), high + margin
    return Scale(low, high, axis.log, whole and high - low >= 2)


def _data(layer: Layer, direction: Literal["x", "y"]) -> list[Floats]:
    x: Sequence[ArrayLike]
    y: Sequence[ArrayLike]
    match layer:
        case Points() | Line():
            x, y = [layer.x], [layer.y]
        case Bars():
            x, y = [layer.edges], [layer.heights, 0]
        case Band():
            x, y = [layer.x], [layer.low, layer.high]
        case Segments():
            x, y = [layer.x, layer.x_end], [layer.y, layer.y_end]
        case Rule():
            x, y = ([] if at is None else [at] for at in (layer.x, layer.y))
    return [numbers(each) for each in (x if direction == "x" else y)]


def stated_ticks(axis: Axis, scale: Scale) -> list[Tick]:
    """Those of the axis's own ticks that lie within the limits, in order."""
    stated = numbers(() if axis.ticks is None else axis.ticks)
    labels = [_plain(at) for at in stated] if axis.tick_labels is None else axis.tick_labels
    slack = (scale.high - scale.low) * 1e-9
    ticks = zip(scale.values(stated).tolist(), labels, strict=False)
    return sorted(tick for tick in ticks if scale.low - slack <= tick[0] <= scale.high + slack)


def round_ticks(scale: Scale, most: int) -> Iterator[list[Tick]]:
    """Sets of at most `most` round ticks, the densest first."""
    for ticks in _log_ticks(scale) if scale.log else _linear_ticks(scale):
        if 0 < len(ticks) <= most:
            yield ticks


def _linear_ticks(scale: Scale) -> Iterator[list[Tick]]:
    finest = math.floor(math.log10(scale.high - scale.low)) - 1
    for power in range(max(finest, 0) if scale.whole else finest, finest + 3):
        for multiple in (1, 2, 5):
            step = multiple * 10.0**power
            first, last = math.ceil(scale.low / step - 1e-6), math.floor(scale.high / step + 1e-6)
            if last - first <= 20:
                values = [index * step for index in range(first, last + 1)]
                yield [(value, _label(value, power, scale)) for value in values]


def _label(value: float, power: int, scale: Scale) -> str:
    if power >= -5 and max(abs(scale.low), abs(scale.high)) < 1e7:
        return f"{value:.{max(-power, 0)}f}" if value else "0"
    return _plain(value, 11) if abs(value) < 1e7 else _scientific(value)


def _log_ticks(scale: Scale) -> Iterator[list[Tick]]:
    decades = range(math.floor(scale.low), min(math.ceil(scale.high), 305) + 1)
    if scale.high - scale.low < 1 and scale.low > -280:
        for ticks in _linear_ticks(Scale(10**scale.low, 10**scale.high)):
            yield [(math.log10(value), label) for value, label in ticks if value > 0]
        return
    patterns = [((1, 2, 5), 1), ((1, 3), 1)] if len(decades) < 6 else []
    for multiples, stride in [*patterns, *(((1,), each) for each in (1, 2, 3, 5, 10, 50, 200))]:
        values = [m * 10.0**power for power in decades if power % stride == 0 for m in multiples]
        ticks = [(math.log10(value), _plain(value)) for value in values if value > 0]
        yield [tick for tick in ticks if scale.low - 1e-9 <= tick[0] <= scale.high + 1e-9]


def _plain(value: float, digits: int = 6) -> str:
    return f"{value + 0.0:.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def _scientific(value: float) -> str:
    return np.format_float_scientific(value, 10, trim="-", exp_digits=1).replace("+", "")
