"""Histograms of errors with fitted curves, in degrees of the stimulus.

`error_panels` gives a subject's usual row of panels. `error_chart` draws any errors.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import CircularTrials, Subject
from wmtui.tui.plots.figures import Axis, Bars, Chart, Ink, Layer, Line

BINS = 36
BIN_WIDTH = 2 * np.pi / BINS
ANGLES = np.linspace(-np.pi, np.pi, 181)
"""Where curves are evaluated: radians on the full circle."""

# One bin is centred on zero, so the bin opposite shows as a half at each end.
_EDGES = np.clip((np.arange(BINS + 2) - (BINS + 1) / 2) * BIN_WIDTH, -np.pi, np.pi)
_HEADROOM = 1.02
_SUBJECTS_SURVEYED = 64
_ceilings: WeakKeyDictionary[CircularTrials, dict[str, float]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Curve:
    label: str
    density: Floats
    """Per radian, at `ANGLES`."""
    ink: Ink = 1
    dashed: bool = False


def error_panels(
    trials: CircularTrials,
    subject: Subject,
    curves: Callable[[int], Sequence[Curve]] = lambda set_size: (),
) -> list[Chart]:
    """One histogram a set size, with `curves(set_size)`, on axes that the whole study shares."""
    cells = _cells(trials, subject)
    ceiling, period = study_ceiling(trials, subject.study), trials.periods[subject.study]
    return [
        error_chart(f"N = {set_size}", errors, period, curves(set_size), ceiling)
        for set_size, errors in cells.items()
    ]


def error_chart(
    title: str,
    errors: Floats,
    period: int,
    curves: Sequence[Curve] = (),
    ceiling: float | None = None,
    label: str = "error",
) -> Chart:
    """`errors` are radians on the full circle, and NaN is skipped. `ceiling` ends the y axis."""
    heights = percent_per_bin(errors)
    lines = [
        Line(
            stimulus_degrees(ANGLES, period),
            as_percent(curve.density),
            curve.dashed,
            label=curve.label,
            ink=curve.ink,
        )
        for curve in curves
    ]
    layers: list[Layer] = [Bars(bin_edges(period), heights, label="responses"), *lines]
    top = ceiling or _round_up(float(heights.max()))
    if heights.max() > top:
        title += f", ▲ {heights.max():.0f}%"
    return Chart(title, error_axis(period, label), Axis("% of trials", (0, top)), layers)


def error_axis(period: int, label: str = "error") -> Axis:
    half = period / 2
    return Axis(f"{label} (°)", (-half, half), (-half, -half / 2, 0, half / 2, half))


def stimulus_degrees(radians: Floats, period: int) -> Floats:
    return radians * period / (2 * np.pi)


def bin_edges(period: int) -> Floats:
    return stimulus_degrees(_EDGES, period)


def as_percent(density: Floats) -> Floats:
    """A density per radian on the scale of the bars."""
    return 100 * BIN_WIDTH * density


def percent_per_bin(errors: Floats) -> Floats:
    """The heights between `bin_edges`. A gridded response on an edge counts half to each side."""
    position = errors[~np.isnan(errors)] / BIN_WIDTH + (BINS + 1) / 2
    either_side = np.floor([position - 1e-4, position + 1e-4]).astype(np.int64) % BINS
    heights = 100 * np.bincount(either_side.ravel(), minlength=BINS) / max(either_side.size, 1)
    return np.append(heights, heights[0])


def study_ceiling(trials: CircularTrials, study: str) -> float:
    """The top of a y axis that suits a whole study, judged from a spread of its subjects.

    The sharpest subject, or one in ten, is left to overflow rather than flatten all the others.
    """
    known = _ceilings.setdefault(trials, {})
    if study not in known:
        subjects = [key for key in trials.subjects if key.study == study]
        surveyed = subjects[:: math.ceil(len(subjects) / _SUBJECTS_SURVEYED)]
        each = sorted(_ceiling(list(_cells(trials, key).values())) for key in surveyed)
        known[study] = each[-1 - (len(each) > 3) * max(len(each) // 10, 1)]
    return known[study]


def _cells(trials: CircularTrials, subject: Subject) -> dict[int, Floats]:
    rows = trials.subject_rows[subject]
    errors, set_sizes = trials.error[rows], trials.frame["set_size"].to_numpy()[rows]
    return {int(set_size): errors[set_sizes == set_size] for set_size in np.unique(set_sizes)}


def _ceiling(cells: Sequence[Floats]) -> float:
    """A cell of a few trials would flatten all the others, so it is left to overflow."""
    enough = min(20, max(map(len, cells)))
    return _round_up(max(percent_per_bin(cell).max() for cell in cells if len(cell) >= enough))


def _round_up(percent: float) -> float:
    return 5.0 * max(1, math.ceil(_HEADROOM * percent / 5))
