"""The effect that a study is planned for, and how simulated subjects measure it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from wmtui.engine.inference.estimators import estimator_of
from wmtui.engine.models.model import Model
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import nearest_turn
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import simulate_subjects, stated_design
from wmtui.engine.summaries import measures_for
from wmtui.engine.trials.design import Design

Source = Literal["stated", "pilot", "assumed"]
_EXAMPLE_EFFECT = 0.1
"""As a share of the quantity's mean, where nothing gives an effect."""
_USUAL_SPREAD = 0.2
_DISPLAYS = 30
"""Random displays of each set size, over which a measure's true value is averaged."""


@dataclass(frozen=True)
class StatedEffect:
    """What the user states of the effect. None leaves it to the pilot, or to an assumption."""

    name: str | None = None
    mean: float | None = None
    spread: float | None = None

    def quantity_in(self, choice: ModelChoice) -> str:
        """By default the SD, or else the model's first."""
        model, measures = choice.model, measures_for(choice).quantities
        if self.name in measures and not measures[self.name].is_direction:
            return self.name
        leading = [quantity.name for quantity in model.leading]
        return model.quantity(self.name or ("sd" if "sd" in leading else leading[0])).name


@dataclass(frozen=True)
class Change:
    """The true effect on one quantity: a difference, or a difference of differences."""

    name: str
    mean: float
    spread: float
    """The SD across subjects of as much of it as lies within subjects."""
    mean_source: Source = "stated"
    spread_source: Source = "stated"


def change_of(effect: StatedEffect, population: Population) -> Change:
    """What is not stated is assumed: an example effect, which varies by half its size."""
    name, size = effect.quantity_in(population.choice), effect.mean
    if size is None:
        typical = population.quantity(population.values, name).mean()
        size = float(f"{_EXAMPLE_EFFECT * typical:.2g}")
    return Change(
        name,
        size,
        abs(size) / 2 if effect.spread is None else effect.spread,
        "assumed" if effect.mean is None else "stated",
        "assumed" if effect.spread is None else "stated",
    )


def behind(model: Model, name: str) -> list[str]:
    """The quantities in which subjects must differ to differ in this one."""
    return [name] if name in model.quantities else [quantity.name for quantity in model.leading]


def true_scores(population: Population, values: Floats, name: str) -> Floats:
    """Of (subjects, cells, parameters), averaged over set sizes. A measure's is its limit."""
    model, scores = population.choice.model, []
    if name in model.quantities:
        return population.quantity(values, name)
    kinds, kind_of_subject = np.unique(values, axis=0, return_inverse=True)
    for cell, size in enumerate(population.set_sizes):
        design = stated_design([size], _DISPLAYS).with_random_items(generator(size), model.needs)
        own = kinds[:, 0 if model.spans_set_sizes else cell]
        scores.append(
            measures_for(population.choice).expected(model, own, design, population.period)[name]
        )
    return np.asarray(np.mean(scores, axis=0)[kind_of_subject.ravel()])


def with_usual_spread(population: Population, name: str) -> Population:
    """Unless one is stated: a fifth of the value, or less where subjects would pile at a limit."""
    assumed = {}
    for each in behind(population.choice.model, name):
        if each not in population.spreads:
            value = population.quantity(population.values, each)[0]
            ends = [population.shifted(population.values, each, far) for far in (-1e6, 1e6)]
            room = min(abs(population.quantity(end, each)[0] - value) for end in ends)
            assumed[each] = float(min(_USUAL_SPREAD * abs(value), room / 2.5))
    spreads = {**population.spreads, **assumed}
    return replace(population, spreads=spreads, spread_assumed=bool(assumed))


def measure(
    population: Population,
    values: Floats,
    design: Design,
    name: str,
    seeds: Sequence[int],
    within: int,
) -> Floats:
    """Simulate (subjects, levels, cells, parameters), and give one quantity's estimates.

    There is a seed for each subject and level, and each run of `within` levels is one person.
    """
    model, period = population.choice.model, population.period
    each, estimator = values.reshape(-1, *values.shape[2:]), estimator_of(name, population.choice)
    batch = simulate_subjects(model, each, design, seeds, model.needs).batch(
        estimator.layout, within
    )
    estimates = estimator.estimates(period, batch)[name].reshape(*values.shape[:2], -1)
    if not estimator.choice:
        return estimates
    if model.quantities[name].is_direction:
        estimates = nearest_turn(estimates, population.in_cells(values, name), period)
    return estimates[..., population.cells_with(name)]
