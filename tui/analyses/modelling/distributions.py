"""Densities on the engine's fine grid as histograms, curves and residuals."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wmtui.engine.fitting.distributions import MeanDistributions
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.numerics.grid import GRID, POINTS
from wmtui.engine.trials import CircularTrials
from wmtui.tui.document.histograms import (
    ANGLES,
    BINS,
    Curve,
    as_percent,
    bin_edges,
    error_axis,
    stimulus_degrees,
)
from wmtui.tui.document.wording import count, level_phrase
from wmtui.tui.plots.figures import Axis, Bars, Chart, Ink, Layer, Line

_PER_BIN = POINTS // BINS
_CENTRES = np.linspace(-np.pi, np.pi, BINS + 1)


def curve(label: str, density: Floats, ink: Ink = 1, dashed: bool = False) -> Curve:
    return Curve(label, np.interp(ANGLES, GRID, density, period=TWO_PI), ink, dashed)


def binned(density: Floats) -> Floats:
    """Percent of trials between `bin_edges`. A point on an edge counts half to each side."""
    runs = (np.roll(density, POINTS // 2 + _PER_BIN // 2 - shift) for shift in (0, 1))
    heights = as_percent(np.mean([run.reshape(BINS, _PER_BIN) for run in runs], axis=(0, 2)))
    return np.append(heights, heights[0])


def shared_period(trials: CircularTrials) -> tuple[int, str]:
    """The period for an average over studies, and what to call its errors."""
    return trials.common_period, "full-circle error" if trials.has_mixed_periods else "error"


def density_chart(
    title: str, x: Axis, period: int, observed: Floats, lines: Sequence[Line], ceiling: float
) -> Chart:
    bars = Bars(bin_edges(period), binned(observed), label="responses")
    return Chart(title, x, Axis("% of trials", (0, ceiling)), [bars, *lines])


def binned_line(label: str, density: Floats, period: int, ink: Ink = 1) -> Line:
    """Through the bins' centres, for a density too ragged to draw finely."""
    return Line(stimulus_degrees(_CENTRES, period), binned(density), label=label, ink=ink)


def _smooth_line(label: str, density: Floats, period: int, ink: Ink) -> Line:
    """A second model's is dashed, so that the first shows through it."""
    heights = as_percent(curve(label, density).density)
    return Line(stimulus_degrees(ANGLES, period), heights, ink != 1, label=label, ink=ink)


def mean_titles(means: MeanDistributions) -> list[str]:
    return [
        ", ".join([f"Mean, N = {size}", *map(level_phrase, means.conditions, levels)])
        for size, levels in means.cells
    ]


def mean_panels(trials: CircularTrials, models: Mapping[str, MeanDistributions]) -> list[Chart]:
    """Each cell's mean histogram, under each model's mean curve."""
    first, (period, label) = next(iter(models.values())), shared_period(trials)
    ceiling = 1.15 * max((binned(observed).max() for observed in first.observed), default=1)
    return [
        density_chart(
            title,
            error_axis(period, label),
            period,
            first.observed[row],
            [
                _smooth_line(name, own.fitted[row], period, ink)
                for ink, (name, own) in enumerate(models.items(), 1)
            ],
            ceiling,
        )
        for row, title in enumerate(mean_titles(first))
    ]


def averaging_note(trials: CircularTrials, distributions: MeanDistributions) -> str:
    everyone = len(trials.subjects)
    whom = count(distributions.subjects, "subject")
    whom += f" of the {everyone:,}" if distributions.subjects < everyone else ""
    return f"Panels marked Mean average the histograms and the fitted curves of {whom}."


def residual_panels(
    titles: Sequence[str], residuals: Mapping[str, Floats], x: Axis, period: int, least: float
) -> list[Chart]:
    """`residuals` are observed less fitted densities, a row a title.

    The y axis reaches at least `least` either way. A title may show how far, as `{reach}`.
    """
    largest = max(
        (abs(binned(row)).max() for rows in residuals.values() for row in rows), default=0
    )
    reach = math.ceil(max(least, largest))
    y = Axis("observed − fitted (%)", (-reach, reach), (-reach, 0, reach))

    def layers(row: int) -> Iterator[Layer]:
        """Two ragged lines would hide each other, so the first model has bars."""
        (first, own), *others = residuals.items()
        yield Bars(bin_edges(period), binned(own[row]), label=first, ink=1)
        for ink, (name, rows) in enumerate(others, 2):
            yield binned_line(name, rows[row], period, ink)

    return [
        Chart(title.replace("{reach}", str(reach)), x, y, list(layers(row)))
        for row, title in enumerate(titles)
    ]
