import numpy as np
import pytest
from scipy import integrate, stats

from wmtui.engine.fitting.mixture.fit import fit_cells
from wmtui.engine.models.registry import NAMES, get_model
from wmtui.engine.numerics.random import new_states
from wmtui.engine.simulation.responses import respond
from wmtui.engine.trials.design import Design

MIXTURE = get_model("mixture")


def test_simulated_cells_give_back_their_parameters():
    values, offsets = np.array([[2.0, 1.0], [12.0, 0.6], [3000.0, 0.2]]), np.arange(4) * 200_000
    design = Design.of_set_sizes(np.ones(offsets[-1]))
    fits = fit_cells(respond(MIXTURE, values, design, offsets, new_states(np.arange(3))), offsets)
    np.testing.assert_allclose(fits.p_target, values[:, 1], atol=0.005)
    np.testing.assert_allclose(fits.kappa, values[:, 0], rtol=0.02)


def test_a_gamma_shape_varies_kappa_from_trial_to_trial():
    design, offsets = Design.of_set_sizes(np.ones(400_000)), np.array([0, 400_000])
    errors = respond(
        MIXTURE, np.array([[5.0, 0.7]]), design, offsets, new_states(np.arange(1)), 1.5
    )
    kappas = stats.gamma(1.5, scale=5.0 / 1.5)
    within, _ = integrate.quad(
        lambda kappa: kappas.pdf(kappa) * (2 * stats.vonmises.cdf(0.5, kappa) - 1), 0, 150
    )
    assert np.mean(abs(errors) < 0.5) == pytest.approx(0.7 * within + 0.3 * 0.5 / np.pi, abs=0.003)


@pytest.mark.parametrize("name", [name for name in NAMES if get_model(name).as_mixture])
def test_the_kernel_draws_what_the_model_does_with_set_sizes_in_any_order(name):
    model, rng = get_model(name), np.random.default_rng(0)
    design, offsets = Design.of_set_sizes(rng.choice([1, 6], 60_000)), np.array([0, 60_000])
    fast = respond(model, model.typical[None], design, offsets, new_states(np.arange(1)))
    slow = model.simulate(model.typical, design, rng)
    for rows in (design.set_sizes == 1, design.set_sizes == 6):
        assert stats.ks_2samp(fast[rows], slow[rows]).pvalue > 0.001
