"""The report and pages of a multilevel fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wmtui.engine.multilevel.analysis import Findings, MultilevelFit
from wmtui.engine.multilevel.diagnostics import CHAINS
from wmtui.engine.multilevel.nuts import ACCEPTANCE, DIVERGED, LOG_POSTERIOR, STEPS
from wmtui.engine.trials import Subject
from wmtui.tui.analyses.modelling.wording import similarity_note
from wmtui.tui.analyses.multilevel import figures, findings, methods, tables
from wmtui.tui.document.report import Report, Sampled, Section
from wmtui.tui.document.wording import column_listing, count

TITLE = "Multilevel model"
_FEW_PANELS = 3


def multilevel_report(fit: MultilevelFit) -> Report:
    found, choices = fit.findings, [fit.multilevel.choice]
    assert found
    choices += [each.multilevel.choice for each in found.validated]
    doubts = [] if found.sampling.passes else [findings.convergence(found.sampling)]
    doubts += [findings.misfit(fit, found)] if found.checks.misfits else []
    shrinkage = Section(
        "Simple effects and shrinkage",
        ["Each subject's shrunken estimates are in the table `subjects`, in CSV or JSON."],
        list(figures.shrinkage_charts(fit)),
        [tables.subjects(fit), tables.differences(fit, are_simple=True)],
        appendix=True,
    )
    return Report(
        TITLE,
        [_effects_section(fit), predictions_section(fit), chains_section(fit), shrinkage],
        notes=[*doubts, *methods.cautions(fit), *similarity_note(dict.fromkeys(choices))],
        citations=[*(choice.model.citation for choice in choices), *methods.CITATIONS],
        methods=methods.methods(fit, found),
        results=findings.results(fit, found),
        answer=_effects_section(fit).summary,
        draws=_draws(fit, found),
        first_table="coefficients",
    )


def _effects_section(fit: MultilevelFit) -> Section:
    found, multilevel = fit.findings, fit.multilevel
    summary = list(findings.headlines(fit, found)) if found else [findings.status(fit)]
    if not summary:
        summary = [
            f"{count(multilevel.people, 'subject')}, {multilevel.choice.name} model, with no "
            "effects to test."
        ]
    charts, trends = list(figures.mean_charts(fit)), list(figures.trend_charts(fit))
    return Section(
        TITLE,
        summary,
        trends,
        [*([tables.effects(found)] if found else []), *tables.means(fit), tables.differences(fit)],
        panels=charts,
    )


def effects_page(fit: MultilevelFit) -> Section:
    section = _effects_section(fit)
    section = replace(section, tables=[*section.tables, tables.differences(fit, are_simple=True)])
    if len(section.panels) > _FEW_PANELS:
        # A small screen then gives each quantity a sheet of its own.
        first = len(section.panels) // len(fit.multilevel.reported)
        others = [*section.panels[first:], *section.figures]
        section = replace(section, panels=section.panels[:first], figures=others)
    if fit.ignored:
        hint = f"Not in the model: {column_listing(fit.ignored, 4)}. Press s to add any."
        section = replace(section, summary=[*section.summary, hint])
    if not (section.panels or section.figures):
        section = replace(section, figures=list(figures.shrinkage_charts(fit)))
    if found := fit.findings:
        return replace(section, details=[findings.results(fit, found), methods.methods(fit, found)])
    return section


def subject_page(fit: MultilevelFit, subject: Subject) -> Section:
    rows, names = fit.estimates.subjects, [each.name for each in fit.multilevel.reported]
    rows = rows[
        (rows["subject"] == subject.subject)
        & (rows["study"] == subject.study)
        & rows["parameter"].isin(names)
    ]
    summary = f"Subject {subject.subject}: own fits, and the estimates that draw on everyone."
    if rows.empty:
        return Section("Shrunken", [f"Subject {subject.subject} has no trials in the model."])
    return Section(
        "Shrunken",
        [summary if fit.findings else findings.status(fit)],
        list(figures.shrinkage_charts(fit, subject)),
        [tables.subjects(fit, rows)],
        panels=list(figures.subject_charts(fit, rows)),
    )


def predictions_section(fit: MultilevelFit) -> Section:
    title = "Posterior predictive checks"
    if not (found := fit.findings):
        return Section(
            title, [findings.status(fit), "The checks follow too."], tables=tables.means(fit)
        )
    return Section(
        title,
        [findings.misfit(fit, found), *findings.comparison(found.validated)],
        tables=[tables.predictions(fit, found), tables.loo(found)],
        panels=list(figures.prediction_charts(fit, found)),
    )


def chains_section(fit: MultilevelFit) -> Section:
    found = fit.findings
    return Section(
        "Coefficients and chains",
        [findings.convergence(found.sampling) if found else findings.status(fit)],
        tables=[tables.coefficients(fit), *tables.specification(fit)],
        panels=list(figures.trace_charts(fit, found)) if found else (),
    )


def _draws(fit: MultilevelFit, found: Findings) -> dict[str, dict[str, Sampled]]:
    """A variable for each kind of coefficient, labelled as in their table."""
    multilevel, rows, posterior = fit.multilevel, fit.estimates.coefficients, {}
    population = found.draws.population.reshape(CHAINS, -1, len(rows))
    for kind, own in rows.groupby("kind", sort=False):
        labels: dict[str, Sequence[str]] = {
            f"{kind}_term": (own["parameter"] + ": " + own["term"]).tolist()
        }
        posterior[str(kind)] = Sampled(population[..., own.index], labels)
    if multilevel.varying:
        people = multilevel.grouped(multilevel.person)[0].frame[list(multilevel.person)]
        labels = {"subject": [":".join(row) for row in people.to_numpy()], **posterior["sd"].labels}
        posterior["subject_effect"] = Sampled(
            np.stack(np.split(found.draws.subjects, CHAINS)), labels
        )
    statistics = found.statistics.reshape(CHAINS, -1, found.statistics.shape[1])
    names = {
        "lp": LOG_POSTERIOR,
        "acceptance_rate": ACCEPTANCE,
        "n_steps": STEPS,
        "diverging": DIVERGED,
    }
    return {
        "posterior": posterior,
        "sample_stats": {n: Sampled(statistics[..., at]) for n, at in names.items()},
    }
