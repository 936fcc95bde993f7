"""Trials whose response is a position in a round arena."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.trials.base import Trials
from wmtui.engine.trials.groups import SUBJECT
from wmtui.engine.trials.labels import stacked


@dataclass(frozen=True, eq=False)
class LocationTrials(Trials):
    """Studied positions, in arena radii from the centre, each subject's in the order shown.

    The frame has `trial` (int64), `x` and `y`, and where the source has them `x_response` and
    `y_response` (NaN if unanswered) and `block` (the label of the true context).
    """

    kind = "location"
    holds = "locations"
    measures = ("trial", "x", "y", "x_response", "y_response", "block")

    probes: pd.DataFrame | None = None
    """`study`, `subject`, `trial` (the last one studied), `horizon`, `x_response`, `y_response`."""
    radius: float = 1.0
    """The arena's radius in the file's units."""
    scale_problem: str | None = None
    """Why the positions are plainly not in arena radii. Models that need the scale refuse them."""

    @property
    def answers(self) -> Floats:
        responses = self.frame.reindex(columns=["x_response", "y_response"]).to_numpy(np.float64)
        return np.asarray(responses.sum(axis=1))

    def select(self, rows: Bools | Ints) -> Self:
        """A probe goes with the trial that it follows."""
        return super().select(rows).with_probes(self.probes)

    def with_probes(self, probes: pd.DataFrame | None) -> Self:
        """With those of the probes that follow one of these trials."""
        if probes is None:
            return self
        keys = [*SUBJECT, "trial"]
        studied = pd.MultiIndex.from_frame(self.frame[keys])
        probes = probes[pd.MultiIndex.from_frame(probes[keys]).isin(studied)]
        probes = probes.astype(dict.fromkeys(SUBJECT, str)).astype(self.frame.dtypes[[*SUBJECT]])
        probes = probes.sort_values(keys, kind="stable", ignore_index=True)
        return replace(self, probes=probes if len(probes) else None)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(radii := {part.radius: part.studies[0] for part in parts}) > 1:
            each = ", ".join(f"{study} {radius:g}" for radius, study in radii.items())
            raise InputError(f"The arenas differ in radius ({each}). Analyse them separately.")
        trials = super().joined(parts)
        problem = next((part.scale_problem for part in parts if part.scale_problem), None)
        # Trials with no block would otherwise pass for one true context.
        unblocked = [] if all("block" in part.frame for part in parts) else ["block"]
        frame = trials.frame.drop(columns=unblocked, errors="ignore")
        probed = [part.probes for part in parts if part.probes is not None]
        trials = replace(trials, frame=frame, scale_problem=problem)
        return trials.with_probes(stacked(probed) if probed else None)
