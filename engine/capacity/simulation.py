"""Experiments simulated from the slots-plateau model, or from its hybrid variant."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.capacity.cells import CellCounts
from wmtui.engine.models.slots_plateau import MODEL as SLOTS_PLATEAU
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import sd_to_kappa
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, new_states, normal
from wmtui.engine.simulation.responses import respond

LEAST_K, LEAST_SD1 = 1.0, 2.0


class SlotsPopulation(NamedTuple):
    """A bivariate normal of K and SD1 (degrees on the full circle), cut off at their least."""

    k_mean: float
    sd1_mean: float
    k_spread: float = 0.0
    sd1_spread: float = 0.0
    correlation: float = 0.0


@dataclass(frozen=True, eq=False)
class Simulator:
    design: CellCounts
    seeds: Ints
    populations: Floats
    """A `SlotsPopulation` for each subject. One without spread fixes that subject's K and SD1."""
    gamma_shape: float = 0.0
    """Above 0, the hybrid variant: each trial's κ is multiplied by a gamma of mean 1."""

    def block(self, rows: slice) -> Self:
        design, seeds = self.design.select(rows), self.seeds[rows]
        return replace(self, design=design, seeds=seeds, populations=self.populations[rows])

    def errors(self, replicates: range) -> Floats:
        seeds = self.seeds + np.arange(replicates.start, replicates.stop)[:, None]
        states = new_states(seeds.ravel())
        k, sd1 = draw_subjects(states, np.tile(self.populations, (len(replicates), 1))).T
        values = np.column_stack([sd_to_kappa(np.radians(sd1)), k])
        offsets = np.append(0, np.tile(self.design.trials.sum(axis=1), len(replicates)).cumsum())
        design = self.design.each_trial(len(replicates))
        return respond(SLOTS_PLATEAU, values, design, offsets, states, self.gamma_shape)


@kernel
def draw_subjects(states: State, populations: Floats) -> Floats:
    """A row of K and SD1 for each state and `SlotsPopulation`."""
    drawn = np.empty((len(states), 2))
    for row in range(len(states)):
        k_mean, sd1_mean, k_spread, sd1_spread, correlation = populations[row]
        state, k, sd1 = states[row : row + 1], -math.inf, -math.inf
        # A mean below the least value takes its place, so that the redrawing ends.
        while k < min(LEAST_K, k_mean) or sd1 < min(LEAST_SD1, sd1_mean):
            z = normal(state)
            k = k_mean + k_spread * z
            z = correlation * z + math.sqrt(1 - correlation * correlation) * normal(state)
            sd1 = sd1_mean + sd1_spread * z
        drawn[row, 0], drawn[row, 1] = k, sd1
    return drawn
