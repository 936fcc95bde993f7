"""The figures of a contrast."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from wmtui.engine.inference.contrast import Effect
from wmtui.engine.inference.factors import Factorial
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.contrast.tables import cells
from wmtui.tui.analyses.modelling.factor_plot import factor_charts
from wmtui.tui.analyses.modelling.phrases import difference_name, factor_name, opening
from wmtui.tui.analyses.modelling.wording import titled
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule, Segments

_MOST_LINES = 40
_BESIDE = 0.2
"""How far a mean stands from its subjects, in levels."""


def effect_charts(effect: Effect, design: Factorial, subject: Subject | None) -> list[Chart]:
    if design.is_one_way:
        return [_level_chart(effect, design, subject)]
    means = cells(design)
    columns = dict(zip(design.factors, means.columns, strict=True))
    means = means.join(pd.DataFrame(effect.levels).rename(columns={"mean": "centre"}))
    # The factor with most levels goes along x, and groups are colours.
    along = max(design.factors, key=lambda factor: (len(factor.levels), factor.paired))
    order = [columns[each] for each in dict.fromkeys([along, *design.between, *design.within])]
    title = opening(effect.quantity.label) + (
        ", adjusted" if len(design.covariates.columns) else ""
    )
    return factor_charts(means, order, title, Axis(titled(effect.quantity)))


def _level_chart(effect: Effect, design: Factorial, subject: Subject | None) -> Chart:
    (factor,) = design.factors
    scores, places = effect.scores, np.arange(len(factor.levels))
    joined = factor.paired and len(scores) <= _MOST_LINES
    # Unjoined points are spread sideways by the golden ratio, so that few hide each other.
    aside = np.zeros(len(scores)) if joined else (np.arange(len(scores)) * 0.618 % 1 - 0.7) * 0.3
    x = places + aside[:, None]
    layers: list[Layer] = []
    if joined:
        breaks = np.full((len(scores), 1), np.nan)
        layers.append(Line(np.hstack([x, breaks]), np.hstack([scores, breaks]), ink="muted"))
    many = len(scores) > 4 * _MOST_LINES
    for level in places:
        layers.append(
            Points(x[:, level], scores[:, level], "•", many, design.subjects, label="subjects")
        )
    if subject in design.subjects:
        own = [row for row, each in enumerate(design.subjects) if each == subject]
        layers.append(Points(x[own], scores[own], ink="highlight", label="this one"))
    _, _, means, lows, highs = np.array(effect.levels).T
    beside = places + _BESIDE * np.where((places == 0) & joined & (len(places) == 2), -1, 1)
    layers += [
        Segments(beside, lows, beside, highs, ink=1),
        Points(beside, means, "◆", ink=1, label="mean, 95% CI"),
    ]
    axis = Axis(factor_name(factor), (-0.5, len(places) - 0.5), places.tolist(), factor.levels)
    title = f"{opening(effect.quantity.label)} by {factor_name(factor)}"
    return Chart(title, axis, Axis(titled(effect.quantity)), layers)


def forest(family: Sequence[Effect], design: Factorial) -> Chart:
    """Each model's difference, or difference of differences, for factors with two levels."""
    tests = [effect.difference for effect in family]
    rows, (lows, highs) = -np.arange(len(family)), np.array([test.interval() for test in tests]).T
    layers: list[Layer] = [
        Rule(x=0, ink="muted", label="no effect"),
        Segments(lows, rows, highs, rows),
        Points([test.difference for test in tests], rows, label="mean, 95% CI"),
    ]
    names = [effect.estimator.name for effect in family]
    quantity = family[0].quantity
    x = Axis(difference_name(design.factors))
    y = Axis("", (rows[-1] - 0.5, 0.5), rows.tolist(), names)
    what = "Difference" if len(design.factors) == 1 else "Interaction"
    return Chart(f"{what} in {titled(quantity)}", x, y, layers)
