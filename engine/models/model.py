"""The interface of a response model.

Errors are radians on the full circle, and densities are per radian. A model's `values` are an
array in the order of its `parameters`. Its `estimates` are what people read and state: the
parameters and derived quantities by name, with angles in degrees of the stimulus.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from wmtui.engine.errors import InputError
from wmtui.engine.models.parameters import BIAS, DEGREES, SWAP_RATE, Derived, Parameter, Quantity
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import sd_to_kappa, wrap

Shape = Callable[[Floats, float, Floats, Floats, Floats], None]
"""A kernel `(values, set_size, versines, table, out)` that writes the density to `out`.

It is symmetric about the target, so it receives each error e as the versine 1 − cos e.
"""
Draw = Callable[[Floats, Ints, Floats, np.random.Generator], Floats]
"""`(values, set_sizes, table, rng)` gives one error for each set size."""

_NO_TABLE = np.zeros((0, 0))


def no_table() -> Floats:
    return _NO_TABLE


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    name: str
    description: str
    """A noun phrase for a methods section."""
    source: str
    """Authors and year, as cited in a sentence."""
    citation: str
    scope: Literal["cell", "subject"]
    """Whether each set size has a fit of its own, or one fit spans them."""
    parameters: tuple[Parameter, ...]
    derived: tuple[Derived, ...] = ()
    headline: tuple[str, ...]
    """The quantities that tables, plots and sentences show."""
    shape: Shape
    draw: Draw
    table: Callable[[], Floats] = no_table
    """Two-dimensional constants for `shape` and `draw`. It must cache them, and must pickle."""
    guess_rate: Callable[[Floats, Ints], Floats] | None = None
    """`(values, set_sizes)` gives the share of pure guesses, in a model that has them."""
    restate: Callable[[dict[str, float]], dict[str, float]] = field(default=dict)
    """Turns stated derived quantities into parameters."""
    confounded: Callable[[Floats, int], tuple[str, ...]] | None = None
    """`(values, set_size)` names the parameters that this one set size alone cannot identify."""
    has_cusp: bool = False
    """Whether the density comes to a point at zero, which the search for a bias must know."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """The parameters and the derived quantities, by name."""
        return {quantity.name: quantity for quantity in (*self.parameters, *self.derived)}

    @cached_property
    def roles(self) -> dict[str, int]:
        """The position in `values` of the parameter with each role."""
        return {parameter.role: index for index, parameter in enumerate(self.parameters)}

    @cached_property
    def shared(self) -> tuple[int, ...]:
        """The positions of the parameters that all the fits of one person share."""
        return tuple(index for index, item in enumerate(self.parameters) if item.shared)

    @property
    def takes_swaps(self) -> bool:
        """Whether swaps can be added. `mixture` with swaps is the model `swap`."""
        return self.name != "mixture" and not self.uses_non_targets

    @property
    def uses_non_targets(self) -> bool:
        return "swap_share" in self.roles or "swap_rate" in self.roles

    @property
    def typical(self) -> Floats:
        return np.array([parameter.typical for parameter in self.parameters], np.float64)

    def with_additions(self, bias: bool = False, swaps: bool = False) -> Self:
        """The model with a bias, and with swaps if it takes them."""
        added = [SWAP_RATE] if swaps and self.takes_swaps else []
        if bias:
            added.append(BIAS)
        if not added:
            return self
        headline = (*self.headline, *(parameter.name for parameter in added))
        return replace(self, parameters=(*self.parameters, *added), headline=headline)

    def estimates(self, values: Floats, period: ArrayLike = 360) -> dict[str, Floats]:
        """Every quantity. `values` may have one row a fit, with one period a row."""
        found = dict(zip(self.names, np.transpose(values), strict=True))
        for derived in self.derived:
            found[derived.name] = derived.function(*(found[name] for name in derived.of))
        for name, quantity in self.quantities.items():
            if quantity.unit == DEGREES:
                found[name] = found[name] * np.divide(period, 360)
        return found

    def values_of(self, stated: Mapping[str, float], period: int = 360) -> Floats:
        """The inverse of `estimates`. Parameters that are not stated take typical values."""
        if unknown := [name for name in stated if name not in self.quantities]:
            known = ", ".join(self.quantities)
            raise InputError(f"{self.name} has no parameter {unknown[0]!r}. It has {known}.")
        named = {
            name: value * 360 / period if self.quantities[name].unit == DEGREES else value
            for name, value in stated.items()
        }
        if "sd" in named and "kappa" not in named:
            if not named["sd"] > 0:
                raise InputError(f"sd must be above 0: {stated['sd']:g}.")
            named["kappa"] = float(sd_to_kappa(math.radians(named["sd"])))
        named = self.restate(named)
        values = np.array([named.get(item.name, item.typical) for item in self.parameters], float)
        self._check(values, stated, period)
        return values

    def _check(self, values: Floats, stated: Mapping[str, float], period: int) -> None:
        for parameter, value in zip(self.parameters, values, strict=True):
            if not parameter.low - 1e-9 <= value <= parameter.high + 1e-9:
                raise InputError(
                    f"In {self.name}, {parameter.name} must lie between {parameter.low:g} and "
                    f"{parameter.high:g}, and the stated values make it {value:.4g}."
                )
        implied = self.estimates(values, period)
        for name, value in stated.items():
            if not math.isclose(implied[name], value, rel_tol=1e-3, abs_tol=1e-3):
                raise InputError(
                    f"The other values make {name} {implied[name]:.4g}, not {value:g}. "
                    f"State only {', '.join(self.names)}."
                )

    def swap_probability(self, values: Floats, non_targets: Ints) -> Floats:
        """The chance that a response is about any of a trial's `non_targets`."""
        if "swap_share" in self.roles:
            return np.asarray((non_targets > 0) * values[self.roles["swap_share"]])
        if "swap_rate" in self.roles:
            return (non_targets * float(values[self.roles["swap_rate"]])).clip(max=1.0)
        return np.zeros(len(non_targets))

    def bias(self, values: Floats) -> float:
        """In radians."""
        return math.radians(values[self.roles["bias"]]) if "bias" in self.roles else 0.0

    def centred_density(self, values: Floats, errors: Floats, set_size: int) -> Floats:
        """The density of errors about the item that is reported, whichever that is."""
        versines = 2 * np.sin((np.ravel(errors) - self.bias(values)) / 2) ** 2
        out: Floats = np.empty_like(versines)
        self.shape(np.array(values, np.float64), float(set_size), versines, self.table(), out)
        return out.reshape(np.shape(errors))

    def density(
        self,
        values: Floats,
        errors: Floats,
        set_sizes: ArrayLike,
        non_target_errors: Floats | None = None,
    ) -> Floats:
        """Each trial's likelihood. `non_target_errors` is (trials, m), NaN where none was shown."""
        target, swap = self.density_parts(values, errors, set_sizes, non_target_errors)
        return target + swap

    def density_parts(
        self,
        values: Floats,
        errors: Floats,
        set_sizes: ArrayLike,
        non_target_errors: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """The density through the target and through the non-targets. Both include guesses."""
        if non_target_errors is None or not self.uses_non_targets:
            non_target_errors = np.empty((len(errors), 0))
        angles = np.column_stack([errors, non_target_errors])
        shown = ~np.isnan(angles)
        sizes = np.broadcast_to(set_sizes, len(errors))
        about = np.zeros(angles.shape)
        for size in np.unique(sizes):
            chosen = shown & (sizes == size)[:, None]
            about[chosen] = self.centred_density(values, angles[chosen], size)
        counts = shown[:, 1:].sum(axis=1)
        swaps = self.swap_probability(values, counts)
        return (1 - swaps) * about[:, 0], swaps * about[:, 1:].sum(axis=1) / np.maximum(counts, 1)

    def simulate(
        self,
        values: Floats,
        set_sizes: Ints,
        rng: np.random.Generator,
        non_targets: Floats | None = None,
    ) -> Floats:
        """One error a trial.

        `non_targets` are relative to the target, (trials, m), NaN where none was shown. The
        non-target errors are then `wrap(errors[:, None] - non_targets)`.
        """
        errors = self.draw(values, np.asarray(set_sizes), self.table(), rng) + self.bias(values)
        if self.uses_non_targets and non_targets is not None and non_targets.size:
            shown = ~np.isnan(non_targets)
            swapped = rng.random(len(errors)) < self.swap_probability(values, shown.sum(axis=1))
            chosen = np.argmax(shown + rng.random(shown.shape), axis=1)
            errors[swapped] += non_targets[swapped, chosen[swapped]]
        return wrap(errors)


def random_non_targets(set_sizes: Ints, rng: np.random.Generator) -> Floats:
    """Non-targets for `simulate`, uniform on the circle."""
    most = int(np.max(set_sizes, initial=1)) - 1
    angles = rng.uniform(-np.pi, np.pi, (len(set_sizes), most))
    return np.where(np.arange(most) < np.asarray(set_sizes)[:, None] - 1, angles, np.nan)
