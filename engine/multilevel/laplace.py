"""A normal approximation to the posterior, which is shown first and then guides the sampler.

About the predictors η of each row, its log-likelihood is taken as quadratic, with the slope g and
the information W, the sum of its trials' squared slopes. In (β, u_i) that makes subject i's

    b_i·u_i − u_i·H_i·u_i/2 − u_i·C_i·β + terms in β alone

Given Σ the posterior is then normal. Fisher scoring moves to its mean, and each SD in Σ moves
towards the mode of its logarithm with β and u integrated out. Correlations are left at zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wmtui.engine.models.layout import densities
from wmtui.engine.models.model import LEAST_DENSITY
from wmtui.engine.multilevel.likelihood import Likelihood
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.multilevel.priors import Prior, log_prior, usual_width
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.work import Progress, Work

_MOST_STEPS = 30
_SETTLED = 0.02
_STEEPEST = 10.0
_LEAST_INFORMATION, _ENOUGH_TRIALS = 0.08, 100
_SHARES_OF_A_STEP = (1.0, 0.4, 0.15, 0.05, 0.0)


class Laplace(NamedTuple):
    mean: Floats
    """Of β."""
    root: Floats
    """The Cholesky factor of its covariance."""
    sds: Floats
    """Of u."""
    information: Floats
    """H, (subjects, u, u)."""
    coupling: Floats
    """C, (subjects, u, β)."""
    slopes: Floats
    """b, (subjects, u)."""


def approximate(multilevel: Multilevel, likelihood: Likelihood, start: Floats) -> Work[Laplace]:
    """`start` has predictors near each row's own best fit."""
    rows, count = multilevel.rows, len(multilevel.fixed)
    design, parameter_of = multilevel.design(rows), multilevel.parameter_of
    priors = multilevel.priors
    people = rows.of_each_person()
    belongs = parameter_of[:, None] == np.arange(start.shape[1])
    counts, row_of_trial = np.empty(len(likelihood.counts)), likelihood.layout.row_of_trial
    counts[likelihood.layout.order] = likelihood.counts

    def predictors_of(coefficients: Floats) -> Floats:
        return np.asarray((design * coefficients[rows.people]) @ belongs)

    def log_posterior(coefficients: Floats) -> float:
        """Given the SDs. `coefficients` has β and then u, for each subject."""
        values = multilevel.values(predictors_of(coefficients), rows.estimated)
        fit = counts @ np.log(densities(likelihood.layout, values) + LEAST_DENSITY)
        of_fixed = precisions @ (coefficients[0, :count] - centres) ** 2
        return float(fit - (of_fixed + ((coefficients[:, count:] / sds) ** 2).sum()) / 2)

    _, locations, scales, _ = np.transpose(priors)
    predictors, sds, coefficients = start, scales[count:].clip(max=1) / 2, None
    centres, precisions = locations[:count], (2 * scales[:count]) ** -2.0
    for index in range(_MOST_STEPS):
        slopes, information = _quadratics(multilevel, likelihood, counts, row_of_trial, predictors)
        slopes += np.einsum("rpq,rq->rp", information, predictors)
        totals = np.add.reduceat(design * slopes[:, parameter_of], [own.start for own in people])
        squares = np.array(
            [_in_coefficients(design[at], information[at], belongs) for at in people]
        )
        found, proposed, variances = _normal_posterior(totals, squares, sds, centres, precisions)
        yield Progress(index / _MOST_STEPS, "Approximating")
        if coefficients is not None:
            height, step = log_posterior(coefficients), proposed - coefficients
            tried = (coefficients + share * step for share in _SHARES_OF_A_STEP)
            proposed = next((each for each in tried if log_posterior(each) > height), coefficients)
        coefficients, before = proposed, (predictors, sds)
        predictors = predictors_of(coefficients)
        sds = _next_sds(sds, coefficients[:, count:], variances, priors[count:])
        # Each prior on β counts as the normal that has its centre, and its slope here.
        away = np.abs(coefficients[0, :count] - centres) + 1e-6
        precisions = -_prior_slopes(priors[:count], centres + away) / away
        moved = np.sqrt(np.mean((predictors - before[0])[rows.estimated] ** 2))
        if max(moved, np.abs(np.log(sds / before[1])).max(initial=0)) < _SETTLED:
            break
    yield Progress(1.0, "Approximating", lambda: found)


