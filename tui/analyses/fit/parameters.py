"""A model's parameters over subjects, as figures and sentences."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from wmtui.engine.fitting.summary import FittedModel, estimates_to_average
from wmtui.engine.fitting.table import Fits
from wmtui.engine.models.parameters import Quantity
from wmtui.tui.analyses.modelling.wording import amount, spec, titled
from wmtui.tui.document.wording import column_listing, interval, level_phrase, listing
from wmtui.tui.plots.figures import Axis, Chart, Ink, Layer, Line, Points, Segments

MOST_SERIES = 8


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
    return [(str(label), own) for label, own in itertools.islice(grouped, MOST_SERIES)]


def _across_set_sizes(fits: Fits) -> bool:
    return fits.splits_set_sizes and fits.keys["set_size"].nunique() > 1


def parameter_charts(result: FittedModel) -> list[Chart]:
    fits = result.fits
    return [
        (_against_set_size if _across_set_sizes(fits) else _side_by_side)(result, quantity)
        for quantity in fits.model.leading
        if result.means.loc[result.means["parameter"] == quantity.name, "n_subjects"].any()
    ]


def _means(x: object, rows: pd.DataFrame, label: str, ink: Ink) -> list[Layer]:
    at = np.broadcast_to(np.asarray(x), len(rows))
    return [
        Segments(at, rows["mean_low"], at, rows["mean_high"], ink=ink),
        Points(at, rows["mean"], label=label, ink=ink),
    ]


def _against_set_size(result: FittedModel, quantity: Quantity) -> Chart:
    series, set_sizes = _series(result, quantity), np.unique(result.fits.keys["set_size"])
    layers: list[Layer] = []
    for ink, (label, rows) in enumerate(series):
        x = rows["set_size"].to_numpy() + 0.3 * (ink - (len(series) - 1) / 2) / len(series)
        layers += [Line(x, rows["mean"], ink=ink), *_means(x, rows, label or "mean, 95% CI", ink)]
    x_axis = Axis("set size", (set_sizes[0] - 0.5, set_sizes[-1] + 0.5), set_sizes.tolist())
    # The key then names the series, and has no entry for the error bars.
    bars = ", 95% CI" if len(series) > 1 and len(result.fits.subject_rows) > 1 else ""
    return Chart(f"{quantity.label} by set size{bars}", x_axis, Axis(titled(quantity)), layers)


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
            for label, rows in _series(result, quantity)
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
