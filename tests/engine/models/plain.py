"""Slow, literal versions of the models and of the search, which share no code with the product."""

import numpy as np
from scipy import integrate, optimize, special, stats

from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials.design import Design, Needs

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


def mixture(errors, n, kappa, p_memory):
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


def about_items(errors, design):
    """Errors from the target and each non-target, and their distances. NaN where none was shown."""
    zero = np.zeros((len(errors), 1))
    return errors[:, None] - np.hstack([zero, design.non_targets]), np.hstack(
        [zero, design.distances]
    )


def swap(errors, design, kappa, p_memory, share):
    from_others = np.nan_to_num(von_mises(errors[:, None] - design.non_targets, kappa))
    others = (~np.isnan(design.non_targets)).sum(axis=1)
    p_swap = p_memory * share * (others > 0)
    swapped = p_swap * from_others.sum(axis=1) / np.maximum(others, 1)
    return (p_memory - p_swap) * von_mises(errors, kappa) + swapped + (1 - p_memory) * UNIFORM


def imm(errors, design, kappa, c, a, s):
    x, distances = about_items(errors, design)
    w = c * np.exp(-s * distances) + a
    return (np.nansum(w * von_mises(x, kappa), axis=1) + UNIFORM) / (np.nansum(w, axis=1) + 1)


def interference(errors, design, kappa, kappa_focus, b, a, s, r):
    (x, distances), n = about_items(errors, design), design.set_sizes
    general, g = b * n * UNIFORM + a * np.nansum(von_mises(x, kappa), axis=1), (a + b) * n
    cued = np.nansum(np.exp(-s * distances) * von_mises(x, kappa), axis=1)
    h, f = np.nansum(np.exp(-s * distances), axis=1), 1 / n
    total = (1 - f) * (general + cued) + f * (r * general + cued + von_mises(errors, kappa_focus))
    return total / ((1 - f) * (g + h) + f * (r * g + h + 1))


def density(model, values, design, errors):
    """Of any model, with its additions. The trials have one set size."""
    named, formula = (
        dict(zip(model.names, values, strict=True)),
        globals()[model.name.replace("-", "_")],
    )
    errors, rate = errors - np.radians(named.pop("bias", 0)), named.pop("swap_rate", None)
    if formula in (swap, imm, interference):
        return formula(errors, design, *named.values())
    (n,) = np.unique(design.set_sizes)
    if rate is None:
        return formula(errors, n, *named.values())
    x = errors[:, None] - np.column_stack([0 * errors, design.non_targets])
    each = formula(np.nan_to_num(x), n, *named.values()) * ~np.isnan(x)
    return (1 - rate * design.non_target_counts) * each[:, 0] + rate * each[:, 1:].sum(axis=1)


def plausible_values(model, rng):
    def one(parameter):
        if parameter.log:
            return np.exp(rng.uniform(*np.log(parameter.plausible)))
        return rng.uniform(*parameter.plausible)

    return np.array([one(parameter) for parameter in model.parameters])


def experiment(model, values, rng, per_cell=150, set_sizes=None):
    """Errors, and their design."""
    if set_sizes is None:
        set_sizes = (1, 2, 4, 6) if model.spans_set_sizes else (4,)
    design = random_design(np.repeat(set_sizes, per_cell), rng, model.needs.distances)
    errors = model.simulate(values, design, rng)
    return errors, design if model.needs.distances else with_distances(design)


def random_design(set_sizes, rng, distances=True):
    return Design.of_set_sizes(set_sizes).with_random_items(rng, Needs(True, distances))


def with_distances(design):
    """They come from a stream of their own, so that any model can be fitted to the trials."""
    others = random_design(design.set_sizes, np.random.default_rng(0))
    return Design(design.set_sizes, design.non_targets, others.distances)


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
    index = next((i for i, p in enumerate(problem.model.parameters) if p.flattest_peak), None)
    # Where the rule against flat peaks may have applied, both are held to its limits.
    if {"guessing", "flat-peak"} & set(fit.flag_names):
        limits = {}
        if problem.model.has_guesses:
            peak = problem.model.parameters[index]
            if fit.values[index] >= peak.flattest_peak or "guessing" in fit.flag_names:
                limits[peak.name] = peak.flattest_peak, peak.high
        if "guessing" in fit.flag_names:
            limits["bias"] = -15, 15
        problem = problem.within(limits)
    guessing = len(problem.errors) * np.log(UNIFORM)

    def standing(height, values):
        """Pure guessing counts as a broad peak, and a spike stands below everything."""
        kappa = 0 if index is None or abs(height - guessing) < 1e-4 else values[index]
        return -1e9 if kappa > 9990 else height - 2 * (kappa > 131.8)

    ours = standing(fit.log_likelihood, fit.values)
    return max(
        min(height - fit.log_likelihood, standing(height, values) - ours)
        for height, values in many_start_maxima(problem, rng, starts)
    )
