"""Histograms of simulated statistics, with the observed value marked."""

import math

import numpy as np

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.tui.plots.figures import Axis, Bars, Chart, Layer, Rule

R_AXIS = Axis("correlation r", (-1, 1), (-1, -0.5, 0, 0.5, 1))


def simulated_chart(
    title: str,
    x: Axis,
    edges: Floats,
    counts: Ints,
    marked: float,
    mark_label: str,
    share_done: float,
    label: str = "simulated",
) -> Chart:
    """The y axis anticipates the finished run, so that the bars can be seen to grow."""
    layers: list[Layer] = [Bars(edges, counts, label=label)]
    if not math.isnan(marked):
        layers.append(Rule(x=float(np.clip(marked, edges[0], edges[-1])), label=mark_label, ink=1))
    expected = max(counts.max(), 1) / max(share_done, 0.25)
    step = max(10 ** math.floor(math.log10(expected)) / 2, 1)
    return Chart(title, x, Axis("count", (0, step * math.ceil(1.05 * expected / step))), layers)


def log_axis(label: str, low: int, high: int) -> Axis:
    """For values that are logarithms to base 10."""
    powers = list(range(low, high + 1))
    names = [f"{10.0**power:g}" if abs(power) < 4 else f"1e{power}" for power in powers]
    step = 1 if len(powers) < 7 else 2
    return Axis(label, (low, high), powers[::-step][::-1], names[::-step][::-1])
