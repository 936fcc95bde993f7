"""Observed and fitted hit and false-alarm rates."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from wmtui.engine.fitting.distributions import cells_of, fitted_cells
from wmtui.engine.fitting.table import Fits
from wmtui.engine.models.detection import p_change
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.summaries.changes import NEEDS, rates
from wmtui.engine.trials import ChangeTrials, Subject
from wmtui.engine.trials.changes import BASE_RATE
from wmtui.engine.trials.design import Design

KEYS = ["levels", BASE_RATE, "set_size"]
RATES = ["hit", "false_alarm"]


def mean_rates(
    trials: ChangeTrials,
    subjects: Iterable[Subject],
    fits: Fits | None = None,
    fitted: bool = False,
) -> pd.DataFrame:
    """`KEYS` and `RATES`, as means over the subjects, in the cells of the fits if there are any."""
    rows = []
    for subject in subjects:
        if fits and fitted:
            values, own = fits.solutions.values, fitted_cells(trials, fits, subject)
            cells = [(cell, p_change(fits.model, values[row], cell.design)) for cell, row in own]
        else:
            observed = cells_of(trials, subject, NEEDS, fits.by if fits else ())
            cells = [(cell, cell.errors) for cell in observed]
        for cell, answers in cells:
            rows += [
                (cell.levels, rate, cell.set_size, *both)
                for rate, both in _by_base_rate(cell.design, answers)
            ]
    return (
        pd.DataFrame(rows, columns=[*KEYS, *RATES]).groupby(KEYS, as_index=False, sort=False).mean()
    )


def _by_base_rate(design: Design, answers: Floats) -> Iterable[tuple[int, Floats]]:
    levels, level = np.unique(design.covariates[BASE_RATE].astype(np.int64), return_inverse=True)
    return zip(levels.tolist(), rates(design, answers, level, len(levels))[0].T, strict=True)
