"""Reasons to doubt a fit, as the bits of one integer.

The lowest bits are those of `engine.mixture.Flag`. Each parameter has four more of its own.
"""

from wmtui.engine.fitting.mixture import Flag, flag_names
from wmtui.engine.models.model import Model

LEAST_TRIALS = 10
"""With fewer, a fit has a likelihood but its estimates are withheld."""

TOO_FEW_TRIALS = 1 << 8
_FIRST_PARAMETER_BIT = 9


def at_bound(index: int) -> int:
    return 1 << (_FIRST_PARAMETER_BIT + 4 * index)


def imprecise(index: int) -> int:
    return at_bound(index) << 1


def unidentified(index: int) -> int:
    return at_bound(index) << 2


def not_applicable(index: int) -> int:
    """The parameter has no meaning here, as swaps with one item. It is no reason for doubt."""
    return at_bound(index) << 3


def describe(model: Model, flags: int) -> list[str]:
    """As in `["rival-maximum", "capacity-at-bound"]`, with the gravest flag of each parameter."""
    if flags & TOO_FEW_TRIALS:
        return ["too-few-trials"]
    names = flag_names(flags & sum(Flag))
    for index, name in enumerate(model.names):
        if flags & unidentified(index):
            names.append(f"{name}-unidentified")
        elif flags & at_bound(index):
            names.append(f"{name}-at-bound")
        elif flags & imprecise(index):
            names.append(f"{name}-imprecise")
    return names
