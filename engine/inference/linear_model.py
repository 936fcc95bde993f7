"""The linear model behind every test of a contrast.

    responses = groups' means + covariates · slopes + error

The responses are contrasts among each subject's cells. A hypothesis is rows of weights on the
means and slopes, and is tested with all else in the model, which gives type III sums of squares.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wmtui.engine.inference.significance import FTest, TTest, welch_t
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.numerics.statistics import deviations, quotient

ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class LinearModel:
    responses: Floats
    """(subjects, responses)."""
    members: Bools
    """(groups, subjects)."""
    predictors: Floats
    """(subjects, groups + covariates). Covariates are centred."""
    solver: Floats
    """Turns responses into the means and slopes."""
    freedoms: Floats
    """Each group's share of the error degrees of freedom."""
    scatter: Floats
    """Each group's sums of squares and products of residuals, (groups, responses, responses)."""

    @classmethod
    def fit(cls, responses: Floats, members: Bools, covariates: Floats) -> Self:
        """To the subjects without a NaN."""
        kept = ~np.isnan(responses).any(axis=1)
        responses, members = responses[kept], members[:, kept]
        centred = deviations(covariates[kept].T).T
        predictors = np.hstack([members.T, centred])
        lengths = np.linalg.norm(predictors, axis=0)
        lengths[lengths == 0] = 1
        solver = np.linalg.pinv(predictors / lengths, ROUNDING) / lengths[:, None]
        adjusted = responses - centred @ (solver @ responses)[len(members) :]
        residuals = np.array([deviations(adjusted.T, own) for own in members])
        leverages = (predictors * solver.T).sum(axis=1)
        freedoms = (members @ (1 - leverages)).round(10)
        scatter = residuals @ residuals.swapaxes(1, 2)
        return cls(responses, members, predictors, solver, freedoms, scatter)

    def _weights(self, hypothesis: Floats) -> Floats:
        """Of each subject in each row's estimate. NaN if these subjects cannot determine it."""
        weights = hypothesis @ self.solver
        lengths = np.linalg.norm(self.predictors, axis=0)
        scales = np.where(lengths > 0, lengths, 1)
        missed = np.abs(weights @ self.predictors - hypothesis) / scales
        is_estimable = missed.max() < 1e-6 * np.abs(hypothesis / scales).max()
        return weights if is_estimable else np.full_like(weights, np.nan)

    def n_in(self, hypothesis: Floats) -> int:
        """The subjects of the groups that one row of weights compares."""
        return int(self.members[hypothesis[: len(self.members)] != 0].sum())

    def t_test(self, hypothesis: Floats) -> TTest:
        """Of one row of weights and one response, with a variance for each group.

        The effect size is in SDs of the residuals, on the mean variance of the groups compared.
        """
        (weights,) = self._weights(hypothesis[None])
        if np.isnan(weights).any() or not len(weights):
            return TTest(np.nan, np.nan, np.nan, np.nan)
        variances, loads = quotient(self.scatter[:, 0, 0], self.freedoms), self.members @ weights**2
        involved = loads > ROUNDING**2 * loads.sum()
        compared = hypothesis[: len(self.members)] != 0
        spread = np.sqrt(variances[compared if compared.any() else involved].mean())
        shares = (loads * variances)[involved]
        return welch_t(weights @ self.responses[:, 0], shares, self.freedoms[involved], spread)

    def f_test(self, hypothesis: Floats, pooled: bool) -> FTest:
        """Johansen's (1980) test, on variances summed over the responses.

        With a `pooled` variance it is the usual F, and with one for each group it extends Welch's.
        Several responses get Greenhouse and Geisser's degrees of freedom.
        """
        n, rows = len(self.responses), len(hypothesis)
        undefined = FTest(n, np.nan, np.nan, np.nan, np.nan)
        if not (n and rows and self.responses.shape[1]):
            return undefined
        weights = self._weights(hypothesis)
        members, freedoms, scatter = self.members, self.freedoms, self.scatter
        if pooled:
            members, freedoms = np.ones((1, n), np.bool_), freedoms.sum(keepdims=True)
            scatter = scatter.sum(axis=0, keepdims=True)
        squares = np.trace(scatter, axis1=1, axis2=2)
        if np.isnan(weights).any() or (freedoms[members.any(axis=1)] <= 0).any():
            return undefined
        members, freedoms, scatter, squares = (
            each[squares > 0] for each in (members, freedoms, scatter, squares)
        )
        # Each group's part of the covariance of the estimates.
        parts = (weights * members[:, None]) @ weights.T * (squares / freedoms)[:, None, None]
        if np.linalg.matrix_rank(covariance := parts.sum(axis=0)) < rows:
            return undefined
        estimates, shares = weights @ self.responses, np.linalg.solve(covariance, parts)
        wald = (estimates * np.linalg.solve(covariance, estimates)).sum()
        overlaps, likeness = _traces(shares), _traces(scatter / squares[:, None, None])
        # Under sphericity `likeness` is 1 over the number of responses, and otherwise 1/ε of that.
        unsteadiness = np.diag(likeness) / freedoms
        of_squares = np.diag(overlaps) @ unsteadiness
        of_traces = np.trace(shares, axis1=1, axis2=2) ** 2 @ unsteadiness
        df1 = rows**2 / (overlaps * likeness).sum()
        df2 = rows * (rows + 2) / (of_traces + 2 * of_squares)
        f = wald / (rows + 2 * of_squares - 2 * rows / df2)
        effect = (estimates * np.linalg.solve(weights @ weights.T, estimates)).sum()
        return FTest(n, f, round(df1, 9), round(df2, 9), effect / (effect + squares.sum()))


def _traces(matrices: Floats) -> Floats:
    """Of the product of every two."""
    return np.asarray(np.einsum("gij,hji->gh", matrices, matrices))
