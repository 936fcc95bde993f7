"""Where the compared models fit and where they miss: curves, residuals and non-target errors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wmtui.datasets.dataset import Dataset
from wmtui.engine.fitting.distances import SwapsByDistance
from wmtui.engine.fitting.distributions import by_set_size
from wmtui.engine.fitting.non_targets import (
    NEAR_DEGREES,
    NonTargetErrors,
    subject_non_target_errors,
)
from wmtui.engine.inference.comparison import Comparison, Entrant
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import ChangeTrials, CircularTrials, ModelledTrials, Subject
from wmtui.tui.analyses.modelling.distances import distance_section
from wmtui.tui.analyses.modelling.distributions import (
    averaging_note,
    binned,
    binned_line,
    curve,
    density_chart,
    mean_panels,
    mean_titles,
    residual_panels,
    shared_period,
)
from wmtui.tui.analyses.modelling.rates import MEAN_RATES, fitted_rates
from wmtui.tui.analyses.modelling.wording import CRITERIA
from wmtui.tui.document.histograms import Curve, error_axis, error_panels
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import interval, listing, number
from wmtui.tui.plots.figures import Chart

# Percent of trials. Most subjects stay within these, and so share their axes.
_RESIDUAL_REACH, _NON_TARGET_CEILING = 8.0, 5.0


def group_sections(comparison: Comparison, trials: ModelledTrials) -> list[Section]:
    pair = _pair(comparison.ranked, 0)
    if isinstance(trials, ChangeTrials):
        return [
            Section(
                "Rates",
                [f"For {_named(each.name for each in pair)}. {MEAN_RATES}"],
                panels=fitted_rates(trials, [each.fits for each in pair]),
            )
        ]
    leaders = {entrant.name: entrant.distributions for entrant in pair}
    note = averaging_note(trials, comparison.ranked[0].distributions)
    sections = [
        Section("Curves", [f"For {listing(leaders)}. {note}"], panels=mean_panels(trials, leaders)),
        Section("Residuals", panels=_mean_residuals(pair, trials)),
    ]
    if everyone := comparison.non_targets:
        panels = _mean_non_target_panels(comparison, everyone, shared_period(trials)[0])
        summary = [_clustering(everyone, shared_period(trials)[0])]
        sections.append(Section("Non-target errors", summary, panels=panels))
    if models := _by_distance(comparison, 0):
        sections.append(distance_section(models, trials.common_period))
    return sections


def curves_section(
    comparison: Comparison, dataset: Dataset, subject: Subject, challenger: int
) -> Section:
    scores, pair = comparison.scores_of(subject), _pair(comparison.ranked, challenger)
    if scores.empty:
        return Section("Curves", ["This subject has too few trials to compare models on."])
    name = CRITERIA[comparison.criterion]
    columns = {
        "model": Column("model"),
        "delta": Column(f"Δ{name}", ".1f"),
        "log_likelihood": Column("log L", ".1f"),
        "aic": Column("AIC", ".1f"),
        "bic": Column("BIC", ".1f"),
        "n_parameters": Column("parameters"),
    }
    summary = f"By {name}, {scores['model'].iloc[0]} fits this subject best"
    if len(scores) > 1:
        summary += f", {scores['delta'].iloc[1]:.1f} ahead of {scores['model'].iloc[1]}"
    return Section(
        "Curves",
        [f"{summary}. Curves: {_named(each.name for each in pair)}."],
        panels=_subject_panels(pair, dataset.modelled, subject),
        tables=[Table("subjects", "This subject's ranking", scores, columns)],
    )


def _subject_panels(
    pair: Sequence[Entrant], trials: ModelledTrials, subject: Subject
) -> list[Chart]:
    if isinstance(trials, ChangeTrials):
        return fitted_rates(trials, [each.fits for each in pair], subject)
    fitted = _subject_densities(pair, trials, subject)

    def curves(set_size: int) -> list[Curve]:
        return [
            curve(name, own[set_size][1], ink, dashed=ink > 1)
            for ink, (name, own) in enumerate(fitted.items(), 1)
            if set_size in own
        ]

    return error_panels(trials, subject, curves)


def residuals_section(
    comparison: Comparison, dataset: Dataset, subject: Subject, challenger: int
) -> Section:
    trials, pair = dataset.circular, _pair(comparison.ranked, challenger)
    fitted, period = _subject_densities(pair, trials, subject), trials.periods[subject.study]
    residuals = {
        name: np.array([observed - predicted for observed, predicted in own.values()])
        for name, own in fitted.items()
    }
    # The smallest panels have no ticks, so the title gives the scale.
    titles = [f"N = {set_size} (±{{reach}}%)" for set_size in next(iter(fitted.values()))]
    own = residual_panels(titles, residuals, error_axis(period), period, _RESIDUAL_REACH)
    summary = f"Observed less fitted, for this subject and on average, under {_named(fitted)}."
    return Section("Residuals", [summary], _mean_residuals(pair, trials), panels=own)


def non_target_section(comparison: Comparison, dataset: Dataset, subject: Subject) -> Section:
    trials, everyone = dataset.circular, comparison.non_targets
    if everyone is None:
        return Section("Non-target errors", ["These subjects have no non-targets in the data."])
    summary = _clustering(everyone, shared_period(trials)[0])
    means, panels = _mean_non_target_panels(comparison, everyone, shared_period(trials)[0]), []
    if subject in trials.subject_rows and (own := subject_non_target_errors(trials, subject)):
        summary += f" This subject: {own.near[0, 0]:.1%} against {own.near[0, 1]:.1%}."
        panels = _non_target_panels(own, trials.periods[subject.study], "")
    return Section("Non-target errors", [summary], means, panels=panels)


def distances_section(
    comparison: Comparison, dataset: Dataset, subject: Subject, challenger: int
) -> Section:
    if models := _by_distance(comparison, challenger):
        return distance_section(models, dataset.circular.common_period)
    return Section("Distance", ["These subjects have no non-targets in the data."])


def _by_distance(comparison: Comparison, challenger: int) -> dict[str, SwapsByDistance]:
    """The first challengers are those whose swaps depend on distance."""
    best, *others = comparison.ranked
    others.sort(key=lambda entrant: not entrant.fits.model.needs.distances)
    pair = _pair([best, *others], challenger)
    return {entrant.name: entrant.by_distance for entrant in pair if entrant.by_distance}


def _pair(ranked: list[Entrant], challenger: int) -> list[Entrant]:
    """The group's best model and one other, since a small panel has no room for more."""
    best, *others = ranked
    return [best, others[challenger % len(others)]] if others else [best]


