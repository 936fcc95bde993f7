"""Weak memory, the flags on weak data, and reliability. Run with `pytest -s`."""

import numpy as np
import pytest

from tests.engine.capacity.studies import slots_trials
from tests.engine.fitting.recovering import WITH_GUESSES, mean_p_target
from tests.engine.fitting.single import (
    fit_model,
)
from wmtui.engine.capacity.estimates import estimate_capacities
from wmtui.engine.capacity.reliability import ReliabilitySettings, bootstrap_reliability
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.statistics import pearson_of_defined
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Runner, finish

MODELS = [
    *((name, {}) for name in WITH_GUESSES),
    ("mixture", {"bias": True}),
    ("slots", {"swaps": True}),
]


@pytest.mark.parametrize(("name", "additions"), MODELS)
def test_p_target_from_100_trials(name, additions):
    model = get_model(name, **additions)
    designs = [(6,)] if not model.spans_set_sizes else [(6,), (1, 2, 4, 6)]
    uniform = max(mean_p_target(model, 0, subjects=500, set_sizes=sizes) for sizes in designs)
    errors = [
        mean_p_target(model, p_target, sd, 200) - p_target
        for sd in (15, 30)
        for p_target in (0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
    ]
    print(f"\n{name} {additions}: uniform {uniform:.3f}, {min(errors):+.3f} to {max(errors):+.3f}")
    assert uniform < 0.06
    assert np.abs(errors).max() < 0.05


@pytest.mark.parametrize(
    ("source", "stated", "trials"),
    [
        ("mixture", {"p_target": 0.5, "sd": 25}, 30),
        ("mixture", {"p_target": 0.7, "sd": 20}, 30),
        ("mixture", {"p_target": 0.95, "sd": 15}, 30),
        ("mixture", {"p_target": 0.5, "sd": 25}, 100),
        ("mixture", {"p_target": 0.8, "sd": 20}, 100),
        ("variable-precision", {}, 30),
        ("variable-precision", {}, 100),
    ],
)
def test_estimates_that_are_far_off_are_flagged(source, stated, trials):
    """Far off is an SD twice or half that which 200,000 trials give."""
    mixture, model, rng = get_model("mixture"), get_model(source), np.random.default_rng(0)
    errors = model.simulate(
        model.values_of(stated), Design.of_set_sizes(np.full(4000 * trials, 4)), rng
    )
    truth = fit_model(mixture, np.resize(errors, 200_000), 4).estimates()["sd"]
    fits = [fit_model(mixture, own, 4) for own in errors.reshape(-1, trials)]
    flagged = np.array([bool(fit.flag_names) for fit in fits])
    far = np.array([not 0.5 < fit.estimates()["sd"] / truth < 2 for fit in fits])
    print(
        f"\n{source} {stated}, {trials} trials: flagged {flagged.mean():.1%}, far off "
        f"{far.mean():.1%}, far off and not flagged {(far & ~flagged).mean():.2%}"
    )
    assert (far & ~flagged).mean() < 0.01


@pytest.mark.parametrize("spread", [0, 0.4, 1])
def test_reliability_against_a_second_session(spread):
    rows = []
    for seed in range(30):
        capacities = np.random.default_rng(seed).normal(3, spread, 40).clip(1.1)
        first, second = (
            slots_trials(capacities, set_sizes=(1, 2, 3, 4, 6, 8), sd1=17, seed=seed + offset)
            for offset in (100, 200)
        )
        found = finish(bootstrap_reliability(first, ReliabilitySettings(repetitions=30), Runner()))
        own, again = found.estimates, finish(estimate_capacities(second))
        retest = pearson_of_defined([own.k_pm, own.k_sd], [again.k_pm, again.k_sd]).r
        rows.append([retest, found.split_half(found.overall), found.reliabilities(found.overall)])
    retest, halves, bootstrap = np.mean(rows, axis=0).round(2)
    print(f"\nSD of K {spread}: second session {retest}, halves {halves}, bootstrap {bootstrap}")
    assert halves == pytest.approx(retest, abs=0.15)
