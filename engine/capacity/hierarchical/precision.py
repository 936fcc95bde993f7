"""Updates that answer to the SDs: each subject's k_sd and sd1, and what governs them."""

import math

from wmtui.engine.capacity.hierarchical.model import Priors, Record, Records
from wmtui.engine.capacity.hierarchical.moves import (
    accepts,
    hidden_draws,
    jump,
    log_gamma_prior,
    log_normal_cdf,
    positive_normal,
)
from wmtui.engine.capacity.hierarchical.population import pm_variance
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, gamma, normal, uniform


@kernel
def update_tau(state: State, pop: Record, subjects: Records, cells: Records, prior: Priors) -> None:
    """Also redraws what truncation hid from each cell."""
    noise = 1.0 / math.sqrt(pop.tau)
    count = squares = 0.0
    for subject in subjects:
        root_k = math.sqrt(max(subject.k_sd, 0.0))
        for index in range(subject.first_cell, subject.end_cell):
            cell = cells[index]
            mean = subject.sd1 * min(cell.root_size, root_k)
            hidden, total, hidden_squares = hidden_draws(state, mean, noise)
            cell.count, cell.total = 1.0 + hidden, cell.sd + total
            count += cell.count
            squares += (cell.sd - mean) ** 2 + hidden_squares
    pop.tau = gamma(state, prior.gamma_shape + count / 2) / (prior.gamma_rate + squares / 2)


@kernel
def _evidence(pop: Record, subject: Record, cells: Records, k_sd: float) -> tuple[float, float]:
    """`bend` and `pull`, where the subject's log-likelihood is pull·sd1 − bend·sd1²/2."""
    root_k = math.sqrt(max(k_sd, 0.0))
    bend = pull = 0.0
    for index in range(subject.first_cell, subject.end_cell):
        cell = cells[index]
        growth = min(cell.root_size, root_k)
        bend += cell.count * growth * growth
        pull += cell.total * growth
    return pop.tau * bend, pop.tau * pull


@kernel
def _collapsed(
    pop: Record, subject: Record, cells: Records, k_sd: float
) -> tuple[float, float, float]:
    """The log-likelihood of k_sd with sd1 integrated out, and sd1's conditional mean and SD."""
    bend, pull = _evidence(pop, subject, cells, k_sd)
    spread = 1.0 / math.sqrt(bend + 1.0 / pop.sd1_sd**2)
    z = (pull + pop.sd1_mean / pop.sd1_sd**2) * spread
    return 0.5 * z * z + math.log(spread) + log_normal_cdf(z), z * spread, spread


@kernel
def update_subjects(state: State, pop: Record, subjects: Records, cells: Records) -> None:
    """k_sd with both sd1 and k_pm integrated out, then sd1."""
    for subject in subjects:
        weight = pop.slope / pm_variance(pop, subject)
        precision = 1.0 / pop.sigma_sd**2 + weight * pop.slope
        centre = pop.mu_sd + weight * (subject.known_pm - pop.mu_pm) / precision
        # A k_sd near 4 changes the SD at a large set size by sd1/4 an item.
        reach = 4.0 / math.sqrt(precision + pop.tau * (pop.sd1_mean / 4.0) ** 2)
        current = _collapsed(pop, subject, cells, subject.k_sd)
        for attempt in range(3):
            # Draws from the prior cross the flat likelihood above the largest set size.
            if attempt == 0:
                k_sd, log_ratio = centre + normal(state) / math.sqrt(precision), 0.0
            else:
                k_sd = subject.k_sd + reach * (2.0 * uniform(state) - 1.0)
                log_ratio = 0.5 * precision * ((subject.k_sd - centre) ** 2 - (k_sd - centre) ** 2)
            proposed = _collapsed(pop, subject, cells, k_sd)
            if accepts(state, log_ratio + proposed[0] - current[0]):
                subject.k_sd, current = k_sd, proposed
        subject.sd1 = positive_normal(state, current[1], current[2])


