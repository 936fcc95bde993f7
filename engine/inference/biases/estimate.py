"""One bias in one sample: its amplitude, its curves, and the subjects' folded errors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.amplitude import Regression
from wmtui.engine.inference.biases.curves import group_curve, subject_curve, windows_for
from wmtui.engine.inference.biases.sample import LeftOut, Sample
from wmtui.engine.inference.biases.settings import TARGET, AngleSettings, usual_harmonics
from wmtui.engine.inference.biases.shapes import (
    AWAY_FROM_CARDINALS,
    LARGER_AT_OBLIQUES,
    Derivatives,
    Shapes,
    Waves,
)
from wmtui.engine.inference.significance import moments
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import quotient, t_p_value, t_quantile
from wmtui.engine.trials import Subject
from wmtui.engine.work import Progress, Work, nested

_LEAST_RETAINED = 0.5
_LEAST_AT_A_FIXED_PEAK = 0.01
"""The mean square of the shape. The narrowest that is fitted has 0.05, with uniform distances."""


class PopulationTest(NamedTuple):
    """Of the subjects' folded errors against zero."""

    n: int
    mean: float
    standard_error: float
    low: float
    high: float
    t: float
    p: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """All but the shape is in degrees of the stimulus. A curve is (mean, low, high)."""

    period: int
    harmonics: int
    """Those that were removed."""
    left_out: LeftOut
    shape: Shapes
    searched: int
    """The number of harmonics from which a wave was chosen, or 0 if none was."""
    is_at_limit: bool
    """Whether the width is the first or last of several that were tried."""
    amplitude: float
    retained: float
    """The share of a true amplitude that survives the removal of the harmonics."""
    population: PopulationTest
    subjects: dict[Subject, int]
    """Each one's row of `scores` and `curves`."""
    scores: Floats
    """(subjects, 3): trials, the amplitude of the group's shape, and the folded error."""
    centres: Floats
    curves: Floats
    curve: Floats
    baseline: float
    """The level about which the shape runs."""
    gain: float = 1.0
    """What the amplitudes were multiplied by, to undo the shrinkage of weighted trials."""

    @property
    def n(self) -> int:
        return int(self.scores[:, 0].sum())

    @property
    def peak(self) -> float:
        """The distance of the strongest pull."""
        if isinstance(self.shape, Waves):
            return np.nan
        return float(np.degrees(self.shape.peaks[0]) * self.period / 360)

    @property
    def width(self) -> float:
        """w, per degree."""
        return float(1 / (self.peak * np.sqrt(2)))

    @property
    def cycles(self) -> float:
        """Of a wave, in one period."""
        return float(self.shape.cycles[0]) if isinstance(self.shape, Waves) else np.nan

    def fitted(self, degrees: Floats) -> Floats:
        shape = self.shape.at(np.radians(degrees * 360 / self.period))[0]
        return np.asarray(self.baseline + self.amplitude * shape)


