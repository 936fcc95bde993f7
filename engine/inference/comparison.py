"""Models compared on the same trials, for each subject and for the group."""

import itertools
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.distances import SwapsByDistance, swaps_by_distance
from wmtui.engine.fitting.distributions import MeanDistributions, mean_distributions
from wmtui.engine.fitting.fit import aic, bic
from wmtui.engine.fitting.flags import LEAST_TRIALS
from wmtui.engine.fitting.non_targets import (
    NonTargetErrors,
    non_target_errors,
    predicted_non_target_errors,
)
from wmtui.engine.fitting.table import Fits, checked_conditions, fit_trials, groups_for, trials_in
from wmtui.engine.inference.cross_validation import assign_folds, cross_validate
from wmtui.engine.inference.random_effects import select
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.statistics import t_interval
from wmtui.engine.trials import SUBJECT, ModelledTrials, Subject
from wmtui.engine.work import Progress, Runner, Work, nested

# Scores this close belong to fits that differ only by where the search stopped.
_TIE = 1e-3


@dataclass(frozen=True, eq=False)
class Entrant:
    fits: Fits
    distributions: MeanDistributions
    scores: pd.DataFrame
    """From `criteria`."""
    by_distance: SwapsByDistance | None

    @property
    def name(self) -> str:
        return self.fits.choice.name

    @property
    def swaps(self) -> bool:
        return self.fits.model.needs.non_targets


@dataclass(frozen=True, eq=False)
class Comparison:
    entrants: tuple[Entrant, ...]
    """Those finished so far, in the order asked for."""
    criterion: str
    """The column that ranks them: `aic`, `bic` or `cv_deviance`. Lower is better."""
    names: tuple[str, ...]
    """Of all the models that are to be fitted."""
    left_out: Mapping[str, str]
    """The models that need what the data lack, each with what that is."""
    trials_left_out: int
    """In groups too small for some model, and so left out for all."""
    n_subjects: int
    non_targets: NonTargetErrors | None
    is_family: bool = False
    """Whether the models are the factorial family."""
    predicted_non_targets: NonTargetErrors | None = None
    """By the best model, once all are fitted."""

    @property
    def planned(self) -> int:
        return len(self.names)

    @property
    def criteria(self) -> list[str]:
        return [name for name in ("aic", "bic", "cv_deviance") if name in self.entrants[0].scores]

    def scores(self, criterion: str) -> Floats:
        """(models, subjects)."""
        return np.array([entrant.scores[criterion] for entrant in self.entrants])

    @property
    def log_evidence(self) -> dict[str, Floats]:
        """Each subject's, as the criterion estimates it."""
        return {each.name: -each.scores[self.criterion].to_numpy() / 2 for each in self.entrants}

    @cached_property
    def ranked(self) -> list[Entrant]:
        return [self.entrants[index] for index in _best_first(self.scores(self.criterion))]

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """A row for each subject and model. `delta` is from that subject's best model."""
        scores = self.scores(self.criterion)
        best = winners(scores)
        frames = [
            entrant.scores.assign(
                delta=own - scores.min(axis=0), best=best == index, swaps=entrant.swaps
            )
            for index, (entrant, own) in enumerate(zip(self.entrants, scores, strict=True))
        ]
        return pd.concat(frames).sort_index(kind="stable").reset_index(drop=True)

    def scores_of(self, subject: Subject) -> pd.DataFrame:
        """That subject's rows of `subjects`, best first."""
        frame = self.subjects
        own = frame[(frame["study"] == subject.study) & (frame["subject"] == subject.subject)]
        return own.sort_values(["best", "delta"], ascending=[False, True])

    def best_by(self, criterion: str) -> str:
        return self.entrants[int(_best_first(self.scores(criterion))[0])].name

    @property
    def without_non_targets(self) -> int:
        """The number of subjects who have none."""
        return self.n_subjects - (len(self.non_targets.near) if self.non_targets else 0)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self._ranking(slice(None))

    @cached_property
    def studies(self) -> pd.DataFrame:
        studies = self.entrants[0].scores.groupby("study", observed=True).indices
        rankings = [self._ranking(np.asarray(rows)) for rows in studies.values()]
        return pd.concat(rankings, keys=studies, names=["study"]).reset_index(0)

    def _ranking(self, subjects: slice | Ints) -> pd.DataFrame:
        """Totals, best first. `difference` is the mean a subject from the best model."""
        scores = {
            name: self.scores(name)[:, subjects] for name in self.entrants[0].scores.columns[3:]
        }
        totals = {name: values.sum(axis=1) for name, values in scores.items()}
        wins = {
            f"wins_{name}": np.bincount(winners(scores[name]), minlength=len(self.entrants))
            for name in self.criteria
        }
        order = _best_first(scores[self.criterion])
        differences = t_interval(scores[self.criterion] - scores[self.criterion][order[0]])
        population = select(-scores[self.criterion] / 2)
        frame = pd.DataFrame(
            {
                "model": [entrant.name for entrant in self.entrants],
                **{name: totals[name] for name in ("log_likelihood", "aic", "bic")},
                "wins": wins[f"wins_{self.criterion}"],
                **totals,
                "difference": differences.mean,
                "difference_low": differences.low,
                "difference_high": differences.high,
                **wins,
                "swaps": [entrant.swaps for entrant in self.entrants],
                "mean_parameters": scores["n_parameters"].mean(axis=1),
                "frequency": population.frequency,
                "protected_exceedance": population.protected_exceedance,
            }
        )
        return frame.iloc[order].reset_index(drop=True)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Every pair under every criterion: the mean a subject of `model` less `against`."""
        rows = [
            (name, second.name, first.name, *t_interval(gap), int((gap < -_TIE).sum()))
            for name in self.criteria
            for first, second in itertools.combinations(self.ranked, 2)
            for gap in [second.scores[name].to_numpy() - first.scores[name].to_numpy()]
        ]
        columns = ["criterion", "model", "against", "difference", "low", "high", "wins"]
        return pd.DataFrame(rows, columns=columns)


def _best_first(scores: Floats) -> Ints:
    return np.argsort(scores.sum(axis=1).round(2), kind="stable")


def winners(scores: Floats) -> Ints:
    """Each subject's best model. A tie goes to the first."""
    return np.asarray(np.argmax(scores <= scores.min(axis=0) + _TIE, axis=0))


