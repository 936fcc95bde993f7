"""The log posterior, the sampler and what is made of its draws, against plain versions."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import arviz
import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

from tests.engine.multilevel.simulated import (
    blank_study,
    fitted,
    posterior_of,
    scipy_prior,
    stated,
    with_effect,
)
from wmtui.engine.models.registry import ModelChoice, get_model
from wmtui.engine.multilevel.draws import Draws
from wmtui.engine.multilevel.loo import psis
from wmtui.engine.multilevel.posterior import log_posterior
from wmtui.engine.trials.design import Design
from wmtui.engine.work import Runner


def mixture(errors, kappa, p):
    return np.log(p * stats.vonmises.pdf(errors, kappa) + (1 - p) / (2 * np.pi))


def test_it_is_the_stated_model_times_the_jacobian():
    rng = np.random.default_rng(1)
    specification = stated(
        formulas=["kappa ~ span + cue + (cue |a| subject), p_target ~ 1 + (1 |a| subject)"]
    )
    study = with_effect(blank_study(rng, 3, 12), specification, rng, {})
    multilevel, posterior = posterior_of(study, specification)
    subject, cue = study.frame["subject"].cat.codes, (study.frame["cue"].cat.codes - 0.5) * 2**0.5
    spans = study.frame.groupby("subject")["span"].first()
    span = (study.frame["span"] - spans.mean()) / spans.std()

    def natural(position):
        draws = Draws.at(posterior.coordinates, position[None])
        return np.append(draws.population, draws.subjects)

    def plain(position):
        fixed, sds, correlations, u = np.split(natural(position), [4, 7, 10])
        u, matrix = u.reshape(3, 3), np.eye(3)
        matrix[np.tril_indices(3, -1)] = matrix[np.triu_indices(3, 1)] = correlations
        kappa = np.exp(
            fixed[0] + fixed[1] * span + u[subject, 0] + (fixed[2] + u[subject, 1]) * cue
        )
        steps = 1e-5 * np.eye(len(position))
        jacobian = [(natural(position + h) - natural(position - h)) / 2e-5 for h in steps]
        return (
            mixture(study.error, kappa, special.expit(fixed[3] + u[subject, 2])).sum()
            + stats.multivariate_normal(cov=matrix * np.outer(sds, sds)).logpdf(u).sum()
            + sum(
                scipy_prior(p).logpdf(x)
                for p, x in zip(multilevel.priors, [*fixed, *sds], strict=True)
            )
            + np.log(np.linalg.det(matrix))  # LKJ(2)
            + np.linalg.slogdet(jacobian)[1]
        )

    gaps = [
        log_posterior(posterior, x, np.empty(19)) - plain(x) for x in rng.normal(0, 0.7, (5, 19))
    ]
    assert np.ptp(gaps) < 1e-5


@pytest.mark.parametrize(
    "choice", [ModelChoice("mixture"), ModelChoice("swap", bias=True), ModelChoice("slots")]
)
def test_its_gradient_is_its_slope(choice):
    rng, specification = np.random.default_rng(2), stated(choice, by=["cue"], correlated=True)
    study = with_effect(blank_study(rng, 3, 12, (1, 4)), specification, rng, {})
    _, posterior = posterior_of(study, specification)
    x = posterior.coordinates.approximate_draws(1, rng)[0]
    x, gradient = x + rng.normal(0, 0.3, len(x)), np.empty(len(x))
    log_posterior(posterior, x, gradient)
    heights = [
        [log_posterior(posterior, x + s * h, 0 * x) for s in (1, -1)] for h in 1e-5 * np.eye(len(x))
    ]
    np.testing.assert_allclose(
        gradient, np.subtract(*np.transpose(heights)) / 2e-5, rtol=1e-3, atol=1e-3
    )


def test_draws_and_bayes_factors_match_quadrature():
    """With few trials and no subject terms the posterior is skewed, and has two dimensions."""
    rng, choice = np.random.default_rng(3), ModelChoice("mixture", fixed=(("kappa", 10.0),))
    specification = stated(choice, formulas=["p_target ~ cue"])
    study = with_effect(blank_study(rng, 3, 12), specification, rng, {("p_target", "cue"): 1.8})
    findings = fitted(study, specification, ess=1500).findings
    axis, cue = np.linspace(-7, 7, 141), (study.frame["cue"].cat.codes.to_numpy() - 0.5) * 2**0.5
    p = special.expit(axis[:, None, None] + axis[:, None] * cue)
    evidence = stats.logistic.pdf(axis) @ np.exp(mixture(study.error, 10, p).sum(axis=-1) + 60)
    marginal = evidence * stats.norm.pdf(axis)
    mean = np.average(axis, weights=marginal)
    sd = np.average((axis - mean) ** 2, weights=marginal) ** 0.5
    assert findings.draws.fixed[:, 1].mean() == pytest.approx(mean, abs=0.08 * sd)
    assert findings.draws.fixed[:, 1].std() == pytest.approx(sd, rel=0.06)
    for name, width in {"bf10": 1, "bf10_half": 0.5, "bf10_double": 2}.items():
        exact = integrate.trapezoid(evidence * stats.norm.pdf(axis, 0, width), axis) / evidence[70]
        assert 3 < exact < 1000
        assert findings.effects[name][0] == pytest.approx(exact, rel=0.2)


def test_a_capacity_with_two_maxima_spends_the_right_time_in_each():
    """Everyone has the same trials, and the population is all but fixed."""
    rng, model = np.random.default_rng(4), get_model("slots")
    study = blank_study(rng, 3, 60, (2, 6), ["none"])
    design = Design.of_set_sizes(study.frame["set_size"][:120])
    errors = model.simulate(np.array([6.0, 3.2]), design, rng)
    errors[0] = 2.2
    study = replace(study, frame=study.frame.assign(error=np.tile(errors, 3)))
    choice = ModelChoice("slots", fixed=(("kappa", 6.0),))
    priors = ["intercept=normal(1,0.001)", "sd=normal(0.5,0.001)"]
    findings = fitted(study, stated(choice, priors=priors)).findings
    axis = np.linspace(-1, 3, 4001)
    heights = mixture(errors, 6, np.minimum(1, np.exp(axis)[:, None] / design.set_sizes)).sum(
        axis=1
    )
    weights = special.softmax(heights + stats.norm.logpdf(axis, 1, 0.5))
    exact = weights[axis < np.log(2)].sum()
    assert 0.1 < exact < 0.9
    assert weights[np.searchsorted(axis, np.log(2))] < 0.05 * weights.max()
    assert np.mean(1 + findings.draws.subjects < np.log(2)) == pytest.approx(exact, abs=0.04)


@pytest.fixture(scope="module")
def mixed():
    rng, specification = np.random.default_rng(5), stated(by=["group", "cue"], covariates=["span"])
    effects = {("p_target", "cue"): 0.6, ("p_target", "span"): 0.5, ("kappa", "group"): 0.6}
    study = with_effect(blank_study(rng, 12, 40), specification, rng, effects, sd=0.3)
    return study, specification, fitted(study, specification)


def test_known_effects_come_back(mixed):
    effects = mixed[2].findings.effects.set_index(["parameter", "term"])
    truth = pd.Series(0.0, effects.index)
    truth["p_target", "cue"], truth["p_target", "span"], truth["kappa", "group"] = 0.6, 0.5, 0.6
    assert (abs(effects["mean"] - truth) < 0.75 * (effects["high"] - effects["low"])).all()
    assert effects["bf10"][truth > 0].min() > 1 > effects["bf10"][truth == 0].median()


def test_one_seed_gives_one_result_on_any_threads(mixed):
    study, specification, alone = mixed
    with ThreadPoolExecutor(3) as executor:
        threaded = fitted(study, specification, runner=Runner(executor, 3))
    np.testing.assert_array_equal(threaded.findings.draws.subjects, alone.findings.draws.subjects)
    pd.testing.assert_frame_equal(threaded.findings.effects, alone.findings.effects)


def test_means_are_over_the_population_and_not_of_its_median(mixed):
    fit, rng = mixed[2], np.random.default_rng(6)
    draws, code = fit.findings.draws.thinned(1000), 2**-0.5
    assert [each.name for each in fit.multilevel.fixed[5:]] == [
        "intercept",
        "group",
        "cue",
        "span",
        "group:cue",
    ]
    spread = np.hypot(draws.sds[:, 2], code * draws.sds[:, 3])[:, None] * rng.normal(
        size=(1000, 2000)
    )
    centres = [draws.fixed[:, 5:] @ [1, code, cue, 0, code * cue] for cue in (-code, code)]
    none, retro = (special.expit(centre[:, None] + spread).mean(axis=1) for centre in centres)
    row = fit.estimates.means.query("parameter == 'p_target' and group == 'b' and cue == 'retro'")
    expected = np.quantile(retro, [0.5, 0.025, 0.975])
    np.testing.assert_allclose(row[["median", "low", "high"]].iloc[0], expected, atol=0.004)
    assert row["typical"].item() == pytest.approx(np.median(special.expit(centres[1])))
    wanted = "p_target", (("cue", "retro", "none"),), (("group", "b"),)
    (simple,) = (each for each in fit.estimates.differences if each[:3] == wanted)
    assert simple.median == pytest.approx(np.median(retro - none), abs=0.002)


def test_estimates_shrink_towards_the_population(mixed):
    rows = mixed[2].estimates.subjects.query("parameter == 'sd'")
    assert len(rows) == 24
    assert rows["median"].std() < rows["own"].std()
    assert rows["median"].corr(rows["own"]) > 0.7


def test_leave_one_out_is_arviz_s(mixed):
    study, _, fit = mixed
    frame, draws = study.frame, fit.findings.draws.thinned(1000)
    group, cue = ((frame[name].cat.codes.to_numpy() - 0.5) * 2**0.5 for name in ("group", "cue"))
    _, mean, sd = fit.multilevel.covariates["span"]
    x = np.array([group**0, group, cue, (frame["span"] - mean) / sd, group * cue])
    u = draws.subjects[:, frame["subject"].cat.codes]
    kappa = np.exp(draws.fixed[:, :5] @ x + u[..., 0] + u[..., 1] * cue)
    p = special.expit(draws.fixed[:, 5:] @ x + u[..., 2] + u[..., 3] * cue)
    logs = mixture(study.error, kappa, p).T[::8]
    weights, shapes = arviz.psislw(-logs)
    loo = fit.findings.validated[0].loo
    np.testing.assert_allclose(loo.elpd[::8], special.logsumexp(weights + logs, axis=1), atol=1e-4)
    np.testing.assert_allclose(loo.pareto_k[::8], shapes, atol=0.01)


def test_weights_with_no_tail():
    loo = psis(np.array([np.full(400, 0.2), [1e-300, *np.ones(399)]]))
    assert loo.elpd[0] == pytest.approx(np.log(0.2))
    assert loo.pareto_k.tolist() == [0, np.inf]


def test_a_wrong_model_misfits_and_predicts_worse(mixed):
    study, specification, right = mixed
    wrong = stated(ModelChoice("mixture", fixed=(("kappa", 60.0),)))
    findings = fitted(study, wrong, specification.rival(specification.choice, [])).findings
    assert findings.checks.misfits
    assert not right.findings.checks.misfits
    assert findings.validated[1].loo.elpd.sum() > findings.validated[0].loo.elpd.sum() + 50


def test_short_chains_give_no_bayes_factors(mixed):
    findings = fitted(*mixed[:2], ess=3000, max_draws=100).findings
    assert not findings.sampling.passes
    assert findings.effects["bf10"].isna().all()
