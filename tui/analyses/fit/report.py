"""The report and the pages of `fit`."""

import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.fitting.distributions import Cell, cells_of, fitted_cells
from wmtui.engine.fitting.rules import CLOSE, NARROW_KAPPA
from wmtui.engine.fitting.summary import FittedModel
from wmtui.engine.fitting.table import Fits
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import ChangeTrials, CircularTrials, ModelledTrials, Subject
from wmtui.tui.analyses.fit.parameters import (
    MOST_SERIES,
    parameter_charts,
    parameter_sentences,
    series_labels,
)
from wmtui.tui.analyses.modelling import wording
from wmtui.tui.analyses.modelling.distances import distance_section
from wmtui.tui.analyses.modelling.distributions import averaging_note, curve, mean_panels
from wmtui.tui.analyses.modelling.rates import MEAN_RATES, fitted_rates
from wmtui.tui.document.histograms import Curve, error_chart, study_ceiling
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import column_listing, count, level_phrase, number
from wmtui.tui.plots.figures import Chart

_MOST_PANELS = 32


def fit_report(result: FittedModel, dataset: Dataset) -> Report:
    fits, trials = result.fits, dataset.modelled
    flags = wording.flag_notes(fits.doubt_counts())
    similarity = wording.similarity_note([fits.choice])
    if isinstance(trials, ChangeTrials):
        panels, details = fitted_rates(trials, [fits]), [MEAN_RATES]
    else:
        assert result.distributions is not None
        panels = mean_panels(trials, {fits.model.name: result.distributions})
        details = [averaging_note(trials, result.distributions), _units(fits)]
    fitted = Section(
        f"The {fits.model.name} model",
        [_overview(fits)],
        panels=panels,
        tables=[*_fits_tables(fits), *_probabilities_table(result)],
        details=details,
    )
    sections = [fitted, parameters_section(result)]
    if result.by_distance:
        sections.append(
            distance_section({fits.model.name: result.by_distance}, trials.common_period)
        )
    return Report(
        f"The {fits.model.name} model fitted to {dataset.name}",
        sections,
        notes=[*wording.pooling_note(trials, fits.by), *similarity, *flags],
        citations=[fits.model.citation],
        methods=_methods(fits),
        results=_results(result),
        answer=() if fits.conditions else sections[1].summary,
    )


def subject_section(result: FittedModel, dataset: Dataset, subject: Subject) -> Section:
    fits, trials = result.fits, dataset.modelled
    title = f"The {fits.model.name} model{wording.additions_to(fits)}"
    if not (rows := fits.subject_rows.get(subject)):
        return Section(title, ["This subject has not been fitted yet."])
    frame = fits.frame.iloc[rows.start : rows.stop]
    columns = _columns(fits, frame.drop(columns="subject")) | {"flags": Column("flags")}
    pooled = [name for name in wording.to_fit_by(trials, trials.conditions) if name not in fits.by]
    hint = f" Press s to fit by {column_listing(pooled, most=4)}." if pooled and not fits.by else ""
    charts = _subject_panels(trials, fits, subject)
    return Section(
        title,
        [
            f"{title}: log-likelihood {number(frame['log_likelihood'].sum(), ',.1f')} for "
            f"{count(frame['n'].sum(), 'trial')}, with "
            f"{count(frame['n_parameters'].sum(), 'parameter')}.{hint}"
        ],
        figures=charts if fits.choice.task else (),
        panels=() if fits.choice.task else charts,
        tables=[Table("fits", "Estimates", frame, columns)],
        details=[
            *wording.flag_notes(fits.doubt_counts(slice(rows.start, rows.stop))),
            *wording.similarity_note([fits.choice]),
        ],
    )


def _subject_panels(trials: ModelledTrials, fits: Fits, subject: Subject) -> list[Chart]:
    if isinstance(trials, ChangeTrials):
        return fitted_rates(trials, [fits], subject)
    values = {
        (cell.set_size, cell.levels): fits.solutions.values[row]
        for cell, row in fitted_cells(trials, fits, subject)
    }
    return [
        _fitted_panel(trials, fits, subject, cell, values.get((cell.set_size, cell.levels)))
        for cell in cells_of(trials, subject, fits.model.needs, fits.by)[:_MOST_PANELS]
    ]


def _fitted_panel(
    trials: CircularTrials, fits: Fits, subject: Subject, cell: Cell, values: Floats | None
) -> Chart:
    model = fits.model
    curves = [] if values is None else [curve(model.name, model.mean_density(values, cell.design))]
    return cell_chart(trials, fits, subject, cell, curves)


def cell_chart(
    trials: CircularTrials, fits: Fits, subject: Subject, cell: Cell, curves: list[Curve]
) -> Chart:
    ceiling = study_ceiling(trials, subject.study)
    title = ", ".join([f"N = {cell.set_size}", *map(level_phrase, fits.conditions, cell.levels)])
    return error_chart(title, cell.errors, trials.periods[subject.study], curves, ceiling)


