"""Pulls on recall that need no clusters: fixed biases of the arena, and the earlier dots."""

import numpy as np
import pandas as pd

from wmtui.engine.contexts.streams import Stream
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import quotient

RECENCY_DECAY = 0.7
FLEXIBLE_DECAYS = (0.0, 0.4, RECENCY_DECAY, 0.9, 0.99)
"""Sums of these come close to any rate of forgetting. The first keeps the last dot alone."""
FLEXIBLE_REACHES = (0.1, 0.3)
"""In arena radii: the SDs over which the last dot's pull fades with its distance."""


def rival_pulls(stream: Stream) -> dict[str, list[Floats]]:
    """The (trials, 2) pulls of each account that has no clusters.

    The filter's pull resembles any of `flexible`'s, so it would take the credit for one left out.
    """
    points = stream.points
    radius = np.hypot(points[:, :1], points[:, 1:])
    radial = [-points, np.nan_to_num(quotient(points, radius))]
    recent = {decay: _towards_earlier(stream, decay) for decay in FLEXIBLE_DECAYS}
    previous = recent[0.0]
    squared_distance = (previous**2).sum(axis=1, keepdims=True)
    nearby = [previous * np.exp(-squared_distance / (2 * sd**2)) for sd in FLEXIBLE_REACHES]
    offsets = [np.broadcast_to(axis, points.shape) for axis in np.eye(2)]
    flattening = points * [1, -1]
    fixed = [*radial, -points * radius, *offsets, flattening, _towards_diagonals(points)]
    return {
        "center": radial[:1],
        "radial": radial,
        "previous": [previous],
        "recency": [recent[RECENCY_DECAY]],
        "flexible": [*fixed, *recent.values(), *nearby],
    }


def _towards_earlier(stream: Stream, decay: float) -> Floats:
    """To the mean of the earlier dots, each weighing `decay` of the next. Zero for the first.

    They are those that the subject saw earlier, even if the filter's order is shuffled.
    """
    shown = np.argsort(stream.trials, kind="stable")
    means = pd.DataFrame(stream.points[shown]).ewm(alpha=1 - decay).mean().to_numpy()
    pull = np.zeros_like(stream.points)
    pull[shown[1:]] = means[:-1] - stream.points[shown[1:]]
    return pull


def _towards_diagonals(points: Floats) -> Floats:
    """Around the centre, away from the axes and towards the middle of the dot's quadrant."""
    x, y = points.T
    return np.asarray(np.column_stack([-y, x]) * np.sin(4 * np.arctan2(y, x))[:, None])
