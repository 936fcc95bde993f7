"""Missing-value codes that nobody declared, which would otherwise pass for responses."""

import numpy as np

from wmtui.datasets.blocks import by_blocks, evenly
from wmtui.engine.numerics.arrays import Floats, Ints

_NINES = (99, 999, 9999, 99999)
_CODES = (*_NINES, *(-code for code in _NINES), -1, -9, 888, -888)
_ENDS = (90, 180, 360)
"""Where real values may gather, as the opposite of a target or the end of a scale."""


def undeclared_code(values: Floats, *, has_negatives: bool) -> float | None:
    """A usual code that lies apart from the other values or piles up among them, or a lab's own.

    `has_negatives` is for errors, where one negative value is odd only if the rest fill 0 to 360.
    """
    some = values[evenly(len(values), 200_000)]
    distinct, counts = np.unique(some[~np.isnan(some)], return_counts=True)
    if not len(others := distinct[~np.isin(distinct, _CODES)]):
        return None
    low, high, reach = others[0], others[-1], np.abs(others).max()
    for code in np.unique(values[by_blocks(len(values), lambda at: np.isin(values[at], _CODES))]):
        is_far = abs(code) > max(360, 1.5 * reach) or abs(code) > 50 > 7 > reach
        is_only_negative = code < 0 <= low and len(some) >= 30 and (not has_negatives or high > 170)
        if is_far or is_only_negative or (abs(code) >= 99 and _piles_up(code, distinct, counts)):
            return float(code)
    return _repeated_extreme(distinct, counts) if len(distinct) >= 30 else None


def _repeated_extreme(distinct: Floats, counts: Ints) -> float | None:
    """A whole number that recurs just where no other value goes: past 360, or below 0."""
    (lowest, low), (high, highest) = distinct[:2], distinct[-2:]
    ends = (
        (lowest, counts[0], lowest < 0 <= low or (lowest < 1.1 * low < 0), low - lowest),
        (highest, counts[-1], high <= 360 < highest or highest > 1.1 * high > 0, highest - high),
    )
    for code, count, is_outside, gap in ends:
        if not is_outside or code != round(code) or abs(code) in _ENDS or count < 3:
            continue
        if _piles_up(code, distinct, counts) or gap > 5 * np.diff(distinct[1:-1]).max():
            return float(code)
    return None


def _piles_up(value: float, distinct: Floats, counts: Ints) -> bool:
    """Whether the value is far commoner than its neighbours."""
    own, *beside = counts[np.argsort(np.abs(distinct - value))[:7]]
    return bool(value in distinct and own > max(7, 5 * max(beside, default=own)))
