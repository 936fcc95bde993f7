"""Hit and false-alarm rates by set size, and as ROC points."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from wmtui.engine.fitting.rates import RATES
from wmtui.engine.trials.changes import BASE_RATE
from wmtui.tui.document.wording import level_phrase
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points

_RATE_AXIS = Axis("P(“change”)", (0, 1), (0, 0.5, 1))
_MOST_PANELS = 12


def rate_charts(
    observed: pd.DataFrame, fitted: Sequence[pd.DataFrame], conditions: Sequence[str] = ()
) -> list[Chart]:
    """A chart for each condition, of the means over any base rates, and then those rates' ROC.

    The frames are those of `mean_rates`. A second model is dashed.
    """
    sizes, charts = sorted(observed["set_size"].unique().tolist()), []
    x = Axis("set size", (sizes[0] - 0.5, sizes[-1] + 0.5), sizes)
    for levels in list(dict.fromkeys(observed["levels"]))[:_MOST_PANELS]:
        layers: list[Layer] = []
        for index, frame in enumerate(fitted):
            own = _by_set_size(frame, levels)
            layers.append(_strokes([(own.index, own[each]) for each in RATES], index, len(fitted)))
        own = _by_set_size(observed, levels)
        for ink, (each, label) in enumerate(zip(RATES, ("hits", "false alarms"), strict=True)):
            layers += [] if fitted else [Line(own.index, own[each], ink=ink)]
            layers.append(Points(own.index, own[each], label=label, ink=ink))
        title = ", ".join(map(level_phrase, conditions, levels)) or "Rates"
        charts.append(Chart(title, x, _RATE_AXIS, layers))
    if observed[BASE_RATE].nunique() > 1:
        charts.append(_roc(observed, fitted))
    return charts


def _by_set_size(frame: pd.DataFrame, levels: tuple[str, ...]) -> pd.DataFrame:
    rows = np.array([each == levels for each in frame["levels"]], np.bool_)
    return frame[rows].groupby("set_size")[RATES].mean()


def _roc(observed: pd.DataFrame, fitted: Sequence[pd.DataFrame]) -> Chart:
    layers: list[Layer] = [Line([0, 1], [0, 1], True, ink="muted")]
    for index, frame in enumerate(fitted):
        # Conditions are joined apart, unless each has one base rate.
        apart = (
            ["levels"] if len(frame) > len(frame.drop_duplicates([BASE_RATE, "set_size"])) else []
        )
        curves = frame.sort_values(BASE_RATE).groupby([*apart, "set_size"], sort=False)
        layers.append(
            _strokes([(own["false_alarm"], own["hit"]) for _, own in curves], index, len(fitted))
        )
    for ink, (size, own) in enumerate(observed.groupby("set_size"), 2):
        layers.append(Points(own["false_alarm"], own["hit"], label=f"N = {size}", ink=ink))
    x, y = (Axis(label, (0, 1), (0, 0.5, 1)) for label in ("false-alarm rate", "hit rate"))
    return Chart("ROC", x, y, layers)


def _strokes(
    curves: Sequence[tuple[Iterable[float], Iterable[float]]], index: int, models: int
) -> Line:
    """Several curves as one line, with a gap after each."""
    x, y = ([value for curve in curves for value in (*curve[axis], np.nan)] for axis in (0, 1))
    return Line(
        x,
        y,
        index > 0,
        label=("best", "rival")[index] if models > 1 else "fit",
        ink="muted" if index else "plain",
    )
