"""A pilot study as the source of a power analysis's people and effect."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.table import fit_trials, trials_in
from wmtui.engine.inference.conditions import levels_of, likely_conditions, pooled_conditions
from wmtui.engine.inference.contrast import Effect
from wmtui.engine.inference.effects import (
    Change,
    StatedEffect,
    change_of,
    measure,
    with_usual_spread,
)
from wmtui.engine.inference.factors import Factor, choose_factor, mean_over_cells
from wmtui.engine.inference.significance import moments
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import unwrapped
from wmtui.engine.numerics.seeds import replicate_seeds
from wmtui.engine.numerics.statistics import mean_of_defined
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import CHUNK_SECONDS, seconds_a_subject, stated_design
from wmtui.engine.trials import SUBJECT, CircularTrials, Groups
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Progress, Runner, Work, chunks, nested

SHARE_OF_WORK = 0.05
_NOISE_SUBJECTS = 1_000
_STAGE = "Preparing the pilot"


@dataclass(frozen=True, eq=False)
class Pilot:
    population: Population
    design: Design
    """With the typical number of trials at each set size."""
    factor: Factor | None
    effects: Mapping[str, Effect]
    left_out: int
    """The subjects who lack one of the set sizes."""
    mixed_periods: bool
    pooled: tuple[str, ...]
    """The conditions whose trials are fitted together."""


def pilot_factor(
    trials: CircularTrials, across: str | None, levels: Sequence[str]
) -> tuple[Factor | None, CircularTrials]:
    """A pilot need not have two conditions, unless they are named. With the trials that count."""
    if across or levels:
        factor, chosen = choose_factor(trials, across, levels, "auto")
        if len(factor.levels) > 2 or factor.name == "set_size":
            raise InputError(
                "power plans for two conditions or groups.",
                "Name a condition with {across}, and two of its levels with {level}.",
            )
        return factor, chosen
    for name in likely_conditions(trials):
        if len(levels_of(trials, name)) == 2:
            with suppress(InputError):
                return choose_factor(trials, name, (), "auto")
    return None, trials


def fit_pilot(
    trials: CircularTrials,
    factor: Factor | None,
    choice: ModelChoice,
    effect: StatedEffect,
    set_sizes: Sequence[int],
    runner: Runner | None,
) -> Work[Pilot]:
    """Its subjects are the population: at the factor's first level, if there is one."""
    by, names = [factor.name] if factor else [], [effect.quantity_in(choice.model)]
    if factor and not effect.name:
        names = [quantity.name for quantity in choice.model.leading]
    people = [*dict.fromkeys([*SUBJECT, *by])]
    yield Progress(0.0, _STAGE)
    cells = trials.groups([*people, "set_size"])
    keys = cells.keys
    sizes = _pilot_set_sizes(keys["set_size"].to_numpy(), len(Groups.of(keys, people)), set_sizes)
    wanted = keys["set_size"].isin(sizes)
    tested = wanted.groupby([keys[name] for name in people], observed=True).transform("sum")
    kept = (wanted & (tested == len(sizes))).to_numpy()
    if not kept.any() or (factor and 0 not in factor.places(keys[kept])[1]):
        raise InputError(
            "No pilot subject has all these set sizes.", "Choose fewer with {set_sizes}."
        )
    yield Progress(0.0, _STAGE)
    pooled = pooled_conditions(trials, by)
    trials = trials_in(trials, cells, kept)
    fits = yield from nested(fit_trials(trials, choice, by, runner=runner, assess=False), 0, 0.5)
    effects = {}
    if factor:
        # The effect is the one that `contrast` finds, which may fit other conditions apart.
        cell_fits = yield from nested(factor.fit(trials, choice, runner), 0.5, 1)
        effects = {name: Effect.of(cell_fits, name, factor) for name in names}
    first = factor.places(fits.keys)[1] == 0 if factor else np.ones(len(fits.n), np.bool_)
    each = 1 if choice.model.spans_set_sizes else len(sizes)
    values = fits.solutions.values[first]
    directions = [parameter.is_direction for parameter in choice.model.parameters]
    values[:, directions] = unwrapped(values[:, directions], 360, axis=0)
    values = values.reshape(-1, each, len(choice.model.names))
    estimated = np.array([~np.isnan(fits.usable(name)[first]) for name in names]).reshape(
        len(names), -1, each
    )
    # A subject whose fit describes mere guesses has no precision to pass on.
    sound = (estimated | ~estimated.any(axis=1, keepdims=True)).all(axis=(0, 2))
    if not (estimated.any() and sound.any()):
        raise InputError(
            f"No pilot subject has estimates of {', '.join(names)} at all the set sizes.",
            "Choose fewer with {set_sizes}, or state the values with {parameter}.",
        )
    counts = cells.sizes[kept].reshape(-1, len(sizes))
    design = stated_design(sizes, np.rint(1 / np.mean(1 / counts, axis=0)).astype(np.int64))
    period = factor.period if factor else int(fits.periods.max())
    pilot = Pilot(
        Population(choice, period, sizes, values[sound]),
        design,
        factor,
        effects,
        _subjects_in(keys) - _subjects_in(fits.keys) + int((~sound).sum()),
        len(set(fits.periods.tolist())) > 1,
        pooled,
    )
    yield Progress(1.0, "Fitted the pilot", lambda: pilot)


