"""Studies simulated from a multilevel model, with the truth behind them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from wmtui.datasets.assemble import circular_trials
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.multilevel import priors
from wmtui.engine.multilevel.analysis import fit_multilevel, prepare
from wmtui.engine.multilevel.building import build
from wmtui.engine.multilevel.sampling import Effort
from wmtui.engine.multilevel.specification import Specification
from wmtui.engine.trials.design import Design, Needs
from wmtui.engine.work import Runner, finish


def blank_study(rng, subjects=10, trials=30, set_sizes=(4,), cues=("none", "retro")):
    """Two groups, cues within subjects and a span for each, with responses that mean nothing."""
    index = pd.MultiIndex.from_product(
        [range(subjects), cues, set_sizes, range(trials)], names=["subject", "cue", "set_size", "_"]
    )
    frame = index.to_frame(index=False).drop(columns="_")
    frame["group"] = np.array(["a", "b"])[frame["subject"] % 2]
    frame["error"] = rng.vonmises(0, 4, len(frame))
    items = Design.of_set_sizes(frame["set_size"]).with_random_items(rng, Needs(True, True))
    study = circular_trials("study", frame, frame[["error"]].to_numpy() - items.non_targets)
    span = rng.normal(5, 2, subjects)[frame["subject"]]
    return replace(study, frame=study.frame.assign(span=span), non_target_places=items.distances)


def stated(model="mixture", **given):
    return Specification(model if isinstance(model, ModelChoice) else ModelChoice(model), **given)


def scipy_prior(prior):
    if prior.family == priors.EXPONENTIAL:
        return stats.expon(scale=prior.scale)
    if prior.family == priors.STUDENT_T:
        return stats.t(prior.shape, prior.location, prior.scale)
    family = {priors.NORMAL: stats.norm, priors.CAUCHY: stats.cauchy}.get(prior.family)
    return (family or stats.logistic)(prior.location, prior.scale)


def from_the_prior(multilevel, rng):
    """β and the SDs."""
    drawn = np.array([scipy_prior(each).rvs(random_state=rng) for each in multilevel.priors])
    return drawn[: len(multilevel.fixed)], np.abs(drawn[len(multilevel.fixed) :])


def responding(study, specification, fixed, subjects, rng):
    """The study with responses from β and u."""
    multilevel, rows = build(study, specification)
    model, points = multilevel.model, multilevel.rows
    coefficients = np.hstack([np.tile(fixed, (len(subjects), 1)), subjects])[points.people]
    predictors = np.zeros(points.estimated.shape)
    for column, parameter in zip(
        (multilevel.design(points) * coefficients).T, multilevel.parameter_of, strict=True
    ):
        predictors[:, parameter] += column
    design, errors = Design.of(study, model.needs), np.empty(len(study))
    for row, values in enumerate(multilevel.values(predictors, points.estimated)):
        errors[rows == row] = model.simulate(values, design[rows == row], rng)
    others = study.non_target_errors + (errors - study.error)[:, None]
    return replace(study, frame=study.frame.assign(error=errors), non_target_errors=others)


def with_effect(study, specification, rng, effects, sd=0.2):
    """Usual subjects. `effects` has coefficients by parameter and term, and the rest are zero."""
    multilevel, _ = build(study, specification)
    fixed = [
        priors.usual_predictor(multilevel.model.parameters[each.parameter])
        if each.is_mean
        else effects.get((multilevel.name_of(each), each.name), 0.0)
        for each in multilevel.fixed
    ]
    subjects = rng.normal(0, sd, (multilevel.people, len(multilevel.varying)))
    return responding(study, specification, fixed, subjects, rng)


def posterior_of(study, specification):
    multilevel, rows = build(study, specification)
    return multilevel, finish(prepare(study, multilevel, rows, Runner()))[1]


def fitted(study, *specifications, runner=None, **effort):
    effort = Effort(**{"ess": 400, **effort})
    return finish(fit_multilevel(study, specifications, effort, runner or Runner()))
