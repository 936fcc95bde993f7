"""Covariates of a contrast: one number for each subject."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.inference.factors import Factor, Factorial, cells_of
from wmtui.engine.inference.pairing import identity_of
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import deviations, quotient
from wmtui.engine.trials import ModelledTrials

_COLLINEAR = 1e-8
"""The share of a covariate's variance that must be its own."""
_CONFOUNDED = 0.5
"""Above this share between the groups, they overlap little on a covariate."""


def subject_covariates(
    trials: ModelledTrials, factors: Sequence[Factor], names: Sequence[str]
) -> pd.DataFrame:
    """A row for each person. A value that stands on some of their trials holds for all."""
    people = trials.groups(identity_of(factors))
    between = [factor for factor in factors if not factor.paired]
    groups = cells_of(people.keys, between)
    predictors, found = np.eye(groups.max() + 1)[groups], dict[str, Floats]()
    for name in dict.fromkeys(names):
        if name not in (known := (*trials.covariates, *trials.conditions, *trials.details)):
            raise InputError(
                f"There is no column {name!r} to take as a covariate. These data have "
                f"{', '.join(known) or 'none'}."
            )
        values = trials.covariate(name)[people.order]
        low, high = (each.reduceat(values, people.offsets[:-1]) for each in (np.fmin, np.fmax))
        if (lacking := ~np.isfinite(low + high)).any():
            who = people.keys["subject"][lacking].tolist()
            raise InputError(
                f"The covariate {name} has no value for {len(who):,} of {len(people):,} subjects "
                f"({', '.join(who[:8])}{', ...' if len(who) > 8 else ''}).",
                "Fill it in, or leave them out with {exclude}.",
            )
        if (varying := ~np.isclose(low, high, rtol=1e-9, atol=0)).any():
            raise InputError(
                f"The covariate {name} varies over the trials of subject "
                f"{people.keys['subject'][varying].iloc[0]}, and a contrast takes one value a "
                "subject. Give each subject's mean, or model the trials with `multilevel`."
            )
        if len(people) <= predictors.shape[1] + 1:
            raise InputError(f"{len(people)} subjects are too few to adjust for {name} as well.")
        centred = deviations(low)
        if not centred.any():
            raise InputError(f"The covariate {name} is the same for every subject. Drop it.")
        centred /= np.linalg.norm(centred)
        residuals = centred - predictors @ np.linalg.lstsq(predictors, centred, rcond=None)[0]
        if residuals @ residuals < _COLLINEAR:
            others = " and ".join([*(factor.name for factor in between), *found])
            raise InputError(
                f"The covariate {name} follows from {others}, so their effects cannot be told "
                "apart. Drop one."
            )
        predictors, found[name] = np.column_stack([predictors, centred]), low
    return pd.DataFrame(found, people.keys.index)


def confounded_covariates(design: Factorial) -> dict[str, float]:
    """Those that mostly differ between the groups, with that share of their variance."""
    shares = {}
    for name, values in design.covariates.items():
        within = (deviations(values.to_numpy(), design.members) ** 2).sum()
        shares[str(name)] = 1 - float(quotient(within, (deviations(values) ** 2).sum()))
    return {name: share for name, share in shares.items() if share > _CONFOUNDED}
