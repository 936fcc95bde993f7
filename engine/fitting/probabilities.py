"""Each trial's probability of being a response to the target, a swap or a guess."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.fitting.flags import Flag
from wmtui.engine.fitting.table import Fits, batches_of, groups_for
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.trials import CELL, SUBJECT, CircularTrials
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Work

COLUMNS = ["p_target", "p_swap", "p_guess"]
_CHUNK = 10_000


def density_parts(model: Model, values: Floats, design: Design, errors: Floats) -> Floats:
    """The density through the target, the non-targets and guessing: (trials, 3).

    In a model with guesses, an item that is infinitely far from the response adds nothing.
    """
    far = replace(design, non_targets=np.where(np.isnan(design.non_targets), np.nan, -np.inf))
    guess = model.density(values, far, np.full(len(errors), np.inf))
    unswapped, whole = model.density(values, far, errors), model.density(values, design, errors)
    return np.column_stack([unswapped - guess, whole - unswapped, guess]).clip(min=0)


def trial_probabilities(trials: CircularTrials, fits: Fits) -> Work[pd.DataFrame]:
    """By Bayes' rule. One row a trial, in the data's order, with the error in stimulus degrees."""
    model, groups = fits.model, groups_for(trials, fits.model, fits.by)
    found, fit_of_trial = np.empty((len(trials), len(COLUMNS))), groups.of_rows
    for batch, rows in batches_of(trials, model, groups, _CHUNK):
        values = fits.solutions.values[fit_of_trial[rows]]
        parts = density_parts(model, values, batch.design, batch.errors)
        found[rows] = parts / parts.sum(axis=1, keepdims=True)
        yield Progress(fit_of_trial[rows[0]] / len(groups), "Classifying trials")
    found[fits.solutions.has(Flag.TOO_FEW_TRIALS)[fit_of_trial]] = np.nan
    periods = trials.frame["study"].map(trials.periods.get).to_numpy(np.float64)
    frame = trials.frame[[*CELL, "error", *trials.conditions]].assign(
        error=trials.error * periods / TWO_PI,
        nth_trial=trials.frame.groupby(list(SUBJECT), observed=True).cumcount() + 1,
        **dict(zip(COLUMNS, found.T, strict=True)),
    )
    yield Progress(1.0, "Classifying trials", lambda: frame)
