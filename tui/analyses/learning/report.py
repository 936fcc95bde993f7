"""What a filter learns of ρ, α and the clusters' scale."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.engine.contexts.learning import LearningResult, learner_for
from wmtui.engine.contexts.model import ALPHA_GRID, SPREAD_GRID
from wmtui.engine.contexts.settings import LearningSettings
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import LocationTrials, Subject
from wmtui.tui.analyses.contexts import model
from wmtui.tui.analyses.contexts.recall import SCORE_COLUMNS
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, interval, number
from wmtui.tui.plots.figures import Axis, Chart, Line

TITLE = "Learning: ρ, α and the clusters' scale"
_AXES = {
    "Stickiness": Axis("ρ", (0, 1)),
    "New clusters": Axis("α", ALPHA_GRID[:2], log=True),
    "Cluster size": Axis("SD (radii)", SPREAD_GRID[:2], log=True),
}
_MOST_VERTICES = 500


def _charts(result: LearningResult, subject: Subject | None) -> list[Chart]:
    def line(values: Floats, label: str, ink: int) -> Line:
        shown = np.unique(np.linspace(0, len(values) - 1, _MOST_VERTICES).astype(np.int64))
        return Line(
            shown + 1, values[shown], dashed=ink == 0 and own is not None, label=label, ink=ink
        )

    own = result.estimates.get(subject) if subject else None
    charts = []
    for index, (title, axis) in enumerate(_AXES.items()):
        layers = [line(result.average[index], "mean" if own is not None else "", 0)]
        if subject and own is not None:
            layers.append(line(own[index], f"subject {subject.subject}", 1))
        charts.append(Chart(title, Axis("trial"), axis, layers))
    return charts


def _sentences(result: LearningResult) -> list[str]:
    rho, alpha, spread = result.final
    sentences = [
        f"By the last trial the learning filter had reached ρ = {rho:.2f}, α = {alpha:.3g} and "
        f"a cluster SD of {spread:.3f} radii, on average."
    ]
    cosine, evidence = (row for _, row in result.differences.iterrows())
    changes = f"the log evidence by {_change(evidence, '+.1f')}"
    if cosine["n"]:
        changes += f" and the cosine with behaviour by {_change(cosine, '+.3f')}"
    return [*sentences, f"Against the fixed filter, learning changed {changes}."]


def _edge_notes(result: LearningResult) -> list[str]:
    """Near an end of its grid, the end and not the data may be what limits an estimate."""
    grids = {"alpha": ("α", ALPHA_GRID, 3.0), "spread": ("the cluster SD", SPREAD_GRID, 1.3)}
    notes = []
    for column, (name, (low, high, _), margin) in grids.items():
        if near := int((~result.subjects[column].between(low * margin, high / margin)).sum()):
            notes.append(
                f"For {count(near, 'subject')}, {name} is near an end of the range tried "
                f"({low:g} to {high:g}), so read it as a bound."
            )
    return notes


def _change(row: pd.Series, spec: str) -> str:
    limits = "" if math.isnan(row["low"]) else f" {interval(row['low'], row['high'], spec)}"
    return number(row["difference"], spec) + limits


def _tables(result: LearningResult) -> list[Table]:
    subjects, scored = result.subjects, bool(result.filters["n"].any())
    columns = {"study": Column("study")} if subjects["study"].nunique() > 1 else {}
    columns |= {
        "subject": Column("subject"),
        "rho": Column("ρ", ".2f"),
        "alpha": Column("α", ".2f"),
        "spread": Column("cluster SD", ".3f"),
        "n_clusters": Column("clusters", ".1f"),
        "log_evidence": Column("log evidence", ".1f"),
        "log_evidence_fixed": Column("if fixed", ".1f"),
    }
    filters = {"filter": Column("filter"), "log_evidence": Column("log evidence", ".1f")}
    if scored:
        columns |= {"cosine": Column("cosine", ".3f"), "cosine_fixed": Column("if fixed", ".3f")}
        filters |= SCORE_COLUMNS
    return [
        Table("learning", "Each subject's estimates after the last trial", subjects, columns),
        Table("filters", "The learning and the fixed filter", result.filters, filters),
        Table("learning_differences", "Learning less fixed", result.differences),
    ]


def learning_section(
    result: LearningResult, subject: Subject | None = None, caveats: Sequence[str] = ()
) -> Section:
    details = [
        "The estimates describe the dots, which are all that the filter sees, and not the "
        "subjects. Brackets are 95% t intervals across subjects.",
        *_edge_notes(result),
        *caveats,
    ]
    summary = [" ".join(_sentences(result))]
    return Section(TITLE, summary, (), _tables(result), details, _charts(result, subject))


def learning_report(
    result: LearningResult, trials: LocationTrials, settings: LearningSettings
) -> Report:
    section, edges = learning_section(result), _edge_notes(result)
    estimates = Table("estimates", "Estimates after each trial", result.by_trial())
    section = replace(section, tables=[*section.tables, estimates])
    low, high, values = ALPHA_GRID
    details = (
        f"{count(settings.particles, 'particle')} and σ = {settings.sigma:g}, learning ρ from a "
        f"uniform prior and α among {values} values from {low:g} to {high:g}"
    )
    prior = model.prior_words(learner_for(settings, trials.studies[0]).clusters)
    methods = (
        f"{model.model_sentences(trials, settings)} To learn the parameters instead, we ran "
        f"{model.runs_words(settings)}, with {details}. The prior on its clusters had {prior}. We "
        f"compared it with the filter fixed at α = {settings.alpha:g} and ρ = {settings.rho:g}."
    )
    caveats, citations = model.caveats(trials, settings), model.citations(settings)
    results = " ".join([*section.summary, *edges])
    return Report(TITLE, [section], caveats, citations, methods, results)
