"""Hit and false-alarm rates by set size, and as ROC points."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from wmtui.engine.fitting.rates import RATES
from wmtui.engine.trials.changes import BASE_RATE
from wmtui.tui.document.wording import level_phrase
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points

_RATE_AXIS = Axis("P(“change”)", (0, 1), (0, 0.5, 1))
_MOST_PANELS = 12


def rate_charts(
    observed: pd.DataFrame, fitted: Mapping[str, pd.DataFrame], conditions: Sequence[str] = ()
) -> list[Chart]:
    """A panel for each condition and base rate, and then the ROC if base rates vary.

    The frames are those of `mean_rates`. A second model is dashed.
    """
    sizes, charts = sorted(observed["set_size"].unique().tolist()), []
    x = Axis("set size", (sizes[0] - 0.5, sizes[-1] + 0.5), sizes)
    for key, own in list(observed.groupby(["levels", BASE_RATE], sort=False))[:_MOST_PANELS]:
        levels, rate = own["levels"].iloc[0], own[BASE_RATE].iloc[0]
        layers: list[Layer] = []
        for index, (name, frame) in enumerate(fitted.items()):
            rows = frame[
                [each == key for each in zip(frame["levels"], frame[BASE_RATE], strict=True)]
            ]
            layers.append(_strokes([(rows["set_size"], rows[each]) for each in RATES], name, index))
        for ink, (each, label) in enumerate(zip(RATES, ("hits", "false alarms"), strict=True)):
            layers += [] if fitted else [Line(own["set_size"], own[each], ink=ink)]
            layers.append(Points(own["set_size"], own[each], label=label, ink=ink))
        parts = [*map(level_phrase, conditions, levels), *([f"{rate}% changes"] if rate else [])]
        charts.append(Chart(", ".join(parts) or "Rates", x, _RATE_AXIS, layers))
    if observed[BASE_RATE].nunique() > 1:
        charts.append(_roc(observed, fitted))
    return charts


def _roc(observed: pd.DataFrame, fitted: Mapping[str, pd.DataFrame]) -> Chart:
    layers: list[Layer] = [Line([0, 1], [0, 1], True, ink="muted")]
    for index, (name, frame) in enumerate(fitted.items()):
        curves = frame.sort_values(BASE_RATE).groupby("set_size")
        layers.append(
            _strokes([(own["false_alarm"], own["hit"]) for _, own in curves], name, index)
        )
    for ink, (size, own) in enumerate(observed.groupby("set_size"), 2):
        layers.append(Points(own["false_alarm"], own["hit"], label=f"N = {size}", ink=ink))
    x, y = (Axis(label, (0, 1), (0, 0.5, 1)) for label in ("false-alarm rate", "hit rate"))
    return Chart("ROC", x, y, layers)


def _strokes(curves: Sequence[tuple[pd.Series, pd.Series]], model: str, index: int) -> Line:
    """Several curves as one line, with a gap after each."""
    x, y = ([value for curve in curves for value in (*curve[axis], np.nan)] for axis in (0, 1))
    return Line(x, y, index > 0, label=model, ink="muted" if index else "plain")
