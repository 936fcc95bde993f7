"""Fits to every subject or cell of a data set, by any number of conditions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.fit import Solutions, aic, bic, fit_batch
from wmtui.engine.fitting.flags import Doubt, doubts
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.trials import CELL, SUBJECT, Groups, ModelledTrials, Subject
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Runner, Work

CHUNK = 2_000
"""Trials that take a few tens of milliseconds at most."""
_FAST_CHUNK = 200_000
_SCORES = ("model", "n", "log_likelihood", "aic", "bic", "flags", "flagged", "n_parameters")
_MEANS = ("parameter", "mean", "median")


@dataclass(frozen=True, eq=False)
class Fits:
    """Row `i` of every array belongs to the group labelled `keys.iloc[i]`."""

    choice: ModelChoice
    by: tuple[str, ...]
    keys: pd.DataFrame
    """`study`, `subject`, `set_size` for a per-cell model, and then the conditions."""
    n: Ints
    periods: Ints
    solutions: Solutions

    @property
    def model(self) -> Model:
        return self.choice.model

    @property
    def has_intervals(self) -> bool:
        return bool(self.solutions.intervals.shape[1])

    @cached_property
    def _kinds_of_doubt(self) -> tuple[list[list[Doubt]], Ints]:
        """The distinct lists of doubts, and which of them each fit has."""
        codes = np.column_stack([self.solutions.flags, self.solutions.statuses]).astype(np.int8)
        as_bytes = codes.view(f"V{codes.shape[1]}").ravel()  # far quicker to sort than rows
        _, firsts, kind_of_row = np.unique(as_bytes, return_index=True, return_inverse=True)
        return [doubts(self.model, row[0], row[1:]) for row in codes[firsts].tolist()], kind_of_row

    @property
    def flagged(self) -> Bools:
        kinds, kind_of_row = self._kinds_of_doubt
        return np.array([bool(kind) for kind in kinds])[kind_of_row]

    def doubt_counts(self, rows: slice = slice(None)) -> Counter[Doubt]:
        """How many of these fits have each doubt, the commonest kind of fit first."""
        kinds, kind_of_row = self._kinds_of_doubt
        counts: Counter[Doubt] = Counter()
        for kind, fits in Counter(kind_of_row[rows].tolist()).most_common():
            counts.update(dict.fromkeys(kinds[kind], fits))
        return counts

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The keys, model, n, log_likelihood, aic, bic, flags and every quantity."""
        model, (_, log_likelihood, counts, _, _, intervals) = self.model, self.solutions
        kinds, kind_of_row = self._kinds_of_doubt
        columns: dict[str, Any] = {
            "model": model.name,
            "n": self.n,
            "log_likelihood": log_likelihood,
            "aic": aic(log_likelihood, counts),
            "bic": bic(log_likelihood, counts, self.n),
            "flags": np.array([" ".join(map(str, kind)) for kind in kinds], object)[kind_of_row],
        }
        estimates = self.solutions.reported(model, self.periods)
        columns |= estimates
        for (name, quantity), ends in zip(
            model.quantities.items(), intervals.swapaxes(0, 1), strict=False
        ):
            scale = self.periods / 360 if quantity.unit == DEGREES else 1
            shown = np.where(np.isnan(estimates[name]), np.nan, ends.T * scale)
            columns[f"{name}_low"], columns[f"{name}_high"] = shown
        return self.keys.assign(**columns, n_parameters=counts)

    def usable(self, name: str) -> Floats:
        """A quantity for averaging and testing: also NaN where it describes mere guesses."""
        return self.solutions.usable(self.model, self.periods)[name]

    @cached_property
    def subject_rows(self) -> dict[Subject, range]:
        groups = Groups.of(self.keys, SUBJECT)
        subjects = map(Subject._make, groups.keys.itertuples(index=False))
        return dict(zip(subjects, map(range, groups.offsets, groups.offsets[1:]), strict=True))

    @property
    def flagged_subjects(self) -> list[Subject]:
        flagged = self.keys.loc[self.flagged, list(SUBJECT)].drop_duplicates()
        return list(map(Subject._make, flagged.itertuples(index=False)))

    @property
    def splits_set_sizes(self) -> bool:
        return "set_size" in self.keys

    @property
    def conditions(self) -> list[str]:
        return [name for name in self.by if name != "set_size"]

    def rows_by_levels(self, subject: Subject) -> dict[tuple[int | None, tuple[str, ...]], int]:
        """The subject's rows by set size, where that splits them, and by their conditions."""
        set_sizes = self.keys["set_size"].to_numpy() if self.splits_set_sizes else None
        conditions = [self.keys[name].array for name in self.conditions]
        return {
            (
                None if set_sizes is None else int(set_sizes[row]),
                tuple(str(labels[row]) for labels in conditions),
            ): row
            for row in self.subject_rows.get(subject, ())
        }


