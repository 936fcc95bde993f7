"""Power by simulation: whole experiments, fitted and tested as `contrast` would."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy import special

from wmtui.engine.errors import InputError
from wmtui.engine.inference.effects import (
    Change,
    StatedEffect,
    change_of,
    measure,
    with_usual_spread,
)
from wmtui.engine.inference.factors import mean_over_cells
from wmtui.engine.inference.pilot import SHARE_OF_WORK, Pilot, assumptions_from
from wmtui.engine.inference.significance import paired_t, welch_t, wilson_interval
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import replicate_seeds, uniform_rows
from wmtui.engine.numerics.statistics import quotient
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import (
    CHUNK_SECONDS,
    SET_SIZES,
    seconds_a_subject,
    stated_design,
)
from wmtui.engine.work import Progress, Runner, Work

_CURVE_POINTS = 60
_SURVEYED = 2_000
_STAGE = "Simulating experiments"


@dataclass(frozen=True)
class PowerPlan:
    subjects: tuple[int, ...]
    """In each group, if the groups are independent."""
    trials: tuple[int, ...]
    """At each set size in each condition."""
    paired: bool
    alpha: float
    repetitions: int
    seed: int

    @cached_property
    def sizes(self) -> Ints:
        """Every sample size that is tested: each experiment's first so many subjects."""
        spaced = np.linspace(2, max(self.subjects), _CURVE_POINTS).round().astype(np.int64)
        return np.union1d(spaced, self.subjects)


@dataclass(frozen=True, eq=False)
class Power:
    plan: PowerPlan
    population: Population
    change: Change
    pilot: Pilot | None
    baseline: tuple[float, float]
    """The mean and SD of the true values in the first condition."""
    realised: float
    """The mean true effect, which the limits of a parameter can cut short."""
    experiments: int
    significant: Ints
    """(trials, sizes)."""
    scores: Floats
    """(trials, 3): the count, sum and sum of squares of all the subjects' estimated effects."""

    @cached_property
    def curve(self) -> pd.DataFrame:
        trials, subjects = np.meshgrid(self.plan.trials, self.plan.sizes, indexing="ij")
        hits = self.significant.ravel().astype(np.float64)
        low, high = wilson_interval(hits, self.experiments)
        return pd.DataFrame(
            {
                "subjects": subjects.ravel(),
                "trials": trials.ravel(),
                "power": hits / self.experiments,
                "low": low,
                "high": high,
                "repetitions": self.experiments,
            }
        )

    def subjects_needed(self, goal: float) -> dict[int, int | None]:
        """For each number of trials, the size from which power stays at the goal or above."""
        reached = self.significant >= goal * self.experiments - 1e-9
        stays = np.logical_and.accumulate(reached[:, ::-1], axis=1)[:, ::-1]
        sizes = [int(self.plan.sizes[row.argmax()]) if row.any() else None for row in stays]
        return dict(zip(self.plan.trials, sizes, strict=True))

    def measured(self) -> pd.DataFrame:
        """What a subject's fits make of the effect, and how many subjects give no estimate."""
        n, total, squares = self.scores.T
        average = quotient(total, n)
        variance = quotient(squares - total * average, n - 1)
        return pd.DataFrame(
            {
                "trials": self.plan.trials,
                "measured_effect": average,
                "effect_size": quotient(
                    average, np.sqrt(variance.clip(0) / (1 if self.plan.paired else 2))
                ),
                "no_estimate": 1 - n / (self.experiments * max(self.plan.subjects)),
            }
        )


def usual_set_sizes(model: Model) -> tuple[int, ...]:
    return SET_SIZES if model.spans_set_sizes else (4,)


def power_from_stated(
    population: Population, effect: StatedEffect, plan: PowerPlan, runner: Runner
) -> Work[Power]:
    population = with_usual_spread(population, effect.quantity_in(population.choice.model))
    return simulate_power(population, change_of(effect, population), plan, runner)


def power_from_pilot(
    fitting: Work[Pilot], effect: StatedEffect, plan: PowerPlan, runner: Runner
) -> Work[Power]:
    pilot, population, change = yield from assumptions_from(fitting, effect, plan.seed, runner)
    yield from simulate_power(population, change, plan, runner, pilot)


