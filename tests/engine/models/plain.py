"""Slow, literal versions of the models and of the search, which share no code with the product."""

import numpy as np
from scipy import integrate, optimize, special, stats

from wmtui.engine.models.model import random_non_targets
from wmtui.engine.numerics.circular import wrap

UNIFORM = 1 / (2 * np.pi)


def von_mises(errors, kappa):
    return np.exp(kappa * (np.cos(errors) - 1)) * UNIFORM / special.i0e(kappa)


def length(kappa):
    return special.i1e(kappa) / special.i0e(kappa)


def kappa_of(function, value):
    def gap(log_kappa):
        return function(np.exp(log_kappa)) - value

    return np.exp(optimize.brentq(gap, -200, 30, xtol=1e-13))


def scaled(kappa, factor):
    """The κ whose SD is `factor` times this one's."""
    return kappa_of(length, length(kappa) ** (factor**2))


def of_precision(errors, precision):
    if precision < 1e-100:
        return np.full(np.shape(errors), UNIFORM)
    return von_mises(errors, kappa_of(lambda kappa: kappa * length(kappa), precision))


def mixture(errors, n, kappa, p_memory, *_):
    return p_memory * von_mises(errors, kappa) + (1 - p_memory) * UNIFORM


def slots(errors, n, kappa, capacity):
    return mixture(errors, n, kappa, min(1, capacity / n))


def slots_plateau(errors, n, kappa, capacity):
    return slots(errors, n, scaled(kappa, np.sqrt(min(n, capacity))), capacity)


def slots_averaging(errors, n, kappa, capacity):
    fewer, p_more = divmod(capacity / n, 1)
    return sum(
        weight * (von_mises(errors, scaled(kappa, held**-0.5)) if held else UNIFORM)
        for held, weight in ((fewer, 1 - p_more), (fewer + 1, p_more))
    )


def variable_precision(errors, n, j1, alpha, tau):
    order = j1 * n**-alpha / tau

    def at_quantile(logit):
        quantile = special.expit(logit)
        precision = tau * special.gammaincinv(order, quantile)
        return quantile * (1 - quantile) * of_precision(errors, precision)

    return sum(map(at_quantile, np.arange(-30, 30, 0.2))) * 0.2


def sampling(errors, n, gamma, omega):
    counts = np.arange(int(3 * gamma / n) + 30)
    weights = stats.poisson.pmf(counts, gamma / n)
    return sum(w * of_precision(errors, m * omega) for m, w in zip(counts, weights, strict=True))


def sdm(errors, n, kappa, c):
    def relative(error):
        return np.exp(c * np.sqrt(kappa * UNIFORM) * np.expm1(kappa * (np.cos(error) - 1)))

    area = 2 * integrate.quad(relative, 0, np.pi, points=[1e-3, 0.01, 0.1, 1], limit=200)[0]
    return relative(errors) / area


def similarity(width, smoothing):
    degrees = np.abs(np.degrees(wrap(np.radians(np.arange(360)))))
    f = np.exp(-np.hypot(degrees, smoothing) / width)
    return (f - f[180]) / (f[0] - f[180])


def tcc(errors, n, d_prime, width, smoothing):
    z = np.arange(-8, d_prime + 9, 0.05)[:, None] - d_prime * similarity(width, smoothing)
    below = stats.norm.logcdf(z)
    chances = 0.05 * np.exp(stats.norm.logpdf(z) + below.sum(1, keepdims=True) - below).sum(0)
    return np.interp(errors, np.radians(np.arange(360)), chances * 360 * UNIFORM, period=2 * np.pi)


def density(name):
    return globals()["mixture" if name == "swap" else name.replace("-", "_")]


def plausible_values(model, rng):
    def one(parameter):
        if parameter.log:
            return np.exp(rng.uniform(*np.log(parameter.plausible)))
        return rng.uniform(*parameter.plausible)

    return np.array([one(parameter) for parameter in model.parameters])


def experiment(model, values, rng, per_cell=150, set_sizes=None):
    """Errors, set sizes and non-target errors."""
    if set_sizes is None:
        set_sizes = (4,) if model.scope == "cell" else (1, 2, 4, 6)
    sizes = np.repeat(set_sizes, per_cell)
    non_targets = random_non_targets(sizes, rng)
    errors = model.simulate(values, sizes, rng, non_targets)
    return errors, sizes, wrap(errors[:, None] - non_targets)


def many_start_maxima(problem, rng, starts):
    """(log-likelihood, values) after Nelder–Mead from random points all over the bounds."""
    low, high, log = problem.space.bounds.T
    log = log.astype(bool)

    def values_at(position):
        share = np.sin(position) ** 2
        values = low + share * (high - low)
        values[log] = low[log] * (high[log] / low[log]) ** share[log]
        return values

    def loss(position):
        return -problem.log_likelihood(values_at(position))

    for _ in range(starts):
        position = rng.uniform(0.1, 1.45, len(low))
        for reach in (0.1, 0.02):
            simplex = position + reach * np.eye(len(low) + 1, len(low), -1)
            options = {"initial_simplex": simplex, "xatol": 1e-4, "fatol": 1e-5}
            position = optimize.minimize(loss, position, method="Nelder-Mead", options=options).x
        yield -loss(position), values_at(position)


def shortfall(problem, fit, rng, starts):
    """How much higher the slow search gets, at maxima that the rules on peaks allow."""
    index = problem.model.roles.get("concentration")
    # Where the rule against flat peaks may have applied, both are held to its limits.
    if {"guessing", "flat-peak"} & set(fit.flag_names):
        limits = {}
        if problem.model.guess_rate:
            peak = problem.model.parameters[index]
            if fit.values[index] >= peak.flattest_peak or "guessing" in fit.flag_names:
                limits[index] = peak.flattest_peak, peak.high
        if "guessing" in fit.flag_names and "bias" in problem.model.roles:
            limits[problem.model.roles["bias"]] = -15, 15
        problem = problem.within(limits)
    guessing = len(problem.errors) * np.log(UNIFORM)

    def standing(height, values):
        """Pure guessing is a plateau and no maximum, so even a spike stands above it."""
        kappa = 0 if index is None else values[index]
        if height < guessing + 1e-4:
            return guessing - 4
        return guessing - 3 if kappa > 9990 else height - 2 * (kappa > 131.8)

    ours = standing(fit.log_likelihood, fit.values)
    return max(
        min(height - fit.log_likelihood, standing(height, values) - ours)
        for height, values in many_start_maxima(problem, rng, starts)
    )
