"""The means of a factorial design: one factor along x, the next as colours, the rest as panels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.tui.document.wording import column_name, level_phrase
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Segments

_MOST_COLOURS = 9
_SPREAD = 0.2
"""Of the colours about their level, so that no interval hides another."""


def factor_charts(means: pd.DataFrame, factors: Sequence[str], title: str, y: Axis) -> list[Chart]:
    """`means` has a row a cell, in display order: the factors, `centre`, `low` and `high`.

    Every panel has the same axes.
    """
    means = means.assign(**{name: means[name].astype(str) for name in factors})
    levels = {name: list(dict.fromkeys(means[name])) for name in factors}
    along = factors[0]
    colour = [name for name in factors[1:2] if len(levels[name]) <= _MOST_COLOURS]
    panels = list(factors[1 + len(colour) :])
    places = list(range(len(levels[along])))
    if along == "set_size":
        levels[along].sort(key=int)
        places = list(map(int, levels[along]))
    x = Axis(column_name(along), (places[0] - 0.5, places[-1] + 0.5), places, levels[along])
    ends = means[["low", "centre", "high"]].to_numpy(np.float64)
    if y.limits is None and not np.isnan(ends).all():
        low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
        margin = 0.05 * (high - low) or 0.5
        y = replace(y, limits=(low - margin, high + margin))
    charts = []
    for panel, cells in _split(means, panels):
        layers, marks = list[Layer](), list[Layer]()
        for label, own in _split(cells, colour):
            inks = levels[colour[0]] if colour else [""]
            ink = inks.index(own[colour[0]].iloc[0]) if colour else 0
            aside = _SPREAD * (ink - (len(inks) - 1) / 2) / max(len(inks) - 1, 1)
            at = np.array([places[levels[along].index(level)] for level in own[along]]) + aside
            layers += [
                Line(at, own["centre"], ink=ink),
                Segments(at, own["low"], at, own["high"], ink=ink),
            ]
            marks.append(Points(at, own["centre"], ink=ink, label=label))
        charts.append(Chart(f"{title}: {panel}" if panel else title, x, y, layers + marks))
    return charts


def _split(means: pd.DataFrame, factors: list[str]) -> list[tuple[str, pd.DataFrame]]:
    """The rows of each combination of levels, after its name."""
    if not factors:
        return [("", means)]
    return [
        (", ".join(map(level_phrase, factors, map(str, key))), rows)
        for key, rows in means.groupby(factors, sort=False)
    ]
