"""A subject's cells under tcc, and a slow search of all their parameters at once."""

import numpy as np
from scipy import optimize

from tests.engine.fitting.single import (
    problem_of,
)
from tests.engine.models import plain


def subject_problems(model, source, rng, trials=150, set_sizes=(1, 3, 6)):
    """With the true values. A per-cell source has new ones at each set size, unless shared."""
    values = np.array([plain.plausible_values(source, rng) for _ in set_sizes])
    same = slice(None) if source.spans_set_sizes else list(source.shared)
    values[:, same] = values[0, same]
    problems = [
        problem_of(model, *plain.experiment(source, own, rng, trials, (size,)))
        for own, size in zip(values, set_sizes, strict=True)
    ]
    return problems, values


def joint_maximum(problems, start, held=None):
    """By Nelder–Mead. `held` gives d′ in some of the cells."""

    def loss(x):
        d_primes = [(held or {}).get(cell, d_prime) for cell, d_prime in enumerate(x[2:])]
        pairs = zip(problems, d_primes, strict=True)
        return -sum(problem.log_likelihood([d, np.exp(x[0]), x[1]]) for problem, d in pairs)

    x = [np.log(start[0, 1]), start[0, 2], *start[:, 0]]
    bounds = [(0, np.log(1000)), (0, 180), *[(0, 30)] * len(problems)]
    for _ in range(2):
        found = optimize.minimize(loss, x, method="Nelder-Mead", bounds=bounds)
        x = found.x
    return -found.fun
