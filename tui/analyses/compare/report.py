"""The report and the ranking of `compare`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.inference.comparison import Comparison
from wmtui.engine.inference.cross_validation import FOLDS
from wmtui.engine.inference.random_effects import DECISIVE
from wmtui.tui.analyses.compare import diagnostics
from wmtui.tui.analyses.compare.family import SHARES, family_methods, family_section, family_verdict
from wmtui.tui.analyses.modelling import wording
from wmtui.tui.analyses.modelling.wording import CRITERIA
from wmtui.tui.document.report import Column, Report, Section, Table
from wmtui.tui.document.wording import count, interval, listing, number
from wmtui.tui.plots.figures import Axis, Chart, Points, Rule, Segments

_SELECTION = (
    "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, K. J. (2009). Bayesian "
    "model selection for group studies. NeuroImage, 46, 1004–1017.",
    "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). Bayesian model selection "
    "for group studies – revisited. NeuroImage, 84, 971–985.",
)


def comparison_report(comparison: Comparison, dataset: Dataset) -> Report:
    ranking = ranking_section(comparison, dataset)
    frames = (entrant.fits.frame.assign(swaps=entrant.swaps) for entrant in comparison.entrants)
    fits = pd.concat(frames, ignore_index=True)
    for_scripts = [
        Table("subjects", "Each subject's scores", comparison.subjects),
        Table("differences", "Differences between pairs of models", comparison.differences),
        Table("fits", "Fits", fits.astype({"set_size": "Int64"}) if "set_size" in fits else fits),
    ]
    sections = [
        replace(ranking, tables=[*ranking.tables, *for_scripts], details=ranking.details[:1]),
        *diagnostics.group_sections(comparison, dataset.modelled),
    ]
    pooling = wording.pooling_note(dataset.modelled, comparison.entrants[0].fits.by)
    return Report(
        f"Models compared on {dataset.name}",
        sections,
        notes=[*pooling, *_caveats(comparison, dataset)],
        citations=[*(entrant.fits.model.citation for entrant in comparison.entrants), *_SELECTION],
        methods=_methods(comparison),
        results=" ".join(_verdict(comparison, in_full=True)),
        answer=ranking.summary[:1],
        first_table="comparison",
    )


def ranking_section(comparison: Comparison, dataset: Dataset) -> Section:
    done, planned = len(comparison.entrants), comparison.planned
    columns, name = _columns(comparison), CRITERIA[comparison.criterion]
    tables = [Table("comparison", f"Totals over subjects, by {name}", comparison.ranking, columns)]
    if comparison.entrants[0].scores["study"].nunique() > 1:
        columns = {} if comparison.is_family else {"study": Column("study"), **columns}
        tables.append(Table("studies", "Each study", comparison.studies, columns))
    key = (
        f"Δ{name} is a model's mean distance from the best one, per subject, with a 95% t "
        "interval. Wins count the subjects for whom a model is best, and a tie counts for one "
        "model only. The frequency is a model's estimated share of the population, and "
        "PXP its protected exceedance probability. Parameters are the mean number fitted "
        "to a subject."
    )
    caveats = _caveats(comparison, dataset)
    if comparison.is_family:
        family = family_section(comparison)
        details = [" ".join([*family.details, key]), *caveats]
        return replace(family, tables=[*family.tables, *tables], details=details)
    summary = _verdict(comparison)
    if done < planned:
        summary.insert(0, f"{done} of {planned} models so far.")
    figures = [_differences_chart(comparison)] if done > 1 else []
    return Section("Ranking", [" ".join(summary)], figures, tables, [key, *caveats])


def _columns(comparison: Comparison) -> dict[str, Column]:
    columns = {"model": Column("model")}
    if comparison.non_targets:
        columns["swaps"] = Column("swaps")
    columns |= {
        "difference": Column(f"Δ{CRITERIA[comparison.criterion]}", ".1f"),
        "difference_low": Column("low", ".1f"),
        "difference_high": Column("high", ".1f"),
        "wins": Column("wins"),
        **(SHARES if len(comparison.entrants[0].scores) > 1 else {}),
        "log_likelihood": Column("log L", ".1f"),
        "aic": Column("AIC", ".1f"),
        "bic": Column("BIC", ".1f"),
    }
    if "cv_deviance" in comparison.criteria:
        columns["cv_log_likelihood"] = Column("CV log L", ".1f")
    return columns | {"mean_parameters": Column("parameters", ".1f")}


def _differences_chart(comparison: Comparison) -> Chart:
    ranking, name = comparison.ranking, CRITERIA[comparison.criterion]
    y = -np.arange(len(ranking))
    label = "mean, 95% CI" if ranking["difference_low"].notna().any() else "difference"
    return Chart(
        f"{name} against {ranking['model'].iloc[0]}",
        Axis(f"Δ{name} per subject"),
        Axis("", (y[-1] - 0.5, 0.5), y.tolist(), ranking["model"].tolist()),
        [
            Rule(x=0, ink="muted"),
            Segments(ranking["difference_low"], y, ranking["difference_high"], y),
            Points(ranking["difference"], y, label=label),
        ],
    )


def _verdict(comparison: Comparison, in_full: bool = False) -> list[str]:
    if comparison.is_family:
        return [*family_verdict(comparison), *_constraints(comparison)]
    best, *others = (row for _, row in comparison.ranking.iterrows())
    name, subjects = CRITERIA[comparison.criterion], len(comparison.entrants[0].scores)
    winner = f"{best['model']} model{wording.additions_to(comparison.ranked[0].fits)}"
    if not others:
        return [f"The {name} of the {winner} was {best[comparison.criterion]:,.1f}."]
    lead = f"By {name}, the {winner} fitted best"
    if subjects == 1:
        gap = f"{number(others[0]['difference'], '.1f')} ahead of {others[0]['model']}"
        sentences = [f"{lead} for this one subject, {gap}."]
    else:
        sentences = [f"{lead} overall, and for {best['wins']:,} of {subjects:,} subjects."]
        close = [row for row in others if not row["difference_low"] > 0]
        beaten = [row for row in others if row["difference_low"] > 0]
        if close:
            sentences.append(f"It was not reliably better than {_gaps(close, name, in_full)}.")
        if beaten and (in_full or not close):
            shown = _gaps(beaten, name, True) if in_full else "every other model"
            sentences.append(f"It was reliably better than {shown}.")
        sentences += _commonest(comparison, in_full)
    return [
        *sentences,
        *_other_criteria(comparison),
        *_who_swapped(comparison),
        *_constraints(comparison),
    ]


def _commonest(comparison: Comparison, in_full: bool) -> Iterator[str]:
    """On screen only where it contradicts the totals, since the table has it."""
    ranking = comparison.ranking
    row = ranking.iloc[int(ranking["protected_exceedance"].argmax())]
    figures = f"frequency {row['frequency']:.2f}, protected exceedance probability "
    figures += f"{row['protected_exceedance']:.3f}"
    if row["protected_exceedance"] < DECISIVE:
        if in_full:
            yield (
                f"No model was clearly the commonest in the population ({row['model']}: {figures})."
            )
    elif in_full or row["model"] != ranking["model"].iloc[0]:
        yield f"The commonest model in the population was {row['model']} ({figures})."


def _who_swapped(comparison: Comparison) -> Iterator[str]:
    """Swaps explain so much that a ranking means little without this."""
    able = [entrant.name for entrant in comparison.entrants if entrant.swaps]
    unable = [entrant.name for entrant in comparison.entrants if not entrant.swaps]
    if not comparison.non_targets:
        return
    if not able:
        yield "No model allowed for swaps."
    elif not unable:
        yield "Every model allowed for swaps."
    elif unable == ["mixture"]:
        yield "Every model but mixture allowed for swaps."
    else:
        yield f"Only {listing(able)} allowed for swaps, which favours it where there are any."


def _constraints(comparison: Comparison) -> Iterator[str]:
    """A ranking misleads unless it says which models were held back."""
    choices = [entrant.fits.choice for entrant in comparison.entrants]
    held: dict[str, list[str]] = {}
    for choice in choices:
        for name, _ in choice.fixed:
            held.setdefault(f"{name} was fixed", []).append(choice.name)
        for name in choice.shared:
            held.setdefault(f"{name} was shared", []).append(choice.name)
    for how, names in held.items():
        yield f"In {'every model' if len(names) == len(choices) else listing(names)}, {how}."


def _gaps(rows: "list[pd.Series[float]]", name: str, in_full: bool) -> str:
    if not in_full:
        return listing(row["model"] for row in rows)
    gaps: list[str] = []
    for row in rows:
        mean, ends = ("", "") if gaps else (f"mean Δ{name} = ", ", 95% CI")
        low_to_high = interval(row["difference_low"], row["difference_high"], ".1f")
        gaps.append(
            f"{row['model']} ({mean}{number(row['difference'], '.1f')}{ends} {low_to_high})"
        )
    return listing(gaps)


def _other_criteria(comparison: Comparison) -> list[str]:
    best = comparison.best_by(comparison.criterion)
    return [
        f"{CRITERIA[other]} agreed."
        if comparison.best_by(other) == best
        else f"{CRITERIA[other]} favoured {comparison.best_by(other)} instead."
        for other in comparison.criteria
        if other != comparison.criterion
    ]


def _caveats(comparison: Comparison, dataset: Dataset) -> list[str]:
    caveats = []
    for lacking in dict.fromkeys(comparison.left_out.values()):
        names = [name for name, own in comparison.left_out.items() if own == lacking]
        why = "were left out: they need" if len(names) > 1 else "was left out: it needs"
        caveats.append(
            f"{listing(names)} {why} {lacking}, which these data lack."
            + wording.remedy(lacking, dataset)
        )
    if comparison.trials_left_out:
        caveats.append(
            f"Every model was scored without {count(comparison.trials_left_out, 'trial')} in cells "
            f"of under {LEAST_TRIALS}, which are too small to fit."
        )
    missing = comparison.without_non_targets
    if missing and any(entrant.swaps for entrant in comparison.entrants):
        caveats.append(
            f"The models were fitted without swaps to the {count(missing, 'subject')} with no "
            "non-targets in the data."
        )
    flagged = [
        f"{entrant.name} {times:,} of {len(entrant.fits.n):,}"
        for entrant in comparison.ranked
        if (times := entrant.fits.flagged.sum())
    ]
    if flagged:
        caveats.append(f"Flagged fits, which the table `fits` explains: {listing(flagged)}.")
    return caveats + wording.similarity_note(entrant.fits.choice for entrant in comparison.entrants)


def _methods(comparison: Comparison) -> str:
    groups: dict[str, list[str]] = {}
    for entrant in comparison.entrants:
        fits, model = entrant.fits, entrant.fits.model
        how = f"{wording.additions_to(fits)} to each {wording.split_by(fits)}"
        groups.setdefault(how, []).append(f"{model.description} ({model.name}; {model.source})")
    sentences = [
        f"These models were fitted{how}: {'; '.join(models)}." for how, models in groups.items()
    ]
    if comparison.is_family:
        sentences = [family_methods(comparison)]
    sentences.append(
        "All models were fitted to the same trials by maximum likelihood. AIC and BIC were "
        "computed for each subject from all of their trials and parameters, and summed."
    )
    if "cv_deviance" in comparison.criteria:
        sentences.append(
            f"Models were also scored by {FOLDS}-fold cross-validation (CV), with the same folds "
            "for every model, stratified by set size and condition. CV deviance is −2 times the "
            "held-out log-likelihood."
        )
    if len(comparison.entrants[0].scores) > 1:
        sentences.append(
            "Differences between models are means over subjects with 95% t intervals, not "
            "corrected for multiple comparisons. Frequencies in the population and protected "
            "exceedance probabilities are from random-effects model selection (Stephan et al., "
            "2009; Rigoux et al., 2014), "
            f"with −{CRITERIA[comparison.criterion]}/2 as each subject's log evidence."
        )
    if comparison.trials_left_out:
        left_out = count(comparison.trials_left_out, "trial")
        sentences.append(f"Cells of under {LEAST_TRIALS} trials were left out ({left_out}).")
    return " ".join(sentences)
