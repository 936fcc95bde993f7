"""One Markov chain, advanced a stretch at a time on whichever worker is free.

A sweep is Gibbs sampling, with Metropolis steps where a conditional has no closed form. `model`
states the posterior, and each update's docstring the conditional that it samples.
"""

from typing import NamedTuple

import numpy as np

from wmtui.engine.capacity.hierarchical.model import POPULATION, Priors, Records
from wmtui.engine.capacity.hierarchical.population import (
    choose_held,
    draw_k_pm,
    update_means,
    update_sigma_and_slope,
    update_variances,
)
from wmtui.engine.capacity.hierarchical.precision import (
    noncentred_k_sd,
    noncentred_sd1,
    update_sd1_population,
    update_subjects,
    update_tau,
)
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, new_state


class Chain(NamedTuple):
    state: State
    population: Records
    """Of length 1."""
    subjects: Records
    cells: Records


class Stretch(NamedTuple):
    chain: Chain
    sweeps: int
    recording: bool
    """False during warm-up. If true, each subject's sums of draws grow."""
    priors: Priors = Priors()


def scattered_start(
    subjects: Records, cells: Records, k_sd: Floats, sd1: Floats, rng: np.random.Generator
) -> Chain:
    """Near the estimates, yet far apart from chain to chain, so that R-hat can tell."""

    def scatter(value: float | Floats, factor: float) -> Floats:
        return np.asarray(value * factor ** rng.uniform(-1, 1))

    subjects = subjects.copy()
    subjects["k_sd"], subjects["sd1"] = scatter(k_sd, 1.5), scatter(sd1, 1.3)
    subjects["k_pm"] = scatter(subjects["observed_pm"], 1.5)
    population = np.zeros(1, POPULATION)
    population["mu_sd"], population["mu_pm"] = subjects["k_sd"].mean(), subjects["k_pm"].mean()
    population["sigma_sd"], population["slope"] = scatter(1.0, 3), rng.uniform(-1, 1)
    population["residual"], population["pm_noise"] = scatter(1.0, 5), scatter(0.1, 10)
    population["sd1_mean"] = typical = subjects["sd1"].mean()
    population["sd1_sd"], population["tau"] = scatter(typical / 3, 3), scatter(typical / 5, 3) ** -2
    return Chain(new_state(int(rng.integers(2**63))), population, subjects, cells)


def advance(stretch: Stretch) -> tuple[Chain, Records]:
    """The chain afterwards, and the population after each sweep. The chain given is unchanged."""
    chain = Chain(*(part.copy() for part in stretch.chain))
    draws = np.empty(stretch.sweeps, POPULATION)
    _sweep(*chain, stretch.priors, stretch.recording, draws)
    return chain, draws


@kernel
def _sweep(
    state: State,
    population: Records,
    subjects: Records,
    cells: Records,
    prior: Priors,
    recording: bool,
    draws: Records,
) -> None:
    pop = population[0]
    for sweep in range(len(draws)):
        choose_held(state, pop, subjects)
        update_tau(state, pop, subjects, cells, prior)
        update_subjects(state, pop, subjects, cells)
        update_sd1_population(state, pop, subjects, prior)
        noncentred_sd1(state, pop, subjects, cells, prior)
        noncentred_k_sd(state, pop, subjects, cells, prior)
        update_means(state, pop, subjects, prior)
        update_sigma_and_slope(state, pop, subjects, prior)
        update_variances(state, pop, subjects, prior)
        draw_k_pm(state, pop, subjects)
        draws[sweep] = pop
        if recording:
            _record(subjects, cells)


@kernel
def _record(subjects: Records, cells: Records) -> None:
    for subject in subjects:
        subject.sum_sd += subject.k_sd
        subject.squares_sd += subject.k_sd**2
        subject.sum_pm += subject.k_pm
        subject.squares_pm += subject.k_pm**2
        subject.beyond += subject.k_sd > cells[subject.end_cell - 1].root_size ** 2
