"""Guesses must not pass for memory, and an estimate that the data leave open must be flagged."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.fitting.recovering import WITH_GUESSES, mean_p_target
from tests.engine.fitting.single import (
    fit_model,
    intervals_of,
    problem_of,
)
from tests.engine.models import plain
from wmtui.engine.fitting.table import fit_trials
from wmtui.engine.models.registry import NAMES, ModelChoice, get_model
from wmtui.engine.trials.design import Design
from wmtui.engine.work import finish

pytestmark = pytest.mark.filterwarnings("error")
MIXTURE = get_model("mixture")


def errors_of(rng, n, p_target, sd):
    return MIXTURE.simulate(
        MIXTURE.values_of({"p_target": p_target, "sd": sd}), Design.of_set_sizes(np.ones(n)), rng
    )


def test_every_model_with_guesses_is_checked():
    assert {*WITH_GUESSES, "imm", "interference"} == {
        name for name in NAMES if get_model(name).has_guesses
    }


@pytest.mark.parametrize("name", [*WITH_GUESSES, "imm", "interference"])
def test_uniform_responders_remember_next_to_nothing(name):
    assert mean_p_target(get_model(name), 0, subjects=120) < 0.06


def test_a_free_bias_does_not_find_memory_in_uniform_responders():
    assert mean_p_target(get_model("mixture", bias=True), 0, subjects=150) < 0.06


@pytest.mark.parametrize("name", WITH_GUESSES)
@pytest.mark.parametrize("p_target", [0.1, 0.3, 0.9])
def test_true_values_come_back(name, p_target):
    assert mean_p_target(get_model(name), p_target, 25, 80) == pytest.approx(p_target, abs=0.05)


@given(st.integers(0, 10_000), st.floats(0, 0.4), st.integers(20, 200))
def test_the_fast_fitter_follows_the_rule_as_a_grid_search_does(seed, p_target, n):
    errors = errors_of(np.random.default_rng(seed), n, p_target, 40)
    fit = fit_model(MIXTURE, errors, 4)
    p = np.linspace(0, 1, 201)[:, None, None]
    kappas = np.append(np.geomspace(0.01, 2.5, 30), np.geomspace(2.5, 130, 50))[:, None]
    gains = np.log(plain.mixture(errors, 4, kappas, p) / plain.UNIFORM).sum(axis=2).max(axis=0)
    best, peaked = gains.max(), gains[29:].max()
    expected = peaked if best < 3 or (best < 10 and best - peaked < 2) else best
    assert fit.log_likelihood == pytest.approx(np.log(plain.mixture(errors, 4, *fit.values)).sum())
    is_borderline = min(abs(best - 3), abs(best - 10), abs(best - peaked - 2)) < 0.02
    if max(fit.values[0], kappas[29 + gains[29:].argmax(), 0]) < 129 and not is_borderline:
        assert fit.log_likelihood - n * np.log(plain.UNIFORM) == pytest.approx(expected, abs=0.02)


def test_no_published_cell_is_refitted(bays2018, shared):
    fits = finish(fit_trials(bays2018.circular, ModelChoice("mixture"))).frame
    reference = np.genfromtxt(shared / "reference" / "mixture_fits.csv", delimiter=",", names=True)
    assert np.sort(fits["p_target"]) == pytest.approx(np.sort(reference["p_target"]), abs=1e-4)


@pytest.mark.parametrize("name", ["mixture", "swap"])
@pytest.mark.parametrize("n", [100, 500])
def test_everything_remembered_with_no_precision_is_flagged(name, n):
    rng = np.random.default_rng(0)
    fits = [fit_model(get_model(name), errors_of(rng, n, 1, 67), 1) for _ in range(30)]
    assert all(fit.flag_names for fit in fits if fit.estimates()["sd"] > 45)
    assert sum("flat-peak" in fit.flag_names for fit in fits) >= 25


def test_flags_follow_what_the_trials_show_and_not_their_number():
    rng = np.random.default_rng(0)
    weak = [fit_model(MIXTURE, errors_of(rng, 30, 0.55, 25), 4) for _ in range(600)]
    far_off = [fit for fit in weak if not 12.5 < fit.estimates()["sd"] < 50]
    assert len(far_off) > 15
    assert np.mean([bool(fit.flag_names) for fit in far_off]) > 0.9
    strong = [fit_model(MIXTURE, errors_of(rng, 25, 1, 15), 1) for _ in range(100)]
    assert np.mean([bool(fit.flag_names) for fit in strong]) < 0.1


@pytest.mark.parametrize("name", ["mixture", "swap", "slots"])
def test_imprecise_means_that_the_interval_is_wide(name):
    model, rng, verdicts = get_model(name), np.random.default_rng(1), []
    for _ in range(60):
        errors = errors_of(rng, 40, 0.6, 22)
        fit = fit_model(model, errors, 4)
        if "guessing" not in fit.flag_names:
            low, high = intervals_of(problem_of(model, errors, np.full(40, 4)), fit.values)[0]
            is_wide = max(fit.values[0] / low, high / fit.values[0]) > 2.5
            verdicts.append((is_wide, "kappa-imprecise" in fit.flag_names))
    wide, flagged = np.array(verdicts).T
    assert 10 < wide.sum() < len(wide) - 10
    assert (wide == flagged).mean() > 0.9
