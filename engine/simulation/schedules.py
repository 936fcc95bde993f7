"""One subject's trials, and errors simulated and fitted on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.fit import is_plain_mixture
from wmtui.engine.fitting.table import Batch, Solutions, checked_conditions, fit_batch
from wmtui.engine.models.model import Model, random_non_targets
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.simulation.mixture import simulate_subjects
from wmtui.engine.trials import SUBJECT, CircularTrials

SET_SIZES = (1, 2, 4, 6)
TRIALS = 100
MOST_TRIALS = 100_000
"""For one simulated subject, whose fit cannot be interrupted."""
CHUNK_SECONDS = 0.03


@dataclass(frozen=True, eq=False)
class Schedule:
    """Trials in order of set size."""

    set_sizes: Ints
    counts: Ints
    non_targets: Floats | None = None
    """Relative to the target, (trials, m). None draws new ones at random for each subject."""

    def __post_init__(self) -> None:
        if self.counts.sum() > MOST_TRIALS:
            raise InputError(
                f"A simulated subject may have {MOST_TRIALS:,} trials, and this design has "
                f"{self.counts.sum():,}. Give fewer with --trials."
            )

    @classmethod
    def even(cls, set_sizes: Sequence[int], trials: int) -> Self:
        sizes = np.unique(set_sizes)
        return cls(sizes, np.full(len(sizes), trials))

    @classmethod
    def observed(cls, trials: CircularTrials, rows: Ints) -> tuple[Self, Floats]:
        """The schedule of these rows, and their errors in its order."""
        sizes = trials.frame["set_size"].to_numpy()[rows]
        rows = rows[np.argsort(sizes, kind="stable")]
        errors = trials.error[rows]
        non_targets = wrap(errors[:, None] - trials.non_target_errors[rows])
        return cls(*np.unique(sizes, return_counts=True), non_targets), errors

    @cached_property
    def trial_set_sizes(self) -> Ints:
        return np.repeat(self.set_sizes, self.counts)

    @property
    def allows_swaps(self) -> Bools:
        """For each set size, whether any trial has a non-target."""
        if self.non_targets is None:
            return self.set_sizes > 1
        shown = ~np.isnan(self.non_targets).all(axis=1)
        return np.logical_or.reduceat(shown, self.counts.cumsum() - self.counts)

    def with_trials(self, trials: int) -> Self:
        """The same set sizes and non-targets, with this many trials at each."""
        starts = np.cumsum(self.counts) - self.counts
        rows = (starts[:, None] + np.arange(trials) % self.counts[:, None]).ravel()
        non_targets = None if self.non_targets is None else self.non_targets[rows]
        return replace(self, counts=np.full(len(starts), trials), non_targets=non_targets)

    def cells(self, model: Model) -> Ints:
        """The trials in each of a subject's fits."""
        return self.counts if model.scope == "cell" else self.counts.sum(keepdims=True)

    def seconds(self, model: Model) -> float:
        """Roughly, to simulate and fit one subject. It sizes the chunks."""
        per_fit, per_trial = (5e-4, 5e-6) if model.scope == "subject" else (2e-4, 1e-6)
        if is_plain_mixture(model):
            per_fit, per_trial = 2e-5, 8e-8
        elif model.shared:
            per_fit, per_trial = 5e-3, 1e-5
        return float((per_fit + per_trial * self.cells(model)).sum())


@dataclass(frozen=True, eq=False)
class Responses:
    """Several subjects on one schedule."""

    schedule: Schedule
    errors: Floats
    """(subjects, trials)."""
    non_targets: Floats
    """(subjects, trials, m), relative to the target."""

    def fit(self, choice: ModelChoice, conditions: int = 1) -> Solutions:
        """Rows go by subject and then by set size. Each run of `conditions` is one person."""
        model, errors = choice.model, self.errors.ravel()
        n = np.tile(self.schedule.cells(model), len(self.errors))
        others = self.non_targets[..., : None if model.uses_non_targets else 0]
        others = wrap(self.errors[..., None] - others).reshape(len(errors), others.shape[-1])
        set_sizes = np.tile(self.schedule.trial_set_sizes, len(self.errors))
        people = np.arange(len(n)) // (conditions * len(n) // len(self.errors))
        return fit_batch(choice, Batch(errors, set_sizes, others, np.append(0, n.cumsum()), people))


def respond(
    model: Model,
    values: Floats,
    schedule: Schedule,
    seeds: Sequence[int],
    with_non_targets: bool = False,
) -> Responses:
    """A subject for each seed and row of `values`, which is (subjects, cells, parameters)."""
    sizes, cells = schedule.trial_set_sizes, schedule.cells(model)
    if schedule.non_targets is not None:
        non_targets = np.broadcast_to(
            schedule.non_targets, (len(seeds), *schedule.non_targets.shape)
        )
    elif with_non_targets or model.uses_non_targets:
        non_targets = np.array(
            [random_non_targets(sizes, generator(seed, "items")) for seed in seeds]
        )
    else:
        non_targets = np.empty((len(seeds), len(sizes), 0))
    offsets = np.append(0, cells.cumsum())
    if is_plain_mixture(model):
        # Power draws millions of these cells, and the kernel is ten times as fast.
        kappa, p_target = np.moveaxis(values, -1, 0).copy()
        errors = simulate_subjects(np.array(seeds, np.int64), offsets, p_target, kappa)
        return Responses(schedule, errors, non_targets)
    errors = np.empty((len(seeds), len(sizes)))
    for subject, rng in enumerate(map(np.random.default_rng, seeds)):
        for own, cell in zip(values[subject], map(slice, offsets, offsets[1:]), strict=False):
            errors[subject, cell] = model.simulate(
                own, sizes[cell], rng, non_targets[subject, cell]
            )
    return Responses(schedule, errors, non_targets)


def shared_period(trials: CircularTrials) -> int:
    """Studies of different periods are pooled on the full circle."""
    return max(trials.periods[study] for study in trials.studies)


class Template(NamedTuple):
    """A subject to simulate. With a real subject's `errors`, their fit gives the true values."""

    schedule: Schedule
    errors: Floats | None = None
    trials: int | None = None
    """At each set size, in place of the schedule's."""

    @property
    def simulated(self) -> Schedule:
        return self.schedule.with_trials(self.trials) if self.trials else self.schedule


def templates_of(
    trials: CircularTrials, by: Sequence[str], most: int, fitted: bool, count: int | None
) -> list[Template]:
    """One for each subject and level of `by`, or `most` of them spread evenly over the data."""
    groups = trials.groups([*SUBJECT, *checked_conditions(trials, get_model("mixture"), by)])
    chosen = np.unique(np.linspace(0, len(groups) - 1, most).round().astype(np.int64))
    observed = (Schedule.observed(trials, groups.rows(group)) for group in chosen)
    return [Template(schedule, errors if fitted else None, count) for schedule, errors in observed]
