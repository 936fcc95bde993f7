"""The tables of a multilevel fit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.multilevel.analysis import Findings, MultilevelFit
from wmtui.engine.multilevel.loo import UNRELIABLE, total
from wmtui.engine.multilevel.predictive import MEAN_ABS_ERROR
from wmtui.tui.analyses.modelling.wording import key_columns, spec, titled
from wmtui.tui.analyses.multilevel import wording
from wmtui.tui.analyses.multilevel.findings import rival_name, statistic_names
from wmtui.tui.analyses.multilevel.methods import prior_rows
from wmtui.tui.document.report import Column, Table
from wmtui.tui.document.wording import UNDEFINED, interval, number

_PARAMETER = {"parameter": Column("parameter")}


def _ends(format: str, centre: str = "median") -> dict[str, Column]:
    return {name: Column(name, format) for name in (centre, "low", "high")}


def coefficients(fit: MultilevelFit) -> Table:
    columns = {name: Column(name) for name in ("kind", "parameter", "term")} | _ends(".2f", "mean")
    columns |= {
        "ess": Column("ESS", ",.0f"),
        "r_hat": Column("R-hat", ".3f"),
        "sd": Column("SD", ".2f"),
    }
    if fit.multilevel.covariates:
        columns["per_unit"] = Column("per unit", ".3g")
    title = "Coefficients on the link scale, with 95% intervals"
    return Table("coefficients", title, fit.estimates.coefficients, columns)


def effects(findings: Findings) -> Table:
    frame = findings.effects.drop(columns="variables")
    columns = _PARAMETER | {"term": Column("term"), "bf10": Column("BF10", wording.ratio)}
    columns |= _ends(".2f", "mean") | {
        "bf10_half": Column("prior ÷2", wording.ratio),
        "bf10_double": Column("prior ×2", wording.ratio),
    }
    return Table(
        "effects",
        "Terms: Bayes factors, and coefficients on the link scale",
        frame,
        columns if len(frame) else {},
    )


def means(fit: MultilevelFit) -> list[Table]:
    """Every quantity in long form for programs, and the main ones side by side for people."""
    long, factors = fit.estimates.means, wording.shown_factors(fit.multilevel)
    wide = long[long["parameter"] == long["parameter"].iloc[0]][factors]
    columns = key_columns(wide, factors)
    for quantity in fit.multilevel.reported:
        own, format = long[long["parameter"] == quantity.name], spec(quantity)
        wide[quantity.name] = [
            UNDEFINED
            if np.isnan(median)
            else f"{number(median, format)} {interval(low, high, format)}"
            for median, low, high in own[["median", "low", "high"]].to_numpy()
        ]
        columns[quantity.name] = Column(titled(quantity))
    title = "Population means, with 95% intervals"
    return [Table("means", title, long), Table("main_means", title, wide, columns)]


def differences(fit: MultilevelFit, are_simple: bool = False) -> Table:
    """Main effects and interactions, or else the simple effects."""
    rows = [
        (
            each.parameter,
            ":".join(name for name, _, _ in each.between),
            wording.subtraction(each, fit.multilevel),
            wording.at(each.at),
            *each[3:],
        )
        for each in fit.estimates.differences
        if bool(each.at) == are_simple
    ]
    frame = pd.DataFrame(
        rows,
        columns=["parameter", "term", "difference", "at", "median", "low", "high", "p_positive"],
    )
    columns = _PARAMETER | {"difference": Column("difference")}
    if are_simple:
        columns["at"] = Column("in")
    columns |= _ends(".3f") | {"p_positive": Column("P(>0)", ".3f")}
    name, title = (
        ("simple_effects", "Simple effects")
        if are_simple
        else ("differences", "Differences between means")
    )
    return Table(name, f"{title}, with 95% intervals", frame, columns if rows else {})


def subjects(fit: MultilevelFit, rows: pd.DataFrame | None = None) -> Table:
    """People see only one subject's `rows`."""
    table = Table("subjects", "Shrunken estimates, with 95% intervals", fit.estimates.subjects)
    if rows is None:
        return table
    factors = wording.shown_factors(fit.multilevel)
    columns = _PARAMETER | key_columns(rows[factors], factors) | _ends(".3f")
    return replace(table, frame=rows, columns=columns | {"own": Column("own fit", ".3f")})


def predictions(fit: MultilevelFit, findings: Findings) -> Table:
    multilevel, checks, frames = fit.multilevel, findings.checks, []
    cells = multilevel.grouped(multilevel.factors)[0].frame[list(multilevel.factors)]
    for index, name in statistic_names(checks, multilevel.period).items():
        is_angle = index == MEAN_ABS_ERROR and not checks.set_sizes
        unit = multilevel.period / (2 * np.pi) if is_angle else 1
        observed, predicted, sd = (unit * own[:, index] for own in checks[:3])
        frames.append(
            cells.assign(
                statistic=name,
                observed=observed,
                predicted=predicted,
                z=(observed - predicted) / sd,
            )
        )
    factors = wording.shown_factors(multilevel)
    columns = {"statistic": Column("statistic")} | key_columns(cells[factors], factors)
    columns |= {name: Column(name, ".3f") for name in ("observed", "predicted")}
    return Table(
        "predictions",
        "Observed and predicted responses",
        pd.concat(frames, ignore_index=True),
        columns | {"z": Column("z", ".1f")},
    )


def loo(findings: Findings) -> Table:
    rows = [
        (
            rival_name(findings.validated, index),
            *total(own.elpd),
            *total(own.elpd - findings.validated[0].loo.elpd),
            own.optimism.sum(),
            (own.pareto_k > UNRELIABLE).sum(),
            sampling.passes,
        )
        for index, (_, sampling, own) in enumerate(findings.validated)
    ]
    columns = {
        "model": Column("model"),
        "elpd": Column("ELPD", ",.1f"),
        "se": Column("SE", ".1f"),
        "difference": Column("difference", ".1f"),
        "difference_se": Column("SE", ".1f"),
        "p_loo": Column("p_loo", ".1f"),
        "unreliable_trials": Column(f"k > {UNRELIABLE}"),
        "converged": Column("converged"),
    }
    return Table(
        "loo",
        "Leave-one-out cross-validation (PSIS)",
        pd.DataFrame(rows, columns=[*columns]),
        columns,
    )


def specification(fit: MultilevelFit) -> list[Table]:
    multilevel = fit.multilevel
    formulas = [
        (wording.link_scale(multilevel, each.parameter), each.text) for each in multilevel.formulas
    ]
    parts = {
        "formulas": pd.DataFrame(formulas, columns=["scale", "formula"]),
        "priors": pd.DataFrame(prior_rows(multilevel), columns=["parameter", "role", "prior"]),
    }
    return [
        Table(name, name.title(), frame, {own: Column(own) for own in frame.columns})
        for name, frame in parts.items()
    ]
