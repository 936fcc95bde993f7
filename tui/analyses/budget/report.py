"""The fit to recall against the number of particles."""

from collections.abc import Sequence

import pandas as pd

from wmtui.engine.contexts.settings import BudgetSettings
from wmtui.engine.contexts.sweep import SweepResult
from wmtui.engine.trials import LocationTrials
from wmtui.tui.analyses.contexts import model
from wmtui.tui.analyses.contexts.recall import NO_DIRECTION, SCORE_COLUMNS
from wmtui.tui.analyses.sweep import fitted
from wmtui.tui.analyses.sweep import report as sweep
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Axis, Chart, Line, Points

TITLE = "Particle budget"


def _sentences(cells: pd.DataFrame) -> list[str]:
    if cells["cosine"].isna().all():
        return [NO_DIRECTION]
    first, last = cells.iloc[0], cells.iloc[-1]

    def words(row: pd.Series) -> str:
        return f"{number(row['cosine'], '.3f')} with {count(int(row['particles']), 'particle')}"

    if len(cells) == 1:
        return [f"The mean cosine with behaviour was {words(first)}."]
    sentences = [
        f"The cosine with behaviour went from {words(first)} to {words(last)}, and the log "
        f"evidence for the dots from {first['log_evidence']:.1f} to {last['log_evidence']:.1f}."
    ]
    if 0 < (peak := int(cells["cosine"].argmax())) < len(cells) - 1:
        sentences.append(f"The highest cosine was {words(cells.iloc[peak])}.")
    if cells["runs_low"].isna().all():
        return sentences
    kinds = {
        "worse": cells["runs_high"] < last["runs_low"],
        "better": cells["runs_low"] > last["runs_high"],
    }
    clauses = [
        f"{kind} with {sweep.values_words(cells['particles'][rows].tolist())}"
        for kind, rows in kinds.items()
        if rows.any()
    ]
    verdict = listing(clauses) or "no different with fewer"
    most = count(int(last["particles"]), "particle")
    return [*sentences, f"Beyond Monte Carlo error, the fit was {verdict} than with {most}."]


def _charts(result: SweepResult) -> list[Chart]:
    cells = result.cells
    x = fitted.log_axis("particles", cells["particles"])
    baselines = sweep.baseline_lines(result.baselines, cells["particles"], 1)
    fit = sweep.curves({"filter": cells}, "particles", baselines)

    def chart(title: str, column: str, label: str) -> Chart:
        points = cells["particles"], cells[column]
        return Chart(title, x, Axis(label), [Line(*points), Points(*points)])

    return [
        Chart("Fit to behaviour: 95% across runs", x, Axis("cosine"), fit),
        chart("Fit to the dots", "log_evidence", "log evidence a subject"),
        chart("Clusters found", "n_clusters", "clusters a subject"),
    ]


def budget_section(result: SweepResult, caveats: Sequence[str] = ()) -> Section:
    columns = {
        "particles": Column("particles", ",d"),
        **SCORE_COLUMNS,
        "gain": fitted.GAIN_COLUMN,
        "n_clusters": Column("clusters", ".1f"),
        "log_evidence": Column("log evidence", ".1f"),
    }
    title = f"Mean cosine with behaviour over {count(result.runs, 'run')}, and its 95% intervals"
    tables = [
        Table("budget", title, result.cells, columns),
        sweep.baselines_table("budget_baselines", result),
    ]
    return Section(TITLE, [" ".join(_sentences(result.cells))], _charts(result), tables, caveats)


def budget_report(result: SweepResult, trials: LocationTrials, settings: BudgetSettings) -> Report:
    section, caveats = budget_section(result), model.caveats(trials, settings)
    details = (
        f"each of {sweep.values_words(settings.particles)} particles, at α = {settings.alpha:g}, "
        f"ρ = {settings.rho:g} and σ = {settings.sigma:g}"
    )
    methods = (
        f"{model.model_sentences(trials, settings)} To vary the budget, we ran "
        f"{model.runs_words(settings)}, with {details}."
    )
    citations = model.citations(settings)
    report = Report(TITLE, [section], caveats, citations, methods, section.summary[0])
    return fitted.with_fit(report, result, "budget_")
