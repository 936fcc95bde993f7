"""Draws from the hierarchical model as the paper writes it, and trials for it to be fitted to."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import log_ndtr, ndtri_exp

from wmtui.engine.capacity.hierarchical.chain import Chain, Stretch, advance
from wmtui.engine.capacity.hierarchical.model import (
    PARAMETERS,
    POPULATION,
    Priors,
    observations,
    reported,
)
from wmtui.engine.numerics.circular import sd_to_kappa
from wmtui.engine.numerics.random import new_state
from wmtui.engine.trials import CircularTrials, as_labels

# Means lie within a few SDs of zero, so that every truncation matters.
PROPER = Priors(1.5, 2.0, 1.0, 3.0, 3.0, 6.0, 4.0)
SET_SIZES = np.array([1, 2, 4])


def positive_normal(rng, mean, sd):
    log_tail = log_ndtr(mean / sd) - rng.standard_exponential(np.shape(mean))
    return mean - sd * ndtri_exp(log_tail)


def from_prior(rng, replicates, subjects, prior=PROPER):
    """The population, (replicates,), and sd1, k_sd and k_pm, each (replicates, subjects)."""
    pop = np.zeros(replicates, POPULATION)
    wishart = stats.wishart(prior.wishart_freedom, np.eye(2) / prior.wishart_rate)
    covariance = np.linalg.inv(wishart.rvs(replicates, random_state=rng))
    pop["sigma_sd"] = np.sqrt(covariance[:, 0, 0])
    pop["slope"] = covariance[:, 0, 1] / covariance[:, 0, 0]
    pop["residual"] = np.linalg.det(covariance) / covariance[:, 0, 0]
    for name in ("mu_sd", "mu_pm", "sd1_mean"):
        centre = np.full(replicates, prior.sd1_centre if name == "sd1_mean" else prior.mu_centre)
        pop[name] = positive_normal(rng, centre, prior.mean_precision**-0.5)
    taus = rng.gamma(prior.gamma_shape, 1 / prior.gamma_rate, (3, replicates))
    pop["tau"], pop["pm_noise"], pop["sd1_sd"] = taus[0], 1 / taus[1], taus[2] ** -0.5
    k = np.linalg.cholesky(covariance) @ rng.standard_normal((replicates, 2, subjects))
    sd1 = positive_normal(rng, np.tile(pop["sd1_mean"][:, None], subjects), pop["sd1_sd"][:, None])
    return pop, sd1, k[:, 0] + pop["mu_sd"][:, None], k[:, 1] + pop["mu_pm"][:, None]


def expected_sd(sd1, k_sd):
    return sd1[..., None] * np.sqrt(np.minimum(SET_SIZES, np.maximum(k_sd, 0)[..., None]))


def observe(rng, pop, sd1, k_sd, k_pm):
    sd = positive_normal(rng, expected_sd(sd1, k_sd), pop["tau"][:, None, None] ** -0.5)
    return sd, positive_normal(rng, k_pm, pop["pm_noise"][:, None] ** 0.5)


def features(parameters, data):
    """Bounded functions of the parameters and the data, whose means a valid sampler preserves."""
    pop, sd1, k_sd, k_pm = parameters
    misfit = (data[0] - expected_sd(sd1, k_sd)) ** 2 * pop["tau"][:, None, None]
    values = dict(zip(PARAMETERS, reported(pop), strict=True)) | {
        "sd1": sd1.mean(axis=1),
        "k_sd": k_sd.mean(axis=1),
        "k_pm": k_pm.mean(axis=1),
        "sd1 spread": ((sd1 - pop["sd1_mean"][:, None]) ** 2).mean(axis=1) / pop["sd1_sd"] ** 2,
        "k_sd spread": ((k_sd - pop["mu_sd"][:, None]) ** 2).mean(axis=1) / pop["sigma_sd"] ** 2,
        "k covariance": ((k_sd - pop["mu_sd"][:, None]) * (k_pm - pop["mu_pm"][:, None])).mean(1),
        "SD misfit": misfit.mean(axis=(1, 2)),
        "K_Pm misfit": ((data[1] - k_pm) ** 2).mean(axis=1) / pop["pm_noise"],
    }
    bounded = {name: np.arctan(value) for name, value in values.items()}
    return bounded | {f"{name}, spread": np.cos(2 * value) for name, value in values.items()}


def geweke_scores(replicates, rounds, sweeps, subjects=5, sampler_prior=PROPER, seed=0):
    """Geweke's test as many short chains, each begun at a draw from the prior.

    Drawing data and sweeping, in turn, must leave the joint distribution as it was. The chains are
    independent, so each feature's mean change is a standard normal score.
    """
    rng = np.random.default_rng(subjects + seed)
    pop, sd1, k_sd, k_pm = parameters = from_prior(rng, replicates, subjects)
    before = features(parameters, observe(rng, *parameters))
    before = {name: value.copy() for name, value in before.items()}
    state = new_state(subjects + seed)
    people, cells = observations(np.tile(SET_SIZES, (subjects, 1)), np.ones((subjects, 3)), 1.0)
    for _ in range(rounds):
        data = observe(rng, *parameters)
        for i in range(replicates):
            people["sd1"], people["k_sd"], people["k_pm"] = sd1[i], k_sd[i], k_pm[i]
            cells["sd"], people["observed_pm"] = data[0][i].ravel(), data[1][i]
            chain = Chain(state, pop[i : i + 1], people, cells)
            (state, pop[i : i + 1], moved, _), _ = advance(
                Stretch(chain, sweeps, False, sampler_prior)
            )
            sd1[i], k_sd[i], k_pm[i] = moved["sd1"], moved["k_sd"], moved["k_pm"]
    changes = {name: value - before[name] for name, value in features(parameters, data).items()}
    return {name: change.mean() / stats.sem(change) for name, change in changes.items()}


def trials_of(k_sd, k_pm, sd1=15.0, set_sizes=(1, 2, 4, 8), trials=200, seed=0):
    """Subjects whose SDs level off at `k_sd` and who hold `k_pm` items."""
    sizes = np.array(set_sizes)
    sd = np.reshape(sd1, (-1, 1)) * np.sqrt(np.minimum(sizes, np.c_[k_sd]))
    p_target = np.minimum(np.c_[k_pm] / sizes, 1.0).ravel()
    rng, kappas = np.random.default_rng(seed), sd_to_kappa(np.radians(sd.ravel())).repeat(trials)
    frame = pd.DataFrame(
        {
            "study": as_labels(["study"] * len(kappas)),
            "subject": as_labels(np.repeat(np.arange(len(sd)) + 1, trials * len(sizes))),
            "set_size": np.tile(np.repeat(sizes, trials), len(sd)),
            "error": rng.vonmises(0, kappas * (rng.random(len(kappas)) < p_target.repeat(trials))),
        }
    )
    return CircularTrials(frame, np.empty((len(frame), 0)), {"study": 360})
