"""Trials simulated from a model: on a stated design, or on a data set's from its fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import batches_of, fit_trials, groups_for
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.random import new_states
from wmtui.engine.numerics.seeds import generator, replicate_seeds
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.responses import respond
from wmtui.engine.simulation.stated import with_value, without_swaps
from wmtui.engine.summaries import measures_for
from wmtui.engine.trials import (
    CELL,
    ORDER,
    SUBJECT,
    ChangeTrials,
    CircularTrials,
    Groups,
    ModelledTrials,
    as_labels,
)
from wmtui.engine.trials.changes import BASE_RATE, CHANGE
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Runner, Work, nested

MOST_VALUES = 20_000_000
"""Trials times the largest set size, which is the number of angles in the file."""
LEVELS = ("control", "treatment")
_TRIALS_A_STEP = 10_000


@dataclass(frozen=True)
class Experiment:
    """A stated design, and the people in it."""

    population: Population
    subjects: int
    trials: int
    """At each set size, in each condition."""
    effects: Mapping[str, float] = field(default_factory=dict)
    """With any, there are two conditions, and these are the changes in the second."""
    paired: bool = True


@dataclass(frozen=True, eq=False)
class Simulation:
    choice: ModelChoice
    trials: ModelledTrials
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
        return self.trials.common_period

    def parameters(self) -> pd.DataFrame:
        periods = self.keys["study"].map(self.trials.periods.get).to_numpy(np.int64)
        estimates = self.choice.model.estimates(self.values, periods)
        return self.keys.assign(model=self.choice.name, **estimates)

    def usual_measure(self) -> tuple[Quantity, dict[int, float]]:
        """A model-free measure, of all the trials at each set size."""
        measures, cells = measures_for(self.choice), self.trials.groups(["set_size"])
        design = Design.of(self.trials, measures.needs, cells.order)
        found = measures.describe(
            design, self.trials.answers[cells.order], cells.offsets, self.period
        )
        sizes = cells.keys["set_size"].tolist()
        return measures.quantities[measures.usual], dict(
            zip(sizes, found[measures.usual], strict=True)
        )

    def tidy(self) -> pd.DataFrame:
        """The trials as an experiment would save them, with angles from 0 to the period."""
        trials = self.trials
        frame = trials.frame[[*CELL, *trials.conditions, *trials.details, *trials.covariates]]
        if isinstance(trials, ChangeTrials):
            varying = [BASE_RATE] if len(trials.base_rates) > 1 else []
            frame = frame.join(trials.frame[[CHANGE, "answer", *varying]])
        else:
            frame = frame.assign(**_degrees(trials, self.seed))
        if ORDER[0] not in trials.frame or "trial" in frame:
            return frame
        # A reader takes numbers that restart for a break, and ones that skip for a gap.
        order = trials.frame.sort_values([*SUBJECT, *ORDER], kind="stable").index
        return frame.assign(trial=trials.frame[ORDER[1]]).loc[order].reset_index(drop=True)


def _degrees(trials: CircularTrials, seed: int) -> dict[str, Floats]:
    target = generator(seed, "targets").uniform(0, 2 * np.pi, len(trials))
    if "target" in trials.frame:
        target = trials.frame["target"].fillna(pd.Series(target)).to_numpy()
    response, period = target + trials.error, trials.common_period
    angles = {"target": target, "response": response}
    for index, errors in enumerate(trials.non_target_errors.T, 1):
        angles[f"non_target_{index}"] = response - errors
    degrees = {name: np.degrees(angle) % 360 * period / 360 for name, angle in angles.items()}
    if trials.non_target_places is not None:
        for index, distances in enumerate(trials.non_target_distances.T, 1):
            degrees[f"dist_nt{index}"] = distances
    return degrees


def simulated_name(source: str) -> str:
    """The study's name, which labels the trials wherever the file goes."""
    return f"simulated-{source}"


