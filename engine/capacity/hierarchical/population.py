"""Updates of the bivariate normal and of the noise on K_Pm, with most k_pm integrated out.

Truncation multiplies a subject's likelihood by 1/Φ(z) = 1 + Φ(−z)/Φ(z), with z = k_pm / noise SD.
Each sweep picks one of the two terms. The first, nearly always picked, leaves a normal model. With
the second, k_pm is `held`. `known_pm` is then k_pm itself, and otherwise the observed K_Pm: either
way it is normal about the regression on k_sd.
"""

import math

from wmtui.engine.capacity.hierarchical.model import Priors, Record, Records
from wmtui.engine.capacity.hierarchical.moves import accepts, jump, log_gamma_prior, log_normal_cdf
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, gamma, normal


@kernel
def choose_held(state: State, pop: Record, subjects: Records) -> None:
    """Picks the second term with its probability, Φ(−z)."""
    noise = math.sqrt(pop.pm_noise)
    for subject in subjects:
        subject.held = subject.k_pm + noise * normal(state) < 0.0
        subject.known_pm = subject.k_pm if subject.held else subject.observed_pm


@kernel
def pm_variance(pop: Record, subject: Record) -> float:
    """v, the variance of `known_pm` about the regression."""
    variance: float = pop.residual if subject.held else pop.residual + pop.pm_noise
    return variance


@kernel
def _held_log_likelihood(observed: float, k_pm: float, pm_noise: float) -> float:
    """ln of N(observed; k_pm, pm_noise)·Φ(−z)/Φ(z)."""
    z = k_pm / math.sqrt(pm_noise)
    log_odds = log_normal_cdf(-z) - log_normal_cdf(z)
    return log_odds - 0.5 * (math.log(pm_noise) + (observed - k_pm) ** 2 / pm_noise)


@kernel
def update_means(state: State, pop: Record, subjects: Records, prior: Priors) -> None:
    """mu_sd with mu_pm integrated out, and then mu_pm given it. Both are kept if positive.

    The k_sd are normal about mu_sd. The regression's `intercept`, the mean of
    known_pm − slope·k_sd with the weights 1/v, is normal about mu_pm − slope·mu_sd with the
    precision Σ 1/v. Each mean has the prior N(centre, 1/vague).
    """
    total_sd = weight = intercept = 0.0
    for subject in subjects:
        own_weight = 1.0 / pm_variance(pop, subject)
        total_sd, weight = total_sd + subject.k_sd, weight + own_weight
        intercept += own_weight * (subject.known_pm - pop.slope * subject.k_sd)
    intercept /= weight
    vague, centre, tau = prior.mean_precision, prior.mu_centre, 1.0 / pop.sigma_sd**2
    link = pop.slope / (1.0 / weight + 1.0 / vague)
    precision = vague + len(subjects) * tau + link * pop.slope
    mu_sd = (vague * centre + tau * total_sd + link * (centre - intercept)) / precision
    mu_sd += normal(state) / math.sqrt(precision)
    mu_pm = (vague * centre + weight * (intercept + pop.slope * mu_sd)) / (vague + weight)
    mu_pm += normal(state) / math.sqrt(vague + weight)
    if mu_sd > 0.0 and mu_pm > 0.0:
        pop.mu_sd, pop.mu_pm = mu_sd, mu_pm


@kernel
def update_sigma_and_slope(state: State, pop: Record, subjects: Records, prior: Priors) -> None:
    """The conjugate draws, with d = k_sd − mu_sd and the Wishart's ν and r:

    1/sigma_sd² ~ Gamma((ν − 1 + n)/2, (r + Σ d²)/2)
    slope ~ N(Σ d·(known_pm − mu_pm)/v / P, 1/P),    P = r/residual + Σ d²/v
    """
    squares, precision, products = prior.wishart_rate, prior.wishart_rate / pop.residual, 0.0
    for subject in subjects:
        deviation = subject.k_sd - pop.mu_sd
        weight = deviation / pm_variance(pop, subject)
        squares, precision = squares + deviation**2, precision + weight * deviation
        products += weight * (subject.known_pm - pop.mu_pm)
    shape = (prior.wishart_freedom - 1 + len(subjects)) / 2
    pop.sigma_sd = math.sqrt(0.5 * squares / gamma(state, shape))
    pop.slope = products / precision + normal(state) / math.sqrt(precision)


@kernel
def _regression(pop: Record, subject: Record) -> float:
    expected: float = pop.mu_pm + pop.slope * (subject.k_sd - pop.mu_sd)
    return expected


@kernel
def update_variances(state: State, pop: Record, subjects: Records, prior: Priors) -> None:
    """The data fix the sum of the residual and the noise, so step in that sum and their ratio.

    By Metropolis, on their gamma priors times each subject's term: a normal about the regression
    with their sum as its variance or, if k_pm is held, with the residual alone, times
    `_held_log_likelihood`.
    """
    held, free, free_squares = [], 0, 0.0
    residual_rate = 0.5 * prior.wishart_rate * (1.0 + pop.slope**2)
    for subject in subjects:
        square = (subject.known_pm - _regression(pop, subject)) ** 2
        if subject.held:
            held.append((subject.observed_pm, subject.k_pm))
            residual_rate += square / 2
        else:
            free, free_squares = free + 1, free_squares + square
    residual_shape = (prior.wishart_freedom + 1 + len(held)) / 2
    current = -math.inf
    for attempt in range(19):
        total, ratio = pop.residual + pop.pm_noise, pop.pm_noise / pop.residual
        if attempt % 3:
            ratio *= math.exp(jump(state, 2.0 / math.sqrt(len(subjects)), 8.0))
        elif attempt:
            total *= math.exp(3.4 * normal(state) / math.sqrt(len(subjects)))
        residual, noise = total / (1.0 + ratio), total * ratio / (1.0 + ratio)
        density = log_gamma_prior(1.0 / residual, residual_shape, residual_rate)
        density += log_gamma_prior(1.0 / noise, prior.gamma_shape, prior.gamma_rate)
        density -= 0.5 * (free * math.log(total) + free_squares / total)
        for observed, k_pm in held:
            density += _held_log_likelihood(observed, k_pm, noise)
        # The first attempt only measures the present state.
        if not attempt or accepts(state, density - current):
            pop.residual, pop.pm_noise, current = residual, noise, density


@kernel
def draw_k_pm(state: State, pop: Record, subjects: Records) -> None:
    """From the normal between the regression and the observed K_Pm, or by Metropolis if held."""
    share = pop.residual / (pop.residual + pop.pm_noise)
    spread = math.sqrt(share * pop.pm_noise)
    for subject in subjects:
        expected, observed = _regression(pop, subject), subject.observed_pm
        if not subject.held:
            subject.k_pm = expected + share * (observed - expected) + spread * normal(state)
            continue
        current = -math.inf
        for attempt in range(4):
            k_pm = subject.k_pm + (jump(state, 0.5 * spread, 8.0 * spread) if attempt else 0.0)
            density = _held_log_likelihood(observed, k_pm, pop.pm_noise)
            density -= 0.5 * (k_pm - expected) ** 2 / pop.residual
            if not attempt or accepts(state, density - current):
                subject.k_pm, current = k_pm, density
