"""The report and pages of the hierarchical model."""

from collections.abc import Iterable

import pandas as pd

from wmtui.engine.capacity.hierarchical.model import PARAMETERS
from wmtui.engine.capacity.hierarchical.posterior import HierarchicalSettings, Posterior
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.capacity.paper import (
    BAYS_2018,
    has_paper_studies,
    paper_caveat,
    paper_table,
)
from wmtui.tui.analyses.hierarchical import prose
from wmtui.tui.analyses.hierarchical.figures import (
    PAPER_RHO,
    posterior_charts,
    shrinkage_charts,
)
from wmtui.tui.document.citations import VEHTARI_2021
from wmtui.tui.document.report import Column, Report, Sampled, Section, Table, subject_columns
from wmtui.tui.document.traces import trace_chart
from wmtui.tui.document.wording import UNDEFINED, interval
from wmtui.tui.running.declaration import Outcome

HierarchicalOutcome = Outcome[HierarchicalSettings, Posterior]

TITLE = "Hierarchical model"
_PAPER_ESTIMATE = f"{PAPER_RHO} {interval(-0.33, 0.61)}"
_DIFFERENCE = (
    "Why the correlations differ is not known. The paper's code computes every K_Pm with the first "
    "subject's set sizes; here each subject has their own."
)
_MEANINGS = {
    "mu_sd": "mean K_SD",
    "mu_pm": "mean K_Pm",
    "sigma_sd": "SD of K_SD",
    "sigma_pm": "SD of K_Pm",
    "mu_guess": "mean K_guess",
    "mu_plateau": "mean K_plateau",
    "sigma_guess": "SD of K_guess",
    "sigma_plateau": "SD of K_plateau",
    "rho": "correlation",
    "sd1_mean": "mean SD1 (°)",
    "sd1_sd": "SD of SD1 (°)",
    "noise_sd": "noise in SD (°)",
    "noise_pm": "noise in K_Pm",
}


def hierarchical_report(outcome: HierarchicalOutcome) -> Report:
    posterior = outcome.result
    findings = [
        *prose.from_trials(posterior),
        prose.correlation(posterior),
        *prose.population(posterior),
    ]
    verdict = [] if posterior.failing else [prose.convergence(posterior)]
    shrinkage = Section(
        "Each subject's shrinkage in the hierarchical model",
        figures=shrinkage_charts(posterior),
        tables=[_shrinkage_table(posterior)],
        appendix=True,
    )
    return Report(
        TITLE,
        [_section(outcome, [" ".join(findings), *verdict]), shrinkage],
        notes=[*(findings if posterior.failing else []), *prose.cautions(posterior)],
        citations=[BAYS_2018, VEHTARI_2021],
        methods=prose.methods(posterior),
        results=" ".join([*findings, *verdict]),
        answer=list(prose.from_trials(posterior)),
        draws={"posterior": {name: Sampled(posterior.of(name)) for name in PARAMETERS}},
    )


def posterior_page(outcome: HierarchicalOutcome, subject: Subject) -> Section:
    posterior = outcome.result
    summary = prose.correlation(posterior) if outcome.finished else prose.so_far(posterior)
    summary = " ".join([*prose.from_trials(posterior), summary])
    if has_paper_studies(outcome.data):
        summary += f" The paper, on eight studies: {_PAPER_ESTIMATE}."
    return _section(outcome, [summary], *prose.cautions(posterior))


def traces_page(outcome: HierarchicalOutcome, subject: Subject) -> Section:
    posterior = outcome.result
    summary = prose.convergence(posterior) if outcome.finished else prose.so_far(posterior)
    shown = [*PARAMETERS[:5], "noise_pm"]
    if outcome.finished:
        shown = list(dict.fromkeys([*posterior.failing, *shown]))
    r_hats = posterior.summary["r_hat"]
    charts = [trace_chart(n, posterior.of(n), posterior.thinning, r_hats[n]) for n in shown]
    return Section("Traces", [summary], charts)


def shrinkage_page(outcome: HierarchicalOutcome, subject: Subject) -> Section:
    posterior = outcome.result
    if not outcome.finished:
        summary = prose.so_far(posterior)
    elif posterior.failing:
        summary = prose.convergence(posterior)
    elif subject in posterior.subjects:
        row = posterior.shrinkage.iloc[posterior.subjects.index(subject)]
        moves = (
            f"{name} from {row[key]:.2f} to {row[f'{key}_mean']:.2f} (SD {row[f'{key}_sd']:.2f})"
            for name, key in (("K_SD", "k_sd"), ("K_Pm", "k_pm"))
        )
        summary = f"Subject {subject.subject}: the model moves {' and '.join(moves)}."
    else:
        summary = f"Subject {subject.subject} is not in the model, which needs both estimates."
    charts = shrinkage_charts(posterior, subject)
    return Section("Shrinkage", [summary], charts, [_shrinkage_table(posterior)])


def _section(outcome: HierarchicalOutcome, summary: list[str], *cautions: str) -> Section:
    posterior, with_paper = outcome.result, has_paper_studies(outcome.data)
    title, found = "Posterior, in items or full-circle degrees", posterior.from_trials
    tables = [_posterior_table("posterior", title, posterior.summary, posterior.failing)]
    if found:
        title, failing = "Posterior from the trials", () if found.passes else found.summary.index
        tables.append(_posterior_table("posterior_from_trials", title, found.summary, failing))
    details = list(cautions)
    if with_paper and outcome.finished:
        here = "no conclusion" if posterior.failing else prose.estimate(posterior, "rho")
        rows = [("Correlation, with its 95% HDI", _PAPER_ESTIMATE, here)]
        if found and found.passes:
            rows.append(("The same, from the trials", UNDEFINED, prose.estimate(found, "rho")))
        tables.append(paper_table("paper_hierarchical", rows))
        details += [paper_caveat(outcome.data), _DIFFERENCE]
    return Section(TITLE, summary, posterior_charts(posterior, with_paper), tables, details)


def _posterior_table(name: str, title: str, summary: pd.DataFrame, failing: Iterable[str]) -> Table:
    frame = summary.reset_index()
    frame["converged"] = ~frame["parameter"].isin(list(failing))
    frame["meaning"] = frame["parameter"].map(_MEANINGS)
    columns = {
        "parameter": Column("parameter"),
        "mean": Column("mean", ".2f"),
        "sd": Column("SD", ".2f"),
        "hdi_low": Column("HDI from", ".2f"),
        "hdi_high": Column("to", ".2f"),
        "ess": Column("ESS", ",.0f"),
        "r_hat": Column("R-hat", ".3f"),
        "meaning": Column("meaning"),
    }
    return Table(name, title, frame, columns)


def _shrinkage_table(posterior: Posterior) -> Table:
    columns = subject_columns(posterior.estimates.design.studies)
    for name in ("K_SD", "K_Pm"):
        columns[name.lower()] = Column(name, ".2f")
        columns[f"{name.lower()}_mean"] = Column("posterior", ".2f")
        columns[f"{name.lower()}_sd"] = Column("SD", ".2f")
    return Table("shrinkage", "Own estimates and posterior means", posterior.shrinkage, columns)