def criteria(fits: Fits, held_out: Floats | None = None) -> pd.DataFrame:
    """A row a subject, whose fits count as one model of all that subject's trials.

    BIC thus takes the same n for per-cell and per-subject models, as it must to compare them.
    """
    firsts = [rows.start for rows in fits.subject_rows.values()]
    n, total, count = (
        np.add.reduceat(column, firsts)
        for column in (fits.n, fits.solutions.log_likelihood, fits.solutions.n_parameters)
    )
    scores = {"log_likelihood": total, "aic": aic(total, count), "bic": bic(total, count, n)}
    if held_out is not None:
        scores["cv_log_likelihood"] = np.add.reduceat(held_out, firsts)
        scores["cv_deviance"] = -2 * scores["cv_log_likelihood"]
    subjects = fits.keys[list(SUBJECT)].iloc[firsts].reset_index(drop=True)
    return subjects.assign(model=fits.choice.name, n=n, n_parameters=count, **scores)


def compare_models(
    trials: ModelledTrials,
    choices: Sequence[ModelChoice],
    by: Sequence[str] = (),
    criterion: str = "aic",
    fold_seed: int | None = None,
    runner: Runner | None = None,
    is_family: bool = False,
) -> Work[Comparison]:
    """With a `fold_seed` it cross-validates too. A partial result holds the models finished."""
    lacking = {choice.name: choice.model.needs.unmet_by(trials) for choice in choices}
    left_out = {name: what for name, what in lacking.items() if what}
    if not (usable := [choice for choice in choices if choice.name not in left_out]):
        name, what = left_out.popitem()
        raise InputError(f"{name} needs {what}, which these data lack. Add another model.")
    for choice in usable:
        by = checked_conditions(trials, choice.model, by)
    kept = _trials_for_all(trials, usable, by)
    folds = None if fold_seed is None else assign_folds(kept, by, fold_seed)
    clustering = yield from nested(non_target_errors(kept), 0, 0.02)
    so_far = Comparison(
        (),
        criterion,
        tuple(choice.name for choice in usable),
        left_out,
        len(trials) - len(kept),
        len(kept.subjects),
        clustering,
        is_family,
    )
    edges = np.linspace(0.02, 1, len(usable) + 1).tolist()
    for choice, start, end in zip(usable, edges, edges[1:], strict=False):
        entrant = yield from _enter(kept, choice, by, folds, runner or Runner(), start, end)
        so_far = replace(so_far, entrants=(*so_far.entrants, entrant))
        yield Progress(end, f"Fitted {choice.name}", partial(replace, so_far))
    predicted = yield from nested(predicted_non_target_errors(kept, so_far.ranked[0].fits), 1, 1)
    yield Progress(1.0, "Finished", partial(replace, so_far, predicted_non_targets=predicted))


def _trials_for_all(
    trials: ModelledTrials, choices: Sequence[ModelChoice], by: Sequence[str]
) -> ModelledTrials:
    """A fit to a handful of trials gains likelihood that no criterion's penalty makes up for."""
    finest = min(choices, key=lambda choice: choice.model.spans_set_sizes)
    groups = groups_for(trials, finest.model, by)
    enough = groups.sizes >= LEAST_TRIALS
    if not enough.any():
        unit = "subject" if finest.model.spans_set_sizes else "cell"
        raise InputError(
            f"No {unit} has the {LEAST_TRIALS} trials that a comparison needs. "
            "Use fewer conditions, or only models that span set sizes."
        )
    return trials_in(trials, groups, enough)


def _enter(
    trials: ModelledTrials,
    choice: ModelChoice,
    by: Sequence[str],
    folds: Ints | None,
    runner: Runner,
    start: float,
    end: float,
) -> Generator[Progress[Any], None, Entrant]:
    middle = start + (end - start) * (0.9 if folds is None else 0.15)
    late = start + (end - start) * 0.9
    # Judging the precision of a member's estimates would take as long as finding them.
    fitting = fit_trials(trials, choice, by, runner=runner, assess=not choice.model.contains)
    fits = yield from nested(fitting, start, middle)
    held_out = None
    if folds is not None:
        held_out = yield from nested(
            cross_validate(trials, choice, by, folds, runner), middle, late
        )
    distributions = yield from nested(mean_distributions(trials, fits), late, end)
    by_distance = yield from nested(swaps_by_distance(trials, fits), end, end)
    return Entrant(fits, distributions, criteria(fits, held_out), by_distance)
