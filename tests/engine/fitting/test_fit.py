from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.fitting.single import (
    as_design,
    fit_model,
    problem_of,
    solve,
)
from tests.engine.models import plain
from wmtui.engine.fitting.fit import fit_batch
from wmtui.engine.fitting.flags import Flag
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.models.registry import NAMES, get_model
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.trials.design import Design

pytestmark = pytest.mark.filterwarnings("error")
every_model = pytest.mark.parametrize("name", NAMES)


def typical_experiment(model, seed=0, **design):
    return plain.experiment(model, model.typical, np.random.default_rng(seed), **design)


@every_model
def test_compiled_likelihood_is_the_sum_of_log_densities(name):
    model, rng = get_model(name, bias=True, swaps=True), np.random.default_rng(1)
    values = plain.plausible_values(model, rng)
    errors, design = plain.experiment(model, values, rng, 30, (4, 1, 6))
    if not model.needs.distances:
        design.non_targets[rng.random(design.non_targets.shape) < 0.3] = np.nan
    cells = (design.set_sizes == size for size in (1, 4, 6))
    expected = sum(np.log(plain.density(model, values, design[r], errors[r])).sum() for r in cells)
    assert problem_of(model, errors, design).log_likelihood(values) == pytest.approx(
        expected, abs=1e-3
    )


@every_model
@pytest.mark.parametrize("source", ["variable-precision", "slots"])
def test_a_slow_search_finds_nothing_higher(name, source):
    model = get_model(name)
    design = {"per_cell": 60, "set_sizes": (4,) if not model.spans_set_sizes else (1, 3, 6)}
    problem = problem_of(model, *typical_experiment(get_model(source), **design))
    assert plain.shortfall(problem, solve(problem), np.random.default_rng(0), starts=5) < 0.05


@every_model
@pytest.mark.parametrize("period", [360, 180])
def test_parameters_are_recovered_from_many_trials(name, period):
    model = get_model(name)
    truth, trials = (
        model.estimates(model.typical, period),
        20_000 if model.needs.distances else 5000,
    )
    found = fit_model(model, *typical_experiment(model, period, per_cell=trials)).estimates(period)
    for quantity in model.headline:
        assert found[quantity] == pytest.approx(truth[quantity], rel=0.1, abs=0.02)


@every_model
@pytest.mark.parametrize("bias", [-8, 170])
def test_the_additions_are_recovered(name, bias):
    model = get_model(name, bias=True, swaps=True)
    stated = {"bias": bias, **({"swap_rate": 0.04} if "swap_rate" in model.names else {})}
    trials = plain.experiment(model, model.values_of(stated), np.random.default_rng(0), 1500)
    found = fit_model(model, *trials).estimates()
    assert found["bias"] == pytest.approx(bias, abs=2)
    assert found.get("swap_rate", 0.04) == pytest.approx(0.04, abs=0.012)


@pytest.mark.parametrize("name", ["mixture", "swap", "sdm", "tcc", "slots"])
def test_a_bias_is_found_among_several_clusters(name):
    rng, model = np.random.default_rng(0), get_model(name, bias=True)
    errors = np.concatenate(
        [rng.vonmises(np.radians(at), 60, n) for at, n in ((100, 60), (-60, 40), (-20, 40))]
    )
    problem = problem_of(model, errors, np.full(len(errors), 4))
    assert plain.shortfall(problem, solve(problem), rng, starts=6) < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_pointed_density_does_not_stall_the_search_for_a_bias(seed):
    model, rng = get_model("tcc", bias=True), np.random.default_rng(seed)
    errors = model.simulate(np.array([3.3, 20, 0, -8.0]), Design.of_set_sizes(np.full(200, 4)), rng)
    problem = problem_of(model, np.radians(2 * np.round(np.degrees(errors) / 2)), np.full(200, 4))
    assert plain.shortfall(problem, solve(problem), rng, starts=3) < 0.05


def test_a_free_bias_does_not_make_memories_of_guesses():
    model, rng = get_model("mixture", bias=True), np.random.default_rng(0)
    fits = [fit_model(model, rng.uniform(-np.pi, np.pi, 100), 4) for _ in range(100)]
    assert sum("guessing" in fit.flag_names for fit in fits) >= 92


@every_model
def test_four_trials_give_a_flag_and_no_estimates(name):
    fit = fit_model(
        get_model(name),
        np.array([0.1, -0.2, 0.05, 2.0]),
        plain.random_design([3] * 4, np.random.default_rng(0)),
    )
    assert fit.flag_names == ["too-few-trials"]
    assert np.isnan(list(fit.estimates().values())).all()


@every_model
def test_errors_that_are_all_zero_are_flagged_at_a_bound(name):
    model = get_model(name, similarity=Similarity(width=20))
    errors, design = typical_experiment(model, per_cell=50)
    fit = fit_model(model, 0 * errors, design)
    assert any(flag.endswith("-at-bound") for flag in fit.flag_names)
    assert fit.log_likelihood > 3 * len(errors)


