"""The angle that each trial's error is set against, in radians on the full circle."""

from collections.abc import Sequence

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.settings import (
    BUILT_IN,
    HISTORY,
    NON_TARGET,
    PREVIOUS_RESPONSE,
    TARGET,
    AngleSettings,
)
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI, wrap
from wmtui.engine.trials import ORDER, CircularTrials, Trials
from wmtui.engine.trials.design import NON_TARGETS, Needs

ROUNDING = 1e-6
"""Radians. Angles on a grid often fall on a limit, and must then all fall on one side of it."""
_SPANS_OF_A_CYCLE = (0.75, 1.01)


def angles_of(trials: CircularTrials, against: str, settings: AngleSettings) -> Floats:
    """The signed distance Δ from the target, or else the target itself. NaN where there is none."""
    if against == TARGET:
        return _targets(trials)
    if against == NON_TARGET:
        return _nearest_non_target(trials)
    if against in HISTORY:
        return _earlier(trials, against, settings.lag)
    angles = trials.covariate(against) * TWO_PI / column_period(trials, against, settings)
    return wrap(angles if settings.relative else angles - _targets(trials))


def has_targets(trials: CircularTrials) -> bool:
    return "target" in trials.frame and bool(trials.frame["target"].notna().any())


def has_history(trials: CircularTrials) -> bool:
    return has_targets(trials) and ORDER[0] in trials.frame


def require_usable(trials: Trials, against: Sequence[str], settings: AngleSettings) -> None:
    """A setting that would change nothing is more likely a mistake than a wish."""
    known = (*BUILT_IN, *trials.numeric)
    if unknown := [name for name in against if name not in known]:
        raise InputError(
            f"There is no column of numbers {unknown[0]!r}. Choose from {', '.join(known)}."
        )
    if settings.lag == 0:
        raise InputError("A lag of 0 is the trial itself.", "Give another {lag}.")
    for name, is_idle in {
        "lag": settings.lag != 1 and not set(against) & set(HISTORY),
        "harmonics": settings.harmonics is not None and not against,
        "peak": settings.peak and not set(against) - {TARGET},
        "angle_period": settings.angle_period and not set(against) - set(BUILT_IN),
        "relative": settings.relative and not set(against) - set(BUILT_IN),
    }.items():
        if is_idle:
            raise InputError(
                "One setting has no effect.", f"Drop {{{name}}}, or change {{against}}."
            )


def _targets(trials: CircularTrials) -> Floats:
    if trials.is_whole and not has_targets(trials):
        raise InputError(
            "These data have each trial's error, but not its target.",
            "If a file holds the targets, name their column with {target}.",
        )
    return trials.target


def _earlier(trials: CircularTrials, against: str, lag: int) -> Floats:
    target, rows = _targets(trials), trials.earlier(lag)
    if (rows < 0).all():
        raise InputError(
            f"No two trials that are left were shown {abs(lag)} apart.",
            "A filter leaves gaps in the order, and {by} does not.",
        )
    shown = target + trials.error if against == PREVIOUS_RESPONSE else target
    return np.where(rows < 0, np.nan, wrap(shown[rows] - target))


def _nearest_non_target(trials: CircularTrials) -> Floats:
    """In value, not in place. There is none if two are as near on opposite sides."""
    if Needs(non_targets=True).unmet_by(trials):
        raise InputError(f"These data do not have {NON_TARGETS}.")
    offsets = wrap(trials.error[:, None] - trials.non_target_errors)
    above = np.where(offsets >= 0, offsets, 2 * TWO_PI).min(axis=1)
    below = np.where(offsets < 0, -offsets, 2 * TWO_PI).min(axis=1)
    nearest = np.where(above < below, above, -below)
    return np.where(np.abs(above - below) > ROUNDING, nearest, np.nan)


def column_period(trials: CircularTrials, name: str, settings: AngleSettings) -> float:
    """One cycle in a column's unit. Unless that is stated, the values must span one."""
    if name in BUILT_IN:
        return np.nan
    values, period = trials.covariate(name), trials.common_period
    if not len(values := values[~np.isnan(values)]):
        raise InputError(f"These data have no values of {name}.")
    span, found = np.ptp(values), f"{name} runs from {values.min():.4g} to {values.max():.4g}"
    if settings.angle_period:
        if not span <= 2 * _SPANS_OF_A_CYCLE[1] * settings.angle_period:
            raise InputError(
                f"{found}, which is more than two cycles of {settings.angle_period:g}.",
                "Check {angle_period}, and declare any code for no value with {missing}.",
            )
        return settings.angle_period
    is_whole = (values == values.round()).all()
    for cycle in [period] if is_whole else [period, np.radians(period)]:
        if _SPANS_OF_A_CYCLE[0] <= span / cycle <= _SPANS_OF_A_CYCLE[1]:
            return float(cycle)
    raise InputError(
        f"{found}, which is not one cycle of the stimulus in degrees or radians.",
        f"If it holds angles, give the length of a cycle, as in {{angle_period}} {period}, and "
        "add {relative} if they are measured from the target.",
    )
