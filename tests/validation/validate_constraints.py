"""Shared parameters, and the test of swaps against distance. Run with `pytest -s`."""

from dataclasses import replace

import numpy as np
import pytest

from tests.engine.fitting.experiments import simulated_trials
from tests.engine.fitting.single import solve_together
from tests.engine.fitting.test_constraints import constrained
from tests.engine.fitting.together import subject_problems
from wmtui.engine.fitting.distances import swaps_by_distance
from wmtui.engine.fitting.intervals import profile_intervals
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import t_interval
from wmtui.engine.work import finish


@pytest.mark.parametrize(
    ("name", "shared"), [("mixture", "kappa"), ("swap", "kappa"), ("swap", "swap_share")]
)
def test_coverage_with_a_shared_parameter(name, shared):
    model, covered = constrained(name, shared=[shared]), []
    for replicate in range(300):
        rng = generator(1, "shared", name, replicate)
        problems, truth = subject_problems(model, model, rng, set_sizes=(2, 4, 6))
        values = np.array([fit.values for fit in solve_together(problems)])
        low, high = np.moveaxis(profile_intervals(problems, values), -1, 0)
        true = np.transpose(list(model.estimates(truth).values()))
        covered.append((low <= true) & (true <= high))
    shares = np.mean(covered, axis=(0, 1))
    print(f"\n{name} sharing {shared}: {dict(zip(model.quantities, shares.round(3), strict=True))}")
    assert ((shares > 0.91) & (shares < 0.98)).all()


@pytest.mark.parametrize(
    ("name", "stated", "crowded"),
    [("swap", {}, False), ("swap", {}, True), ("imm", {"s": 1.5, "a": 0.1}, False)],
)
def test_the_verdict_on_distance(name, stated, crowded, monkeypatch):
    """Crowded items lie closer together at larger set sizes, where each draws fewer swaps."""
    monkeypatch.setattr("wmtui.engine.fitting.distances._MOST_REPEATS", 1)
    claims = []
    for seed in range(400):
        trials = simulated_trials(name, {"a": stated}, 10, 100, (2, 4, 8), seed=seed)
        if name == "swap":
            places = generator(seed).uniform(0, np.pi, trials.non_target_errors.shape)
            room = 2 / trials.frame[["set_size"]].to_numpy() if crowded else 1
            trials = replace(trials, non_target_places=places * room)
        fits = finish(fit_trials(trials, ModelChoice("mixture"), assess=False))
        _, low, high = t_interval(finish(swaps_by_distance(trials, fits)).nearest_less_rest)
        claims.append(low > 0 or high < 0)
    print(f"\n{name}, crowded {crowded}: an effect of distance in {np.mean(claims):.1%}")
    assert np.mean(claims) > 0.8 if name == "imm" else np.mean(claims) < 0.075