def simulate_experiment(experiment: Experiment, seed: int) -> Work[Simulation]:
    population, levels = experiment.population, 2 if experiment.effects else 1
    choice, model, sizes = population.choice, population.choice.model, population.set_sizes
    _require_room(levels * experiment.subjects * len(sizes) * experiment.trials * max(sizes))
    people = experiment.subjects * (1 if experiment.paired else levels)
    subject = np.arange(people).repeat(levels if experiment.paired else 1)
    level = (
        np.arange(len(subject)) % levels if experiment.paired else subject // experiment.subjects
    )
    values = population.draw(range(people), seed, "subjects")[subject]
    for name, change in experiment.effects.items():
        values[level == 1] = population.shifted(values[level == 1], name, change)

    set_sizes = np.tile(np.repeat(sizes, experiment.trials), len(subject))
    owner = np.repeat(np.arange(len(subject)), len(sizes) * experiment.trials)
    study = simulated_name(choice.name)
    frame = pd.DataFrame(
        {
            "study": as_labels([study])[np.zeros_like(owner)],
            "subject": as_labels(subject + 1)[owner],
            "set_size": set_sizes,
        }
    )
    by = ["condition"] if experiment.effects else []
    if by:
        frame["condition"] = pd.Categorical.from_codes(level[owner], pd.Index(LEVELS))
    items = Design.of_set_sizes(set_sizes).with_random_items(generator(seed, "items"), model.needs)
    trials: ModelledTrials
    if choice.task:
        shown = {name: own.astype(np.int64) for name, own in items.covariates.items()}
        trials = ChangeTrials(frame.assign(**shown, answer=0), choice.task.display)
    else:
        distances, periods = (
            items.distances if model.needs.distances else None,
            {study: population.period},
        )
        trials = CircularTrials(frame.assign(error=0.0), -items.non_targets, periods, distances)
    groups = groups_for(trials, model, by)
    first = groups.order[groups.offsets[:-1]]
    cell = 0 if model.spans_set_sizes else np.searchsorted(sizes, set_sizes[first])
    values = without_swaps(model, values[owner[first], cell], set_sizes[first] == 1)
    return _respond(Simulation(choice, trials, groups.keys, values, experiment, seed), groups, 0)


def simulate_fits(
    trials: ModelledTrials,
    choice: ModelChoice,
    by: Sequence[str],
    stated: Mapping[str, float],
    seed: int,
    runner: Runner | None = None,
) -> Work[Simulation]:
    """New responses to the same trials, from each subject's fit with `stated` values put in."""
    model, period = choice.model, trials.common_period
    model.values_of(stated, period)
    names = {study: simulated_name(study) for study in trials.frame["study"].cat.categories}
    frame = trials.frame.assign(study=trials.frame["study"].cat.rename_categories(names))
    if isinstance(trials, CircularTrials):
        # One file has one period, so studies that differ are all put on the full circle.
        trials = replace(trials, periods={names[study]: period for study in trials.studies})
    trials = replace(trials, frame=frame)
    fits = yield from nested(fit_trials(trials, choice, by, runner=runner, assess=False), 0, 0.8)
    values = fits.solutions.values
    for name, value in stated.items():
        values = with_value(model, values, name, value, period)
    simulation = Simulation(choice, trials, fits.keys, values, None, seed, stated)
    yield from _respond(simulation, groups_for(trials, model, fits.by), 0.8)


def _require_room(angles: int) -> None:
    if angles > MOST_VALUES:
        raise InputError(
            f"This design has {angles:,} angles, and the limit is {MOST_VALUES:,}. Simulate fewer "
            "subjects or trials at a time, with different seeds."
        )


def _respond(simulation: Simulation, groups: Groups, start: float) -> Work[Simulation]:
    """Replaces the responses of `simulation.trials`. A partial result has the groups done."""
    trials, model = simulation.trials, simulation.choice.model
    errors, done = np.full(len(trials), np.nan), range(0)

    def result() -> Simulation:
        so_far, is_done = trials.with_answers(np.nan_to_num(errors)), ~np.isnan(errors)
        return replace(simulation, trials=so_far if is_done.all() else so_far.select(is_done))

    for batch, rows in batches_of(trials, model, groups, _TRIALS_A_STEP):
        done = range(done.stop, done.stop + len(batch.people))
        states = new_states(np.array(replicate_seeds(done, 1, simulation.seed, "responses")))
        errors[rows] = respond(model, simulation.values[done], batch.design, batch.offsets, states)
        yield Progress(start + (1 - start) * done.stop / len(groups), "Simulating", result)