@kernel
def update_sd1_population(state: State, pop: Record, subjects: Records, prior: Priors) -> None:
    """With the subjects held still, which mixes well when they plainly differ."""
    count = total = squares = 0.0
    for subject in subjects:
        hidden, hidden_total, hidden_squares = hidden_draws(state, pop.sd1_mean, pop.sd1_sd)
        count, total = count + 1.0 + hidden, total + subject.sd1 + hidden_total
        squares += (subject.sd1 - pop.sd1_mean) ** 2 + hidden_squares
    tau = gamma(state, prior.gamma_shape + count / 2) / (prior.gamma_rate + squares / 2)
    pop.sd1_sd = 1.0 / math.sqrt(tau)
    precision = prior.mean_precision + tau * count
    mean = (prior.mean_precision * prior.sd1_centre + tau * total) / precision
    mean += normal(state) / math.sqrt(precision)
    if mean > 0.0:
        pop.sd1_mean = mean


@kernel
def carry_sd1(state: State, pop: Record, subjects: Records, cells: Records, prior: Priors) -> None:
    """Shift and stretch every sd1 with their population, which mixes well when they are alike."""
    bend = bend_z = bend_zz = pull = pull_z = 0.0
    lowest = math.inf
    for subject in subjects:
        z = (subject.sd1 - pop.sd1_mean) / pop.sd1_sd
        own_bend, own_pull = _evidence(pop, subject, cells, subject.k_sd)
        bend, bend_z, bend_zz = bend + own_bend, bend_z + own_bend * z, bend_zz + own_bend * z * z
        pull, pull_z, lowest = pull + own_pull, pull_z + own_pull * z, min(lowest, z)
    mean, sd, current = pop.sd1_mean, pop.sd1_sd, -math.inf
    for attempt in range(13):
        m, s = mean, sd
        if attempt % 2:
            m += 2.4 * normal(state) / math.sqrt(bend + prior.mean_precision)
        elif attempt:
            s *= math.exp(jump(state, 0.5 / math.sqrt(len(subjects)), 3.0))
        density = m * pull + s * pull_z - 0.5 * (m * m * bend + s * s * bend_zz) - m * s * bend_z
        density -= 0.5 * prior.mean_precision * (m - prior.sd1_centre) ** 2
        density += log_gamma_prior(1.0 / s**2, prior.gamma_shape, prior.gamma_rate)
        density -= len(subjects) * log_normal_cdf(m / s)
        # The first attempt only measures the present state.
        if not attempt or (m > 0.0 and m + s * lowest > 0.0 and accepts(state, density - current)):
            mean, sd, current = m, s, density
    for subject in subjects:
        subject.sd1 = mean + (subject.sd1 - pop.sd1_mean) * sd / pop.sd1_sd
    pop.sd1_mean, pop.sd1_sd = mean, sd


@kernel
def _carried_density(
    pop: Record, subjects: Records, cells: Records, prior: Priors, shift: float, stretch: float
) -> float:
    mu, precision = pop.mu_sd + shift, 1.0 / (pop.sigma_sd * stretch) ** 2
    density: float = -0.5 * prior.mean_precision * (mu - prior.mu_centre) ** 2
    density += log_gamma_prior(precision, (prior.wishart_freedom - 1) / 2, prior.wishart_rate / 2)
    density -= 0.5 * prior.wishart_rate * (pop.slope / stretch) ** 2 / pop.residual
    for subject in subjects:
        bend, pull = _evidence(pop, subject, cells, mu + stretch * (subject.k_sd - pop.mu_sd))
        density += subject.sd1 * (pull - 0.5 * bend * subject.sd1)
    # The last term is the Jacobian of dividing the slope.
    return density - math.log(stretch) if mu > 0.0 else -math.inf


@kernel
def carry_k_sd(state: State, pop: Record, subjects: Records, cells: Records, prior: Priors) -> None:
    """Shift and stretch every k_sd with their population, for when the SDs say little of them."""
    shortest = 0.5 / math.sqrt(len(subjects))
    shift, stretch = 0.0, 1.0
    current = _carried_density(pop, subjects, cells, prior, shift, stretch)
    for attempt in range(2):
        new_shift = shift if attempt else jump(state, shortest, 30.0)
        new_stretch = math.exp(jump(state, shortest, 2.0)) if attempt else stretch
        density = _carried_density(pop, subjects, cells, prior, new_shift, new_stretch)
        if accepts(state, density - current):
            shift, stretch, current = new_shift, new_stretch, density
    for subject in subjects:
        subject.k_sd = pop.mu_sd + shift + stretch * (subject.k_sd - pop.mu_sd)
    pop.mu_sd += shift
    pop.sigma_sd *= stretch
    pop.slope /= stretch
