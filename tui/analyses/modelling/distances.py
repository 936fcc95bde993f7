"""Swaps against distance: a chart, a table and a sentence."""

from collections.abc import Mapping

import pandas as pd

from wmtui.engine.fitting.distances import SwapsByDistance
from wmtui.engine.fitting.non_targets import NEAR_DEGREES
from wmtui.engine.numerics.statistics import t_interval
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import interval, number
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule, Segments

TITLE = "Swaps by distance"


def distance_section(models: Mapping[str, SwapsByDistance], period: int) -> Section:
    """The observed swaps are those of the trials that the first model was fitted to."""
    first = next(iter(models.values()))
    x, (mean, low, high) = first.distances, first.observed_means
    predicted = {name: own.predicted_means for name, own in models.items()}
    layers: list[Layer] = [Rule(y=0, ink="muted")]
    for ink, (name, own) in enumerate(predicted.items(), 1):
        layers.append(Line(x, 100 * own, dashed=ink > 1, label=name, ink=ink))
    layers += [Segments(x, 100 * low, x, 100 * high), Points(x, 100 * mean, label="mean, 95% CI")]
    x_axis = Axis("non-target's distance from the target", (0, 1.08 * x.max() or 1))
    chart = Chart("Responses near a non-target", x_axis, Axis("% above chance"), layers)
    frame = pd.DataFrame({"distance": x, "observed": mean, "low": low, "high": high, **predicted})
    columns = {name: Column(name, ".3g" if name == "distance" else ".2%") for name in frame.columns}
    key = (
        f"Near is within ±{NEAR_DEGREES * period / 360:g}°. Chance pairs each non-target with the "
        "errors of all its cell's trials. A model's line is the same measure of responses "
        "simulated from its fits. Points pool the set sizes. Distances are radians along the ring, "
        "or in the file's own unit."
    )
    table = Table("distances", "Responses near a non-target, above chance", frame, columns)
    return Section(TITLE, [_gradient(first)], [chart], [table], [key])


def _gradient(swaps: SwapsByDistance) -> str:
    """The nearest non-targets against all the others, which is one test whatever the bins."""
    differences = 100 * swaps.nearest_less_rest
    if len(differences) < 2:
        return "A test needs two subjects with several distances at one set size."
    mean, low, high = t_interval(differences)
    verdict = "more" if low > 0 else "fewer" if high < 0 else "neither clearly more nor fewer"
    return (
        f"Within set sizes, the nearest non-targets drew {verdict} responses than the others ("
        f"{number(mean, '+.1f')} points, 95% CI {interval(low, high, '.1f')})."
    )
