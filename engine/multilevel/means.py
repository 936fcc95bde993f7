"""Condition means and their differences, on the scales that papers report.

A mean is over the population of subjects, taken draw by draw after the link is undone. Undoing the
link of the mean predictor would give the median subject instead.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wmtui.engine.multilevel.draws import Draws
from wmtui.engine.multilevel.model import Multilevel
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import mean_of_defined

INTERVAL = ("median", "low", "high")
_NODES = 48
_ALONG_A_COVARIATE = 5


def intervals(draws: Floats) -> dict[str, Floats]:
    """The median and the central 95%, along the first axis."""
    return dict(zip(INTERVAL, np.quantile(draws, [0.5, 0.025, 0.975], axis=0), strict=True))


@cache
def _nodes(dimensions: int) -> Floats:
    """Stand-ins for standard normal subjects: even quantiles, with exactly unit covariance."""
    rng, quantiles = generator(0, "nodes"), ndtri(0.5 + (np.arange(_NODES // 2) + 0.5) / _NODES)
    half = rng.permuted(np.tile(quantiles, (dimensions, 1)), axis=1)
    half *= rng.choice([-1, 1], half.shape)
    nodes = np.hstack([half, -half])
    return np.asarray(np.linalg.solve(np.linalg.cholesky(nodes @ nodes.T / _NODES), nodes))


class Difference(NamedTuple):
    """With two factors in `between`, it is a difference of differences."""

    parameter: str
    between: tuple[tuple[str, str, str], ...]
    """A factor, its later level and its earlier one. A covariate's are one SD apart, and blank."""
    at: tuple[tuple[str, str], ...]
    """The levels that a simple effect is at. Other factors are averaged over."""
    median: float
    low: float
    high: float
    p_positive: float


