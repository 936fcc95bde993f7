"""The share of remembered items, simulated and estimated in every model with guesses."""

import numpy as np

from tests.engine.fitting.single import (
    problem_of,
    solve,
)
from tests.engine.models import plain
from wmtui.engine.fitting.probabilities import density_parts
from wmtui.engine.numerics.grid import GRID

WITH_GUESSES = ("mixture", "swap", "slots", "slots-plateau", "slots-averaging", "sampling")


def values_with(model, p_target, sd, set_size):
    """Those that give this P(target), and about this SD, at the set size."""
    to_target = 1 - model.typical[-1] * (set_size - 1) if "swap_rate" in model.names else 1
    stored = p_target * set_size / to_target
    stated = {
        "mixture": {"p_target": p_target, "sd": sd},
        "swap": {"p_target": p_target, "p_swap": min(0.1, p_target / 2), "sd": sd},
        "slots-plateau": {"capacity": stored, "sd": sd / np.sqrt(max(stored, 1))},
        "sampling": {"gamma": -np.log1p(-p_target) * set_size, "omega": np.radians(sd) ** -2},
    }.get(model.name, {"capacity": stored, "sd": sd})
    return model.values_of(stated | ({"bias": 10} if "bias" in model.names else {}))


def p_target_of(model, values, trial):
    parts = density_parts(model, values, trial[np.zeros(len(GRID), int)], GRID)
    return 1 - parts[:, 1:].sum() * 2 * np.pi / len(GRID)


def mean_p_target(model, p_target, sd=20, subjects=100, set_sizes=(6,), trials=100):
    """At the largest set size, or for uniform responders at the smallest, where it is highest."""
    rng, found = np.random.default_rng(1), []
    for _ in range(subjects):
        if p_target:
            values = values_with(model, p_target, sd, set_sizes[-1])
            errors, design = plain.experiment(model, values, rng, trials, set_sizes)
        else:
            errors = rng.uniform(-np.pi, np.pi, trials * len(set_sizes))
            design = plain.random_design(np.repeat(set_sizes, trials), rng, model.needs.distances)
        fit = solve(problem_of(model, errors, design))
        found.append(p_target_of(model, fit.values, design[[-1 if p_target else 0]]))
    return np.nanmean(found)