def _named(pair: Iterable[str]) -> str:
    best, *challenger = pair
    return listing([f"{best} (the group's best)", *challenger])


def _subject_densities(
    pair: Sequence[Entrant], trials: CircularTrials, subject: Subject
) -> dict[str, dict[int, Floats]]:
    """At the set sizes that both models have: a per-cell model lacks any with too few trials."""
    found = {entrant.name: by_set_size(trials, entrant.fits, subject) for entrant in pair}
    common = sorted(set.intersection(*map(set, found.values())))
    return {name: {size: own[size] for size in common} for name, own in found.items()}


def _mean_residuals(pair: Sequence[Entrant], trials: CircularTrials) -> list[Chart]:
    leaders = {entrant.name: entrant.distributions for entrant in pair}
    period, label = shared_period(trials)
    titles = mean_titles(pair[0].distributions)
    residuals = {name: own.observed - own.fitted for name, own in leaders.items()}
    return residual_panels(titles, residuals, error_axis(period, label), period, 1.0)


def _mean_non_target_panels(
    comparison: Comparison, everyone: NonTargetErrors, period: int
) -> list[Chart]:
    """With the best model's prediction, once there is one."""
    panels = dict(
        zip(everyone.set_sizes, _non_target_panels(everyone, period, "Mean, "), strict=True)
    )
    if predicted := comparison.predicted_non_targets:
        for size, density in zip(predicted.set_sizes, predicted.observed, strict=True):
            line = binned_line(comparison.ranked[0].name, density, period, ink=2)
            panels[size] = replace(panels[size], layers=[*panels[size].layers, line])
    return list(panels.values())


def _non_target_panels(errors: NonTargetErrors, period: int, prefix: str) -> list[Chart]:
    ceiling = max(_NON_TARGET_CEILING, 1.05 * max(binned(row).max() for row in errors.observed))
    x = error_axis(period, "from non-target")
    return [
        density_chart(
            f"{prefix}N = {size}", x, period, seen, [binned_line("chance", chance, period)], ceiling
        )
        for size, seen, chance in zip(errors.set_sizes, errors.observed, errors.chance, strict=True)
    ]


def _clustering(errors: NonTargetErrors, period: int) -> str:
    (observed, chance), (excess, low, high) = errors.mean_near, errors.excess
    shares = (
        f"{observed:.1%} of non-target errors lie within ±{NEAR_DEGREES * period / 360:g}°, "
        f"against {chance:.1%} by chance"
    )
    if len(errors.near) < 2:
        return f"{shares}."
    verdict = "evidence of swaps" if low > 0 else "no clear evidence of swaps"
    size = f"{number(100 * excess, '.1f')} points, 95% CI {interval(100 * low, 100 * high, '.1f')}"
    return f"{shares} (excess {size}): {verdict}."
