"""Experiments simulated from the slots-plateau model, or from its hybrid variant."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.capacity.design import Design
from wmtui.engine.fitting.mixture import simulate_cell
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import sd_to_kappa
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, new_state, normal

LEAST_K, LEAST_SD1 = 1.0, 2.0


class Population(NamedTuple):
    """A bivariate normal of K and SD1 (degrees on the full circle), cut off at their least."""

    k_mean: float
    sd1_mean: float
    k_spread: float = 0.0
    sd1_spread: float = 0.0
    correlation: float = 0.0


@dataclass(frozen=True, eq=False)
class Simulator:
    design: Design
    seeds: Ints
    populations: Floats
    """A `Population` for each subject. One without spread fixes that subject's K and SD1."""
    gamma_shape: float = 0.0
    """Above 0, the hybrid variant: each trial's κ is multiplied by a gamma of mean 1."""

    def block(self, rows: slice) -> Self:
        design, seeds = self.design.select(rows), self.seeds[rows]
        return replace(self, design=design, seeds=seeds, populations=self.populations[rows])

    def errors(self, replicates: range) -> Floats:
        design = self.design
        errors = np.empty(len(replicates) * design.trials.sum())
        seeds = self.seeds + np.arange(replicates.start, replicates.stop)[:, None]
        # Copies, since arrays from another machine may be read-only, which would compile anew.
        set_sizes, trials = design.set_sizes.copy(), design.trials.copy()
        _simulate(errors, seeds, self.populations.copy(), set_sizes, trials, self.gamma_shape)
        return errors


@kernel
def _simulate(
    errors: Floats, seeds: Ints, populations: Floats, set_sizes: Ints, trials: Ints, shape: float
) -> None:
    end = 0
    for replicate in range(seeds.shape[0]):
        for subject in range(seeds.shape[1]):
            state = new_state(seeds[replicate, subject])
            k, sd1 = draw_subject(state, populations[subject])
            for cell in range(set_sizes.shape[1]):
                n = float(set_sizes[subject, cell])
                kappa = sd_to_kappa(math.radians(sd1) * math.sqrt(min(n, k)))
                start, end = end, end + trials[subject, cell]
                simulate_cell(state, errors[start:end], min(1.0, k / n), kappa, shape)


@kernel
def draw_subject(state: State, population: Floats) -> tuple[float, float]:
    """K and SD1. A mean below the least value takes its place, so that the redrawing ends."""
    k_mean, sd1_mean, correlation = population[0], population[1], population[4]
    while True:
        z = normal(state)
        k = k_mean + population[2] * z
        z = correlation * z + math.sqrt(1 - correlation * correlation) * normal(state)
        sd1 = sd1_mean + population[3] * z
        if not (k < min(LEAST_K, k_mean) or sd1 < min(LEAST_SD1, sd1_mean)):
            return k, sd1
