"""The interface of a response model: a likelihood and a simulator.

Errors are radians on the full circle, and densities are per radian. In change detection the
answers, 1 or 0, take their place, and a density is a probability. A model's `values` are an
array in the order of its `parameters`. Its `estimates` are what people read and state: the
parameters and derived quantities by name, with angles in degrees of the stimulus.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wmtui.engine.errors import InputError
from wmtui.engine.models.density import SYMMETRIC
from wmtui.engine.models.layout import Layout, densities, lay_out
from wmtui.engine.models.parameters import DEGREES, Derived, Parameter, Quantity
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.numerics.grid import GRID, POINTS
from wmtui.engine.numerics.pointers import Pointer, address_of
from wmtui.engine.trials.design import Design, Needs

Draw = Callable[[Floats, Design, np.random.Generator], Floats]
"""`(values, design, rng)` gives one error a trial."""
AsMixture = Callable[[Any, Any], tuple[Any, Any]]
"""`(values, set_size)` gives κ and P(memory). Each value may be an array, as the set size may."""

LEAST_DENSITY = 1e-300
"""Added before any logarithm, so that an impossible response has a finite cost."""
_DIFFERENCE = 1e-5
_TRIALS_IN_A_CURVE = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    name: str
    description: str
    """A noun phrase for a methods section."""
    source: str
    """Authors and year, as cited in a sentence."""
    citation: str
    spans_set_sizes: bool
    """Whether one fit spans a subject's set sizes. Otherwise each has a fit of its own."""
    parameters: tuple[Parameter, ...]
    derived: tuple[Derived, ...] = ()
    headline: tuple[str, ...]
    """The quantities that tables show."""
    kernels: tuple[Pointer | None, ...]
    """The density, from `per_trial` or `symmetric`, after the kernels of any wrappers."""
    draw: Draw
    needs: Needs = field(default_factory=Needs)
    table: Callable[[], Floats] = lambda: np.zeros((0, 0))
    """Two-dimensional constants for the density."""
    has_guesses: bool = False
    """Whether the density is a uniform part, and peaks that vanish far from their item."""
    has_cusp: bool = False
    """Whether the density comes to a point at zero, which the search for a bias must know."""
    with_swaps_is: str | None = None
    """The name of the model that is this one with swaps, if there is one."""
    contains: tuple[str, ...] = ()
    """The models that it becomes with some parameters `switched_off`. Its search starts there."""
    restate: Callable[[dict[str, float]], dict[str, float]] = field(default=dict)
    """Turns stated functions of several parameters into parameters."""
    confounded: Callable[[Floats, int], tuple[str, ...]] | None = None
    """`(values, set_size)` names the parameters that this one set size alone cannot identify."""
    as_mixture: AsMixture | None = None
    """If it is a plain mixture at each set size, which a faster simulator can draw."""
    fitter: str | None = None
    """`module:Class` of a `Fitter` that is faster than the general search."""
    curve: Callable[[Floats, Design, float], Floats] | None = None
    """A faster `mean_density`."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """The parameters and the derived quantities, by name."""
        return {quantity.name: quantity for quantity in (*self.parameters, *self.derived)}

    def quantity(self, name: str) -> Quantity:
        if name not in self.quantities:
            known = ", ".join(self.quantities)
            raise InputError(f"{self.name} has no parameter {name!r}. It has {known}.")
        return self.quantities[name]

    def decided_by(self, parameters: set[str]) -> set[str]:
        """These parameters, and the quantities that depend on no others."""
        return parameters | {each.name for each in self.derived if parameters.issuperset(each.of)}

    @cached_property
    def leading(self) -> list[Quantity]:
        """What plots, sentences and tests are about: the headline, less what adds nothing."""
        fixed = self.decided_by({p.name for p in self.parameters if p.is_fixed})
        headline = (self.quantities[name] for name in self.headline if name not in fixed)
        return [quantity for quantity in headline if not quantity.restates]

    @cached_property
    def shared(self) -> list[int]:
        """The positions of the parameters that all the fits of one person share."""
        return [index for index, parameter in enumerate(self.parameters) if parameter.shared]

    @property
    def takes_swaps(self) -> bool:
        return not (self.needs.non_targets or self.with_swaps_is or self.needs.base_rates)

    @property
    def is_symmetric(self) -> bool:
        """Whether the density depends only on set size and the error's size."""
        return self.kernels[0] == SYMMETRIC

    @property
    def typical(self) -> Floats:
        return np.array([parameter.typical for parameter in self.parameters], np.float64)

    def extended(self, parameter: Parameter) -> Self:
        """With one more parameter, after the others."""
        parameters, headline = (*self.parameters, parameter), (*self.headline, parameter.name)
        return replace(self, parameters=parameters, headline=headline)

    def estimates(self, values: Floats, period: ArrayLike = 360) -> dict[str, Floats]:
        """Every quantity. `values` is (..., parameters), and `period` broadcasts to (...)."""
        found = {name: values[..., index] for index, name in enumerate(self.names)}
        for derived in self.derived:
            found[derived.name] = derived.function(*(found[name] for name in derived.of))
        for name, quantity in self.quantities.items():
            if quantity.unit == DEGREES:
                found[name] = found[name] * np.divide(period, 360)
        return found

    def values_of(self, stated: Mapping[str, float], period: int = 360) -> Floats:
        """The inverse of `estimates`. Parameters that are not stated take typical values."""
        named = {
            name: value * 360 / period if self.quantity(name).unit == DEGREES else value
            for name, value in stated.items()
        }
        for derived in self.derived:
            if derived.inverse and derived.name in named:
                named.setdefault(derived.of[0], derived.inverse(named[derived.name]))
        named = self.restate(named)
        values = np.array([named.get(item.name, item.typical) for item in self.parameters], float)
        self._check(values, stated, period)
        return values

    def _check(self, values: Floats, stated: Mapping[str, float], period: int) -> None:
        for parameter, value in zip(self.parameters, values, strict=True):
            if not parameter.allows(value):
                lie = "be a whole number" if parameter.is_whole else "lie"
                raise InputError(
                    f"In {self.name}, {parameter.name} must {lie} between {parameter.low:g} and "
                    f"{parameter.high:g}, and the stated values make it {value:.4g}."
                )
        implied = self.estimates(values, period)
        for name, value in stated.items():
            if not math.isclose(implied[name], value, rel_tol=1e-3, abs_tol=1e-3):
                raise InputError(
                    f"The other values make {name} {implied[name]:.4g}, not {value:g}. "
                    f"State only {', '.join(self.names)}."
                )

    @cached_property
    def _compiled(self) -> tuple[Floats, Ints]:
        addresses = [address_of(pointer) if pointer else 0 for pointer in self.kernels]
        return self.table(), np.array(addresses, np.int64)

    def layout(self, design: Design, errors: Floats, row_of_trial: Ints | int = 0) -> Layout:
        """The trials as the kernels read them."""
        return lay_out(design, errors, row_of_trial, self.needs, *self._compiled)

    def counted_layout(
        self, design: Design, errors: Floats, rows: Ints | int
    ) -> tuple[Layout, Floats, Ints]:
        """With trials that are alike laid out once. Then their counts, and each trial's place."""
        errors = np.abs(errors) if self.is_symmetric else errors
        kinds, rows = np.arange(len(errors)), np.broadcast_to(rows, len(errors))
        if self.needs == Needs() or self.needs.base_rates:
            # Responses on a grid differ by rounding alone.
            (distinct, codes), strata = (
                np.unique(errors.round(9), return_inverse=True),
                design.strata,
            )
            kinds = (rows * (strata.max() + 1) + strata) * len(distinct) + codes
        _, firsts, places = np.unique(kinds, return_index=True, return_inverse=True)
        layout = self.layout(design[firsts], errors[firsts], rows[firsts])
        places = np.argsort(layout.order)[places]
        return layout, np.bincount(places).astype(np.float64), places

    def _laid_out(self, values: Floats, design: Design, errors: Floats) -> tuple[Layout, Floats]:
        """With the distinct rows of the values, since the kernels run once for each."""
        if np.ndim(values) == 1:
            return self.layout(design, errors), np.array([values], np.float64)
        rows, row_of_trial = np.unique(values, axis=0, return_inverse=True)
        return self.layout(design, errors, row_of_trial.ravel()), rows

    def density(self, values: Floats, design: Design, errors: Floats) -> Floats:
        """Each trial's likelihood. `values` is one row for all the trials, or a row for each."""
        return densities(*self._laid_out(values, design, errors))

    def log_likelihoods(self, values: Floats, design: Design, errors: Floats) -> Floats:
        return np.log(self.density(values, design, errors) + LEAST_DENSITY)

    def gradients(self, values: Floats, design: Design, errors: Floats) -> Floats:
        """Of each trial's log-likelihood in its own values, (trials, parameters)."""
        return self.gradients_in(*self._laid_out(values, design, errors))

    def gradients_in(self, layout: Layout, rows: Floats) -> Floats:
        """`gradients`, for trials that are laid out already and these rows of values.

        They are central differences of the kernels, so that no model has to state its density a
        second time. At a bound the difference looks inwards, and a fixed parameter has zero.
        """
        centre, row_of_trial = densities(layout, rows) + LEAST_DENSITY, layout.row_of_trial
        found = np.zeros((len(centre), len(self.parameters)))
        for index, parameter in enumerate(self.parameters):
            if not parameter.is_fixed:
                below, above, at = rows.copy(), rows.copy(), rows[:, index]
                step = _DIFFERENCE * (at if parameter.log else np.ptp(parameter.plausible))
                below[:, index] = np.maximum(at - step, parameter.low)
                above[:, index] = np.minimum(at + step, parameter.high)
                rise = densities(layout, above) - densities(layout, below)
                found[:, index] = rise / (above - below)[row_of_trial, index] / centre
        return found

    def mean_density(self, values: Floats, design: Design, shift: float = 0.0) -> Floats:
        """The density at the errors `GRID − shift`, averaged over trials of one set size."""
        if self.curve:
            return self.curve(values, design, shift)
        if self.needs == Needs():
            return densities(_grid_layout(self, int(design.set_sizes[0]), shift), values[None])
        trials = min(len(design), _TRIALS_IN_A_CURVE)
        chosen = np.arange(trials) * len(design) // trials
        each = self.density(values, design[chosen.repeat(POINTS)], np.tile(GRID - shift, trials))
        return np.asarray(each.reshape(trials, POINTS).mean(axis=0))

    def simulate(self, values: Floats, design: Design, rng: np.random.Generator) -> Floats:
        """One error a trial."""
        return wrap(self.draw(np.array(values, np.float64), design, rng))


@lru_cache(maxsize=64)
def _grid_layout(model: Model, set_size: int, shift: float) -> Layout:
    """Every subject's curve is drawn on the same one."""
    return model.layout(Design.of_set_sizes(np.full(POINTS, set_size)), GRID - shift)