def _quadratics(
    multilevel: Multilevel, likelihood: Likelihood, counts: Floats, rows: Ints, predictors: Floats
) -> tuple[Floats, Floats]:
    """g, (rows, parameters), and W, (rows, parameters, parameters)."""
    values, moved = (multilevel.values(predictors + h, likelihood.estimated) for h in (0, 1e-6))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        scores = multilevel.model.gradients_in(likelihood.layout, values)
        scores = np.nan_to_num(scores * ((moved - values) / 1e-6)[rows], posinf=0, neginf=0)
    # One trial at the edge of what is possible would otherwise pin its row down.
    scores = scores.clip(-_STEEPEST, _STEEPEST).T
    slopes = [np.bincount(rows, counts * own) for own in scores]
    squares = [[np.bincount(rows, counts * a * b) for a in scores] for b in scores]
    # A row with no guesses is flat on one side and a wall on the other, where the sampler would
    # diverge if it took the row to say nothing.
    least = np.minimum(np.bincount(rows, counts) / _ENOUGH_TRIALS, 1) * _LEAST_INFORMATION
    widths = np.array([usual_width(each) for each in multilevel.model.parameters])
    return np.transpose(slopes), np.transpose(squares) + least[:, None, None] * np.diag(widths**-2)


def _in_coefficients(design: Floats, information: Floats, belongs: Bools) -> Floats:
    """Σ Jᵀ·W·J over one subject's rows, where J holds the slopes of η in β and u."""
    slopes = design[:, None] * belongs.T
    return np.tensordot(slopes, information @ slopes, ((0, 1), (0, 1)))


def _normal_posterior(
    totals: Floats, squares: Floats, sds: Floats, centres: Floats, precisions: Floats
) -> tuple[Laplace, Floats, Floats]:
    """Also the mean of β and u for each subject, and the variance of each u."""
    count = len(centres)
    b, h, c = totals[:, count:], squares[:, count:, count:], squares[:, count:, :count]
    spread = np.linalg.inv(h + np.diag(sds**-2.0))
    shift, at_zero = spread @ c, np.einsum("sij,sj->si", spread, b)
    precision = squares[:, :count, :count].sum(axis=0) - np.tensordot(c, shift, ((0, 1), (0, 1)))
    covariance = np.linalg.inv(precision + np.diag(precisions))
    pull = totals[:, :count].sum(axis=0) - np.tensordot(at_zero, c, 2)
    mean = covariance @ (pull + precisions * centres)
    means = np.hstack([np.tile(mean, (len(b), 1)), at_zero - shift @ mean])
    variances = np.einsum("sii->si", spread) + ((shift @ covariance) * shift).sum(axis=-1)
    root = np.linalg.cholesky((covariance + covariance.T) / 2)
    return Laplace(mean, root, sds, h.copy(), c.copy(), b.copy()), means, variances


def _next_sds(sds: Floats, effects: Floats, variances: Floats, priors: Sequence[Prior]) -> Floats:
    """MacKay's update. At the mode of ln σ, Σu²/σ² + 1 = Σ(1 − var u/σ²) − σ·(ln prior)′."""
    determined = (1 - variances / sds**2).sum(axis=0) - sds * _prior_slopes(priors, sds)
    ratio = ((effects / sds) ** 2).sum(axis=0) + 1
    return np.asarray(sds * np.sqrt(ratio / np.maximum(determined, 1e-3)).clip(0.5, 2))


def _prior_slopes(priors: Sequence[Prior], at: Floats) -> Floats:
    return np.array([log_prior(*own, x)[1] for own, x in zip(priors, at, strict=True)])
