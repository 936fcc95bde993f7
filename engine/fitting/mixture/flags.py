"""Reasons to doubt a cell's fit."""

from enum import IntEnum


class Flag(IntEnum):
    """Bits of a mask. Inside a kernel, write `flags & Flag.GUESSING.value`."""

    RIVAL_MAXIMUM = 1
    """Another interior maximum lies within 2 log-likelihood units."""
    KAPPA_AT_BOUND = 2
    FEW_TRIALS = 4
    """Under 30."""
    GUESSING = 8
    """Within 3 log-likelihood units of pure guessing, so that the SD means nothing."""
    FLAT_PEAK = 16
    """The best peak is so broad that it is hard to tell from guesses."""
    IMPRECISE = 32
    """The trials leave Pm or κ very uncertain."""


def flag_names(flags: int) -> list[str]:
    """As in `["rival-maximum", "few-trials"]`."""
    return [flag.name.lower().replace("_", "-") for flag in Flag if flags & flag]
