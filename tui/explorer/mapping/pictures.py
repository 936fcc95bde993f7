"""The picture of what a check found in a file."""

from collections.abc import Mapping

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.plots.figures import Axis, Bars, Chart, Points

_TITLE = "The values in question"
_BINS = 35
"""Odd, so that the middle of a symmetric range is no edge."""
_PILE = 2
"""A value this many times as common as any other is a pile."""
_MOST_POINTS = 500
"""More would fill every cell of a small plot."""


def picture_chart(picture: Mapping[str, Floats]) -> Chart | None:
    """A histogram of one array, or a scatter plot of two. None if there is nothing to draw."""
    if not picture:
        return None
    values = np.array([np.ravel(each) for each in picture.values()], np.float64)
    values = values[:, np.isfinite(values).all(axis=0)]
    if not values.size:
        return None
    labels = list(picture)
    if len(values) == 1:
        return Chart(_TITLE, Axis(labels[0]), Axis("% of values"), _histogram(values[0]))
    x, y = values[:, :: values.shape[1] // _MOST_POINTS + 1]
    return Chart(_TITLE, Axis(labels[0]), Axis(labels[1]), [Points(x, y, fine=True)])


def _histogram(values: Floats) -> list[Bars]:
    """A pile at one value is picked out, since a bin's width would hide it."""
    heights, edges = np.histogram(values, _BINS)
    layers = [Bars(edges, 100 * heights / len(values))]
    distinct, counts = np.unique(values, return_counts=True)
    commonest = counts.argmax()
    if counts[commonest] > _PILE * np.delete(counts, commonest).max(initial=1):
        pile = np.histogram(values[values == distinct[commonest]], edges)[0]
        label = f"exactly {distinct[commonest]:g}"
        layers.append(Bars(edges, 100 * pile / len(values), label=label, ink=1))
    return layers
