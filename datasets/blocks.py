"""Millions of rows a block at a time: temporaries then stay in the cache, and memory stays flat."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROWS = 32_768
_GOLDEN = (5**0.5 - 1) / 2


def blocks(rows: int) -> list[slice]:
    return [slice(start, start + _ROWS) for start in range(0, rows, _ROWS)]


def by_blocks(rows: int, compute: Callable[[slice], NDArray[Any]]) -> NDArray[Any]:
    """What `compute(slice(None))` would give, for a function that treats each row by itself."""
    if rows <= _ROWS:
        return compute(slice(None))
    first = compute(slice(1))
    result = np.empty((rows, *first.shape[1:]), first.dtype)
    for block in blocks(rows):
        result[block] = compute(block)
    return result


def evenly(rows: int, most: int) -> slice | NDArray[np.int64]:
    """An index of at most `most` rows. No fixed step, which could keep pace with the design."""
    if rows <= most:
        return slice(None)
    return ((np.arange(most) + np.arange(most) * _GOLDEN % 1) * (rows / most)).astype(np.int64)


def changes(keys: Sequence[NDArray[Any]]) -> NDArray[np.bool_]:
    """The rows at which any key differs from the row before."""
    changed = np.zeros(len(keys[0]), bool)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed
