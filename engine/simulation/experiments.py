"""Trials simulated from a model: on a stated design, or on a data set's from its fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import fit_trials, groups_for
from wmtui.engine.models.model import Model, random_non_targets
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.simulation.schedules import shared_period
from wmtui.engine.simulation.stated import (
    scattered,
    shifted,
    stated_values,
    with_value,
    without_swaps,
)
from wmtui.engine.trials import CELL, CircularTrials, Groups, as_labels
from wmtui.engine.work import Progress, Runner, Work, nested

MOST_VALUES = 20_000_000
"""Trials times the largest set size, which is the number of angles in the file."""
LEVELS = ("control", "treatment")
_TRIALS_A_STEP = 20_000


@dataclass(frozen=True)
class Experiment:
    """A stated design, and the people in it."""

    subjects: int
    set_sizes: tuple[int, ...]
    trials: int
    period: int
    stated: Mapping[str, Sequence[float]] = field(default_factory=dict)
    spreads: Mapping[str, float] = field(default_factory=dict)
    effects: Mapping[str, float] = field(default_factory=dict)
    """With any, there are two conditions, and these are the changes in the second."""
    paired: bool = True

    def typical(self, model: Model) -> Floats:
        """(cells, parameters), before any spread or effect."""
        return stated_values(model, self.stated, len(self.set_sizes), self.period)


@dataclass(frozen=True, eq=False)
class Simulation:
    choice: ModelChoice
    trials: CircularTrials
    keys: pd.DataFrame
    """The labels of each group of trials that shares its values."""
    values: Floats
    experiment: Experiment | None
    """None for a data set's design."""
    seed: int
    overrides: Mapping[str, float] = field(default_factory=dict)
    """The values that replace those of a data set's fits."""

    @property
    def period(self) -> int:
        return shared_period(self.trials)

    def parameters(self) -> pd.DataFrame:
        periods = self.keys["study"].map(self.trials.periods.get).to_numpy(np.int64)
        estimates = self.choice.model.estimates(self.values, periods)
        return self.keys.assign(model=self.choice.name, **estimates)

    def mean_absolute_errors(self) -> dict[int, float]:
        """By set size, in degrees."""
        sizes, index = np.unique(self.trials.frame["set_size"], return_inverse=True)
        means = np.bincount(index, np.abs(self.trials.error)) / np.bincount(index)
        return dict(zip(sizes.tolist(), np.degrees(means) * self.period / 360, strict=True))

    def tidy(self) -> pd.DataFrame:
        """The trials as an experiment would save them, in degrees from 0 to the period."""
        trials, period = self.trials, self.period
        target = generator(self.seed, "targets").uniform(0, 2 * np.pi, len(trials))
        if "target" in trials.frame:
            target = trials.frame["target"].fillna(pd.Series(target)).to_numpy()
        response = target + trials.error
        angles = {"target": target, "response": response}
        for index, errors in enumerate(trials.non_target_errors.T, 1):
            angles[f"non_target_{index}"] = response - errors
        degrees = {name: np.degrees(angle) % 360 * period / 360 for name, angle in angles.items()}
        return trials.frame[[*CELL, *trials.conditions]].assign(**degrees)


def simulated_name(source: str) -> str:
    """The study's name, which labels the trials wherever the file goes."""
    return f"simulated-{source}"


