"""The trace of one parameter's Markov chains."""

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.document.wording import number
from wmtui.tui.plots.figures import Axis, Chart, Line

_POINTS = 30


def trace_chart(name: str, draws: Floats, thinning: int, r_hat: float) -> Chart:
    """`draws` is (chains, draws kept), and a sample of them is shown."""
    shown = np.arange(0, draws.shape[1], max(draws.shape[1] // _POINTS, 1))
    layers = [
        Line(shown * thinning, chain[shown], label=str(index + 1), ink=index)
        for index, chain in enumerate(draws)
    ]
    title = name if np.isnan(r_hat) else f"{name}, R-hat {number(r_hat, '.3f')}"
    return Chart(title, Axis("draw, by chain", (0, draws.shape[1] * thinning)), Axis(), layers)
