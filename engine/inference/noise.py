"""A pilot's subjects and effect, less the noise of its limited trials."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wmtui.engine.inference.effects import (
    Change,
    StatedEffect,
    behind,
    change_of,
    measure,
    true_scores,
    with_usual_spread,
)
from wmtui.engine.inference.factors import mean_over_cells
from wmtui.engine.inference.pilot import Pilot
from wmtui.engine.inference.plan import PowerPlan
from wmtui.engine.inference.significance import moments
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import replicate_seeds
from wmtui.engine.numerics.statistics import mean_of_defined
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import CHUNK_SECONDS, seconds_a_subject
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Runner, Work, chunks, nested

SHARE_OF_WORK = 0.05
_NOISE_SUBJECTS = 1_000


def measurement_noise(
    population: Population, design: Design, name: str, seed: int, runner: Runner, stage: str
) -> Generator[Progress[Any], None, float]:
    """The variance that the design's limited trials add to these subjects' scores."""
    size = CHUNK_SECONDS / (2 * seconds_a_subject(design, population.choice.model))
    task = partial(_retest_differences, population, design, name, seed)
    differences = []
    for found in runner.map(task, chunks(_NOISE_SUBJECTS, int(size)), f"noise-{stage}"):
        differences.append(found)
        yield Progress(SHARE_OF_WORK, "Measuring the pilot's noise")
    return float(np.nan_to_num(mean_of_defined(np.concatenate(differences) ** 2) / 2))


def _retest_differences(
    population: Population, design: Design, name: str, seed: int, subjects: range
) -> Floats:
    seeds = replicate_seeds(subjects, 2, seed, "noise")
    values = population.values[np.array(subjects) % len(population.values)]
    estimates = measure(population, np.stack([values, values], axis=1), design, name, seeds, 2)
    scores = mean_over_cells(estimates, paired=True)
    return scores[:, 1] - scores[:, 0]


def without_noise(population: Population, name: str, noise: float) -> Population:
    """Fitted values vary more than true ones. Draw them in until only the true variance is left."""
    values = population.values
    n, _, variance = moments(true_scores(population, values, name))
    if not variance > 0:
        return population
    # Drawing from n values gives (n − 1)/n of the variance that they estimate.
    kept = np.sqrt(max(1 - noise / variance, 0) * n / (n - 1))
    for each in behind(population.choice.model, name):
        scores = population.quantity(values, each)
        values = population.shifted(values, each, (kept - 1) * (scores - scores.mean())[:, None])
    return replace(population, values=values)


def assumptions_from(
    fitting: Work[Pilot], effect: StatedEffect, plan: PowerPlan, runner: Runner
) -> Generator[Progress[Any], None, tuple[Pilot, Population, Change]]:
    """Where the pilot tested several quantities, the one with the largest effect is planned for."""
    pilot = yield from nested(fitting, 0, SHARE_OF_WORK)
    tests = {name: each.difference for name, each in pilot.effects.items()}
    sizes = {name: abs(test.effect_size) for name, test in tests.items() if not np.isnan(test.p)}
    population = pilot.population
    name = max(sizes, key=sizes.__getitem__, default=effect.quantity_in(population.choice))
    effect = replace(effect, name=name)
    noise_of = partial(
        measurement_noise, design=pilot.design, name=name, seed=plan.seed, runner=runner
    )
    # Fitted subjects are more extreme than true ones and so noisier, which a second round undoes.
    for stage in ("fitted", "true"):
        noise = yield from noise_of(population, stage=stage)
        population = without_noise(pilot.population, name, noise)
    if len(population.values) == 1:
        population = with_usual_spread(population, name)
    if name not in sizes or not pilot.factorial:
        return pilot, population, change_of(effect, population)
    test, change = tests[name], change_of(effect, population)
    if effect.mean is None and len(pilot.factorial.factors) == plan.within + plan.between:
        change = change_of(replace(effect, mean=float(test.difference)), population)
        change = replace(change, mean_source="pilot")
    if effect.spread is None and plan.within and len(pilot.factorial.within) == plan.within:
        # A subject's difference has the noise of each of their cells, of which the last is changed.
        changed = replace(
            population, values=population.shifted(population.values, name, test.difference)
        )
        noise = (2**plan.within - 1) * noise + (yield from noise_of(changed, stage="changed"))
        spread = float(np.sqrt(max(test.spread**2 - noise, 0)))
        change = replace(change, spread=spread, spread_source="pilot")
    return pilot, population, change
