"""Reasons to doubt a fit, or one of its estimates."""

from collections.abc import Iterable
from enum import Enum, IntEnum, IntFlag
from typing import NamedTuple

from wmtui.engine.models.model import Model

LEAST_TRIALS = 10
"""With fewer, a fit has a likelihood but its estimates are withheld."""


class Flag(IntFlag):
    """What can be wrong with a whole fit. `rules` has the thresholds."""

    RIVAL_MAXIMUM = 1
    GUESSING = 2
    FLAT_PEAK = 4
    TOO_FEW_TRIALS = 8


class Status(IntEnum):
    """How one parameter fared. Of several that apply, the highest counts."""

    SOUND = 0
    IMPRECISE = 1
    AT_BOUND = 2
    UNIDENTIFIED = 3
    """From here up the estimate is withheld."""
    NOT_APPLICABLE = 4
    """It has no meaning here, as with swaps and one item. That is no reason for doubt."""


def word(reason: Enum) -> str:
    """A flag as tables spell it: `rival-maximum`."""
    return reason.name.lower().replace("_", "-")


class Doubt(NamedTuple):
    reason: Flag | Status
    parameter: str = ""
    """The one that a status is about."""

    def __str__(self) -> str:
        return f"{self.parameter}-{word(self.reason)}" if self.parameter else word(self.reason)


def doubts(model: Model, flags: int, statuses: Iterable[int]) -> list[Doubt]:
    """Those of one fit."""
    if flags & Flag.TOO_FEW_TRIALS:
        return [Doubt(Flag.TOO_FEW_TRIALS)]
    return [Doubt(flag) for flag in Flag(flags)] + [
        Doubt(status, name)
        for name, status in zip(model.names, map(Status, statuses), strict=True)
        if status not in (Status.SOUND, Status.NOT_APPLICABLE)
    ]
