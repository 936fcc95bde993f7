"""Bayes factors for terms, by the Savage–Dickey ratio: prior over posterior density at zero.

A smoothed histogram is useless a few SDs out, and a normal curve too thin there. So the density of
a term's coefficients β at zero is Chen's (1994) average over the draws,

    p(0) = mean of w(β)·f(x₀)/f(x)

where f is the whole posterior, x₀ is the draw x moved to β = 0, and w is any density for β. Ours is
normal, and narrower than the posterior so that no draw dominates.
"""

import math
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from wmtui.engine.multilevel.draws import evenly
from wmtui.engine.multilevel.formula import name_of
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.multilevel.nuts import LOG_POSTERIOR
from wmtui.engine.multilevel.posterior import Posterior, log_posterior
from wmtui.engine.multilevel.priors import Prior, log_prior
from wmtui.engine.multilevel.sampling import Sample
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.work import Progress, Runner, Work, chunks, nested

DECISIVE = 3.0
"""A Bayes factor above this, or below its inverse, counts as evidence."""
LARGEST = 1000.0
"""Beyond this the draws say only that it is at least so large."""
WIDTHS = {"bf10": 1.0, "bf10_half": 0.5, "bf10_double": 2.0}
"""Of the prior, as multiples of the one that was used."""
_DRAWS, _DRAWS_A_TASK = 400, 20
_NARROWING = 0.7
_COLUMNS = ("parameter", "term", "variables", "df", "mean", "low", "high")


def effects_table(
    multilevel: Multilevel, posterior: Posterior, sample: Sample, runner: Runner
) -> Work[pd.DataFrame]:
    """A row a term. One of a single coefficient has that one's mean and interval too."""
    rows, terms, fixed = [], _tested_terms(multilevel), sample.draws.fixed
    for index, term in enumerate(terms):
        first, span = multilevel.fixed[term[0]], (index / len(terms), (index + 1) / len(terms))
        work = bayes_factors(posterior, sample, term, multilevel.priors[term[0]], runner)
        factors = (yield from nested(work, *span)) if sample.sampling.passes else [np.nan] * 3
        own = fixed[:, term[0]] if len(term) == 1 else np.full(1, np.nan)
        labels = multilevel.name_of(first), name_of(first.term), first.term, len(term)
        rows.append((*labels, own.mean(), *np.quantile(own, [0.025, 0.975]), *factors))
    table = pd.DataFrame(rows, columns=[*_COLUMNS, *WIDTHS])
    yield Progress(1.0, "Bayes factors", lambda: table.assign(is_bound=table["bf10"] >= LARGEST))


def _tested_terms(multilevel: Multilevel) -> list[list[int]]:
    """The places in β of each term that is a difference."""
    places: dict[object, list[int]] = {}
    for index, regressor in enumerate(multilevel.fixed):
        if not regressor.is_mean:
            places.setdefault((regressor.parameter, regressor.term), []).append(index)
    return list(places.values())


def bayes_factors(
    posterior: Posterior, sample: Sample, term: list[int], prior: Prior, runner: Runner
) -> Work[Floats]:
    """BF10 at each of the `WIDTHS`."""
    fixed, chosen = sample.draws.fixed, evenly(len(sample.positions), _DRAWS)
    covariance = np.cov(fixed.T)[term]
    # The other coefficients move along their regression on these.
    shifts = -fixed[chosen][:, term] @ np.linalg.solve(covariance[:, term], covariance)
    moved = sample.positions[chosen]
    moved[:, : fixed.shape[1]] += np.linalg.solve(posterior.coordinates.laplace.root, shifts.T).T
    at_zero = []
    tasks = (moved[rows] for rows in chunks(len(moved), _DRAWS_A_TASK))
    for own in runner.map(partial(_log_posteriors, posterior), tasks):
        at_zero += own
        yield Progress(len(at_zero) / len(moved), "Bayes factors")
    root = np.linalg.cholesky(_NARROWING * covariance[:, term])
    z = np.linalg.solve(root, (fixed[chosen][:, term] - fixed[:, term].mean(axis=0)).T)
    log_w = -(z**2).sum(axis=0) / 2 - np.log(root.diagonal() * math.sqrt(2 * math.pi)).sum()
    log_density = _log_mean(log_w + at_zero - sample.statistics[chosen, LOG_POSTERIOR])
    used = log_prior(*prior, fixed[:, term])[0].sum(axis=1)
    # Another prior changes the evidence for the term by the mean of its ratio to this one.
    changes = [
        _log_mean(log_prior(*prior.widened(width), fixed[:, term])[0].sum(axis=1) - used)
        for width in WIDTHS.values()
    ]
    log_factors = len(term) * log_prior(*prior, 0.0)[0] - log_density + np.array(changes)
    factors = np.exp(log_factors.clip(max=math.log(2 * LARGEST))).clip(max=LARGEST)
    yield Progress(1.0, "Bayes factors", lambda: factors)


def _log_posteriors(posterior: Posterior, positions: Floats) -> list[float]:
    return [log_posterior(posterior, each, np.empty(len(each))) for each in positions]


def _log_mean(logs: Floats) -> float:
    return float(logsumexp(logs, b=1 / len(logs)))
