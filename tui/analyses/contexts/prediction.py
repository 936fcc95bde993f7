"""The model's predictions beside the subjects'."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wmtui.engine.contexts.analysis import ContextResult
from wmtui.engine.contexts.prediction import DENSITY_EXTENT
from wmtui.engine.contexts.streams import Stream
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import Subject
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Arena, Axis, Chart, Line, Points

_MOST_POINTS = 3_000
_MOST_HORIZONS = 6
_DECADES_SHADED = 3
_RECENT_DOTS = 10


def density_arena(stream: Stream, probe: int, density: Floats) -> Arena:
    last, horizon = stream.probes.last[probe], stream.probes.horizon[probe]
    relative = np.maximum(density / density.max(), 10.0**-_DECADES_SHADED)
    x, y = stream.probes.responses[probe]
    return Arena(
        f"Probe {probe + 1}: {horizon} ahead of trial {stream.trials[last]}",
        [
            Points(*stream.points[last], label="last dot", ink="highlight"),
            Points(x, y, "S", label="subject", ink=1),
        ],
        DENSITY_EXTENT,
        1 + np.log10(relative) / _DECADES_SHADED,
        "log density",
    )


def studied_arena(stream: Stream, probe: int) -> Arena:
    last = stream.probes.last[probe]
    recent = max(last - _RECENT_DOTS, 0)
    x, y = stream.points[:recent].T
    layers = [
        Points(x, y, fine=True, label="earlier", ink="muted"),
        Points(*stream.points[recent:last].T, label=f"{_RECENT_DOTS} before"),
        Points(*stream.points[last], label="last dot", ink="highlight"),
    ]
    return Arena("Studied so far", layers, DENSITY_EXTENT)


def probe_sentence(result: ContextResult | None, subject: Subject, probe: int, probes: int) -> str:
    if not probes:
        return f"Subject {subject.subject} has no prediction probes."
    place = f"Probe {probe + 1:,} of {probes:,}."
    if result is None or subject not in result.fits:
        return place
    table = result.probes
    rows = table[(table["study"] == subject.study) & (table["subject"] == subject.subject)]
    observed, predicted = map(
        number, rows[["observed", "predicted"]].iloc[min(probe, len(rows) - 1)]
    )
    return f"{place} Radii from the last dot: subject {observed}, model {predicted}."


def prediction_sentences(result: ContextResult) -> list[str]:
    table, (r, n) = result.prediction, result.correlation.iloc[0]
    if table.empty:
        return ["No prediction probe has a response."]

    def distances(column: str) -> str:
        return listing((number(value) for value in table[column]), _MOST_HORIZONS)

    unit = "trials" if table["horizon"].max() > 1 else "trial"
    ahead = f"{listing(table['horizon'], _MOST_HORIZONS)} {unit}"
    means = (
        f"Predicting {ahead} ahead, subjects answered {distances('observed')} radii from the last "
        f"dot, and the model {distances('predicted')}."
    )
    if math.isnan(r):
        return [means, "The probes are too few or too alike for a single-trial correlation."]
    probes = count(int(n), "probe")
    return [means, f"Within horizons, single distances correlated at r = {number(r)} ({probes})."]


def _by_horizon(table: pd.DataFrame) -> Chart:
    horizons = table["horizon"]
    layers = [
        layer
        for column, label, ink in (("observed", "subjects", 1), ("predicted", "model", 0))
        for layer in (
            Line(horizons, table[column], label=label, ink=ink),
            Points(horizons, table[column], ink=ink),
        )
    ]
    ticks = horizons.tolist() if len(table) <= _MOST_HORIZONS else None
    x = Axis("horizon (trials)", ticks=ticks)
    return Chart("Distance from the last dot", x, Axis("arena radii"), layers)


def _scatter(result: ContextResult) -> Chart:
    probes, means, r = result.probes, result.prediction, result.correlation["r"][0]
    shown = probes.dropna(subset="observed").iloc[:: math.ceil(len(probes) / _MOST_POINTS)]
    ends = [0, min(shown["observed"].max(), shown["predicted"].max())]
    few = len(means) <= _MOST_HORIZONS
    groups = [rows for _, rows in shown.groupby("horizon")] if few else [shown]
    clouds = [
        Points(rows["observed"], rows["predicted"], fine=True, ink=ink)
        for ink, rows in enumerate(groups)
    ]
    clouds += [
        Points(row["observed"], row["predicted"], label=f"mean at {row['horizon']}", ink=ink)
        for ink, row in enumerate(means.to_dict("records") if few else ())
    ]
    return Chart(
        f"Single probes, r = {number(r)}",
        Axis("subject's distance (radii)"),
        Axis("model's distance"),
        [Line(ends, ends, dashed=True, ink="muted"), *clouds],
    )


def prediction_section(result: ContextResult, arenas: Sequence[Arena] = ()) -> Section:
    columns = {
        "horizon": Column("horizon", "d"),
        "observed": Column("subjects", ".3f"),
        "predicted": Column("model", ".3f"),
        "n": Column("probes", ",d"),
    }
    tables = [
        Table("prediction", "Mean distance from the last dot", result.prediction, columns),
        Table("correlation", "Single-trial correlation", result.correlation),
        Table("probes", "Each probe", result.probes),
    ]
    charts = []
    if len(result.prediction):
        charts = [_by_horizon(result.prediction), _scatter(result)]
    details = [
        f"The arenas show where the model expects some probes of subject {result.shown.subject}. "
        "--show and --show-probes choose others."
    ]
    summary = [" ".join(prediction_sentences(result))]
    return Section("Prediction", summary, [*charts, *arenas], tables, details if arenas else [])