@every_model
def test_pure_guessing_is_flagged(name):
    errors = np.tile(np.linspace(-np.pi, np.pi, 60, endpoint=False) + 0.05, 2)
    fit = fit_model(
        get_model(name),
        errors,
        plain.random_design(np.repeat([2, 4], 60), np.random.default_rng(0)),
    )
    assert "guessing" in fit.flag_names
    # The errors are perfectly even, but those from the non-targets are random.
    by_chance = 1 if fit.model.needs.non_targets else 0.1
    assert fit.log_likelihood == pytest.approx(120 * np.log(plain.UNIFORM), abs=by_chance)


@pytest.mark.parametrize(
    ("name", "withheld", "n_parameters"),
    [
        ("mixture", set(), 2),
        ("swap", {"swap_share", "p_swap"}, 2),
        ("slots", {"capacity"}, 2),
        ("slots-plateau", {"capacity"}, 2),
        ("slots-averaging", {"capacity", "kappa", "sd"}, 2),
        ("variable-precision", {"alpha"}, 2),
    ],
)
def test_one_item_alone_withholds_what_it_cannot_show(name, withheld, n_parameters):
    model = get_model(name)
    trials = typical_experiment(get_model("variable-precision"), per_cell=400, set_sizes=(1,))
    fit = fit_model(model, *trials)
    assert {name for name, value in fit.estimates().items() if np.isnan(value)} == withheld
    assert fit.n_parameters == n_parameters
    assert ("unidentified" in " ".join(fit.flag_names)) == (model.spans_set_sizes)


def test_one_larger_set_size_shows_capacity_but_not_precision_at_one_item():
    trials = typical_experiment(get_model("slots"), per_cell=2000, set_sizes=(6,))
    for name in ("slots", "slots-plateau", "slots-averaging"):
        assert fit_model(get_model(name), *trials).estimates()["capacity"] == pytest.approx(3, 0.1)
    flags = fit_model(get_model("variable-precision"), *trials).flag_names
    assert {"j1-unidentified", "alpha-unidentified"} <= set(flags)


def test_capacity_above_the_largest_set_size_is_flagged():
    model = get_model("slots")
    fit = fit_model(model, *typical_experiment(model, set_sizes=(1, 2)))
    assert (fit.estimates()["capacity"], fit.flag_names) == (2, ["capacity-at-bound"])


def test_a_parameter_with_no_effect_is_found_out():
    mixture = get_model("mixture")
    idle = replace(mixture.parameters[1], name="idle")
    model = replace(mixture, name="padded", fitter=None, parameters=(*mixture.parameters, idle))
    fit = fit_model(model, *typical_experiment(mixture))
    assert fit.flag_names == ["idle-unidentified"]
    assert np.isnan(fit.estimates()["idle"])


@given(st.integers(0, 10_000), st.integers(10, 300), st.booleans())
def test_the_general_search_agrees_with_the_mixtures_own(seed, trials, gridded):
    mixture, rng = get_model("mixture"), np.random.default_rng(seed)
    values = np.array([np.exp(rng.uniform(0.5, 6)), rng.uniform(0.3, 1)])
    errors = mixture.simulate(values, Design.of_set_sizes(np.ones(trials)), rng)
    errors = np.radians(np.degrees(errors).round()) if gridded else errors
    own, general = fit_model(mixture, errors, 1), fit_model(get_model("swap"), errors, 1)
    if "guessing" not in own.flag_names:
        assert general.log_likelihood == pytest.approx(own.log_likelihood, abs=1e-3)
        assert general.estimates()["sd"] == pytest.approx(own.estimates()["sd"], rel=0.01)


@pytest.mark.parametrize("name", ["swap", "slots", "sampling", "sdm"])
def test_a_spike_of_exact_zeros_does_not_win(name):
    rng = np.random.default_rng(4)
    errors = np.append(rng.vonmises(0, 3, 80), np.zeros(15))
    model = get_model(name)
    assert (
        fit_model(model, errors, 4).values[problem_of(model, errors, 4).space.concentration] < 131
    )


def test_both_fitters_raise_the_same_flags():
    mixture, rng = get_model("mixture"), np.random.default_rng(0)
    errors = mixture.simulate(np.array([3.0, 0.45]), Design.of_set_sizes(np.ones(80_000)), rng)
    batch = Batch(as_design(1, len(errors)), errors, np.arange(2001) * 40, np.arange(2000))
    own, general = (fit_batch(model, batch) for model in (mixture, replace(mixture, fitter=None)))
    for flag in (Flag.RIVAL_MAXIMUM, Flag.GUESSING, Flag.FLAT_PEAK):
        assert own.has(flag).sum() > 50
        assert (own.has(flag) != general.has(flag)).sum() <= 0.1 * own.has(flag).sum()


def test_flags_keep_to_their_own_parameter_however_many_there_are():
    mixture = get_model("mixture")
    idle = [replace(mixture.parameters[1], name=f"idle{i}", starts=()) for i in range(20)]
    model = replace(mixture, fitter=None, parameters=(*mixture.parameters, *idle))
    fit = fit_model(model, *typical_experiment(mixture))
    assert fit.flag_names == [f"idle{i}-unidentified" for i in range(20)]
