"""A bias curve with its band, of the group or of one subject."""

import numpy as np

from wmtui.engine.inference.biases.analysis import Bias
from wmtui.engine.inference.biases.settings import TARGET
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.biases.wording import degrees, reference
from wmtui.tui.plots.figures import Axis, Band, Chart, Layer, Line, Rule

_SHOWN = (0.01, 0.99)
"""The quantiles of the subjects' bands that their common axis holds."""


def group_chart(bias: Bias, place: str, lag: int) -> Chart:
    found, x = bias.estimate, _x_axis(bias, lag)
    assert x.limits
    grid = np.linspace(*x.limits, 181)[1:-1]
    fit = Line(grid, found.fitted(grid), ink=1, dashed=True, label="fit")
    title = _title("Group", bias, found.amplitude, place)
    return Chart(title, x, Axis(_y_label(bias)), [*_layers(bias, found.curve), fit])


def subject_chart(bias: Bias, place: str, lag: int, subject: Subject) -> Chart:
    """Every subject has the same axes."""
    found, row = bias.estimate, bias.estimate.subjects[subject]
    limits = None
    if not np.isnan(found.curves).all():
        low, high = np.nanquantile(found.curves, _SHOWN)
        means = found.curves[:, 0]
        limits = min(low, np.nanmin(means)) - 0.1, max(high, np.nanmax(means)) + 0.1
    title = _title(f"Subject {subject.subject}", bias, found.scores[row, 1], place)
    y = Axis(_y_label(bias), limits)
    return Chart(title, _x_axis(bias, lag), y, _layers(bias, found.curves[row]))


def _title(whose: str, bias: Bias, amplitude: float, place: str) -> str:
    what = "precision" if bias.topic.of_spread else f"bias {degrees(amplitude)}"
    return f"{whose}: {what}{f', {place}' if place else ''}"


def _layers(bias: Bias, curve: Floats) -> list[Layer]:
    centres, (mean, low, high) = bias.estimate.centres, curve
    zero = [] if bias.topic.of_spread else [Rule(y=0, ink="muted")]
    return [Band(centres, low, high, label="95% CI"), *zero, Line(centres, mean, label="mean")]


def _x_axis(bias: Bias, lag: int) -> Axis:
    period, against = bias.estimate.period, bias.topic.against
    start = 0 if against == TARGET else -period / 2
    label = "target" if against == TARGET else f"Δ to {reference(against, lag)}"
    ticks = np.linspace(start, start + period, 5).tolist()
    return Axis(f"{label} (°)", (start, start + period), ticks)


def _y_label(bias: Bias) -> str:
    return "absolute error (°)" if bias.topic.of_spread else "error (°)"
