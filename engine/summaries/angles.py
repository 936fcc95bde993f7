"""Summaries of errors on a circle."""

import cmath
from typing import Any

import numpy as np
from scipy.special import ndtr

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.summaries.measures import describe
from wmtui.engine.summaries.survey import CHANCE_LEVEL, FEWEST_TESTED, Kind, SetSizeSurvey
from wmtui.engine.trials import CircularTrials, Subject

COARSE_STEP = np.radians(4.5)
LARGE_BIAS = np.radians(20)


def v_test(errors: Floats) -> float:
    """The p-value for uniform errors, against errors that gather round zero."""
    return _p_uniform(_mean_resultant(errors), len(errors))


def _p_uniform(resultant: complex, n: int) -> float:
    return float(ndtr(-resultant.real * np.sqrt(2 * n)))


def _mean_resultant(errors: Floats) -> complex:
    """The mean of the errors as unit vectors."""
    return complex(np.cos(errors).sum(), np.sin(errors).sum()) / len(errors)


def grid_step(errors: Floats) -> float:
    """The least gap between distinct errors, or 0 if too few repeat to show a grid."""
    gaps = np.diff(np.sort(errors))
    steps = gaps[gaps > 0.004]  # more than rounding to three decimals explains
    on_grid = 0 < 2 * len(steps) < len(errors) and np.sum(gaps[gaps <= 0.004]) < 0.004 * len(steps)
    return float(steps.min()) if on_grid else 0.0


class AngleSurvey(SetSizeSurvey):
    def __init__(self, trials: CircularTrials, signed: bool) -> None:
        super().__init__(trials)
        self._trials, self._signed, self._errors = trials, signed, trials.error

    def describe(self, subject: Subject) -> None:
        errors, counts = self._errors[self.by_set_size(subject)], self.counts[subject]
        for size, cell in zip(counts, self._rows(subject, errors, [*counts.values()]), strict=True):
            self.cells.append({**subject._asdict(), "set_size": size, **cell})
        (summary,) = self._rows(subject, errors, [len(errors)])
        self.subjects.append({**subject._asdict(), **summary, "p_chance": v_test(errors)})

    def examine(self, subject: Subject) -> None:
        errors, degrees = self._errors[self._trials.subject_rows[subject]], self._degrees(subject)
        resultant = _mean_resultant(errors)
        p_chance, step = _p_uniform(resultant, len(errors)), grid_step(errors)
        enough = len(errors) >= FEWEST_TESTED
        biased = self._signed and _is_biased(resultant, len(errors))
        found: dict[Kind, Any] = {
            "chance": enough and p_chance > CHANCE_LEVEL and p_chance,
            "grid": step > COARSE_STEP and step * degrees,
            "bias": enough and biased and cmath.phase(resultant) * degrees,
        }
        self.record(subject, self.gaps(subject) | found)
        self.find_copies(subject, errors)

    def _degrees(self, subject: Subject) -> float:
        return self._trials.periods[subject.study] / (2 * np.pi)

    def _rows(self, subject: Subject, errors: Floats, counts: list[int]) -> list[dict[str, Any]]:
        """One for each run of so many errors."""
        period = self._trials.periods[subject.study]
        found = describe(errors, np.cumsum([0, *counts]), period, self._signed)
        return [
            {"n": n, **{name: values[cell] for name, values in found.items()}}
            for cell, n in enumerate(counts)
        ]


def _is_biased(resultant: complex, n: int) -> bool:
    """Whether the bias is large and over three standard errors. That of a guesser means nothing."""
    bias, strength = abs(cmath.phase(resultant)), np.sqrt(2 * n) * abs(resultant)
    return bool(bias > LARGE_BIAS and strength > 4 and strength * bias > 3)
