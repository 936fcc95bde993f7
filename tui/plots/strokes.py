"""Straight strokes as dots on a canvas. A stroke is a column of (x, y, x_end, y_end)."""

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.plots.canvas import DOTS_ACROSS, DOTS_DOWN

_MOST_DOTS = 500_000
_LONG_LINE = 2_000
_DASH, _GAP = 3, 3


def joining(x: Floats, y: Floats) -> Floats:
    """The strokes of a line through the points."""
    if len(x) > _LONG_LINE:
        x, y = _envelope(x, y)
    return np.array([x[:-1], y[:-1], x[1:], y[1:]])


def _envelope(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Of each run of points in one column of dots, only the first, extremes and last show."""
    column = np.where(np.isnan(y), np.nan, np.floor(x * DOTS_ACROSS))
    first = np.flatnonzero(np.append(True, column[1:] != column[:-1]))
    if 4 * len(first) > len(x):
        return x, y
    last = np.append(first[1:], len(x)) - 1
    heights = [y[first], np.minimum.reduceat(y, first), np.maximum.reduceat(y, first), y[last]]
    return np.repeat(x[first], 4), np.column_stack(heights).ravel()


def clipped(strokes: Floats, width: int, height: int) -> Floats:
    """The parts within the canvas (Liang and Barsky's method). Strokes with a NaN are dropped."""
    start, step = strokes[:2], strokes[2:] - strokes[:2]
    to_near, to_far = -start / step, (np.array([[width], [height]]) - start) / step
    enters = np.maximum(np.minimum(to_near, to_far).max(axis=0), 0)
    leaves = np.minimum(np.maximum(to_near, to_far).min(axis=0), 1)
    inside: Floats = np.concatenate([start + enters * step, start + leaves * step])
    return inside[:, enters <= leaves]


def dots_along(strokes: Floats, dashed: bool = False) -> tuple[Floats, Floats]:
    """A position for each dot of strokes that are already clipped."""
    step = strokes[2:] - strokes[:2]
    lengths = np.maximum(np.abs(step[0]) * DOTS_ACROSS, np.abs(step[1]) * DOTS_DOWN)
    counts = np.ceil(lengths).astype(np.int64) + 1
    # A scribble this dense has filled the canvas many times over.
    stride = 1 + int(counts.sum()) // _MOST_DOTS
    strokes, step = strokes[:, ::stride], step[:, ::stride]
    lengths, counts = lengths[::stride], counts[::stride]
    owner = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    share = place / np.maximum(counts - 1, 1)[owner]
    x, y = strokes[:2, owner] + share * step[:, owner]
    if not dashed:
        return x, y
    travelled = (np.cumsum(lengths) - lengths)[owner] + share * lengths[owner]
    inked = travelled % (_DASH + _GAP) < _DASH - 0.5
    return x[inked], y[inked]