def _subjects_in(keys: pd.DataFrame) -> int:
    return len(Groups.of(keys, SUBJECT))


def _pilot_set_sizes(tested: Floats, people: int, wanted: Sequence[int]) -> tuple[int, ...]:
    """By default those that at least nine subjects in ten have, or else the commonest."""
    sizes, counts = np.unique(tested, return_counts=True)
    if missing := sorted(set(wanted) - set(sizes.tolist())):
        raise InputError(
            f"The pilot has no set size {missing[0]}. Choose from {', '.join(map(str, sizes))},",
            "or state the values with {parameter}.",
        )
    common = sizes[counts >= 0.9 * people].tolist() or [int(sizes[counts.argmax()])]
    return tuple(sorted(set(wanted or common)))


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
    estimates = measure(population, np.stack([values, values], axis=1), design, name, seeds, True)
    scores = mean_over_cells(estimates, paired=True)
    return scores[:, 1] - scores[:, 0]


def without_noise(population: Population, name: str, noise: float) -> Population:
    """Fitted values vary more than true ones. Draw them in until only the true variance is left."""
    scores = population.quantity(population.values, name)
    n, centre, variance = moments(scores)
    if not variance > 0:
        return population
    # Drawing from n values gives (n − 1)/n of the variance that they estimate.
    kept = np.sqrt(max(1 - noise / variance, 0) * n / (n - 1))
    changes = ((kept - 1) * (scores - centre))[:, None]
    return replace(population, values=population.shifted(population.values, name, changes))


def assumptions_from(
    fitting: Work[Pilot], effect: StatedEffect, seed: int, runner: Runner
) -> Generator[Progress[Any], None, tuple[Pilot, Population, Change]]:
    """Where the pilot tested several quantities, the one with the largest effect is planned for."""
    pilot = yield from nested(fitting, 0, SHARE_OF_WORK)
    sizes = {
        name: abs(each.pairs[0].test.effect_size)
        for name, each in pilot.effects.items()
        if each.tested
    }
    population = pilot.population
    name = max(sizes, key=sizes.__getitem__, default=effect.quantity_in(population.choice.model))
    effect = replace(effect, name=name)
    noise_of = partial(measurement_noise, design=pilot.design, name=name, seed=seed, runner=runner)
    # Fitted subjects are more extreme than true ones and so noisier, which a second round undoes.
    for stage in ("fitted", "true"):
        noise = yield from noise_of(population, stage=stage)
        population = without_noise(pilot.population, name, noise)
    if len(population.values) == 1:
        population = with_usual_spread(population, name)
    if name not in sizes:
        return pilot, population, change_of(effect, population)
    test = pilot.effects[name].pairs[0].test
    if effect.mean is None:
        change = replace(
            change_of(replace(effect, mean=float(test.difference)), population), mean_source="pilot"
        )
    else:
        change = change_of(effect, population)
    if effect.spread is None and pilot.factor and pilot.factor.paired:
        changed = population.shifted(population.values, name, test.difference)
        noise += yield from noise_of(replace(population, values=changed), stage="changed")
        spread = float(np.sqrt(max(test.spread**2 - noise, 0)))
        change = replace(change, spread=spread, spread_source="pilot")
    return pilot, population, change