def simulate_power(
    population: Population,
    change: Change,
    plan: PowerPlan,
    runner: Runner | None = None,
    pilot: Pilot | None = None,
) -> Work[Power]:
    yield Progress(start := SHARE_OF_WORK if pilot else 0.0, _STAGE)
    true, unchanged = (
        _survey(population, each, plan) for each in (change, replace(change, mean=0.0))
    )
    shape = (len(plan.trials), len(plan.sizes))
    result = Power(
        plan,
        population,
        change,
        pilot,
        baseline=(float(true[:, 0].mean()), float(true[:, 0].std())),
        realised=float((true - unchanged)[:, 1].mean()),
        experiments=0,
        significant=np.zeros(shape, np.int64),
        scores=np.zeros((len(plan.trials), 3)),
    )
    most = max(plan.subjects)
    task = partial(_scores, population, change, plan)
    waiting = np.empty((0, len(plan.trials), 2))
    for scores in (runner or Runner()).map(task, _blocks(population, plan), resume="power"):
        waiting = np.concatenate([waiting, scores])
        complete, waiting = np.split(waiting, [len(waiting) // most * most])
        if len(complete):
            result = _with_experiments(result, complete.reshape(-1, most, *complete.shape[1:]))
        done = (result.experiments + len(waiting) / most) / plan.repetitions
        so_far = partial(replace, result) if result.experiments else None
        yield Progress(start + (1 - start) * done, _STAGE, so_far)
    if not result.scores[:, 0].any():
        raise InputError(
            f"No simulated subject gave an estimate of {change.name}. This design cannot measure "
            "it: add trials or set sizes."
        )


def _blocks(population: Population, plan: PowerPlan) -> Iterator[range]:
    """The subjects of all the experiments, end to end, in chunks."""
    designs = [stated_design(population.set_sizes, trials) for trials in plan.trials]
    seconds = 2 * sum(seconds_a_subject(design, population.choice.model) for design in designs)
    total, size = plan.repetitions * max(plan.subjects), max(int(CHUNK_SECONDS / seconds), 1)
    return (range(first, min(first + size, total)) for first in range(0, total, size))


def _people(population: Population, change: Change, plan: PowerPlan, subjects: range) -> Floats:
    """True values, (subjects, 2, cells, parameters): one person twice, or one from each group."""
    first = population.draw(subjects, plan.seed, "first")
    if plan.paired:
        # A subject's own deviation is split between the conditions. With no mean effect they are
        # then interchangeable, even where a limit of the parameter clips them.
        z_scores = special.ndtri(uniform_rows(subjects, 1, plan.seed, "change")[:, 0])
        second, own = first, z_scores * change.spread / 2
    else:
        second, own = population.draw(subjects, plan.seed, "second"), np.zeros(len(subjects))
    changes = np.column_stack([-own, change.mean + own])[..., None]
    return population.shifted(np.stack([first, second], axis=1), change.name, changes)


def _survey(population: Population, change: Change, plan: PowerPlan) -> Floats:
    """The true values of many people, (people, 2). They are the same people for any change."""
    return population.quantity(_people(population, change, plan, range(_SURVEYED)), change.name)


def _scores(population: Population, change: Change, plan: PowerPlan, subjects: range) -> Floats:
    """(subjects, trials, 2). The same people serve every number of trials."""
    values, scores = _people(population, change, plan, subjects), []
    for trials in plan.trials:
        design = stated_design(population.set_sizes, trials)
        seeds = replicate_seeds(subjects, 2, plan.seed, "power", trials)
        estimates = measure(population, values, design, change.name, seeds, plan.paired)
        scores.append(mean_over_cells(estimates, True) if plan.paired else estimates.mean(axis=-1))
    return np.stack(scores, axis=1)


def _with_experiments(result: Power, scores: Floats) -> Power:
    """`scores` is (experiments, subjects, trials, 2)."""
    plan = result.plan
    first, second = scores.transpose(3, 0, 2, 1)
    recruited = np.arange(first.shape[-1]) < plan.sizes[:, None]
    samples = (np.where(recruited, each[..., None, :], np.nan) for each in (first, second))
    test = (paired_t if plan.paired else welch_t)(*samples)
    effects = second - first
    sums = [~np.isnan(effects), effects, effects**2]
    # They are added one experiment at a time, so that even the rounding is free of the chunks.
    return replace(
        result,
        experiments=result.experiments + len(scores),
        significant=result.significant + (test.p < plan.alpha).sum(axis=0),
        scores=sum(np.nansum(sums, axis=3).transpose(1, 2, 0), result.scores),
    )
