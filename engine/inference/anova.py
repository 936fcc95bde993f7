"""The terms, pairs and means of a factorial design, each a hypothesis in one linear model."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wmtui.engine.inference.factors import Factor, Factorial
from wmtui.engine.inference.linear_model import ROUNDING, LinearModel
from wmtui.engine.inference.significance import FTest, TTest, crossed_weights, holm
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import orthonormal_contrasts, standard_deviation

ALPHA = 0.05
Held = tuple[tuple[Factor, int], ...]
"""Factors, each at one of its levels."""


class Level(NamedTuple):
    """One cell. Its mean is that at the covariates' means, and its SD is unadjusted."""

    n: int
    sd: float
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Pair:
    """A factor's level `second` less its level `first`, averaged over the factors not `held`."""

    factor: Factor
    first: int
    second: int
    held: Held
    n: int
    test: TTest
    p_holm: float

    @property
    def direction(self) -> int:
        """1 or −1 for a significant difference, and otherwise 0."""
        return int(np.sign(self.test.difference)) if self.p_holm < ALPHA else 0

    @property
    def tested(self) -> bool:
        return not np.isnan(self.p_holm)


@dataclass(frozen=True)
class Term:
    """A main effect or an interaction."""

    factors: tuple[Factor, ...]
    covariate: str | None
    test: FTest
    welch: FTest
    """The same without assuming that the groups have equal variances."""
    estimate: TTest | None
    """Where the factors have two levels: the difference, of differences if several, or slope."""

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.covariate]), *(factor.name for factor in self.factors)]

    @property
    def tested(self) -> bool:
        return not np.isnan(self.test.p)

    @property
    def depends_on_variances(self) -> bool:
        """Whether one of the two tests is significant and the other is not."""
        return self.test.p < ALPHA <= self.welch.p or self.welch.p < ALPHA <= self.test.p

    @property
    def direction(self) -> int:
        """0 unless it is significant by both tests, and −1 if its estimate is then negative."""
        if not self.test.p < ALPHA or self.depends_on_variances:
            return 0
        return -1 if self.estimate and self.estimate.difference < 0 else 1


@dataclass(frozen=True, eq=False)
class Anova:
    design: Factorial
    scores: Floats
    """(people, cells), and NaN where there is none."""

    @cached_property
    def estimated(self) -> dict[Factor, list[int]]:
        """The levels at which somebody has a score. With one item, nobody has a swap rate."""
        cells = np.argwhere(~np.isnan(self.scores).all(axis=0).reshape(self.design.shape))
        return {f: sorted(set(own)) for f, own in zip(self.design.factors, cells.T, strict=True)}

    @cached_property
    def _own_scores(self) -> Floats:
        return self.design.own_cells(self.scores)

    @cached_property
    def _covariates(self) -> Floats:
        return self.design.covariates.to_numpy(np.float64)

    @cached_property
    def _means(self) -> dict[Factor, Floats]:
        """The weights that average over each factor."""
        counts = {
            f: np.bincount(np.array(own, int), minlength=len(f.levels))
            for f, own in self.estimated.items()
        }
        return {factor: own[None] / max(own.sum(), 1) for factor, own in counts.items()}

    def _model(self, stated: Mapping[Factor, Floats]) -> tuple[LinearModel, Floats]:
        """With the hypothesis. A factor's weights are (contrasts, levels), or else its mean."""
        weights = {**self._means, **stated}
        within, between = (
            crossed_weights(weights[factor] for factor in factors)
            for factors in (self.design.within, self.design.between)
        )
        used = within.any(axis=0)
        scores, within = self._own_scores[:, used], within[:, used].T
        responses = scores @ within
        responses[np.abs(responses) < ROUNDING * np.abs(scores) @ np.abs(within)] = 0
        model = LinearModel.fit(responses, self.design.members, self._covariates)
        return model, np.hstack([between, np.zeros((len(between), self._covariates.shape[1]))])

    def terms(self) -> Iterator[Term]:
        """In R's order, and then each covariate, alone and with the factors within subjects."""
        for factors in _subsets(self.design.factors)[1:]:
            yield self._term(factors, None)
        for covariate in self.design.covariates:
            for factors in _subsets(self.design.within):
                yield self._term(factors, str(covariate))

    def _term(self, factors: tuple[Factor, ...], covariate: str | None) -> Term:
        def tested(weights: Mapping[Factor, Floats]) -> tuple[LinearModel, Floats]:
            model, hypothesis = self._model(weights)
            if covariate is None:
                return model, hypothesis
            is_slope = [float(name == covariate) for name in self.design.covariates]
            return model, np.append(np.zeros(len(model.members)), is_slope)[None]

        model, hypothesis = tested({factor: self._contrasts(factor) for factor in factors})
        welch = model.f_test(hypothesis, pooled=False)
        is_pooled = self.design.between and not self.design.is_one_way
        test = model.f_test(hypothesis, pooled=True) if is_pooled else welch
        if any(len(factor.levels) > 2 for factor in factors):
            return Term(factors, covariate, test, welch, None)
        model, (row,) = tested({factor: _difference(factor, 0, 1) for factor in factors})
        return Term(factors, covariate, test, welch, model.t_test(row))

    def _contrasts(self, factor: Factor) -> Floats:
        if len(levels := self.estimated[factor]) < 2:
            return np.zeros((0, len(factor.levels)))
        return orthonormal_contrasts(len(levels)).T @ np.eye(len(factor.levels))[levels]

    def simple_effects(self) -> Iterator[list[Pair]]:
        """Each factor's pairs at the levels of each set of the other factors."""
        for factor in self.design.factors:
            for others in _subsets([each for each in self.design.factors if each != factor])[1:]:
                yield self.pairs(factor, others)

    def pairs(self, factor: Factor, others: Sequence[Factor] = ()) -> list[Pair]:
        """Neighbouring set sizes, or every two levels of anything else, as one family for Holm."""
        levels, is_ordered = range(len(factor.levels)), factor.name == "set_size"
        pairs = list(
            itertools.pairwise(levels) if is_ordered else itertools.combinations(levels, 2)
        )
        found = []
        for held, (first, second) in itertools.product(_combinations(others), pairs):
            model, (row,) = self._model(_at(held) | {factor: _difference(factor, first, second)})
            found.append((first, second, held, model.n_in(row), model.t_test(row)))
        adjusted = holm([test.p for *_, test in found]).tolist()
        return [Pair(factor, *each, p) for each, p in zip(found, adjusted, strict=True)]

    def levels(self) -> Iterator[Level]:
        for held, column in zip(_combinations(self.design.factors), self.scores.T, strict=True):
            model, (row,) = self._model(_at(held))
            test, defined = model.t_test(row), column[~np.isnan(column)]
            # Scores that do not vary have no df, and an interval of no width.
            ends = test.interval() if test.standard_error else (test.difference, test.difference)
            yield Level(len(defined), standard_deviation(defined), test.difference, *ends)


def _subsets(factors: Sequence[Factor]) -> list[tuple[Factor, ...]]:
    return [own for n in range(len(factors) + 1) for own in itertools.combinations(factors, n)]


def _combinations(factors: Sequence[Factor]) -> Iterator[Held]:
    return itertools.product(*([(f, level) for level in range(len(f.levels))] for f in factors))


def _at(held: Held) -> dict[Factor, Floats]:
    return {factor: np.eye(len(factor.levels))[[level]] for factor, level in held}


def _difference(factor: Factor, first: int, second: int) -> Floats:
    return np.diff(np.eye(len(factor.levels))[[first, second]], axis=0)
