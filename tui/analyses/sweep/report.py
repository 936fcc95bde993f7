"""The fit to recall over a grid of parameters."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from wmtui.engine.contexts.settings import SweepSettings
from wmtui.engine.contexts.sweep import SweepResult
from wmtui.engine.trials import LocationTrials
from wmtui.tui.analyses.contexts import model
from wmtui.tui.analyses.contexts.recall import NO_DIRECTION, SCORE_COLUMNS, score_words
from wmtui.tui.analyses.sweep import fitted
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Axis, Band, Chart, Layer, Line, Points, Segments

TITLE = "Sweep: recall over α, ρ and σ"
_MOST_CHARTS = 12
_FIRST_BASELINE_INK = 3


def values_words(values: Sequence[float]) -> str:
    return listing(f"{value:,g}" for value in sorted(values))


def curves(
    groups: Mapping[str, pd.DataFrame], x: str, baselines: Sequence[Layer], first_ink: int = 0
) -> list[Layer]:
    """Mean cosines against a parameter, with their intervals across runs, over the baselines."""
    lines: list[Layer] = []
    marks: list[Layer] = []
    for ink, (label, cells) in enumerate(groups.items(), first_ink):
        at = cells[x]
        lines.append(Line(at, cells["cosine"], label=label, ink=ink))
        marks.append(Segments(at, cells["runs_low"], at, cells["runs_high"], ink=ink))
        marks.append(Points(at, cells["cosine"], ink=ink))
    return [*lines, *baselines, *marks]


def baseline_lines(baselines: pd.DataFrame, at: pd.Series, inks_taken: int) -> list[Layer]:
    first_ink = max(inks_taken, _FIRST_BASELINE_INK)
    ends = [at.min() / 1.5, at.max() * 1.5]
    names = baselines["model"].str.removeprefix("mean-")
    return [
        Line(ends, [cosine] * 2, dashed=True, label=name, ink=ink)
        for ink, (name, cosine) in enumerate(
            zip(names, baselines["cosine"], strict=True), first_ink
        )
    ]


def _subjects_band(cells: pd.DataFrame, ink: int) -> Band:
    low, high = cells["t_low"], cells["t_high"]
    return Band(cells["alpha"], low, high, label="95% across subjects", ink=ink)


def baselines_table(name: str, result: SweepResult) -> Table:
    columns = {"model": Column("baseline"), "sigma": Column("σ", "g")}
    columns |= {key: each for key, each in SCORE_COLUMNS.items() if key in result.baselines}
    return Table(name, "Baselines", result.baselines, columns)


def _charts(result: SweepResult, best: pd.Series) -> list[Chart]:
    """Those of the best σ and particle count come first."""
    cells, charts = result.cells, []
    x = fitted.log_axis("α, eagerness for new clusters", cells["alpha"])
    groups = list(cells.groupby(["sigma", "particles"]))
    groups.sort(key=lambda group: group[0] != (best["sigma"], best["particles"]))
    for (sigma, particles), rows in groups[:_MOST_CHARTS]:
        by_rho = {f"ρ {rho:g}": own for rho, own in rows.groupby("rho")}
        baselines = result.baselines[result.baselines["sigma"] == sigma]
        lines = baseline_lines(baselines, rows["alpha"], len(by_rho))
        layers = curves(by_rho, "alpha", lines)
        budget = f", {particles:,} particles" if cells["particles"].nunique() > 1 else ""
        title = f"σ = {sigma:g}{budget}: 95% across runs"
        charts.append(Chart(title, x, Axis("cosine"), layers))
        if len(charts) == 1 and result.subjects > 1:
            label = f"ρ {best['rho']:g}"
            own, ink = by_rho[label], list(by_rho).index(label)
            layers = [_subjects_band(own, ink), *curves({label: own}, "alpha", lines, ink)]
            title = f"σ = {sigma:g}, ρ = {best['rho']:g}: across subjects"
            charts.append(Chart(title, x, Axis("cosine"), layers))
    return charts


def _sentences(result: SweepResult, best: pd.Series) -> list[str]:
    cells = result.cells
    budget = f" with {best['particles']:,.0f} particles" if cells["particles"].nunique() > 1 else ""
    baselines = result.baselines[result.baselines["sigma"] == best["sigma"]]
    inside = baselines["cosine"].between(best["t_low"], best["t_high"])
    names = listing(baselines["model"][inside].map(model.MODEL_NAMES)) or "no baseline"
    sentences = [
        f"In a sweep of {count(len(cells), 'setting')}, the best cosine was {score_words(best)}, "
        f"at α = {best['alpha']:g}, ρ = {best['rho']:g} and σ = {best['sigma']:g}{budget}."
    ]
    if not math.isnan(best["subjects_low"]):
        sentences.append(f"That interval includes {names}.")
    if len(cells) > 1:
        sentences.append(f"The worst was {number(cells['cosine'].min(), '.3f')}.")
    return sentences


def _choice_note(cells: pd.DataFrame, best: pd.Series) -> str:
    note = "The best setting is picked on the data that score it, which flatters its cosine."
    close = int((cells["runs_high"] >= best["runs_low"]).sum()) - 1
    if close <= 0:
        return note
    return f"{note} Its interval across runs overlaps that of {count(close, 'other setting')}."


def sweep_section(result: SweepResult, caveats: Sequence[str] = ()) -> Section:
    cells = result.cells
    columns = {"alpha": Column("α", "g"), "rho": Column("ρ", "g"), "sigma": Column("σ", "g")}
    if cells["particles"].nunique() > 1:
        columns["particles"] = Column("particles", ",d")
    columns |= SCORE_COLUMNS | {
        "gain": fitted.GAIN_COLUMN,
        "log_evidence": Column("log evidence", ".1f"),
    }
    title = f"Mean cosine with behaviour over {count(result.runs, 'run')}, and its 95% intervals"
    tables = [Table("sweep", title, cells, columns), baselines_table("baselines", result)]
    if cells["cosine"].isna().all():
        return Section(TITLE, [NO_DIRECTION], tables=tables)
    best = cells.iloc[cells["cosine"].argmax()]
    details = [_choice_note(cells, best)] if len(cells) > 1 else []
    summary = [" ".join(_sentences(result, best))]
    return Section(TITLE, summary, _charts(result, best), tables, [*details, *caveats])


def sweep_report(result: SweepResult, trials: LocationTrials, settings: SweepSettings) -> Report:
    section = sweep_section(result)
    details = (
        f"{values_words(settings.particles)} particles, at every combination of α = "
        f"{values_words(settings.alpha)}; ρ = {values_words(settings.rho)}; and σ = "
        f"{values_words(settings.sigma)}"
    )
    methods = (
        f"{model.model_sentences(trials, settings)} The sweep ran {model.runs_words(settings)}, "
        f"with {details}."
    )
    results = " ".join([*section.summary, *section.details])
    caveats = model.caveats(trials, settings)
    report = Report(TITLE, [section], caveats, model.citations(settings), methods, results)
    return fitted.with_fit(report, result)
