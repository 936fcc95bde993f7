"""A multilevel fit from end to end, with any rivals that it is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.fitting.table import Fits, fit_trials
from wmtui.engine.inference.conditions import levels_of
from wmtui.engine.multilevel.bayes_factors import effects_table
from wmtui.engine.multilevel.building import build
from wmtui.engine.multilevel.draws import Draws
from wmtui.engine.multilevel.estimates import SUMMARISED, Estimates, own_fit_of
from wmtui.engine.multilevel.laplace import approximate
from wmtui.engine.multilevel.likelihood import Likelihood
from wmtui.engine.multilevel.loo import Loo, leave_one_out
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.multilevel.posterior import Posterior
from wmtui.engine.multilevel.predictive import Checks, check_predictions
from wmtui.engine.multilevel.priors import usual_predictor, usual_width
from wmtui.engine.multilevel.sampling import Effort, Sample, Sampling, draw_sample
from wmtui.engine.multilevel.specification import Specification
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.trials import ModelledTrials
from wmtui.engine.work import Progress, Runner, Work, nested

_APPROXIMATE_DRAWS = 200
_FURTHEST_START = 2.0
"""From the usual predictor, in widths of its prior."""


class Validated(NamedTuple):
    multilevel: Multilevel
    sampling: Sampling
    loo: Loo


class Findings(NamedTuple):
    """What only a finished fit has."""

    sampling: Sampling
    draws: Draws
    statistics: Floats
    effects: pd.DataFrame
    checks: Checks
    validated: Sequence[Validated]
    """This model, and then its rivals."""


@dataclass(frozen=True, eq=False)
class MultilevelFit:
    multilevel: Multilevel
    trials: int
    left_out: int
    """Trials with no level of some factor."""
    ignored: tuple[str, ...]
    """The conditions that are not in the model."""
    estimates: Estimates
    drawn: int = 0
    """While there are no draws, the estimates are from the Laplace approximation."""
    findings: Findings | None = None


def fit_multilevel(
    trials: ModelledTrials, stated: Sequence[Specification], effort: Effort, runner: Runner
) -> Work[MultilevelFit]:
    """The first is fitted in full, and the others as far as comparing them needs."""
    yield Progress(0.0, "Building the model")
    kept = np.all([each.complete(trials) for each in stated], axis=0)
    trials, left_out = trials if kept.all() else trials.select(kept), int((~kept).sum())
    built = [build(trials, each) for each in stated]
    (multilevel, rows), edges = built[0], np.linspace(0, 1, len(built) + 1).tolist()

    def until(share: float) -> float:
        return float(share * edges[1])

    own, posterior, places = yield from nested(prepare(trials, *built[0], runner), 0, until(0.02))
    named = {*multilevel.factors, *(c.variable.column for c in multilevel.covariates.values())}
    ignored = [c for c in trials.conditions if c not in named and len(levels_of(trials, c)) > 1]
    result = partial(MultilevelFit, multilevel, len(trials), left_out, tuple(ignored))

    def preview(positions: Floats, drawn: int) -> MultilevelFit:
        draws = Draws.at(posterior.coordinates, positions)
        return result(Estimates.of(multilevel, draws, own), drawn)

    rng = generator(effort.seed, "approximation")
    rough = posterior.coordinates.approximate_draws(_APPROXIMATE_DRAWS, rng)
    yield Progress(until(0.02), "Approximated", cache(partial(preview, rough, 0)))
    sample = yield from draw_sample(posterior, effort, runner, preview, until(0.02), until(0.85))
    estimates = Estimates.of(multilevel, sample.draws, own, sample.sampling.diagnostics)
    testing = effects_table(multilevel, posterior, sample, runner)
    effects = yield from nested(testing, until(0.85), until(0.94))
    checking = check_predictions(multilevel, sample.draws, trials, rows, effort.seed)
    checks = yield from nested(checking, until(0.94), until(0.97))
    validating = _validate(multilevel, posterior, sample, places, runner)
    validated = [(yield from nested(validating, until(0.97), until(1)))]
    for (rival, its_rows), start, end in zip(built[1:], edges[1:], edges[2:], strict=False):
        _, other, places = yield from nested(prepare(trials, rival, its_rows, runner), start, start)
        drawn = yield from draw_sample(other, effort, runner, None, start, end)
        validated.append(
            (yield from nested(_validate(rival, other, drawn, places, runner), end, end))
        )
    outcome = Findings(sample.sampling, sample.draws, sample.statistics, effects, checks, validated)
    yield Progress(1.0, "Finished", lambda: result(estimates, len(sample.positions), outcome))


def prepare(
    trials: ModelledTrials, multilevel: Multilevel, rows: Ints, runner: Runner
) -> Work[tuple[Fits, Posterior, Ints]]:
    """Each subject's own fits, the posterior, and each trial's place in its layout."""
    choice, factors, person = multilevel.choice, multilevel.factors, multilevel.person
    fitting = fit_trials(trials, choice, factors, runner=runner, assess=False, person=person)
    own = yield from nested(fitting, 0, 0.5)
    likelihood, places = Likelihood.of(multilevel, trials, rows)
    laplace = yield from nested(
        approximate(multilevel, likelihood, _start(multilevel, own)), 0.5, 1
    )
    yield Progress(
        1.0, "Approximating", lambda: (own, Posterior.of(multilevel, likelihood, laplace), places)
    )


def _start(multilevel: Multilevel, own: Fits) -> Floats:
    """The own fits come from a global search, so no subject starts on a lesser maximum."""
    parameters = multilevel.model.parameters
    usual = np.array([usual_predictor(each) for each in parameters])
    reach = _FURTHEST_START * np.array([usual_width(each) for each in parameters])
    best = multilevel.links.predictors(own.solutions.values)[own_fit_of(own, multilevel.rows)]
    return np.where(np.isnan(best), usual, best.clip(usual - reach, usual + reach))


def _validate(
    multilevel: Multilevel, posterior: Posterior, sample: Sample, places: Ints, runner: Runner
) -> Work[Validated]:
    draws, layout = sample.draws.thinned(SUMMARISED), posterior.likelihood.layout
    loo = yield from nested(leave_one_out(multilevel, draws, layout, places, runner), 0, 1)
    yield Progress(1.0, "Cross-validating", lambda: Validated(multilevel, sample.sampling, loo))