class Means:
    """Of each condition, with the covariates at their own means."""

    def __init__(self, multilevel: Multilevel, draws: Draws) -> None:
        self._multilevel, self._draws = multilevel, draws
        self._covariances = draws.covariances(multilevel.pairs)
        self._cells, _ = multilevel.grouped(multilevel.factors)
        self._labels = self._cells.frame[list(multilevel.factors)]
        self._covariates = [
            name
            for name, covariate in multilevel.covariates.items()
            if covariate.variable.column not in multilevel.factors
        ]

    def _at(self, standardised: Mapping[str, float], is_median: bool = False) -> dict[str, Floats]:
        """Each quantity, (draws, conditions)."""
        multilevel, count = self._multilevel, len(self._multilevel.fixed)
        held = {name: standardised.get(name, 0.0) for name in self._covariates}
        cells = self._cells._replace(frame=self._cells.frame.assign(**held))
        unit, found = np.eye(len(multilevel.regressors)), []
        parameters = len(multilevel.model.names)
        nodes = np.zeros((parameters, 1)) if is_median else _nodes(parameters)
        for design, estimated in zip(multilevel.design(cells), cells.estimated, strict=True):
            x, z = np.split(multilevel.predictors(design[None], unit)[:, 0], [count])
            spreads = np.linalg.cholesky(z.T @ self._covariances @ z + 1e-12 * np.eye(parameters))
            predictors = (self._draws.fixed @ x)[:, None] + (spreads @ nodes).mT
            estimates = multilevel.estimates(multilevel.values(predictors, estimated), estimated)
            found.append({name: own.mean(axis=1) for name, own in estimates.items()})
        return {name: np.column_stack([own[name] for own in found]) for name in found[0]}

    @cached_property
    def _means(self) -> dict[str, Floats]:
        return self._at({})

    def table(self) -> pd.DataFrame:
        """The factors, `parameter`, the interval, and the median subject's value as `typical`."""
        typical = self._at({}, is_median=True)
        return pd.concat(
            [
                self._labels.assign(
                    parameter=name, **intervals(own), typical=np.median(typical[name], axis=0)
                )
                for name, own in self._means.items()
            ],
            ignore_index=True,
        )

    def trends(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each covariate, with the means over all conditions along its range: `at` is its value."""
        for name in self._covariates:
            _, mean, sd = self._multilevel.covariates[name]
            values = self._multilevel.rows.frame[name].to_numpy()
            rows = [
                {"parameter": quantity, "at": mean + sd * z, **intervals(mean_of_defined(own))}
                for z in np.linspace(values.min(), values.max(), _ALONG_A_COVARIATE)
                for quantity, own in self._at({name: z}).items()
            ]
            yield name, pd.DataFrame(rows)

    def differences(self, quantities: Sequence[str]) -> Iterator[Difference]:
        """Main effects, interactions and simple effects, for the terms that a quantity has."""
        for quantity in quantities:
            for term in self._terms(quantity):
                if set(term) <= set(self._labels):
                    yield from self._of_factors(quantity, term, ())
                    for name in term if len(term) > 1 else ():
                        rest = tuple(other for other in term if other != name)
                        yield from self._of_factors(quantity, (name,), rest)
        for name in self._covariates:
            above, below = self._at({name: 0.5}), self._at({name: -0.5})
            for quantity in quantities:
                if any(name in term for term in self._terms(quantity)):
                    change = mean_of_defined(above[quantity] - below[quantity])
                    yield _difference(quantity, ((name, "", ""),), (), change)

    def _terms(self, quantity: str) -> list[tuple[str, ...]]:
        """Those of the parameters behind it, and all their parts."""
        multilevel = self._multilevel
        behind = getattr(multilevel.model.quantities[quantity], "of", (quantity,))
        own = (each for each in multilevel.fixed if multilevel.name_of(each) in behind)
        terms = (multilevel.columns_of(each.term) for each in own)
        parts = {
            frozenset(part): part
            for term in terms
            for size in range(1, len(term) + 1)
            for part in itertools.combinations(term, size)
        }
        return sorted(parts.values(), key=len)

    def _of_factors(
        self, quantity: str, between: tuple[str, ...], at: tuple[str, ...]
    ) -> Iterator[Difference]:
        grid, levels = self._grid(quantity, (*between, *at))
        pairs = [_pairs(name, len(levels[name])) for name in between]
        for chosen in itertools.product(*pairs):
            change = grid
            for earlier, later in chosen:
                change = change[:, later] - change[:, earlier]
            named = tuple(
                (name, levels[name][later], levels[name][earlier])
                for name, (earlier, later) in zip(between, chosen, strict=True)
            )
            for place in np.ndindex(change.shape[1 : 1 + len(at)]):
                # Only the cells that both sides have are averaged.
                own = mean_of_defined(np.moveaxis(change, 0, -1)[place].T.reshape(len(change), -1))
                if not np.isnan(own[0]):
                    where = tuple(
                        (name, levels[name][i]) for name, i in zip(at, place, strict=True)
                    )
                    yield _difference(quantity, named, where, own)

    def _grid(self, quantity: str, first: tuple[str, ...]) -> tuple[Floats, dict[str, list[str]]]:
        """The means, with an axis for the draws and each factor. An empty cell is NaN."""
        codes, levels = [], {}
        for name in dict.fromkeys([*first, *self._labels]):
            own, present = pd.factorize(self._labels[name], sort=True)
            codes.append(own)
            levels[name] = list(map(str, present))
        grid = np.full((len(self._draws.fixed), *map(len, levels.values())), np.nan)
        grid.reshape(len(grid), -1)[:, np.ravel_multi_index(codes, grid.shape[1:])] = self._means[
            quantity
        ]
        return grid, levels


def _pairs(factor: str, levels: int) -> list[tuple[int, int]]:
    """Neighbouring set sizes, or every two levels of anything else."""
    if factor == "set_size":
        return list(itertools.pairwise(range(levels)))
    return list(itertools.combinations(range(levels), 2))


def _difference(
    quantity: str,
    between: tuple[tuple[str, str, str], ...],
    at: tuple[tuple[str, str], ...],
    draws: Floats,
) -> Difference:
    median, low, high = map(float, intervals(draws).values())
    return Difference(quantity, between, at, median, low, high, float(np.mean(draws > 0)))
