"""Every test of whether the two estimates agree, under each way of making them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wmtui.engine.capacity.cells import CellCounts
from wmtui.engine.capacity.equality import FEWEST_SUBJECTS, Equality, equality_test
from wmtui.engine.capacity.estimates import Capacities, Estimates, capacities
from wmtui.engine.capacity.plateau import fit_bilinear_items, fit_bilinear_sd
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.numerics.statistics import (
    mean,
    mean_of_defined,
    pearson_of_defined,
    quotient,
    z_scores,
)

Scope = str | None
"""A study, or None for all of them pooled."""

Method = Callable[[Ints, Floats, Floats], Capacities]


def bilinear_sd(set_sizes: Ints, p_target: Floats, sd: Floats) -> Capacities:
    return capacities(set_sizes, p_target, sd)._replace(plateau=fit_bilinear_sd(set_sizes, sd))


def bilinear_items(set_sizes: Ints, p_target: Floats, sd: Floats) -> Capacities:
    k = fit_bilinear_items(set_sizes, set_sizes * p_target).k
    return capacities(set_sizes, p_target, sd)._replace(k_pm=k)


METHODS: dict[str, Method] = {
    "standard": capacities,
    "bilinear-sd": bilinear_sd,
    "bilinear-items": bilinear_items,
}


@dataclass(frozen=True, eq=False)
class Agreement:
    capacities: Capacities
    tests: dict[Scope, Equality]
    correlations: dict[str, tuple[int, float, float]]
    """n, r and p of further correlations over all subjects."""
    across_studies: dict[str, Equality]
    """Tests with one point a study. Empty for a single study."""

    @property
    def overall_scope(self) -> Scope:
        """The pool, or the only study."""
        return next(reversed(self.tests))

    @property
    def overall(self) -> Equality:
        return self.tests[self.overall_scope]

    @property
    def tested_studies(self) -> dict[str, Equality]:
        tests = self.tests.items()
        return {study: test for study, test in tests if study is not None and not np.isnan(test.p)}

    @property
    def mean_r(self) -> float:
        return float(mean_of_defined([test.r for test in self.tested_studies.values()]))

    @property
    def mean_delta_bic(self) -> float:
        return float(mean([test.delta_bic for test in self.tested_studies.values()]))


def scopes(design: CellCounts) -> dict[Scope, slice]:
    """The rows of each study and then, if there are several, of the pool."""
    rows: dict[Scope, slice] = dict(design.studies.items())
    return rows if len(rows) == 1 else {**rows, None: slice(0, len(design))}


def equality_tests(design: CellCounts, k_pm: Floats, k_sd: Floats) -> dict[Scope, Equality]:
    return {
        scope: equality_test(k_pm[..., rows], k_sd[..., rows])
        for scope, rows in scopes(design).items()
    }


def agreement(estimates: Estimates, method: Method = capacities) -> Agreement:
    design = estimates.design
    found = method(design.set_sizes, estimates.capacities.p_target, estimates.capacities.sd)
    return Agreement(
        found,
        equality_tests(design, found.k_pm, found.k_sd),
        _correlations(estimates, found),
        _across_studies(design, found, method) if len(design.studies) > 1 else {},
    )


def _correlations(estimates: Estimates, found: Capacities) -> dict[str, tuple[int, float, float]]:
    design, plateau = estimates.design, found.plateau
    k_pm, k_sd = found.k_pm, found.k_sd
    at_ceiling = plateau.at_largest | np.isclose(k_pm, design.set_sizes[:, -1])
    flagged = estimates.flagged_cells | plateau.at_smallest | plateau.at_largest
    pairs = {
        "without-ceiling": (k_pm[~at_ceiling], k_sd[~at_ceiling]),
        "without-flagged": (k_pm[~flagged], k_sd[~flagged]),
        "difference-against-rmse": (np.abs(k_pm - k_sd), plateau.rmse),
    }
    if len(design.studies) > 1:
        standardised = [_z_within_study(design, k, estimates.complete) for k in (k_pm, k_sd)]
        pairs = {"z-scored": (standardised[0], standardised[1]), **pairs}
    return {
        name: (int((~np.isnan(x + y)).sum()), *pearson_of_defined(x, y))
        for name, (x, y) in pairs.items()
    }


def _z_within_study(design: CellCounts, k: Floats, complete: Bools) -> Floats:
    z = np.full(len(k), np.nan)
    for rows in design.studies.values():
        # The z-scores of two subjects are ±0.71 whatever their capacities.
        if complete[rows].sum() >= FEWEST_SUBJECTS:
            z[rows][complete[rows]] = z_scores(k[rows][complete[rows]])
    return z


def _across_studies(design: CellCounts, found: Capacities, method: Method) -> dict[str, Equality]:
    averaged, means = [], []
    for rows in design.studies.values():
        set_sizes = design.set_sizes[rows]
        average = method(
            np.unique(set_sizes),
            _mean_by_set_size(set_sizes, found.p_target[rows]),
            _mean_by_set_size(set_sizes, found.sd[rows]),
        )
        averaged.append([average.k_pm, average.k_sd])
        means.append(mean([found.k_pm[rows], found.k_sd[rows]], ~np.isnan(found.k_sd[rows])))
    return {
        "averaged-fits": equality_test(*np.transpose(averaged)),
        "mean-capacities": equality_test(*np.transpose(means)),
    }


def _mean_by_set_size(set_sizes: Ints, values: Floats) -> Floats:
    """Over the subjects who have a usable cell there."""
    index = np.unique(set_sizes.ravel(), return_inverse=True)[1]
    totals = np.bincount(index, np.nan_to_num(values.ravel()))
    return np.asarray(quotient(totals, np.bincount(index, ~np.isnan(values.ravel()))))
