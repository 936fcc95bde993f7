"""The trials that show a bias: those that count, their weights, and each one's angle."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.fitting.probabilities import trial_probabilities
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.inference.biases.angles import ROUNDING, has_targets
from wmtui.engine.inference.biases.settings import NON_TARGET, BiasSettings
from wmtui.engine.inference.biases.shapes import without_harmonics
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials import CELL, CircularTrials, Subject
from wmtui.engine.work import Progress, Runner, Work, nested

_SUBJECTS_IN_A_STEP = 50


class LeftOut(NamedTuple):
    """Numbers of trials. Each is counted once, under the first reason."""

    large_errors: int
    without_angle: int
    too_few: int
    """In subjects, or fits of the swap model, with too few others."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Trials in the order of their subjects and set sizes."""

    trials: CircularTrials
    angles: Floats
    """NaN in the trials that serve only to measure the stimulus-specific bias."""
    weights: Floats
    harmonics: int
    left_out: LeftOut

    @cached_property
    def counted(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.angles))

    @cached_property
    def counted_rows(self) -> dict[Subject, Ints]:
        subjects = self.trials.subject_rows.items()
        return {subject: rows[~np.isnan(self.angles[rows])] for subject, rows in subjects}

    @property
    def strata(self) -> Ints:
        """Offsets among the counted trials. Errors grow with set size, so each is kept apart."""
        return np.searchsorted(self.counted, self.trials.groups(CELL).offsets)

    def residuals(self, values: Floats, harmonics: int) -> Work[Floats]:
        """Less each subject's mean, and these harmonics of the target."""
        found, subjects = np.empty(len(values)), self.trials.subject_rows
        targets = self.trials.target if harmonics else np.zeros(len(values))
        for index, rows in enumerate(subjects.values(), 1):
            own = values[rows], targets[rows], self.weights[rows]
            found[rows] = without_harmonics(*own, harmonics)
            if index % _SUBJECTS_IN_A_STEP == 0:
                yield Progress(index / len(subjects), "Removing biases")
        yield Progress(1.0, "Removing biases", lambda: found)


def max_error(settings: BiasSettings, period: int) -> float:
    """In degrees of the stimulus."""
    return settings.max_error or period / 6


def sample_of(
    trials: CircularTrials,
    angles: Floats,
    against: str,
    settings: BiasSettings,
    runner: Runner,
    shifts: Floats | float = 0.0,
) -> Work[Sample]:
    """`shifts` are the biases that the weights assume in responses to the target."""
    period, weights = trials.common_period, np.ones(len(trials))
    harmonics = settings.harmonics_for(period) if has_targets(trials) else 0
    if against == NON_TARGET and not np.isnan(angles).all():
        shifted = replace(trials, frame=trials.frame.assign(error=wrap(trials.error - shifts)))
        weights = yield from nested(_target_probabilities(shifted, runner), 0, 1)
    limit = np.radians(max_error(settings, period) * 360 / period)
    is_near = np.abs(trials.error) < limit + ROUNDING
    has_target = ~np.isnan(trials.target) if harmonics else np.ones(len(trials), np.bool_)
    has_angle = has_target & ~np.isnan(angles)
    kept = is_near & has_target & ~np.isnan(weights)
    fewest = max(LEAST_TRIALS, 2 * (2 * harmonics + 1))  # twice the terms that are removed
    for rows in trials.subject_rows.values():
        kept[rows] &= (kept[rows] & has_angle[rows]).sum() >= fewest and weights[rows].any()
    if not kept.any():
        raise InputError(
            f"No subject has {fewest} trials with such an angle and an error within "
            f"{max_error(settings, period):g}°."
        )
    reasons = ~is_near, is_near & ~has_angle, is_near & has_angle & ~kept
    left_out = LeftOut(*(int(each.sum()) for each in reasons))
    rows = (order := trials.groups(CELL).order)[kept[order]]
    sample = Sample(trials.select(rows), angles[rows], weights[rows], harmonics, left_out)
    yield Progress(1.0, "Choosing trials", lambda: sample)


def _target_probabilities(trials: CircularTrials, runner: Runner) -> Work[Floats]:
    """A swap to a near non-target is a small error towards it, and would pass for attraction."""
    fitting = fit_trials(trials, ModelChoice("swap"), runner=runner, assess=False)
    fits = yield from nested(fitting, 0, 0.9)
    frame = yield from nested(trial_probabilities(trials, fits), 0.9, 1)
    yield Progress(1.0, "Classifying trials", lambda: frame["p_target"].to_numpy(np.float64))
