"""The effect that a study is planned for, and how simulated subjects measure it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import nearest_turn
from wmtui.engine.simulation.population import Population
from wmtui.engine.simulation.subjects import simulate_subjects
from wmtui.engine.trials.design import Design

Source = Literal["stated", "pilot", "assumed"]
_EXAMPLE_EFFECT = 0.1
"""As a share of the quantity's mean, where nothing gives an effect."""
_USUAL_SPREAD = 0.2


@dataclass(frozen=True)
class StatedEffect:
    """What the user states of the effect. None leaves it to the pilot, or to an assumption."""

    name: str | None = None
    mean: float | None = None
    spread: float | None = None

    def quantity_in(self, model: Model) -> str:
        """By default the SD, or else the model's first."""
        leading = [quantity.name for quantity in model.leading]
        return model.quantity(self.name or ("sd" if "sd" in leading else leading[0])).name


@dataclass(frozen=True)
class Change:
    """The true effect: what the second condition does to one quantity."""

    name: str
    mean: float
    spread: float
    """Its SD across subjects, in a paired design."""
    mean_source: Source = "stated"
    spread_source: Source = "stated"


def change_of(effect: StatedEffect, population: Population) -> Change:
    """What is not stated is assumed: an example effect, which varies by half its size."""
    name, size = effect.quantity_in(population.choice.model), effect.mean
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


def with_usual_spread(population: Population, name: str) -> Population:
    """Unless one is stated: a fifth of the value, or less where subjects would pile at a limit."""
    if name in population.spreads:
        return population
    value = population.quantity(population.values, name)[0]
    ends = [population.shifted(population.values, name, far) for far in (-1e6, 1e6)]
    room = min(abs(population.quantity(end, name)[0] - value) for end in ends)
    spread = float(min(_USUAL_SPREAD * abs(value), room / 2.5))
    return replace(population, spreads={**population.spreads, name: spread}, spread_assumed=True)


def measure(
    population: Population,
    values: Floats,
    design: Design,
    name: str,
    seeds: Sequence[int],
    paired: bool,
) -> Floats:
    """Simulate and fit (subjects, levels, cells, parameters), and give one quantity's estimates.

    There is a seed for each subject and level.
    """
    model, period = population.choice.model, population.period
    each = values.reshape(-1, *values.shape[2:])
    responses = simulate_subjects(model, each, design, seeds, model.needs)
    fits = responses.fit(model, values.shape[1] if paired else 1)
    estimates = fits.usable(model, period)[name].reshape(values.shape[:3])
    if model.quantities[name].is_direction:
        estimates = nearest_turn(estimates, population.in_cells(values, name), period)
    return estimates[..., population.cells_with(name)]
