"""Each trial's probability of being a response to the target, a swap or a guess."""

import numpy as np
import pandas as pd

from wmtui.engine.fitting.flags import TOO_FEW_TRIALS
from wmtui.engine.fitting.table import Fits, groups_for
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.trials import CELL, SUBJECT, CircularTrials
from wmtui.engine.work import Progress, Work

COLUMNS = ["p_target", "p_swap", "p_guess"]


def response_probabilities(
    model: Model, values: Floats, errors: Floats, set_sizes: Ints, non_target_errors: Floats
) -> Floats:
    """Bayes' rule at the given values, (trials, 3), for a model with a `guess_rate`."""
    assert model.guess_rate is not None
    target, swap = model.density_parts(values, errors, set_sizes, non_target_errors)
    guess = model.guess_rate(values, set_sizes) / TWO_PI
    swapped = model.swap_probability(values, (~np.isnan(non_target_errors)).sum(axis=1))
    parts = np.column_stack([target - (1 - swapped) * guess, swap - swapped * guess, guess])
    parts = parts.clip(min=0)
    return np.asarray(parts / parts.sum(axis=1, keepdims=True))


def trial_probabilities(trials: CircularTrials, fits: Fits) -> Work[pd.DataFrame]:
    """One row a trial, in the data's order, with the error in degrees of the stimulus."""
    groups = groups_for(trials, fits.model, fits.by)
    errors, set_sizes = trials.error, trials.frame["set_size"].to_numpy()
    found = np.full((len(trials), len(COLUMNS)), np.nan)
    for index in np.flatnonzero(~fits.solutions.flags & TOO_FEW_TRIALS).tolist():
        rows = groups.rows(index)
        found[rows] = response_probabilities(
            fits.model,
            fits.solutions.values[index],
            errors[rows],
            set_sizes[rows],
            trials.non_target_errors[rows],
        )
        if index % 100 == 0:
            yield Progress(index / len(groups), "Classifying trials")
    periods = trials.frame["study"].map(trials.periods.get).to_numpy(np.float64)
    frame = trials.frame[[*CELL, "error", *trials.conditions]].assign(
        error=errors * periods / TWO_PI,
        nth_trial=trials.frame.groupby(list(SUBJECT), observed=True).cumcount() + 1,
        **dict(zip(COLUMNS, found.T, strict=True)),
    )
    yield Progress(1.0, "Classifying trials", lambda: frame)
