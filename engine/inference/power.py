"""Power by simulation: whole experiments, fitted and tested as `contrast` would."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.inference.effects import (
    Change,
    StatedEffect,
    change_of,
    true_scores,
    with_usual_spread,
)
from wmtui.engine.inference.estimators import estimator_of
from wmtui.engine.inference.noise import SHARE_OF_WORK, assumptions_from
from wmtui.engine.inference.pilot import Pilot
from wmtui.engine.inference.plan import PowerPlan, people, signs, simulated_scores
from wmtui.engine.inference.significance import wilson_interval
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.statistics import quotient, standard_deviation
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import (
    CHUNK_SECONDS,
    SET_SIZES,
    seconds_a_subject,
    stated_design,
)
from wmtui.engine.work import Progress, Runner, Work, chunks

_SURVEYED, _SURVEYED_AT_ONCE = 2_000, 200
_SURVEYED_FOR_CORRELATION = 10_000
"""More, since any error in the population's SD passes into the true correlation."""
_STAGE = "Simulating experiments"


@dataclass(frozen=True, eq=False)
class PowerCurve:
    plan: PowerPlan
    experiments: int
    significant: Ints
    """(trials, sizes)."""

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


@dataclass(frozen=True, eq=False)
class Power(PowerCurve):
    population: Population
    change: Change
    pilot: Pilot | None
    baseline: tuple[float, float]
    """The mean and SD of the true values in the first condition."""
    realised: float
    """The mean true effect, which the limits of a parameter can cut short."""
    sums: Floats
    """(4, trials, columns), over all subjects: the count of their scores, the sum, the sum of
    squares, and the sum of products with the last column."""

    @property
    def quantity(self) -> Quantity:
        name = self.change.name
        return estimator_of(name, self.population.choice).quantities[name]

    @property
    def effect(self) -> float:
        """The true correlation, or else the true change."""
        return self.plan.outside.r if self.plan.outside else self.change.mean

    def measured(self) -> pd.DataFrame:
        """What a subject's fits make of the effect, and how many subjects give no estimate."""
        n, total, squares, products = self.sums
        means = quotient(total, n)
        variances = quotient(squares - total * means, n - 1).clip(0)
        if self.plan.outside:
            covariance = quotient(products - total * means[:, -1:], n - 1)[:, 0]
            effect = size = quotient(covariance, np.sqrt(variances.prod(axis=1)))
        else:
            effect = means @ signs(self.plan.between)
            size = quotient(effect, np.sqrt(variances.mean(axis=1)))
        missing = 1 - n.mean(axis=1) / (self.experiments * max(self.plan.subjects))
        columns = {"measured_effect": effect, "effect_size": size, "no_estimate": missing}
        return pd.DataFrame({"trials": self.plan.trials, **columns})


def usual_set_sizes(model: Model) -> tuple[int, ...]:
    return SET_SIZES if model.spans_set_sizes else (4,)


def power_from_stated(
    population: Population, effect: StatedEffect, plan: PowerPlan, runner: Runner
) -> Work[Power]:
    population = with_usual_spread(population, effect.quantity_in(population.choice))
    return simulate_power(population, change_of(effect, population), plan, runner)


def power_from_pilot(
    fitting: Work[Pilot], effect: StatedEffect, plan: PowerPlan, runner: Runner
) -> Work[Power]:
    pilot, population, change = yield from assumptions_from(fitting, effect, plan, runner)
    yield from simulate_power(population, change, plan, runner, pilot)


def simulate_power(
    population: Population,
    change: Change,
    plan: PowerPlan,
    runner: Runner,
    pilot: Pilot | None = None,
) -> Work[Power]:
    yield Progress(start := SHARE_OF_WORK if pilot else 0.0, _STAGE)
    parts, survey = [], partial(_survey, population, change, plan)
    surveyed = _SURVEYED_FOR_CORRELATION if plan.outside else _SURVEYED
    for part in runner.map(survey, chunks(surveyed, _SURVEYED_AT_ONCE)):
        parts.append(part)
        yield Progress(start, _STAGE)
    true, moved = np.concatenate(parts, axis=1)
    baseline = float(true.mean()), float(standard_deviation(true))
    if plan.outside and not baseline[1] > 1e-4 * abs(baseline[0]):
        beyond = " by more than the pilot's noise explains" if pilot else ""
        raise InputError(
            f"Subjects do not differ in {change.name}{beyond}, so nothing can correlate with it.",
            "Choose another with {effect}, or state the values with {parameter} and {spread}.",
        )
    most, columns = max(plan.subjects), 2 if plan.outside else 2**plan.between
    result = Power(
        plan,
        experiments=0,
        significant=np.zeros((len(plan.trials), len(plan.sizes)), np.int64),
        population=population,
        change=change,
        pilot=pilot,
        baseline=baseline,
        realised=float(moved.mean()),
        sums=np.zeros((4, len(plan.trials), columns)),
    )
    task = partial(simulated_scores, population, change, plan, baseline)
    waiting = np.empty((0, len(plan.trials), columns))
    for scores in runner.map(task, _blocks(population, plan), resume="power"):
        waiting = np.concatenate([waiting, scores])
        complete, waiting = np.split(waiting, [len(waiting) // most * most])
        if len(complete):
            result = _with_experiments(result, complete.reshape(-1, most, *complete.shape[1:]))
        done = (result.experiments + len(waiting) / most) / plan.repetitions
        so_far = partial(replace, result) if result.experiments else None
        yield Progress(start + (1 - start) * done, _STAGE, so_far)
    if not result.sums[0].any():
        raise InputError(
            f"No simulated subject gave an estimate of {change.name}. This design cannot measure "
            "it: add trials or set sizes."
        )


def _blocks(population: Population, plan: PowerPlan) -> Iterator[range]:
    """The subjects of all the experiments, end to end, in chunks."""
    designs = [stated_design(population.set_sizes, trials) for trials in plan.trials]
    seconds = sum(seconds_a_subject(design, population.choice.model) for design in designs)
    seconds *= max(2 ** (plan.within + plan.between), 2)
    total, size = plan.repetitions * max(plan.subjects), max(int(CHUNK_SECONDS / seconds), 1)
    return (range(first, min(first + size, total)) for first in range(0, total, size))


def _survey(population: Population, change: Change, plan: PowerPlan, subjects: range) -> Floats:
    """Some people's true scores at the first level, and how far the effect moves the last."""
    values = people(population, change, plan, subjects)
    first = true_scores(population, values[:, 0], change.name)
    if plan.outside:
        return np.array([first, np.zeros_like(first)])
    unchanged = people(population, replace(change, mean=0.0), plan, subjects)
    last = [population.quantity(each[:, -1], change.name) for each in (values, unchanged)]
    return np.array([first, last[0] - last[1]])


def _with_experiments(result: Power, scores: Floats) -> Power:
    """`scores` is (experiments, subjects, trials, columns)."""
    plan, scores = result.plan, np.moveaxis(scores, 1, -1).copy()
    recruited = np.arange(scores.shape[-1]) < plan.sizes[:, None, None]
    p = plan.p_values(np.where(recruited, scores[:, :, None], np.nan))
    sums = np.nansum([~np.isnan(scores), scores, scores**2, scores * scores[:, :, -1:]], axis=-1)
    # They are added one experiment at a time, so that even the rounding is free of the chunks.
    return replace(
        result,
        experiments=result.experiments + len(scores),
        significant=result.significant + (p < plan.alpha).sum(axis=0),
        sums=sum(sums.swapaxes(0, 1), result.sums),
    )
