"""The settings that fit recall by likelihood, and how they do on held-out subjects."""

from dataclasses import replace
from typing import Any

import pandas as pd

from wmtui.engine.contexts.held_out import SettingsFit
from wmtui.engine.contexts.streams import has_responses
from wmtui.engine.contexts.sweep import SweepResult
from wmtui.tui.analyses.contexts import accounts
from wmtui.tui.document.report import Column, Report, Section, Table, subject_columns
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Axis, Chart, Layer, Line, Points, Rule
from wmtui.tui.running.declaration import View

TITLE = "Settings fitted by likelihood"
_METHODS = (
    "We chose the setting at which the filter added most log-likelihood to a radial bias. To "
    "validate that choice, each subject in turn was scored, with weights of their own, at the "
    "setting chosen on all the others. Since those settings differ, the t test was then of the "
    "weight times the root mean square length of the pull."
)
GAIN_COLUMN = Column("gain", ".1f")
_COLUMNS = {
    "alpha": Column("α", "g"),
    "rho": Column("ρ", "g"),
    "sigma": Column("σ", "g"),
    "particles": Column("particles", ",d"),
}
_READING = (
    "A gain is the log-likelihood that the filter adds to a radial bias, summed over subjects. "
    "Each curve has the best gain at each value of one setting. The nearer the held-out gain is "
    "to the top, the less the choice owes to chance. A setting can also gain by mimicking recency.",
    "Weights at different σ do not compare, so the held-out test is of the pull: the weight times "
    "the root mean square length of the filter's pull, in arena radii. Monte Carlo error can "
    "change the choice among close settings and so the test, most of all with few particles. Raise "
    "--runs before reporting them.",
)


def log_axis(label: str, values: pd.Series) -> Axis:
    ticks = sorted(set(values))
    return Axis(label, ticks=ticks, tick_labels=[f"{tick:g}" for tick in ticks], log=True)


def _varied(cells: pd.DataFrame) -> list[str]:
    return [name for name in _COLUMNS if cells[name].nunique() > 1]


def _sentences(fit: SettingsFit, varied: list[str], brief: bool) -> list[str]:
    gain = number(fit.best["gain"], ".1f")
    if not varied:
        return [f"At this one setting, the filter added {gain} in log-likelihood to a radial bias."]
    best = listing(
        count(int(fit.best[name]), "particle")
        if name == "particles"
        else f"{_COLUMNS[name].heading} = {fit.best[name]:g}"
        for name in varied
    )
    found = f"The filter added most log-likelihood to a radial bias, {gain}, with {best}."
    if fit.held_out.empty:
        return [found, "That is in-sample: holding a subject out takes at least two."]
    held_out = number(fit.tests["gain"].iloc[0], ".1f")
    sentences = [found, f"With each subject held out of that choice it added {held_out}."]
    if varied == ["particles"]:
        return [*sentences, "α, ρ and σ were fixed, and not held out."]
    verdict = accounts.verdict(fit.tests, fit.n, brief=brief)
    sentences.append(f"In those held-out subjects, {verdict[0].lower()}{verdict[1:]}")
    if not brief and (chosen := len(fit.held_out.drop_duplicates(varied))) > 1:
        sentences.append(
            f"The choice fell on {chosen} different settings, depending on who was held out, so "
            "the fit is loose and Monte Carlo error can change that test."
        )
    return sentences


def _profile(cells: pd.DataFrame, name: str, fit: SettingsFit) -> Chart:
    best, label = cells.groupby(name)["gain"].max(), _COLUMNS[name].heading
    at = best.index.to_series()
    x = Axis(label, ticks=at.tolist()) if name == "rho" else log_axis(label, at)
    held_out = Rule(y=fit.tests["gain"].iloc[0], label="held out", ink=1)
    layers: list[Layer] = [Line(at, best, label="in-sample"), Points(at, best)]
    return Chart(f"Gain by {label}", x, Axis("gain"), [*layers, held_out] if fit.n > 1 else layers)


def fitted_section(result: SweepResult, prefix: str = "", *, brief: bool = False) -> Section:
    """`prefix` tells one analysis's tables from another's."""
    if (fit := result.fit) is None:
        return Section(TITLE, [accounts.NEEDS])
    varied = _varied(result.cells)
    tables = [Table(f"{prefix}fitted", "", fit.best.to_frame().T.astype({"particles": int}))]
    if not fit.held_out.empty:
        columns = subject_columns(fit.held_out["study"]) | {name: _COLUMNS[name] for name in varied}
        title = "Each subject at the setting best for the others, and what the filter adds"
        tables += [
            Table(f"{prefix}held_out", title, fit.held_out, columns | accounts.ADDED_COLUMNS),
            accounts.tests_table(f"{prefix}held_out_tests", "The held-out subjects", fit.tests),
        ]
    return Section(
        TITLE,
        [" ".join(_sentences(fit, varied, brief))],
        [_profile(result.cells, name, fit) for name in varied],
        tables,
        [*accounts.unscored_notes(result.subjects, fit.n), *_READING],
    )


def with_fit(report: Report, result: SweepResult, prefix: str = "") -> Report:
    """A report on the cosines, with the likelihood after them."""
    section, fit = fitted_section(result, prefix), result.fit
    methods = [report.methods]
    if fit:
        methods += [accounts.LIKELIHOOD_METHODS, *([] if fit.held_out.empty else [_METHODS])]
    return replace(
        report,
        sections=[*report.sections, section],
        notes=[*report.notes, *accounts.unscored_notes(result.subjects, fit.n if fit else 0)],
        methods=" ".join(methods),
        results=f"{report.results} {section.summary[0]}",
    )


def fitted_view(title: str) -> View[Any, SweepResult]:
    return View(
        "Sweeps",
        title,
        "Which settings fit recall best by likelihood, and does that hold for subjects who had no "
        "say in the choice? Each subject in turn is scored at the setting that is best for all "
        "the others. The dashed line is the sum of those scores. To fit the particles together "
        "with α, ρ and σ, give the sweep several numbers of them.",
        page=lambda outcome, _: fitted_section(outcome.result, brief=True),
        applies=lambda dataset: has_responses(dataset.locations),
    )