def fit_trials(
    trials: ModelledTrials,
    choice: ModelChoice,
    by: Sequence[str] = (),
    intervals: bool = False,
    runner: Runner | None = None,
    assess: bool = True,
    person: Sequence[str] = SUBJECT,
) -> Work[Fits]:
    """A partial result holds the groups fitted so far. `finish(...).frame` is the table.

    Without `assess`, which takes time, no estimate is flagged as imprecise. The `person` columns
    tell apart those who each have one value of a shared parameter.
    """
    model, by = choice.model, checked_conditions(trials, choice.model, by)
    groups = groups_for(trials, model, by, person)
    periods = groups.keys["study"].map(trials.periods.get).to_numpy(np.int64)
    done: list[Solutions] = []

    def result() -> Fits:
        solutions = Solutions(*map(np.concatenate, zip(*done, strict=True)))
        rows = slice(len(solutions.flags))
        return Fits(choice, by, groups.keys[rows], groups.sizes[rows], periods[rows], solutions)

    stage, fitted = f"Fitting {model.name}", 0
    yield Progress(0.0, stage)
    size = CHUNK // 4 if intervals else chunk_for(model)
    tasks = (batch for batch, _ in batches_of(trials, model, groups, size, person))
    task = partial(_fit, choice, assess, intervals)
    for solutions in (runner or Runner()).map(task, tasks):
        done.append(solutions)
        fitted += len(solutions.flags)
        yield Progress(fitted / len(groups), stage, result)


def chunk_for(model: Model) -> int:
    """The number of trials to fit at a time."""
    return _FAST_CHUNK if model.fitter else CHUNK // 10 if model.contains else CHUNK


def checked_conditions(trials: ModelledTrials, model: Model, by: Sequence[str]) -> tuple[str, ...]:
    """Without repeats, and without `study` and `subject`, which always split the fits."""
    for name in by:
        if name not in (*CELL, *trials.conditions):
            known = ", ".join(trials.conditions) or "none"
            raise InputError(f"There is no condition {name!r} to fit by. Conditions: {known}.")
        if name in (*_SCORES, *_MEANS, *model.quantities):
            raise InputError(f"The fits have a column {name!r} too. Rename that condition.")
    return tuple(dict.fromkeys(name for name in by if name not in SUBJECT))


def groups_for(
    trials: ModelledTrials, model: Model, by: Sequence[str], person: Sequence[str] = SUBJECT
) -> Groups:
    """The trials of each fit."""
    own = SUBJECT if model.spans_set_sizes else CELL
    return trials.groups([*dict.fromkeys([*person, *own, *by])])


def trials_in(trials: ModelledTrials, groups: Groups, kept: Bools) -> ModelledTrials:
    """The trials of some of their groups, in their own order."""
    if kept.all():
        return trials
    return trials.select(kept[groups.of_rows])


def batches_of(
    trials: ModelledTrials, model: Model, groups: Groups, size: int, person: Sequence[str] = SUBJECT
) -> Iterator[tuple[Batch, Ints]]:
    """About `size` trials at a time, with their rows. Groups that share values stay together."""
    people = Groups.of(groups.keys, person).of_rows if model.shared else np.arange(len(groups))
    starts = np.flatnonzero(np.diff(people, prepend=-1))
    firsts = starts[np.unique(groups.offsets[starts] // size, return_index=True)[1]]
    for first, last in zip(firsts, [*firsts[1:], len(groups)], strict=True):
        offsets, own = groups.offsets[first : last + 1], people[first:last]
        rows = groups.order[offsets[0] : offsets[-1]]
        design = Design.of(trials, model.needs, rows)
        yield Batch(design, trials.answers[rows], offsets - offsets[0], own), rows


def _fit(choice: ModelChoice, assess: bool, intervals: bool, batch: Batch) -> Solutions:
    return fit_batch(choice.model, batch, assess=assess, intervals=intervals)
