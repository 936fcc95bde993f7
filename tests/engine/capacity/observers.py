"""Observers who follow slots or depart from them, drawn with NumPy and SciPy alone."""

from dataclasses import replace

import numpy as np

from tests.engine.capacity.studies import kappa_of, trials_of

KINDS = ("slots", "lapses", "averaging", "hybrid", "swaps", "grid")


def papers_population(rng, n):
    """K and SD1."""
    covariance = [[1.3**2, -0.38 * 1.3 * 5.3], [-0.38 * 1.3 * 5.3, 5.3**2]]
    drawn = rng.multivariate_normal([3.74, 17.4], covariance, 4 * n + 10)
    return drawn[(drawn >= [1, 2]).all(axis=1)][:n].T


def kappas(rng, n, size, sd1, k_guess, k_plateau, lapse=0.0, motor=0.0):
    """Of each trial, and 0 for a guess."""
    kappa = kappa_of(sd1 * np.sqrt(motor + (1 - motor) * min(size, k_plateau)))
    return kappa * (rng.random(n) < (1 - lapse) * min(1, k_guess / size))


def study(kind, subjects, set_sizes, n, seed, non_targets=True):
    """All but `slots` and `averaging` have up to 5% lapses, and up to half response noise."""
    rng, cells, items = np.random.default_rng([seed, KINDS.index(kind)]), {}, []
    for subject, (k, sd1) in enumerate(papers_population(rng, subjects).T, 1):
        lapse, motor = rng.uniform(0, [0.05, 0.5]) if kind != "slots" else (0, 0)
        swap_rate = rng.uniform(0, 0.05) if kind == "swaps" else 0
        for size in set_sizes:
            own = kappas(rng, n, size, sd1, k, k, lapse, motor)
            if kind == "hybrid":
                own *= rng.gamma(4.4, 1 / 4.4, n)
            if kind == "averaging":
                counts = range(int(k / size), int(k / size) + 2)
                both = [kappa_of(sd1 * np.sqrt(k / held)) if held else 0 for held in counts]
                own = np.where(rng.random(n) < k / size % 1, both[1], both[0])
            others = rng.uniform(-np.pi, np.pi, (n, max(set_sizes) - 1))
            swapped = rng.random(n) < swap_rate * (size - 1)
            errors = np.angle(np.exp(1j * (rng.vonmises(0, own) + swapped * others[:, 0])))
            if kind == "grid":
                errors = np.radians(5 * np.round(np.degrees(errors) / 5))
            others[:, size - 1 :] = np.nan
            cells["a", subject, size] = errors
            items.append(np.angle(np.exp(1j * (errors[:, None] - others))))
    trials = trials_of(cells)
    return replace(trials, non_target_errors=np.vstack(items)) if non_targets else trials


def correlated(rho, subjects, seed, set_sizes=(1, 2, 3, 4, 6, 8), n=150, motor=0.5):
    """Two capacities, each 3.7 ± 1.2, with lapses and response noise."""
    rng, cells = np.random.default_rng([seed, 99]), {}
    pairs = rng.multivariate_normal([3.7, 3.7], 1.2**2 * np.array([[1, rho], [rho, 1]]), subjects)
    for subject, (pair, sd1) in enumerate(
        zip(pairs, papers_population(rng, subjects)[1], strict=True)
    ):
        nuisance = rng.uniform(0, [0.05, motor])
        for size in set_sizes:
            own = kappas(rng, n, size, sd1, *pair.clip(1), *nuisance)
            cells["a", subject, size] = rng.vonmises(0, own)
    return trials_of(cells)
