"""The figures of a multilevel fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.models.parameters import Quantity
from wmtui.engine.multilevel.analysis import Findings, MultilevelFit
from wmtui.engine.multilevel.diagnostics import CHAINS
from wmtui.engine.multilevel.predictive import BANDS
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.modelling.factor_plot import factor_charts
from wmtui.tui.analyses.modelling.phrases import opening
from wmtui.tui.analyses.modelling.wording import titled
from wmtui.tui.analyses.multilevel import wording
from wmtui.tui.document.traces import trace_chart
from wmtui.tui.plots.figures import Axis, Band, Chart, Layer, Line, Points, Segments

_TRACES = 4
_MANY = 300


def _of(frame: pd.DataFrame, quantity: Quantity) -> pd.DataFrame:
    return frame[frame["parameter"] == quantity.name]


def mean_charts(fit: MultilevelFit) -> Iterator[Chart]:
    if factors := wording.shown_factors(fit.multilevel):
        for quantity in fit.multilevel.reported:
            means = _of(fit.estimates.means, quantity).rename(columns={"median": "centre"})
            yield from factor_charts(
                means, factors, opening(titled(quantity)), Axis(titled(quantity))
            )


def trend_charts(fit: MultilevelFit) -> Iterator[Chart]:
    for covariate, trend in fit.estimates.trends.items():
        for quantity in fit.multilevel.reported:
            own = _of(trend, quantity)
            layers: list[Layer] = [
                Band(own["at"], own["low"], own["high"], label="95% interval"),
                Line(own["at"], own["median"], label="mean"),
            ]
            title = f"{opening(quantity.label)} by {covariate}"
            yield Chart(title, Axis(covariate), Axis(titled(quantity)), layers)


def _axis(rows: pd.DataFrame, quantity: Quantity) -> Axis:
    """For every subject. A wild own fit would flatten the rest, so it is left outside."""
    ends = [
        *np.nanquantile(rows[["low", "high", "own"]], [0.01, 0.99]),
        *rows["median"].agg(["min", "max"]),
    ]
    margin = 0.05 * (max(ends) - min(ends))
    return Axis(titled(quantity), (min(ends) - margin, max(ends) + margin))


def subject_charts(fit: MultilevelFit, subject_rows: pd.DataFrame) -> Iterator[Chart]:
    factors = wording.shown_factors(fit.multilevel)
    within = [name for name in factors if subject_rows[name].nunique() > 1]
    for quantity in fit.multilevel.reported if within else ():
        own = _of(subject_rows, quantity).sort_values(within, kind="stable")
        x, at = _axis(_of(fit.estimates.subjects, quantity), quantity), -np.arange(len(own))
        names = [" ".join(map(str, row)) for row in own[within].to_numpy()]
        layers: list[Layer] = [
            Segments(own["low"], at, own["high"], at),
            Points(own["median"], at, label="shrunken"),
            Points(np.clip(own["own"], *x.limits or ()), at, ink=1, label="own fit"),
        ]
        y = Axis(wording.crossed(within), (at[-1] - 0.5, 0.5), at.tolist(), names)
        yield Chart(opening(titled(quantity)), replace(x, label=""), y, layers)


def shrinkage_charts(fit: MultilevelFit, subject: Subject | None = None) -> Iterator[Chart]:
    for quantity in fit.multilevel.reported:
        rows = _of(fit.estimates.subjects, quantity)
        y, whose = _axis(rows, quantity), list(map(Subject, rows["study"], rows["subject"]))
        assert y.limits
        x, shrunken = np.clip(rows["own"].to_numpy(), *y.limits), rows["median"].to_numpy()
        layers: list[Layer] = [
            Line(y.limits, y.limits, dashed=True, ink="muted", label="no change"),
            Points(x, shrunken, None, len(rows) > _MANY, whose, scattered=True),
        ]
        if mine := [row for row, each in enumerate(whose) if each == subject]:
            layers.append(Points(x[mine], shrunken[mine], ink="highlight", label="this one"))
        axes = replace(y, label="own fit"), replace(y, label="shrunken")
        yield Chart(f"Shrinkage of {titled(quantity)}", *axes, layers)


def prediction_charts(fit: MultilevelFit, findings: Findings) -> Iterator[Chart]:
    half, checks = fit.multilevel.period / 2, findings.checks
    at, curves = (np.arange(BANDS) + 0.5) * half / BANDS, {"data": slice(BANDS)}
    x, label = Axis("|error| (°)", (0, half), (0, half / 2, half)), "% of trials"
    if sizes := checks.set_sizes:
        at, x, label = np.array(sizes), Axis("set size", ticks=sizes), "% “change”"
        curves = {"hits": slice(len(sizes)), "false alarms": slice(len(sizes), None)}
    observed, predicted, sd = (100 * own[:, : len(curves) * len(at)] for own in checks[:3])
    low, high = (predicted - 1.96 * sd).clip(0), predicted + 1.96 * sd
    y = Axis(label, (0, 1.05 * np.nanmax([observed, high])))
    for cell, name in enumerate(wording.conditions(fit.multilevel, is_brief=True)):
        layers: list[Layer] = []
        for index, (curve, own) in enumerate(curves.items()):
            layers += [
                Band(at, low[cell, own], high[cell, own], ink=1),
                Line(at, predicted[cell, own], ink=1, label="" if index else "model"),
                Points(at, observed[cell, own], "•×"[index], label=curve),
            ]
        yield Chart(name, x, y, layers)


def trace_charts(fit: MultilevelFit, findings: Findings) -> Iterator[Chart]:
    """Of the coefficients that were sampled worst."""
    draws, worst = (
        findings.draws.population,
        fit.estimates.coefficients.sort_values("ess", na_position="first"),
    )
    for index, kind, parameter, term, r_hat in worst[["kind", "parameter", "term", "r_hat"]][
        :_TRACES
    ].itertuples():
        title = f"{parameter} {term}" if kind == "effect" else f"{kind} of {parameter} {term}"
        yield trace_chart(
            title, draws[:, index].reshape(CHAINS, -1), findings.sampling.thinning, r_hat
        )
