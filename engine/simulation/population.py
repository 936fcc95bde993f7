"""The people whom a planned study would test: stated, or like those of a pilot study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy import special

from wmtui.engine.fitting.fit import usable
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import nearest_turn
from wmtui.engine.numerics.seeds import uniform_rows
from wmtui.engine.simulation.schedules import Schedule, respond
from wmtui.engine.simulation.stated import SWAP_MEASURES, scattered, shifted, value_of

Source = Literal["stated", "pilot", "assumed"]
EXAMPLE_EFFECT = 0.1
"""As a share of the quantity's mean, where nothing gives an effect."""
_USUAL_SPREAD = 0.2


@dataclass(frozen=True, eq=False)
class Population:
    choice: ModelChoice
    period: int
    set_sizes: tuple[int, ...]
    values: Floats
    """(kinds of subject, cells, parameters). Each simulated subject is one kind, at random."""
    spreads: Mapping[str, float] = field(default_factory=dict)
    """SDs of normal deviations that are added to them."""
    spread_assumed: bool = False

    def draw(self, subjects: range, seed: int, *path: str) -> Floats:
        """The values of these subjects of an endless sample."""
        kinds, *others = uniform_rows(subjects, 1 + len(self.spreads), seed, *path).T
        values = self.values[(kinds * len(self.values)).astype(np.int64)]
        return scattered(
            self.choice.model, values, self.spreads, self.period, special.ndtri(others)
        )

    def quantity(self, values: Floats, name: str) -> Floats:
        """Each subject's true value, averaged over set sizes."""
        found = value_of(self.choice.model, values, name, self.period)
        return np.asarray(found[..., self.cells_with(name)].mean(axis=-1))

    def cells_with(self, name: str) -> slice:
        """With one item there are no swaps to measure."""
        several = self.values.shape[1] > 1 and self.set_sizes[0] == 1
        return slice(int(several and name in SWAP_MEASURES), None)

    def shifted(self, values: Floats, name: str, change: Floats | float) -> Floats:
        return shifted(self.choice.model, values, name, change, self.period)


@dataclass(frozen=True)
class Change:
    """The true effect: what the second condition does to one quantity."""

    name: str
    mean: float
    spread: float
    """Its SD across subjects, in a paired design."""
    mean_source: Source = "stated"
    spread_source: Source = "stated"


def usual_spread(population: Population, name: str) -> float:
    """A fifth of the value, or less where that would pile subjects up at a limit."""
    value = population.quantity(population.values, name)[0]
    ends = [population.shifted(population.values, name, far) for far in (-1e6, 1e6)]
    room = min(abs(population.quantity(end, name)[0] - value) for end in ends)
    return float(min(_USUAL_SPREAD * abs(value), room / 2.5))


def measure(
    population: Population,
    values: Floats,
    schedule: Schedule,
    name: str,
    seeds: Sequence[int],
    paired: bool,
) -> Floats:
    """Simulate and fit (subjects, levels, cells, parameters), and give one quantity's estimates.

    There is a seed for each subject and level.
    """
    choice, model, period = population.choice, population.choice.model, population.period
    responses = respond(model, values.reshape(-1, *values.shape[2:]), schedule, seeds)
    fits = responses.fit(choice, values.shape[1] if paired else 1)
    estimates = usable(model, fits.values, fits.flags, period)[name].reshape(values.shape[:3])
    if model.quantities[name].is_direction:
        estimates = nearest_turn(estimates, value_of(model, values, name, period), period)
    return estimates[..., population.cells_with(name)]


@dataclass(frozen=True)
class Wish:
    """What the user states of the effect. None leaves it to the pilot, or to an assumption."""

    name: str
    mean: float | None = None
    spread: float | None = None


def with_usual_spread(population: Population, name: str) -> Population:
    if name in population.spreads:
        return population
    spreads = {**population.spreads, name: usual_spread(population, name)}
    return replace(population, spreads=spreads, spread_assumed=True)


def change_of(wish: Wish, population: Population) -> Change:
    """What is not stated is assumed: an example effect, which varies by half its size."""
    size = wish.mean
    if size is None:
        typical = population.quantity(population.values, wish.name).mean()
        size = float(f"{EXAMPLE_EFFECT * typical:.2g}")
    return Change(
        wish.name,
        size,
        abs(size) / 2 if wish.spread is None else wish.spread,
        "assumed" if wish.mean is None else "stated",
        "assumed" if wish.spread is None else "stated",
    )
