"""What holds for every model: its density, its simulator and its parameters."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.engine.models import plain
from wmtui.engine.errors import InputError
from wmtui.engine.models.registry import NAMES, ModelChoice, get_model
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials.design import Design

every_model = pytest.mark.parametrize("name", NAMES)
CIRCLE = (np.arange(7200) + 0.5) * 2 * np.pi / 7200 - np.pi
ERRORS = np.array([0, 0.013, -0.1, 0.4, -1.2, 2.5, np.pi])


def items(set_size, trials):
    """The same trial again and again."""
    return plain.random_design([set_size], np.random.default_rng(0))[np.zeros(trials, int)]


def density(name, errors, set_size=1, **stated):
    model = get_model(name)
    return model.density(model.values_of(stated), items(set_size, len(errors)), np.asarray(errors))


def matches(errors, densities):
    """The Kolmogorov–Smirnov p-value against a density on CIRCLE."""
    edges = np.linspace(-np.pi, np.pi, len(CIRCLE) + 1)
    cumulative = np.append(0, np.cumsum(densities)) * 2 * np.pi / len(CIRCLE)
    return stats.kstest(errors, lambda x: np.interp(x, edges, cumulative)).pvalue


@every_model
@pytest.mark.parametrize("set_size", [1, 3, 8])
@pytest.mark.parametrize("added", [False, True])
def test_density_is_the_formula(name, set_size, added):
    model, rng = get_model(name, added, added), np.random.default_rng(set_size)
    values, design = plain.plausible_values(model, rng), plain.random_design([set_size] * 7, rng)
    expected = plain.density(model, values, design, ERRORS)
    assert model.density(values, design, ERRORS) == pytest.approx(expected, rel=1e-5)


@every_model
def test_each_trial_takes_its_own_row_of_values(name):
    model, rng = get_model(name, True, True), np.random.default_rng(0)
    rows = np.array([plain.plausible_values(model, rng) for _ in range(3)])[
        rng.integers(3, size=20)
    ]
    design, errors = plain.random_design(rng.choice([1, 2, 5], 20), rng), rng.normal(0, 1, 20)
    for method in (model.log_likelihoods, model.gradients):
        alone = [method(rows[t], design[[t]], errors[[t]])[0] for t in range(20)]
        assert method(rows, design, errors) == pytest.approx(np.array(alone), abs=1e-7)


@every_model
def test_gradients_are_the_differences_of_the_formula(name):
    model, rng = get_model(name, True, True), np.random.default_rng(4)
    values, design = plain.plausible_values(model, rng), plain.random_design([3] * 7, rng)
    errors, steps = rng.normal(0, 1, 7), 1e-4 * np.diag(values)
    above, below = (
        np.log([plain.density(model, values + sign * step, design, errors) for step in steps])
        for sign in (1, -1)
    )
    found = model.gradients(values, design, errors) * values
    assert found == pytest.approx((above - below).T / 2e-4, abs=1e-4)


def test_the_mixtures_gradient_is_exact_even_at_a_bound():
    peak = plain.von_mises(ERRORS, 2.0)
    for p in (0.0, 0.6, 1.0):
        slopes = [p * peak * (np.cos(ERRORS) - plain.length(2.0)), peak - plain.UNIFORM]
        found = get_model("mixture").gradients(np.array([2.0, p]), items(1, 7), ERRORS)
        assert pytest.approx(slopes / plain.mixture(ERRORS, 1, 2.0, p), abs=1e-7) == found.T


@every_model
@given(st.lists(st.floats(0, 1), min_size=6, max_size=6), st.integers(1, 12))
def test_density_integrates_to_one_anywhere_within_the_bounds(name, shares, set_size):
    model = get_model(name)
    values = [
        p.low * (p.high / p.low) ** share if p.log else p.low + share * (p.high - p.low)
        for p, share in zip(model.parameters, shares, strict=False)
    ]
    errors = np.linspace(-np.pi, np.pi, 4000)
    if not model.needs.non_targets:
        errors = np.pi * np.linspace(-1, 1, 3000) ** 5
    densities = model.density(np.array(values), items(set_size, len(errors)), errors)
    assert (densities >= 0).all()
    assert np.trapezoid(densities, errors) == pytest.approx(1, abs=1e-3)


@every_model
@pytest.mark.parametrize("set_size", [1, 5])
def test_simulator_matches_density(name, set_size):
    model, rng = get_model(name), np.random.default_rng(set_size)
    values = plain.plausible_values(model, rng)
    errors = model.simulate(values, items(set_size, 50_000), rng)
    assert matches(errors, model.density(values, items(set_size, len(CIRCLE)), CIRCLE)) > 0.001


@every_model
def test_simulator_matches_density_with_bias_and_swaps(name):
    model, rng = get_model(name, bias=True, swaps=True), np.random.default_rng(2)
    values = model.values_of(
        {"bias": 25, **({"swap_rate": 0.1} if "swap_rate" in model.names else {})}
    )
    trial = Design(np.array([3]), np.array([[1.5, np.nan, -2.5]]), np.array([[0.3, np.nan, 2.0]]))
    errors = model.simulate(values, trial[np.zeros(50_000, int)], rng)
    densities = model.density(values, trial[np.zeros(len(CIRCLE), int)], CIRCLE)
    assert matches(errors, densities) > 0.001
    assert np.degrees(CIRCLE[densities.argmax()]) == pytest.approx(25, abs=0.2)


def test_check_values():
    found = density("sdm", [0, np.pi / 2, np.pi], c=3, kappa=3.5)
    assert found == pytest.approx([0.65034, 0.07415, 0.06944], abs=1e-5)
    near = density("tcc", np.radians(np.arange(-10, 11)), d_prime=2)
    assert near.sum() * 2 * np.pi / 360 == pytest.approx(0.6745, abs=1e-4)
    assert density("mixture", [0], kappa=800, p_target=1) == pytest.approx(11.28, abs=0.005)


def test_variable_precision_becomes_equal_precision():
    found = density("variable-precision", ERRORS, 2, j1=8, alpha=1, tau=1e-3)
    assert found == pytest.approx(plain.of_precision(ERRORS, 4), rel=0.01)


@pytest.mark.parametrize(("j1", "tau"), [(0.2, 50), (3, 0.05), (40, 300), (400, 30), (900, 900)])
def test_variable_precision_quadrature_holds_far_from_typical_values(j1, tau):
    found = density("variable-precision", ERRORS[:5], j1=j1, tau=tau)
    assert found == pytest.approx(plain.variable_precision(ERRORS[:5], 1, j1, 1, tau), rel=1e-3)


@pytest.mark.parametrize(
    "values", [(0, 20, 0), (0.3, 1, 0), (7, 900, 90), (14, 5, 30), (30, 20, 0)]
)
def test_tcc_holds_far_from_typical_values(values):
    found = get_model("tcc").density(np.array(values, float), items(1, 7), ERRORS)
    assert found == pytest.approx(plain.tcc(ERRORS, 1, *values), rel=1e-4, abs=1e-90)


def test_tcc_is_the_competition_it_describes():
    similarity = Similarity(24, distances=(0, 45, 180), measured=(7, 3, 1))
    model, rng = get_model("tcc", similarity=similarity), np.random.default_rng(0)
    options = wrap(np.arange(24) * np.pi / 12)
    signals = 1.7 * np.interp(np.degrees(abs(options)), (0, 45, 180), (1, 1 / 3, 0))
    wins = np.bincount((signals + rng.normal(size=(100_000, 24))).argmax(axis=1))
    expected = model.density(np.array([1.7]), items(1, 24), options) * np.pi / 12
    assert stats.chisquare(wins, 100_000 * expected / expected.sum()).pvalue > 0.001
    assert expected.sum() == pytest.approx(1, abs=1e-5)


@every_model
@pytest.mark.parametrize("period", [180, 360])
def test_stated_values_are_the_inverse_of_estimates(name, period):
    model = get_model(name, bias=True, swaps=True)
    values = plain.plausible_values(model, np.random.default_rng(3))
    estimates = model.estimates(values, period)
    for names in (model.headline, [name for name in model.headline if name != "kappa"]):
        if "sd" in names or names == model.headline:
            shared = [model.names[index] for index in model.shared]
            stated = {name: estimates[name] for name in (*names, *shared)}
            assert model.values_of(stated, period) == pytest.approx(values)


def test_angles_are_stated_in_degrees_of_the_stimulus():
    model = get_model("mixture", bias=True)
    halved = model.values_of({"sd": 10, "bias": 3}, period=180)
    assert halved == pytest.approx(model.values_of({"sd": 20, "bias": 6}))


@pytest.mark.parametrize(
    ("name", "stated", "message"),
    [
        ("slots", {"tau": 1}, "no parameter 'tau'"),
        ("slots", {"capacity": -1}, "between 0 and 20"),
        ("mixture", {"sd": 0}, "above 0"),
        ("mixture", {"sd": 10, "kappa": 2}, "make sd"),
        ("swap", {"p_target": 0.8, "p_swap": 0.4}, "add up to 1"),
        ("sampling", {"gamma_omega": 1}, "State only gamma, omega"),
        ("cowan", {}, "no model 'cowan'"),
    ],
)
def test_impossible_values_are_refused(name, stated, message):
    with pytest.raises(InputError, match=message):
        get_model(name).values_of(stated)


def test_a_choice_pickles_and_random_non_targets_follow_set_size():
    choice = pickle.loads(pickle.dumps(ModelChoice("tcc", True, similarity=Similarity(36, 20))))
    assert choice.model.names == ("d_prime", "bias")
    shown = ~np.isnan(plain.random_design([1, 4, 2], np.random.default_rng(0)).non_targets)
    assert shown.sum(axis=1).tolist() == [0, 3, 1]
