from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import special, stats

from tests.engine.capacity.hierarchical.simulated import PROPER, geweke_scores, trials_of
from wmtui.engine.capacity.hierarchical import posterior as module
from wmtui.engine.capacity.hierarchical.moves import log_normal_cdf, positive_normal
from wmtui.engine.capacity.hierarchical.posterior import HierarchicalSettings, sample_posterior
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.random import new_state
from wmtui.engine.work import Runner, finish

FEW = trials_of([2, 3, 4, 5, 3, 4], [3, 3, 4, 4, 2, 5])
INLINE = Runner()


def sample(trials, runner=INLINE, **settings):
    return finish(sample_posterior(trials, HierarchicalSettings(**settings), runner))


def test_passes_gewekes_test():
    scores = geweke_scores(replicates=4000, rounds=2, sweeps=10)
    assert max(map(abs, scores.values())) < 3.6, scores


def test_gewekes_test_catches_a_slightly_wrong_prior():
    wrong = PROPER._replace(wishart_freedom=7.0)
    assert max(map(abs, geweke_scores(2000, 1, 10, sampler_prior=wrong).values())) > 3.6


def test_meets_the_reference_posterior(bays2018):
    posterior = sample(bays2018.circular)
    summary = posterior.summary.iloc[:5]
    assert not posterior.failing
    gaps = np.abs(summary["mean"] - [3.239, 3.883, 1.297, 0.991, 0.539])
    assert (gaps < [0.04, 0.02, 0.04, 0.05, 0.04]).all()
    np.testing.assert_allclose(summary["sd"], [0.298, 0.149, 0.233, 0.205, 0.183], atol=0.015)


@pytest.mark.parametrize("rho", [-0.7, 0.0, 0.9])
def test_recovers_the_population(rho):
    rng = np.random.default_rng(1)
    k = rng.multivariate_normal([3.0, 4.0], [[0.64, 0.64 * rho], [0.64 * rho, 0.64]], 60)
    posterior = sample(trials_of(*k.T, rng.normal(12, 2, 60), (1, 2, 3, 5, 8), trials=1000))
    mean, shrinkage = posterior.summary["mean"], posterior.shrinkage
    assert mean["rho"] == pytest.approx(np.corrcoef(k.T)[0, 1], abs=0.2)
    assert list(mean[["mu_sd", "mu_pm"]]) == pytest.approx(k.mean(axis=0), abs=0.15)
    assert np.corrcoef(shrinkage["k_sd_mean"], k[:, 0])[0, 1] > 0.85
    assert shrinkage["k_pm_mean"].std() < shrinkage["k_pm"].std()


def test_workers_and_the_length_of_a_stretch_change_nothing(monkeypatch):
    alone = sample(FEW, ess=6000)
    monkeypatch.setattr(module, "_SUBJECT_SWEEPS_A_STRETCH", 2000)
    with ThreadPoolExecutor(3) as executor:
        shared = sample(FEW, Runner(executor, 3), ess=6000)
    assert alone.thinning > 1
    np.testing.assert_array_equal(alone.draws, shared.draws)
    assert alone.shrinkage.equals(shared.shrinkage)
    assert not np.array_equal(sample(FEW, seed=2).draws[..., 0], alone.draws[..., 0])


def test_stops_at_the_cap_and_names_what_failed():
    posterior = sample(FEW, max_draws=150)
    assert posterior.length == posterior.draws.shape[-1] == 150
    assert "rho" in posterior.failing


def test_partial_results_grow_and_stay_as_they_were():
    steps = list(sample_posterior(FEW, HierarchicalSettings(), Runner()))
    partials = [step.result() for step in steps if step.result]
    fractions, lengths = [step.fraction for step in steps], [each.length for each in partials]
    assert fractions == sorted(fractions)
    assert lengths == sorted(lengths)
    assert partials[0].draws.shape[-1] == lengths[0] < lengths[-1]


def test_says_when_the_sds_never_level_off():
    assert sample(trials_of([20] * 6, [20] * 6)).p_beyond_set_sizes > 0.5


def test_capacities_near_zero_do_not_stall_it():
    k_pm = np.random.default_rng(0).exponential(0.3, 8) + 0.05
    posterior = sample(trials_of([2] * 8, k_pm, 5.0, (1, 2, 3), trials=3000))
    assert not posterior.failing


@pytest.mark.parametrize("trials", [([3] * 4, [3] * 4), ([3] * 9, [3] * 9, 15.0, (1, 4))])
def test_too_little_data_is_explained(trials):
    with pytest.raises(InputError, match="at least 5 subjects"):
        sample(trials_of(*trials))


@pytest.mark.parametrize("mean", [-30.0, -1.5, -0.5, 2.0])
def test_truncated_normals(mean):
    state = new_state(1)
    draws = [positive_normal(state, mean, 2.0) for _ in range(5000)]
    assert stats.kstest(draws, stats.truncnorm(-mean / 2, np.inf, mean, 2.0).cdf).pvalue > 0.001
    assert log_normal_cdf(2 * mean) == pytest.approx(special.log_ndtr(2 * mean))