def parameters_section(result: FittedModel) -> Section:
    fits, means = result.fits, result.means
    columns = wording.key_columns(means, fits.conditions) | {
        "parameter": Column("parameter"),
        "mean": Column("mean", ".3f"),
        "mean_low": Column("95% low", ".3f"),
        "mean_high": Column("95% high", ".3f"),
        "median": Column("median", ".3f"),
        "n_subjects": Column("subjects"),
    }
    series = series_labels(fits, means).nunique()
    subjects = count(len(fits.subject_rows), "subject")
    summary = [f"The {fits.model.name} model's parameters, averaged over {subjects}."]
    summary += parameter_sentences(result, with_intervals=False) if series <= 2 else ()
    return Section(
        "Parameters",
        [" ".join(summary)],
        parameter_charts(result),
        [Table("parameters", "Means over subjects", means, columns)],
    )


def _fits_tables(fits: Fits) -> list[Table]:
    """The flags have a table of their own, since they would push the estimates off the page."""
    flagged, columns = fits.flagged, _columns(fits, fits.frame)
    marked = fits.frame.assign(flagged=flagged)
    if not flagged.any():
        return [Table("fits", "Fits", marked, columns)]
    reasons = wording.key_columns(fits.frame, fits.conditions) | {"flags": Column("flags")}
    return [
        Table("fits", "Fits", marked, columns | {"flagged": Column("flag")}),
        Table("flagged", "Flagged fits", fits.frame[flagged], reasons),
    ]


def _columns(fits: Fits, frame: pd.DataFrame) -> dict[str, Column]:
    columns = wording.key_columns(frame, fits.conditions) | {"n": Column("trials")}
    leading = fits.model.leading
    headline = [fits.model.quantities[name] for name in fits.model.headline]
    shared = [fits.model.parameters[index] for index in fits.model.shared]
    shared = [parameter for parameter in shared if parameter.is_nuisance]
    for quantity in leading if fits.has_intervals else (*headline, *shared):
        spec = wording.spec(quantity)
        columns[quantity.name] = Column(wording.heading(quantity), spec)
        for end in ("low", "high") if fits.has_intervals else ():
            columns[f"{quantity.name}_{end}"] = Column(end, spec)
    return columns | {"log_likelihood": Column("log L", ".2f")}


def _probabilities_table(result: FittedModel) -> list[Table]:
    frame = result.probabilities
    return [] if frame is None else [Table("probabilities", "Trial probabilities", frame)]


def _overview(fits: Fits) -> str:
    flagged = int(fits.flagged.sum())
    return (
        f"The {fits.model.name} model{wording.additions_to(fits)} was fitted to each "
        f"{wording.split_by(fits)}: {count(len(fits.n), 'fit')} to {count(fits.n.sum(), 'trial')} "
        f"from {count(len(fits.subject_rows), 'subject')}, {flagged or 'none'} flagged."
    )


def _units(fits: Fits) -> str:
    ends = " Low and high are the ends of 95% profile-likelihood intervals."
    return (
        "Estimates in degrees are degrees of the stimulus. All others, and log-likelihoods per "
        "radian, are on the full circle, with orientations doubled."
        + (ends if fits.has_intervals else "")
    )


def _methods(fits: Fits) -> str:
    model = fits.model
    sentences = [
        f"{'Answers' if fits.choice.task else 'Errors'} were modelled as {model.description} "
        f"({model.source}).",
        f"The model was fitted{wording.additions_to(fits)} to each {wording.split_by(fits)} by "
        "maximum likelihood, from many starting values.",
    ]
    for parameter in (
        each for each in model.parameters if each.flattest_peak and not each.is_fixed
    ):
        sentences.append(
            f"A maximum with a very narrow peak ({parameter.label} above "
            f"{NARROW_KAPPA:.0f}) was accepted only if it beat the best broader one by more than "
            f"{CLOSE:g} log-likelihood units."
        )
    sentences += wording.flat_peak_rule(model)
    if fits.has_intervals:
        sentences.append("Each fit's 95% intervals came from its profile likelihood.")
    return " ".join(sentences)


def _results(result: FittedModel) -> str:
    fits = result.fits
    if not fits.model.leading:
        return f"Every parameter of the {fits.model.name} model was fixed."
    if not (sentences := list(parameter_sentences(result, with_intervals=True))):
        return f"The data were too few to estimate the {fits.model.name} model's parameters."
    subjects = len(fits.subject_rows)
    opening = f"The {fits.model.name} model was fitted to {count(subjects, 'subject')}"
    opening += " (brackets hold 95% confidence intervals)." if subjects > 1 else "."
    if (series := series_labels(fits, result.means).nunique()) > MOST_SERIES:
        sentences.append(f"The other {series - MOST_SERIES:,} groups are in the table of means.")
    if flagged := int(fits.flagged.sum()):
        sentences.append(f"Of {count(len(fits.n), 'fit')}, {flagged:,} carried a warning flag.")
    return " ".join([opening, *sentences])