def simulate_experiment(choice: ModelChoice, experiment: Experiment, seed: int) -> Work[Simulation]:
    model, period, sizes = choice.model, experiment.period, experiment.set_sizes
    levels = 1 + bool(experiment.effects)
    _require_room(levels * experiment.subjects * len(sizes) * experiment.trials * max(sizes))
    people = np.arange(experiment.subjects * (1 if experiment.paired else levels))
    values = np.repeat(experiment.typical(model)[None], len(people), axis=0)
    z_scores = generator(seed, "subjects").standard_normal((len(experiment.spreads), len(people)))
    values = scattered(model, values, experiment.spreads, period, z_scores)
    subject = np.repeat(people, levels if experiment.paired else 1)
    level = np.arange(len(subject)) % 2 if experiment.paired else subject // experiment.subjects
    values = values[subject]
    for name, change in experiment.effects.items():
        values[level == 1] = shifted(model, values[level == 1], name, change, period)

    set_sizes = np.tile(np.repeat(sizes, experiment.trials), len(subject))
    owner = np.repeat(np.arange(len(subject)), len(sizes) * experiment.trials)
    study = simulated_name(choice.name)
    frame = pd.DataFrame(
        {
            "study": as_labels([study])[np.zeros_like(owner)],
            "subject": as_labels(subject + 1)[owner],
            "set_size": set_sizes,
            "error": 0.0,
        }
    )
    by = ["condition"] * (levels - 1)
    if by:
        frame["condition"] = pd.Categorical.from_codes(level[owner], pd.Index(LEVELS))
    non_targets = random_non_targets(set_sizes, generator(seed, "non-targets"))
    design = CircularTrials(frame, -non_targets, {study: period})
    groups = groups_for(design, model, by)
    first = groups.order[groups.offsets[:-1]]
    cell = np.searchsorted(sizes, set_sizes[first])
    values = values[owner[first], cell * (model.scope == "cell")]
    values = without_swaps(model, values, set_sizes[first] == 1)
    return _respond(Simulation(choice, design, groups.keys, values, experiment, seed), groups, 0)


def simulate_fits(
    trials: CircularTrials,
    choice: ModelChoice,
    by: Sequence[str],
    stated: Mapping[str, float],
    seed: int,
    runner: Runner | None = None,
) -> Work[Simulation]:
    """New responses to the same trials, from each subject's fit with `stated` values put in."""
    model, period = choice.model, shared_period(trials)
    model.values_of(stated, period)
    names = {study: simulated_name(study) for study in trials.frame["study"].cat.categories}
    frame = trials.frame.assign(study=trials.frame["study"].cat.rename_categories(names))
    # One file has one period, so studies that differ are all put on the full circle.
    periods = {names[study]: period for study in trials.studies}
    design = replace(trials, frame=frame, periods=periods)
    fits = yield from nested(fit_trials(design, choice, by, runner=runner, assess=False), 0, 0.8)
    values = fits.solutions.values
    for name, value in stated.items():
        values = with_value(model, values, name, value, period)
    simulation = Simulation(choice, design, fits.keys, values, None, seed, stated)
    yield from _respond(simulation, groups_for(design, model, fits.by), 0.8)


def _require_room(angles: int) -> None:
    if angles > MOST_VALUES:
        raise InputError(
            f"This design has {angles:,} angles, and the limit is {MOST_VALUES:,}. Simulate fewer "
            "subjects or trials at a time, with different seeds."
        )


def _respond(simulation: Simulation, groups: Groups, start: float) -> Work[Simulation]:
    """Replaces the errors of `simulation.trials`. A partial result has the groups done."""
    design, model = simulation.trials, simulation.choice.model
    non_targets = design.error[:, None] - design.non_target_errors
    set_sizes, errors = design.frame["set_size"].to_numpy(), np.full(len(design), np.nan)
    rng, work = generator(simulation.seed, "responses"), 0

    def result() -> Simulation:
        frame = design.frame.assign(error=errors.copy())
        trials = replace(design, frame=frame, non_target_errors=wrap(errors[:, None] - non_targets))
        done = ~np.isnan(errors)
        return replace(simulation, trials=trials if done.all() else trials.select(done))

    for group, values in enumerate(simulation.values):
        rows = groups.rows(group)
        errors[rows] = model.simulate(values, set_sizes[rows], rng, non_targets[rows])
        if (work := work + len(rows) + 200) > _TRIALS_A_STEP:
            work = 0
            yield Progress(start + (1 - start) * group / len(groups), "Simulating", result)
    yield Progress(1.0, "Simulating", result)
