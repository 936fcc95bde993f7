"""A multilevel model: a response model whose parameters follow formulas.

On a trial of subject i, each parameter θ is given by

    link(θ) = x·β + z·u_i        u_i ~ normal(0, Σ)

where x and z code the trial's factors and covariates. The likelihood is that of the trials.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.multilevel.coding import Regressor, design_matrix
from wmtui.engine.multilevel.formula import Formula, Term
from wmtui.engine.multilevel.links import Links
from wmtui.engine.multilevel.priors import Prior, Role, StatedPriors, prior_for
from wmtui.engine.multilevel.specification import Covariate
from wmtui.engine.numerics.arrays import Bools, Floats, Ints


class Points(NamedTuple):
    """Combinations of subject, factors and covariates, at which the parameters have values."""

    frame: pd.DataFrame
    """The labels, and each standardised covariate."""
    people: Ints
    estimated: Bools
    """(points, parameters). A swap rate is not, where there are no non-targets."""

    def of_each_person(self) -> list[slice]:
        edges = np.searchsorted(self.people, np.arange(self.people[-1] + 2)).tolist()
        return list(map(slice, edges, edges[1:]))


@dataclass(frozen=True, eq=False)
class Multilevel:
    choice: ModelChoice
    links: Links
    formulas: tuple[Formula, ...]
    stated_formulas: tuple[str, ...]
    """Those that are not defaults."""
    stated_priors: StatedPriors
    fixed: tuple[Regressor, ...]
    """Those of β."""
    varying: tuple[Regressor, ...]
    """Those of u."""
    pairs: Ints
    """(correlations, 2): the later and the earlier of two elements of u that are correlated."""
    person: tuple[str, ...]
    """The columns that tell people apart."""
    factors: tuple[str, ...]
    """The columns whose levels make the conditions."""
    covariates: dict[str, Covariate]
    within: frozenset[str]
    """The factors and covariates that vary within some subject."""
    rows: Points
    """One for each group of trials that share their parameters, a person's together."""
    period: int
    has_mixed_periods: bool

    @property
    def model(self) -> Model:
        return self.choice.model

    @property
    def people(self) -> int:
        return int(self.rows.people[-1]) + 1

    @property
    def regressors(self) -> tuple[Regressor, ...]:
        return self.fixed + self.varying

    @cached_property
    def parameter_of(self) -> Ints:
        """Of each regressor."""
        return np.array([regressor.parameter for regressor in self.regressors], np.int64)

    def name_of(self, regressor: Regressor) -> str:
        """Of its parameter."""
        return self.model.names[regressor.parameter]

    def quantity_for(self, parameter: str) -> Quantity:
        """What people read for a parameter: the SD for κ, but most often itself."""
        own = self.model.decided_by({parameter})
        fallback = self.model.quantities[parameter]
        return next((each for each in self.model.leading if each.name in own), fallback)

    @property
    def reported(self) -> list[Quantity]:
        """The leading quantities that vary, and one for any parameter that they leave out."""
        varying = self.estimates(self.model.typical, self.rows.estimated[0])
        tested = (self.name_of(each) for each in self.fixed if not each.is_mean)
        quantities = dict.fromkeys([*self.model.leading, *map(self.quantity_for, tested)])
        return [each for each in quantities if each.name in varying]

    def columns_of(self, term: Term) -> list[str]:
        """Its factors and covariates. `log(set_size)` counts as the factor, which has the means."""
        return [*dict.fromkeys(v.column if v.column in self.factors else str(v) for v in term)]

    @property
    def has_kinks(self) -> bool:
        return any(self.model.parameters[each].has_kinks for each in self.parameter_of)

    @property
    def without_slopes(self) -> list[Regressor]:
        """One for each term that subjects could differ in, and are taken not to."""
        varying = {(each.parameter, frozenset(each.term)) for each in self.varying}
        # An intercept for each level makes one overall needless.
        varying |= {(each.parameter, frozenset()) for each in self.varying if each.is_mean}
        terms = {(each.parameter, frozenset(each.term)): each for each in self.fixed}
        return [
            each
            for key, each in terms.items()
            if key not in varying and self.within.issuperset(map(str, each.term))
        ]

    def prior(self, parameter: int, role: Role) -> Prior:
        return prior_for(self.model.parameters[parameter], role, self.stated_priors)

    @cached_property
    def priors(self) -> list[Prior]:
        """Of each element of β, and then of the SD of each element of u."""
        return [
            *(self.prior(r.parameter, "intercept" if r.is_mean else "effect") for r in self.fixed),
            *(self.prior(regressor.parameter, "sd") for regressor in self.varying),
        ]

    def design(self, points: Points) -> Floats:
        """x and then z, (points, regressors)."""
        return design_matrix(self.regressors, points.frame) * points.estimated[:, self.parameter_of]

    def estimates(self, values: Floats, estimated: Bools) -> dict[str, Floats]:
        """Each quantity that varies, (..., points). One about swaps is NaN with no non-targets."""
        model, is_free = self.model, self.links.lows < self.links.highs
        held = model.decided_by(
            {name for name, free in zip(model.names, is_free, strict=True) if not free}
        )
        lacks_items = np.where((is_free & ~estimated).any(axis=-1), np.nan, 0)
        return {
            name: own + lacks_items if model.quantities[name].needs_non_targets else own
            for name, own in model.estimates(values, self.period).items()
            if name not in held
        }

    def predictors(self, design: Floats, coefficients: Floats) -> Floats:
        """(..., points, parameters), from β and then u along the last axis of `coefficients`."""
        own = self.parameter_of[:, None] == np.arange(len(self.model.names))
        return np.asarray(np.tensordot(coefficients, design[:, :, None] * own, (-1, 1)))

    def values(self, predictors: Floats, estimated: Bools) -> Floats:
        """The parameters, (..., points, parameters). What only swaps show is 0 without them."""
        is_held = self.links.lows == self.links.highs
        return np.where(estimated | is_held, self.links.values(predictors), 0.0)

    def grouped(self, columns: tuple[str, ...]) -> tuple[Points, Ints]:
        """One point for each group of rows, with its covariates' means, and each row's group."""
        frame = self.rows.frame
        groups = frame.groupby(list(columns) or np.zeros(len(frame)), observed=True).ngroup()
        firsts = np.unique(groups, return_index=True)[1]
        means = frame[list(self.covariates)].groupby(groups).mean()
        labels = frame[list(dict.fromkeys(columns))].iloc[firsts].reset_index(drop=True)
        estimated = pd.DataFrame(self.rows.estimated).groupby(groups).any().to_numpy()
        points = Points(labels.join(means), self.rows.people[firsts], estimated)
        return points, np.asarray(groups, np.int64)
