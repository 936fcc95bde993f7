"""Calibration of the multilevel posterior, its Bayes factors and its checks, by simulation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.engine.multilevel.simulated import (
    blank_study,
    fitted,
    from_the_prior,
    responding,
    stated,
    with_effect,
)
from wmtui.engine.models.registry import NAMES, ModelChoice, get_model
from wmtui.engine.models.similarity import Similarity
from wmtui.engine.multilevel.building import build
from wmtui.engine.numerics.seeds import generator

BY = ("group", "cue")
NARROW = ("effect=normal(0,0.5)", "sd=exponential(3)")
SPANNING = {"subjects": 6, "trials": 60, "set_sizes": (2, 5), "cues": ["none"]}
CALIBRATED = {
    "mixture": (300, {}, {"by": BY}),
    "swap": (100, {"subjects": 8}, {"by": ["cue"]}),
    "slots-plateau": (100, SPANNING, {"by": ["group"], "priors": NARROW}),
    "variable-precision": (60, SPANNING, {"priors": NARROW}),
}


@pytest.mark.parametrize("name", CALIBRATED)
def test_the_truth_has_a_uniform_rank_among_the_draws(name):
    (replicates, design, given), ranks, passed = CALIBRATED[name], [], []
    specification = stated(name, **given)
    for replicate in range(replicates):
        rng = generator(1, "calibration", name, replicate)
        multilevel, _ = build(study := blank_study(rng, **design), specification)
        fixed, sds = from_the_prior(multilevel, rng)
        subjects = rng.normal(0, sds, (multilevel.people, len(sds)))
        study = responding(study, specification, fixed, subjects, rng)
        findings = fitted(study, specification, seed=replicate, max_draws=1200).findings
        below = np.hstack([findings.draws.population, findings.draws.subjects[:, 0]]) < np.hstack(
            [fixed, sds, subjects[0]]
        )
        ranks.append(below.mean(axis=0))
        passed.append(findings.sampling.passes)
    ranks = np.array(ranks)
    uniform = [stats.kstest(own, "uniform").pvalue for own in ranks.T]
    kinds = np.split(np.abs(ranks - 0.5) < 0.475, [len(fixed), len(fixed) + len(sds)], axis=1)
    print(
        f"\n{name}: {np.mean(passed):.1%} of {replicates} passed; least p of {len(uniform)} "
        f"{min(uniform):.3f}; coverage of effects, SDs and a subject's effects "
        + ", ".join(f"{each.mean():.1%}" for each in kinds)
    )
    assert min(uniform) > 0.01 / len(uniform)
    assert all(0.92 <= each.mean() <= 0.98 for each in kinds)


def test_bayes_factors_average_to_the_prior_odds():
    """Each term is absent half the time. The model with all but it keeps the others' priors."""
    specification, found = stated(by=["cue"], priors=NARROW), []
    for replicate in range(400):
        rng = generator(1, "bayes factors", replicate)
        study = blank_study(rng, subjects=8, cues=["a", "b", "c"][: 2 + replicate // 2 % 2])
        multilevel, _ = build(study, specification)
        (fixed, sds), is_real = from_the_prior(multilevel, rng), replicate % 2
        parameter = replicate // 4 % 2
        fixed[[r.parameter == parameter and not r.is_mean for r in multilevel.fixed]] *= is_real
        study = responding(study, specification, fixed, rng.normal(0, sds, (8, len(sds))), rng)
        effects = fitted(study, specification, seed=replicate).findings.effects
        found.append((is_real, effects["bf10"][parameter]))
    is_real, factors = np.array([each for each in found if not np.isnan(each[1])]).T
    chances = factors / (1 + factors)
    error = np.std(chances - is_real) / len(chances) ** 0.5
    print(
        f"\nmean P(effect) {chances.mean():.3f} ± {error:.3f}, truly {is_real.mean():.3f} of "
        f"{len(chances)}"
    )
    for low, high in ((0, 1 / 3), (1 / 3, 1), (1, 3), (3, 10), (10, np.inf)):
        own = (low <= factors) & (factors < high)
        print(
            f"BF {low:.2g} to {high:.2g}: {own.sum()} studies, {is_real[own].mean():.2f} real, "
            f"{chances[own].mean():.2f} said"
        )
    assert abs(chances.mean() - is_real.mean()) < 3 * error


@pytest.mark.parametrize("source", ["mixture", "outlying subjects", "variable-precision", "swap"])
def test_no_effect_is_found_where_there_is_none(source):
    found = []
    for replicate in range(60):
        rng = generator(1, "null", source, replicate)
        study = blank_study(rng, subjects=16, trials=60)
        fixed = (("alpha", 1.2),) if source == "variable-precision" else ()
        truth = stated(ModelChoice(source if source in NAMES else "mixture", fixed=fixed), by=BY)
        sd = 0.2 if source in NAMES else 0.2 / np.sqrt(rng.chisquare(2, (16, 1)) / 2)
        study = with_effect(study, truth, rng, {}, sd)
        study = replace(
            study, frame=study.frame.assign(error=np.radians(np.degrees(study.error).round()))
        )
        fit = fitted(study, stated(by=BY), seed=replicate)
        effects, gaps = (
            fit.findings.effects,
            [each for each in fit.estimates.differences if not each.at],
        )
        found.append(
            (
                (effects["bf10"] > 3).mean(),
                (effects["bf10"] < 1 / 3).mean(),
                np.mean([each.low > 0 or each.high < 0 for each in gaps]),
                bool(fit.findings.checks.misfits),
            )
        )
    claimed, denied, excluded, misfit = np.mean(found, axis=0)
    print(
        f"\n{source}: BF > 3 {claimed:.1%}, BF < 1/3 {denied:.1%}, zero excluded {excluded:.1%}, "
        f"misfit {misfit:.0%}"
    )
    assert claimed < 0.05
    assert excluded < 0.08
    assert misfit < 0.1 or source == "variable-precision"


@pytest.mark.parametrize("name", NAMES)
def test_every_model_recovers_a_known_effect(name):
    model, rng = get_model(name), generator(1, "effect", name)
    parameter = "capacity" if "capacity" in model.names else model.names[0]
    sizes = (1, 3, 6) if model.spans_set_sizes else (4,)
    study = blank_study(rng, subjects=8, trials=240 // len(sizes), set_sizes=sizes)
    specification = stated(ModelChoice(name, similarity=Similarity()), by=["cue"])
    study = with_effect(study, specification, rng, {(parameter, "cue"): 0.5}, sd=0.1)
    findings = fitted(study, specification).findings
    effect = findings.effects.set_index("parameter").loc[parameter]
    print(
        f"\n{name} {parameter}: {effect['mean']:.2f} [{effect['low']:.2f}, {effect['high']:.2f}], "
        f"BF {effect['bf10']:.3g}"
    )
    assert findings.sampling.passes
    assert abs(effect["mean"] - 0.5) < 0.75 * (effect["high"] - effect["low"])
    assert effect["low"] > 0
