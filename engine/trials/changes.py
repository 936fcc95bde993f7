"""Trials whose response is a yes or a no: did the display change?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials.base import Trials

CHANGE, BASE_RATE = "change", "base_rate"


@dataclass(frozen=True, eq=False)
class ChangeTrials(Trials):
    """Change detection.

    The frame has `set_size`, `change` and `answer` (int64), the last two 1 for "change". Its
    `base_rate` is the percentage of changes in the trial's blocks, and 0 where that did not vary.
    """

    kind = "change"
    holds = "answers in change detection"
    measures = ("set_size", CHANGE, "answer", BASE_RATE)

    display: str
    """At test: `single` for one probed item, or `whole` for all of them."""

    # To the models of angles, these are trials with no degrees to convert and no non-targets.
    common_period = 360
    has_mixed_periods = False
    non_target_places = None

    @property
    def periods(self) -> Mapping[str, int]:
        return dict.fromkeys(self.frame["study"].cat.categories, self.common_period)

    @property
    def non_target_errors(self) -> Floats:
        return np.empty((len(self), 0))

    @cached_property
    def answers(self) -> Floats:
        return self.frame["answer"].to_numpy(np.float64)

    def with_answers(self, answers: Floats) -> Self:
        return replace(self, frame=self.frame.assign(answer=answers.astype(np.int64)))

    def covariate(self, name: str) -> Floats:
        if name in (CHANGE, BASE_RATE):
            return self.frame[name].to_numpy(np.float64)
        return super().covariate(name)

    @cached_property
    def base_rates(self) -> tuple[int, ...]:
        return tuple(np.unique(self.frame[BASE_RATE]).tolist())

    def has_one_base_rate_within(self, columns: Sequence[str]) -> bool:
        """Whether it is the same in all the trials that one subject has at one level of these."""
        known = [name for name in columns if name in self.frame]
        cells = self.frame.groupby([*dict.fromkeys(["study", "subject", *known])], observed=True)
        return bool(cells[BASE_RATE].nunique().max() == 1)

    @cached_property
    def base_rate_conditions(self) -> set[str]:
        """Those whose level follows from the base rate."""
        levels = self.frame.groupby(BASE_RATE)[list(self.conditions)].nunique().max()
        return set(levels.index[levels == 1])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(displays := {part.display: part.studies[0] for part in parts}) > 1:
            each = ", ".join(f"{study} {display}" for display, study in displays.items())
            raise InputError(f"The displays differ ({each}). Analyse them separately.")
        return super().joined(parts)
