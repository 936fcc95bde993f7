"""The filter's settings fitted to recall, and scored on subjects who had no say in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wmtui.engine.contexts.accounts import ADDED, RIVALS, cluster_tests
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import Subject

MEASURES = [*ADDED, "pull_length"]
"""The last is the root mean square length of the filter's pull, in arena radii."""


@dataclass(frozen=True, eq=False)
class SettingsFit:
    gains: Floats
    """What the filter adds to the radial bias at each setting, summed over the subjects."""
    best: pd.Series
    """The setting with the greatest `gain`, which is in-sample."""
    held_out: pd.DataFrame
    """Each subject at the setting that is best for all the others. No rows without a choice
    of settings, or without others."""
    tests: pd.DataFrame
    """`cluster_tests` of those rows, but of `pull`: the weight times the pull's length."""
    n: int
    """The subjects who could be scored."""


def fit_settings(
    grid: pd.DataFrame, subjects: Sequence[Subject], added: Floats
) -> SettingsFit | None:
    """`added` is (subjects, rows of the grid, `MEASURES`). None if nobody could be scored."""
    scored = np.flatnonzero(np.isfinite(added[..., 0]).all(axis=1))
    if not len(scored):
        return None
    own = added[scored, :, 0]
    gains = own.sum(axis=0)
    left_out = scored if len(scored) > 1 and len(grid) > 1 else scored[:0]
    chosen = (gains - own).argmax(axis=1)[: len(left_out)]
    parts = [
        pd.DataFrame([subjects[index] for index in left_out], columns=Subject._fields),
        grid.iloc[chosen].reset_index(drop=True),
        pd.DataFrame(added[left_out, chosen], columns=MEASURES),
    ]
    held_out = pd.concat(parts, axis=1)
    best = grid.assign(gain=gains).iloc[int(gains.argmax())]
    # A larger σ lengthens the pull, so the weights of different settings do not compare.
    pulls = {weight: held_out[weight] * held_out["pull_length"] for _, weight in RIVALS.values()}
    tests = cluster_tests(held_out.assign(**pulls)).rename(columns={"weight": "pull"})
    return SettingsFit(gains, best, held_out, tests, len(scored))
