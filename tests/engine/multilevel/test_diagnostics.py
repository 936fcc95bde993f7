import arviz
import numpy as np
import pytest
from scipy import signal

from wmtui.engine.multilevel.diagnostics import diagnose, highest_density_interval


def autoregressive(correlation, length=2000):
    noise = np.random.default_rng(length).standard_normal((4, length))
    return signal.lfilter([1], [1, -correlation], noise)


CASES = {
    "independent": autoregressive(0),
    "sticky": autoregressive(0.95),
    "alternating": autoregressive(-0.6),
    "odd length": autoregressive(0.5, 101),
    "skewed": np.exp(autoregressive(0.8)),
    "tied": autoregressive(0.8).round(),
    "one chain shifted": autoregressive(0.5) + np.c_[[0, 0, 0, 2]],
    "one chain wider": autoregressive(0.5) * np.c_[[1, 1, 1, 4]],
    "drifting": autoregressive(0.5) + np.linspace(0, 3, 2000),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_arviz(name):
    draws = CASES[name]
    ess, ess_tail, r_hat = diagnose(draws)
    assert ess == pytest.approx(arviz.ess(draws, method="bulk"), rel=0.005)
    assert ess_tail == pytest.approx(arviz.ess(draws, method="tail"), rel=0.005)
    assert r_hat == pytest.approx(arviz.rhat(draws), abs=1e-4)
    assert highest_density_interval(draws) == tuple(arviz.hdi(draws.ravel(), 0.95))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [[1, 1, 1, 1], [1, 2, 3, 4]])
def test_chains_that_never_move_do_not_pass(values):
    assert not diagnose(np.c_[values] * np.ones(100)).r_hat < 1.01
