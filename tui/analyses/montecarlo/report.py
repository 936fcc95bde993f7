"""The report and page of the Monte Carlo simulation."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wmtui.engine.capacity.equality import FEWEST_SUBJECTS
from wmtui.engine.capacity.montecarlo import LOG_P_EDGES, R_EDGES, MonteCarloResult, Summary, Tally
from wmtui.engine.capacity.scenarios import PAPER, MonteCarloSettings, Scenario
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.capacity.paper import BAYS_2018, paper_table
from wmtui.tui.analyses.capacity.prose import SIGNIFICANT
from wmtui.tui.analyses.capacity.simulated import R_AXIS, log_axis, simulated_chart
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, listing, number
from wmtui.tui.plots.figures import Chart
from wmtui.tui.running.declaration import Outcome

MonteCarloOutcome = Outcome[MonteCarloSettings, MonteCarloResult]

_IN_THE_PAPER = {
    "slots": ("0.79", "0.18", "0.025", "0.205", "0.009"),
    "hybrid": ("0.77", "0.098", "0.038", "0.357", "0.014"),
}
_COLUMNS = {
    "study": Column("study"),
    "mean_r": Column("mean r", ".3f"),
    "mean_p": Column("mean p", ".3f"),
    "p_low_r": Column("low r", ".3f"),
    "p_low_p": Column("low p", ".3f"),
    "p_both": Column("both", ".3f"),
    "p_rejected": Column("p < 0.05", ".3f"),
    "observed_r": Column("obs. r", ".2f"),
    "observed_p": Column("obs. p", "p"),
}
_DESIGNS = {
    "study": Column("study"),
    "subjects": Column("n", ",d"),
    "set_sizes": Column("set sizes"),
    "trials": Column("trials a cell"),
    "k_mean": Column("K", ".2f"),
    "k_spread": Column("SD", ".2f"),
    "sd1_mean": Column("SD1 (°)", ".1f"),
    "sd1_spread": Column("SD", ".1f"),
    "correlation": Column("their r", ".2f"),
}
_KEY = (
    '"Low r" and "low p" are the shares of simulated experiments with a correlation, or a p of the '
    'F test, at most the observed one. "p < 0.05" is the share in which that test rejects equality '
    "although the simulated model is true."
)


def monte_carlo_report(outcome: MonteCarloOutcome) -> Report:
    tallies = list(outcome.result.tallies.values())
    title = f"Monte Carlo: {_subject(outcome)} under the {outcome.settings.variant} model"
    if not tallies:
        section = Section(title, [_nothing_to_simulate()], tables=_tables(outcome))
        return Report(title, [section], list(_notes(outcome)))
    charts = [chart for tally in tallies for chart in _charts(outcome, tally)]
    finding = _finding(outcome, tallies[0]) if len(tallies) == 1 else _overview(outcome)
    tables = [*_tables(outcome), _designs_table(tallies)]
    figures, panels = (charts, []) if len(tallies) == 1 else ([], charts)
    return Report(
        title,
        [Section(title, [finding], figures, tables, [_KEY], panels)],
        notes=list(_notes(outcome)),
        citations=[BAYS_2018],
        methods=_methods(outcome),
        results=finding,
    )


def monte_carlo_page(outcome: MonteCarloOutcome, subject: Subject) -> Section:
    tallies = outcome.result.tallies
    if not tallies:
        return Section("Monte Carlo", [_nothing_to_simulate()])
    tally = tallies.get(subject.study) or next(iter(tallies.values()))
    tables = [*_tables(outcome), _designs_table([tally])]
    summary, details = [_finding(outcome, tally)], [_KEY, *_notes(outcome)]
    return Section("Monte Carlo", summary, _charts(outcome, tally), tables, details)


def _nothing_to_simulate() -> str:
    return (
        f"No study has {FEWEST_SUBJECTS} subjects with both capacity estimates, so there is no "
        "population to simulate. --design paper simulates the paper's experiment, or one you set."
    )


def _from_data(outcome: MonteCarloOutcome) -> bool:
    return outcome.dataset is not None and outcome.settings.design == "data"


def _name(outcome: MonteCarloOutcome, scenario: Scenario) -> str:
    if _from_data(outcome):
        return scenario.name + (" as amended" if scenario.amended else "")
    return "a custom design" if scenario.amended else "the paper's design"


def _subject(outcome: MonteCarloOutcome) -> str:
    names = [_name(outcome, tally.scenario) for tally in outcome.result.tallies.values()]
    return names[0] if len(names) == 1 else "each study"


def _overview(outcome: MonteCarloOutcome) -> str:
    """Of several studies, whose own figures are in the table."""
    summaries = {study: tally.summary for study, tally in outcome.result.tallies.items()}
    tested = [summary for summary in summaries.values() if not math.isnan(summary.mean_r)]
    if not tested:
        return "No simulation gave a test, for want of subjects whose K_SD differ."
    low = [study for study, summary in summaries.items() if summary.p_low_r <= SIGNIFICANT]
    return (
        f"In {count(outcome.result.repetitions, 'simulation')} of each study under the "
        f"{outcome.settings.variant} model, mean r was "
        f"{_span([summary.mean_r for summary in tested], '.2f')} and the F test rejected equality "
        f"in {_span([summary.p_rejected for summary in tested], '.0%')}. The observed r was in the "
        f"lowest {SIGNIFICANT:.0%} of the simulated for {listing(low) or 'no study'}."
    )


def _span(values: ArrayLike, spec: str) -> str:
    return " to ".join(dict.fromkeys(number(end(values), spec) for end in (np.min, np.max)))


def _finding(outcome: MonteCarloOutcome, tally: Tally) -> str:
    scenario, summary = tally.scenario, tally.summary
    name, variant = _name(outcome, scenario), outcome.settings.variant
    if not outcome.result.repetitions:
        return f"Simulating {name} under the {variant} model."
    if not tally.tested:
        return f"No simulation of {name} gave a test, for want of subjects whose K_SD differ."
    sentences = [
        f"In {count(tally.tested, 'simulation')} of {name} under the {variant} model, mean r was "
        f"{number(summary.mean_r)} and the F test rejected equality in {summary.p_rejected:.0%}."
    ]
    if not math.isnan(summary.p_both):
        sentences.append(
            f"They gave r ≤ {number(scenario.observed_r)} in {_share(summary.p_low_r)}, "
            f"p ≤ {scenario.observed_p:.3g} in {_share(summary.p_low_p)}, and both in "
            f"{_share(summary.p_both)}."
        )
    return " ".join(sentences)


def _share(share: float) -> str:
    return "none" if not share else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def _designs_table(tallies: list[Tally]) -> Table:
    rows = []
    for tally in tallies:
        design, population = tally.scenario.design, tally.scenario.population
        rows.append(
            {
                "study": tally.scenario.name,
                "subjects": len(design),
                "set_sizes": " ".join(map(str, np.unique(design.set_sizes))),
                "trials": _span(design.trials[design.present], "d"),
                **population._asdict(),
            }
        )
    return Table(
        "designs",
        "Simulated design and population",
        pd.DataFrame(rows, columns=list(_DESIGNS)),
        _DESIGNS,
    )


def _charts(outcome: MonteCarloOutcome, tally: Tally) -> list[Chart]:
    name, (r, p) = tally.scenario.name, tally.scenario.observed
    done = outcome.result.repetitions / outcome.settings.repetitions
    p_axis = log_axis("p of the F test", int(LOG_P_EDGES[0]), 0)
    log_p = float(np.log10(np.maximum(p, 1e-300)))
    return [
        simulated_chart(f"r: {name}", R_AXIS, R_EDGES, tally.r_counts, r, "observed", done),
        simulated_chart(f"p: {name}", p_axis, LOG_P_EDGES, tally.p_counts, log_p, "observed", done),
    ]


def _tables(outcome: MonteCarloOutcome) -> list[Table]:
    settings, tallies = outcome.settings, outcome.result.tallies
    rows = [
        (study, settings.variant, *tally.summary, *tally.scenario.observed, tally.tested)
        for study, tally in tallies.items()
    ]
    names = ["study", "variant", *Summary._fields, "observed_r", "observed_p", "repetitions"]
    title = f"Tests simulated under the {settings.variant} model"
    tables = [Table("summary", title, pd.DataFrame(rows, columns=names), _COLUMNS)]
    if _repeats_the_paper(outcome):
        figures = ["Mean r", "Mean p", "Share with r ≤ 0.19", "Share with p ≤ 0.0148", "Both"]
        ours = [number(value, ".3f") for value in tallies[PAPER].summary]
        compared = list(zip(figures, _IN_THE_PAPER[settings.variant], ours, strict=False))
        table = paper_table("paper_simulation", compared)
        tables.append(replace(table, frame=table.frame.assign(variant=settings.variant)))
    return tables


def _repeats_the_paper(outcome: MonteCarloOutcome) -> bool:
    settings = outcome.settings
    same_model = settings.variant == "slots" or settings.shape == MonteCarloSettings().shape
    same_observed = settings.observed_r is None and settings.observed_p is None
    same_design = PAPER in outcome.result.tallies and not _from_data(outcome)
    return same_design and same_model and same_observed


def _notes(outcome: MonteCarloOutcome) -> Iterator[str]:
    result, settings = outcome.result, outcome.settings
    if result.skipped:
        yield (
            f"Not simulated, for want of {FEWEST_SUBJECTS} subjects with both estimates: "
            f"{listing(result.skipped)}."
        )
    for study, tally in result.tallies.items():
        if lost := result.repetitions - tally.tested:
            yield f"{study}: the test was undefined in {count(lost, 'simulation')}, not counted."
        if math.isnan(sum(tally.scenario.observed)):
            yield f"{study}: the real data give no test, so there is nothing to compare with."
    if any(tally.scenario.amended for tally in result.tallies.values()) and None in (
        settings.observed_r,
        settings.observed_p,
    ):
        yield (
            "The observed r and p come from another design than the one simulated. "
            "--observed-r and --observed-p set others."
        )
    if _repeats_the_paper(outcome):
        yield "The paper does not state its Monte Carlo's set sizes, on which the results depend."


def _methods(outcome: MonteCarloOutcome) -> str:
    """Each sentence stands alone, since a report of several runs gives each once."""
    settings, (first, *_) = outcome.settings, outcome.result.tallies.values()
    sentences = [
        "Monte Carlo simulations (Bays, 2018) drew each subject's K and SD1 from a bivariate "
        "normal restricted to K ≥ 1 and SD1 ≥ 2°, and their trials from a slots model with Pm = "
        "min(1, K/N) and SD = SD1·sqrt(min(N, K)).",
        f"We simulated {count(outcome.result.repetitions, 'experiment')} a design, and analysed "
        "them as real ones.",
    ]
    if _from_data(outcome):
        sentences.append(
            "Each study was simulated with its own design, and a population estimated from its "
            "subjects with K as the mean of K_Pm and K_SD"
            f"{', except as amended' if first.scenario.amended else ''}."
        )
        sentences.append(
            "That population includes the estimates' noise, so its simulations are a reference "
            "for r and not a test of the model."
        )
    else:
        design, people = first.scenario.design, first.scenario.population
        sentences.append(
            f"{_subject(outcome).capitalize()} had {len(design):,} subjects, "
            f"{design.trials.max():,} trials at each of set sizes {listing(design.set_sizes[0])}, "
            f"K = {people.k_mean:g} (SD {people.k_spread:g}) and SD1 = {people.sd1_mean:g}° "
            f"(SD {people.sd1_spread:g}°), correlated at {people.correlation:g}."
        )
    if settings.variant == "hybrid":
        sentences.append(
            "In the hybrid model each trial's κ was multiplied by a gamma variate of shape "
            f"{settings.shape:g} and mean 1."
        )
    return " ".join(sentences)
