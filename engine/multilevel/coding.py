"""The columns of a design matrix, from the terms of a formula."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.multilevel.formula import Term, Variable, name_of
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import orthonormal_contrasts

Codes = dict[str, float]
"""A factor's number for each of its levels."""


class Regressor(NamedTuple):
    """One column: the product of its factors' codes and its standardised covariates."""

    parameter: int
    term: Term
    name: str
    codes: dict[str, Codes]
    is_mean: bool
    """Whether its coefficient is an intercept or a cell's mean, and not a difference."""

    @property
    def covariates(self) -> list[str]:
        return [str(variable) for variable in self.term if str(variable) not in self.codes]


def regressors_of(
    parameter: int, terms: Sequence[Term], levels: Mapping[str, Sequence[str]]
) -> list[Regressor]:
    """`levels` has the factors. As in R, one has contrasts if the rest of its term came before."""
    found, spanned = [], set[frozenset[Variable]]()
    for term in terms:
        factors = [variable for variable in term if str(variable) in levels]
        whole = [variable for variable in factors if frozenset(term) - {variable} not in spanned]
        for size in range(len(whole) + 1):
            spanned |= {frozenset(term) - set(some) for some in itertools.combinations(whole, size)}
        columns = [_columns(levels[str(each)], each in whole) for each in factors]
        for chosen in itertools.product(*(each.items() for each in columns)):
            parts = dict(zip(map(str, factors), chosen, strict=True))
            labels = (name + parts[name][0] if name in parts else name for name in map(str, term))
            codes = {name: own for name, (_, own) in parts.items()}
            name = ":".join(labels) or name_of(term)
            found.append(Regressor(parameter, term, name, codes, len(whole) == len(term)))
    return found


def _columns(levels: Sequence[str], is_whole: bool) -> dict[str, Codes]:
    """A factor's codes, each after what it adds to the factor's name."""
    if is_whole:
        return {f"[{level}]": {level: 1.0} for level in levels}
    labels = [f"[{level} vs earlier]" for level in levels[1:]] if len(levels) > 2 else [""]
    contrasts = orthonormal_contrasts(len(levels)).T.tolist()
    return {
        label: dict(zip(levels, codes, strict=True))
        for label, codes in zip(labels, contrasts, strict=False)
    }


def design_matrix(regressors: Sequence[Regressor], points: pd.DataFrame) -> Floats:
    """(points, regressors). `points` has a column for each factor and standardised covariate."""
    matrix = np.ones((len(points), len(regressors)))
    factors = {name for regressor in regressors for name in regressor.codes}
    labels = {name: pd.factorize(points[name]) for name in factors}
    for index, regressor in enumerate(regressors):
        for name, codes in regressor.codes.items():
            places, levels = labels[name]
            matrix[:, index] *= np.array([codes.get(str(level), 0.0) for level in levels])[places]
        for name in regressor.covariates:
            matrix[:, index] *= points[name].to_numpy()
    return matrix
