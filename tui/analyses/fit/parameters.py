"""A model's parameters over subjects, as figures and sentences."""

import functools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from wmtui.engine.fitting.summary import FittedModel, estimates_to_average
from wmtui.engine.fitting.table import Fits
from wmtui.engine.models.parameters import Quantity
from wmtui.tui.analyses.modelling.factor_plot import factor_charts
from wmtui.tui.analyses.modelling.wording import amount, spec, titled
from wmtui.tui.document.wording import column_listing, interval, level_phrase, listing
from wmtui.tui.plots.figures import Axis, Chart, Ink, Layer, Line, Points, Segments

MOST_SERIES = 8
"""That a sentence lists."""


def series_labels(fits: Fits, frame: pd.DataFrame) -> "pd.Series[str]":
    """Each row's study, if there are several, and conditions. Empty if nothing splits them."""
    several = fits.keys["study"].nunique() > 1
    labels = [frame["study"].astype(str)] if several else []
    for name in fits.conditions:
        labels.append(frame[name].map(functools.partial(level_phrase, name)).astype(str))
    if not labels:
        return pd.Series("", frame.index)
    return functools.reduce(lambda first, second: first + ", " + second, labels)


def _series(result: FittedModel, quantity: Quantity) -> list[tuple[str, pd.DataFrame]]:
    rows = result.means[result.means["parameter"] == quantity.name]
    grouped = rows.groupby(series_labels(result.fits, rows), sort=False)
    return [(str(label), own) for label, own in grouped]


def _across_set_sizes(fits: Fits) -> bool:
    return fits.splits_set_sizes and fits.keys["set_size"].nunique() > 1


def parameter_charts(result: FittedModel) -> list[Chart]:
    """Set size or the first factor runs along x, the next has colours, and the rest have panels."""
    fits, charts = result.fits, []
    factors = [
        *(["set_size"] if _across_set_sizes(fits) else []),
        *(["study"] if fits.keys["study"].nunique() > 1 else []),
        *fits.conditions,
    ]
    for quantity in fits.model.leading:
        rows = result.means[result.means["parameter"] == quantity.name]
        if not rows["n_subjects"].any():
            continue
        if len(factors) > 1:
            cells = rows.rename(columns={"mean": "centre", "mean_low": "low", "mean_high": "high"})
            title = f"{quantity.label}, 95% CI" if len(fits.subject_rows) > 1 else quantity.label
            charts += factor_charts(cells, factors, title, Axis(titled(quantity)))
        elif _across_set_sizes(fits):
            charts.append(_against_set_size(rows, quantity))
        else:
            charts.append(_side_by_side(result, quantity))
    return charts


def _means(x: object, rows: pd.DataFrame, label: str, ink: Ink) -> list[Layer]:
    at = np.broadcast_to(np.asarray(x), len(rows))
    return [
        Segments(at, rows["mean_low"], at, rows["mean_high"], ink=ink),
        Points(at, rows["mean"], label=label, ink=ink),
    ]


def _against_set_size(rows: pd.DataFrame, quantity: Quantity) -> Chart:
    x = rows["set_size"].to_numpy()
    layers = [Line(x, rows["mean"]), *_means(x, rows, "mean, 95% CI", 0)]
    x_axis = Axis("set size", (x[0] - 0.5, x[-1] + 0.5), x.tolist())
    return Chart(f"{quantity.label} by set size", x_axis, Axis(titled(quantity)), layers)


def _side_by_side(result: FittedModel, quantity: Quantity) -> Chart:
    fits, series = result.fits, _series(result, quantity)
    labels = series_labels(fits, fits.keys).to_numpy()
    estimates = estimates_to_average(fits, quantity.name)
    layers: list[Layer] = []
    for place, (label, rows) in enumerate(series):
        own = estimates[labels == label]
        x = place + np.linspace(-0.3, -0.12, len(own))
        layers.append(Points(x, own, fine=True, ink="muted", label="" if place else "subjects"))
        layers += _means(place, rows, "" if place else "mean, 95% CI", 0)
    names = [label or "all" for label, _ in series]
    x_axis = Axis(
        column_listing(fits.conditions), (-0.6, len(series) - 0.4), range(len(series)), names
    )
    return Chart(f"Each subject's {quantity.label}", x_axis, Axis(titled(quantity)), layers)


def parameter_sentences(result: FittedModel, with_intervals: bool) -> Iterator[str]:
    """One a quantity, at the smallest and the largest set size that have an estimate."""
    lead = "Mean" if len(result.fits.subject_rows) > 1 else "The estimate of"
    model = result.fits.model
    shared = model.decided_by({model.names[index] for index in model.shared})
    for quantity in model.leading:
        across = _across_set_sizes(result.fits) and quantity.name not in shared
        clauses = [
            listing(_estimate(quantity, row, with_intervals, across) for _, row in ends.iterrows())
            + (f" for {label}" if label else "")
            for label, rows in _series(result, quantity)[:MOST_SERIES]
            if len(known := rows[rows["n_subjects"] > 0])
            for ends in [known.iloc[sorted({0, len(known) - 1}) if across else [-1]]]
        ]
        if clauses:
            yield f"{lead} {quantity.label} was {'; '.join(clauses)}."


def _estimate(
    quantity: Quantity, row: "pd.Series[float]", with_interval: bool, across: bool
) -> str:
    words = amount(quantity, row["mean"])
    if with_interval and row["n_subjects"] > 1:
        words += f" {interval(row['mean_low'], row['mean_high'], spec(quantity))}"
    return f"{words} at N = {row['set_size']}" if across else words
