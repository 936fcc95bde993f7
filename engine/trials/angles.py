"""Trials whose response is an angle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials.base import Trials


@dataclass(frozen=True, eq=False)
class CircularTrials(Trials):
    """Continuous reproduction, in radians on the full circle (orientations doubled), within ±π.

    The frame has `set_size` (int64), `error` (response minus target) and, if known, `target`.
    """

    kind = "circular"
    holds = "errors on a circle"
    measures = ("set_size", "error", "target")

    non_target_errors: Floats
    """Response minus non-target, (trials, m), NaN where none was shown. m is 0 if unknown."""
    periods: Mapping[str, int]
    """Each study's stimulus period in degrees: 360, or 180 for orientations."""
    non_target_places: Floats | None = None
    """Of the same shape: radians along a ring from the target's place, or a file's distances."""

    @property
    def error(self) -> Floats:
        return self.frame["error"].to_numpy(np.float64)

    @property
    def answers(self) -> Floats:
        return self.error

    def with_answers(self, answers: Floats) -> Self:
        """Other responses to the same items."""
        others = wrap(self.non_target_errors + (answers - self.error)[:, None])
        return replace(self, frame=self.frame.assign(error=answers), non_target_errors=others)

    @property
    def target(self) -> Floats:
        if "target" not in self.frame or self.frame["target"].isna().all():
            raise self.lacking("the targets")
        return self.frame["target"].to_numpy(np.float64)

    @property
    def non_target_distances(self) -> Floats:
        if self.non_target_places is None:
            raise self.lacking("the items' places or distances")
        return np.abs(self.non_target_places)

    @property
    def common_period(self) -> int:
        """That of all the studies. Those of different periods are pooled on the full circle."""
        return max(self.periods[study] for study in self.studies)

    @property
    def has_mixed_periods(self) -> bool:
        return len({self.periods[study] for study in self.studies}) > 1

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        periods = {study: period for part in parts for study, period in part.periods.items()}
        trials = replace(super().joined(parts), periods=periods)
        if (places := trials.non_target_places) is None:
            return trials
        missing = trials.non_target_errors.shape[1] - places.shape[1]
        places = np.pad(places, ((0, 0), (0, missing)), constant_values=np.nan)
        return replace(trials, non_target_places=places)
