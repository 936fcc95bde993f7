"""Missing-value codes that nobody declared, which would otherwise pass for responses."""

import numpy as np

from wmtui.datasets.blocks import by_blocks, evenly
from wmtui.engine.numerics.arrays import Floats

_NINES = (99, 999, 9999, 99999)
_CODES = (*_NINES, *(-code for code in _NINES), -1, -9, 888, -888)
_ENDS = (90, 180, 360)
"""Where real values may gather, as the opposite of a target or the end of a scale."""


def undeclared_code(values: Floats, *, has_negatives: bool) -> float | None:
    """A usual code that lies apart from the other values or piles up among them, or a lab's own.

    `has_negatives` is for errors, where one negative value is odd only if the rest fill 0 to 360.
    """
    usual = _usual_code(values, has_negatives)
    return _repeated_extreme(values[evenly(len(values), 200_000)]) if usual is None else usual


def _usual_code(values: Floats, has_negatives: bool) -> float | None:
    present = by_blocks(len(values), lambda block: np.isin(values[block], _CODES))
    is_other = ~present & ~np.isnan(values) if present.any() else present
    if not is_other.any():
        return None
    low = values.min(where=is_other, initial=np.inf)
    high = values.max(where=is_other, initial=-np.inf)
    reach = max(high, -low)
    for code in np.unique(values[present]):
        is_far = abs(code) > max(360, 1.5 * reach) or abs(code) > 50 > 7 > reach
        is_only_negative = (
            code < 0 <= low and len(values) >= 30 and (not has_negatives or high > 170)
        )
        if is_far or is_only_negative or (abs(code) >= 99 and piles_up(code, values)):
            return float(code)
    return None


def _repeated_extreme(values: Floats) -> float | None:
    """A whole number that recurs just where no other value goes: past 360, or below 0."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 30:
        return None
    (lowest, low), (high, highest) = distinct[:2], distinct[-2:]
    ends = (
        (lowest, counts[0], lowest < 0 <= low or (lowest < 1.1 * low < 0), low - lowest),
        (highest, counts[-1], high <= 360 < highest or highest > 1.1 * high > 0, highest - high),
    )
    for code, count, is_outside, gap in ends:
        stands_out = piles_up(code, values) or gap > 5 * np.diff(distinct[1:-1]).max()
        if (
            is_outside
            and code == round(code)
            and abs(code) not in _ENDS
            and count >= 3
            and stands_out
        ):
            return float(code)
    return None


def piles_up(value: float, values: Floats) -> bool:
    """Whether the value is far commoner than its neighbours."""
    distinct, counts = np.unique(values[evenly(len(values), 200_000)], return_counts=True)
    nearest = counts[np.argsort(np.abs(distinct - value))[:7]]
    return bool(
        value in distinct and len(nearest) > 1 and nearest[0] > max(7, 5 * nearest[1:].max())
    )