def estimate(
    sample: Sample, against: str, settings: AngleSettings, of_spread: bool = False
) -> Work[tuple[Estimate, Regression]]:
    """`of_spread` takes the sizes of the errors, once the bias is removed, in their place."""
    period, weights = sample.trials.common_period, sample.weights
    angles, scale = sample.angles[sample.counted], period / 360
    shapes = _shapes(angles, against, settings, period, of_spread)
    harmonics = 0 if against == TARGET else sample.harmonics
    shown = np.degrees(sample.trials.error) * scale
    if of_spread:
        shown = np.abs((yield from nested(sample.residuals(shown, sample.harmonics), 0, 0.2)))
    values = yield from nested(sample.residuals(shown, harmonics), 0.2, 0.4)
    shown = shown if of_spread else values
    regression = Regression.of(shapes, sample, values)
    best, amplitude = regression.best()
    shape, searched = shapes.one(best), 0
    if isinstance(shapes, Waves) and len(shapes) > 1:
        searched = len(set(shapes.cycles))
        if amplitude < 0:  # half a cycle on, it is the same wave with a positive amplitude
            shape, amplitude = (
                Waves(shapes.cycles[[best]], shapes.phases[[best]] + np.pi),
                -amplitude,
            )
    heights = np.nan_to_num(shape.at(sample.angles)[0])
    left = yield from nested(sample.residuals(heights, harmonics), 0.4, 0.6)
    retained = _retained(heights, left, weights, harmonics)
    centres, reach = windows_for(angles, 0 if against == TARGET else -180)
    scores, curves = [], []
    for index, rows in enumerate(sample.counted_rows.values(), 1):
        scores.append(_scores(shape, sample.angles[rows], values[rows], weights[rows]))
        curves.append(
            subject_curve(sample.angles[rows], shown[rows], weights[rows], centres, reach)
        )
        if index % 20 == 0:
            yield Progress(0.6 + 0.4 * index / len(sample.counted_rows), "Averaging errors")
    found = Estimate(
        period=period,
        harmonics=sample.harmonics if of_spread else harmonics,
        left_out=sample.left_out,
        shape=shape,
        searched=searched,
        is_at_limit=against != TARGET and len(shapes) > 1 and best in (0, len(shapes) - 1),
        amplitude=amplitude,
        retained=retained,
        population=_population_test(np.array(scores)[:, 2], searched),
        subjects={subject: row for row, subject in enumerate(sample.counted_rows)},
        scores=np.array(scores),
        centres=np.degrees(centres) * scale,
        curves=np.array(curves),
        curve=group_curve(np.array(curves)),
        baseline=float(np.mean(shown - values)),
    )
    yield Progress(1.0, "Averaging errors", lambda: (found, regression))


def _shapes(
    angles: Floats, against: str, settings: AngleSettings, period: int, of_spread: bool
) -> Shapes:
    if against == TARGET:
        waves = LARGER_AT_OBLIQUES if of_spread else AWAY_FROM_CARDINALS
        if period != 180:
            waves = Waves.up_to(max(settings.harmonics or 0, usual_harmonics(period)))
        if not len(waves := waves.shown_by(angles)):
            raise InputError("The targets take too few values, or too narrow a range, to show it.")
        return waves
    if not len(shapes := Derivatives.within(angles)):
        raise InputError("That angle is always the same as the target, or opposite it.")
    if settings.peak:
        shapes = Derivatives(np.radians([settings.peak * 360 / period]))
        is_beyond = settings.peak > period / 2
        if is_beyond or np.mean(shapes.at(angles) ** 2) < _LEAST_AT_A_FIXED_PEAK:
            raise InputError(f"Too few distances are near {settings.peak:g}°.", "Change {peak}.")
    return shapes


def _retained(heights: Floats, residuals: Floats, weights: Floats, harmonics: int) -> float:
    """The amplitude that a pure shape has, after the same removal as the errors."""
    retained = float(quotient(weights @ (heights * residuals), weights @ heights**2))
    if not retained >= _LEAST_RETAINED:
        raise InputError(
            "In these trials it cannot be told from a subject's constant or stimulus-specific "
            "bias, as when the angle is fixed or always on one side of the target.",
            "Fewer {harmonics} remove less." if harmonics else "",
        )
    return retained


def _scores(shape: Shapes, angles: Floats, values: Floats, weights: Floats) -> list[float]:
    heights, folds = shape.at(angles)[0], shape.folds(angles)
    amplitude = quotient(weights @ (values * heights), weights @ heights**2)
    return [len(angles), amplitude, quotient(weights @ (values * folds), weights @ np.abs(folds))]


def _population_test(folded: Floats, searched: int) -> PopulationTest:
    """A wave that the data chose needs Scheffé's bound for its phase, and Bonferroni's too."""
    n, mean, variance = moments(folded)
    error = np.sqrt(quotient(variance, n))
    t = quotient(mean, error)
    p, critical = t_p_value(t, n - 1), t_quantile(n - 1)
    if searched:
        scale = quotient(2 * (n - 1), n - 2)
        p = np.minimum(searched * special.fdtrc(2, n - 2, t**2 / scale), 1)
        critical = np.sqrt(scale * special.fdtri(2, n - 2, 1 - 0.05 / searched))
    ends = mean - critical * error, mean + critical * error
    return PopulationTest(int(n), *map(float, (mean, error, *ends, t, p)))
