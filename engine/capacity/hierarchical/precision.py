"""Updates that answer to the SDs: each subject's k_sd and sd1, and what governs them.

Write g = sqrt(min(N, k_sd)) for a cell, so that its SD is normal about sd1·g with precision tau.
Each cell also holds the draws that truncation hid (`hidden_draws`): `count` values that sum to
`total`. Given those, a subject's log-likelihood is a parabola in sd1,

    b·sd1 − a·sd1²/2,    a = tau·Σ count·g²,    b = tau·Σ total·g
"""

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
    """Redraws what truncation hid, then tau ~ Gamma(shape + n/2, rate + Σ (SD − sd1·g)²/2)."""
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
def _parabola(pop: Record, subject: Record, cells: Records, k_sd: float) -> tuple[float, float]:
    """a and b of the parabola, at this k_sd."""
    root_k = math.sqrt(max(k_sd, 0.0))
    a = b = 0.0
    for index in range(subject.first_cell, subject.end_cell):
        cell = cells[index]
        growth = min(cell.root_size, root_k)
        a += cell.count * growth * growth
        b += cell.total * growth
    return pop.tau * a, pop.tau * b


@kernel
def _collapsed(
    pop: Record, subject: Record, cells: Records, k_sd: float
) -> tuple[float, float, float]:
    """The log-likelihood of k_sd with sd1 integrated out, and sd1's conditional mean and SD.

    With sd1's normal prior, that SD is s = (a + 1/sd1_sd²)^−½ and the mean is z·s, where
    z = (b + sd1_mean/sd1_sd²)·s. The integral over positive sd1 is s·exp(z²/2)·Φ(z).
    """
    a, b = _parabola(pop, subject, cells, k_sd)
    spread = 1.0 / math.sqrt(a + 1.0 / pop.sd1_sd**2)
    z = (b + pop.sd1_mean / pop.sd1_sd**2) * spread
    return 0.5 * z * z + math.log(spread) + log_normal_cdf(z), z * spread, spread


@kernel
def update_subjects(state: State, pop: Record, subjects: Records, cells: Records) -> None:
    """k_sd by Metropolis, with both sd1 and k_pm integrated out, and then sd1 given k_sd.

    Its target is the collapsed likelihood times a normal: k_sd's prior given `known_pm`, whose
    precision is 1/sigma_sd² + slope²/v for the variance v of `known_pm` about the regression.
    """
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
    """The conjugate gamma of 1/sd1_sd², then the conjugate normal of sd1_mean, kept if positive.

    The subjects are held still, which mixes well when they plainly differ.
    """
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
def noncentred_sd1(
    state: State, pop: Record, subjects: Records, cells: Records, prior: Priors
) -> None:
    """Metropolis steps in the mean m and SD s of sd1, with each z = (sd1 − m)/s held still.

    This non-centred form mixes well when subjects are alike. With sd1 = m + s·z, the parabolas sum
    to m·Σb + s·Σbz − (m²·Σa + s²·Σaz²)/2 − m·s·Σaz, and truncation adds −ln Φ(m/s) a subject.
    """
    sum_a = sum_az = sum_azz = sum_b = sum_bz = 0.0
    lowest = math.inf
    for subject in subjects:
        z = (subject.sd1 - pop.sd1_mean) / pop.sd1_sd
        a, b = _parabola(pop, subject, cells, subject.k_sd)
        sum_a, sum_az, sum_azz = sum_a + a, sum_az + a * z, sum_azz + a * z * z
        sum_b, sum_bz, lowest = sum_b + b, sum_bz + b * z, min(lowest, z)
    mean, sd, current = pop.sd1_mean, pop.sd1_sd, -math.inf
    for attempt in range(13):
        m, s = mean, sd
        if attempt % 2:
            m += 2.4 * normal(state) / math.sqrt(sum_a + prior.mean_precision)
        elif attempt:
            s *= math.exp(jump(state, 0.5 / math.sqrt(len(subjects)), 3.0))
        density = m * sum_b + s * sum_bz - 0.5 * (m * m * sum_a + s * s * sum_azz) - m * s * sum_az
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
def _moved_density(
    pop: Record, subjects: Records, cells: Records, prior: Priors, shift: float, stretch: float
) -> float:
    """The log posterior after k_sd → mu_sd + shift + stretch·(k_sd − mu_sd), up to a constant.

    sigma_sd is multiplied by the stretch and the slope divided by it, so that only the priors and
    the parabolas change.
    """
    mu, precision = pop.mu_sd + shift, 1.0 / (pop.sigma_sd * stretch) ** 2
    density: float = -0.5 * prior.mean_precision * (mu - prior.mu_centre) ** 2
    density += log_gamma_prior(precision, (prior.wishart_freedom - 1) / 2, prior.wishart_rate / 2)
    density -= 0.5 * prior.wishart_rate * (pop.slope / stretch) ** 2 / pop.residual
    for subject in subjects:
        a, b = _parabola(pop, subject, cells, mu + stretch * (subject.k_sd - pop.mu_sd))
        density += subject.sd1 * (b - 0.5 * a * subject.sd1)
    # The last term is the Jacobian of dividing the slope.
    return density - math.log(stretch) if mu > 0.0 else -math.inf


@kernel
def noncentred_k_sd(
    state: State, pop: Record, subjects: Records, cells: Records, prior: Priors
) -> None:
    """The non-centred step for k_sd, which mixes well when the SDs say little of it."""
    shortest = 0.5 / math.sqrt(len(subjects))
    shift, stretch = 0.0, 1.0
    current = _moved_density(pop, subjects, cells, prior, shift, stretch)
    for attempt in range(2):
        new_shift = shift if attempt else jump(state, shortest, 30.0)
        new_stretch = math.exp(jump(state, shortest, 2.0)) if attempt else stretch
        density = _moved_density(pop, subjects, cells, prior, new_shift, new_stretch)
        if accepts(state, density - current):
            shift, stretch, current = new_shift, new_stretch, density
    for subject in subjects:
        subject.k_sd = pop.mu_sd + shift + stretch * (subject.k_sd - pop.mu_sd)
    pop.mu_sd += shift
    pop.sigma_sd *= stretch
    pop.slope /= stretch
