"""The covariate that makes a bias's amplitude a parameter of any model."""

from collections.abc import Generator, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.inference.biases.angles import ROUNDING, angles_of, has_targets
from wmtui.engine.inference.biases.estimate import estimate
from wmtui.engine.inference.biases.sample import sample_of
from wmtui.engine.inference.biases.settings import NON_TARGET, TARGET, AngleSettings, BiasSettings
from wmtui.engine.inference.biases.shapes import (
    AWAY_FROM_CARDINALS,
    gaussian_derivative,
    without_harmonics,
)
from wmtui.engine.models.attraction import REGRESSOR, Attraction
from wmtui.engine.trials import CELL, CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested


def find_attraction(
    trials: CircularTrials, against: str, settings: AngleSettings, runner: Runner
) -> Work[Attraction]:
    """One subject's trials cannot determine a width, so all share that of the pooled curve."""
    if trials.has_mixed_periods:
        raise InputError("These studies differ in period, so they share no bias. Fit them apart.")
    if against == TARGET and trials.common_period != 180:
        raise InputError(
            "Against the target, a model's amplitude is the cardinal bias of orientations, and "
            "these data have a period of 360°. See their curve with `biases`."
        )
    studies = trials.groups(["study"])
    for index, study in enumerate(trials.studies if len(studies) > 1 else ()):
        try:
            angles_of(trials.select(studies.rows(index)), against, settings)
        except InputError as error:
            raise InputError(f"{study}: {error.args[0]}", error.args[1]) from None
    stated = BiasSettings(**{f.name: asdict(settings)[f.name] for f in fields(AngleSettings)})
    choosing = sample_of(trials, angles_of(trials, against, settings), against, stated, runner)
    sample = yield from nested(choosing, 0, 0.5)
    pooled, _ = yield from nested(estimate(sample, against, settings), 0.5, 1)
    peak = None if against == TARGET else pooled.peak
    yield Progress(
        1.0, "Fitting the width", lambda: Attraction(against, peak, against == NON_TARGET)
    )


def with_regressor(
    trials: CircularTrials, attraction: Attraction, settings: AngleSettings, factors: Sequence[str]
) -> Generator[Progress[Any], None, CircularTrials]:
    """With each trial's height on the curve, which is 0 where it has no angle.

    In each cell the harmonics of the target are removed from the heights, and not from the errors.
    A stimulus-specific bias then cannot pass for an amplitude (the Frisch–Waugh theorem), and the
    other parameters still describe the errors as they were.
    """
    angles, period = angles_of(trials, attraction.against, settings), trials.common_period
    if attraction.peak is None:
        heights, harmonics = AWAY_FROM_CARDINALS.at(angles)[0], 0
    else:
        heights = gaussian_derivative(angles, np.radians(attraction.peak * 360 / period))
        harmonics = settings.harmonics_for(period) if has_targets(trials) else 0
    targets = trials.target if harmonics else np.zeros(len(trials))
    is_known, found = ~np.isnan(angles + targets), np.zeros(len(trials))
    cells = trials.groups([*dict.fromkeys([*CELL, *factors])])
    for index in range(len(cells)):
        rows = cells.rows(index)
        if len(rows := rows[is_known[rows]]):
            own = heights[rows], targets[rows], np.ones(len(rows))
            found[rows] = without_harmonics(*own, harmonics)
        if index % 100 == 0:
            yield Progress(0.0, "Removing biases")
    found[np.abs(found) < ROUNDING] = 0
    return replace(trials, frame=trials.frame.assign(**{REGRESSOR: found}))
