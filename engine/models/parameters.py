"""What a model estimates, and the parameters that several models share."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.numerics.circular import kappa_to_sd, sd_to_kappa

DEGREES = "°"
"""The unit of an angle: degrees of the stimulus in estimates, and of the full circle in values."""
LOWEST_KAPPA, HIGHEST_KAPPA = 0.01, 1e4
FLATTEST_PEAK = 2.5
"""The κ, an SD of 42°, below which weak data cannot tell a peak from guesses."""


@dataclass(frozen=True)
class Quantity:
    """A parameter, or a function of parameters."""

    name: str
    """Its column."""
    label: str
    """As in a sentence or on an axis."""
    unit: str = ""
    _: KW_ONLY
    short_name: str = ""
    """For a table's heading, if the name is too long."""
    qualifier: str = ""
    """A word before the label, where a sentence would otherwise be ambiguous."""
    log: bool = False
    """Whether it is searched and plotted on a logarithmic scale."""
    is_probability: bool = False
    """Whether 0 and 1 are ordinary estimates, and not limits of the search."""
    is_direction: bool = False
    """Whether it lies on the circle, where 179° and −179° are 2° apart."""
    describes_memory: bool = False
    """Whether it says nothing where nothing was remembered."""
    needs_non_targets: bool = False
    """Whether it is held at zero where no trial has a non-target."""
    restates: bool = False
    """Whether another quantity says the same, and takes its place in plots and sentences."""
    is_particular: bool = False
    """Whether a quantity of this name in another model means something else."""


@dataclass(frozen=True, kw_only=True)
class Parameter(Quantity):
    """A parameter, which is fixed if `low` equals `high`."""

    low: float
    high: float
    typical: float
    plausible: tuple[float, float]
    """The range that holds most subjects of the published colour studies."""
    starts: tuple[float, ...] = ()
    """Where the search looks first: it tries every combination of the parameters' starts."""
    has_several_maxima: bool = False
    """Whether a climb begins from each of its starts, and not only from the best."""
    switched_off: float = 0.0
    """The value, or the direction, at which the model becomes one without this parameter."""
    can_vanish: bool = False
    """Whether it may be stated as 0, although its logarithm is searched."""
    flattest_peak: float | None = None
    """Of a concentration: the value below which weak data cannot tell memory from guesses."""
    has_kinks: bool = False
    """Whether the likelihood has a kink at each whole number, as with a capacity."""
    is_whole: bool = False
    """Whether its estimate is a whole number. The search may pass through the values between."""
    flat_above_set_sizes: bool = False
    """Whether all values above the largest set size predict the same."""
    compares_set_sizes: bool = False
    """Whether it is redundant, and so held at zero, when there is one set size."""
    only_where: tuple[str, int] | None = None
    """The set size or covariate, and its value, in whose trials alone it plays a part."""
    per_non_target: bool = False
    """Whether it is a probability for each non-target, and so at most 1 over their number."""
    shared: bool = False
    """Whether all the fits of one person take the same value."""
    is_nuisance: bool = False
    """Whether it only shapes the curve, so that a doubtful value is no reason for a flag."""

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high

    def allows(self, value: float) -> bool:
        if self.is_whole and value != round(value):
            return False
        return self.low - 1e-9 <= value <= self.high + 1e-9 or (self.can_vanish and value == 0)


@dataclass(frozen=True, kw_only=True)
class Derived(Quantity):
    """A function of the parameters that is reported beside them."""

    function: Callable[..., Any]
    """Takes the values named in `of`, as numbers or arrays."""
    of: tuple[str, ...]
    follows: str | None = None
    """The parameter without whose estimate this has none."""
    inverse: Callable[[float], float] | None = None
    """Gives the parameter, for a function of that one alone."""


def kappa(label: str = "κ", typical: float = 12.0, flattest: float = FLATTEST_PEAK) -> Parameter:
    return Parameter(
        "kappa",
        label,
        low=LOWEST_KAPPA,
        high=HIGHEST_KAPPA,
        typical=typical,
        plausible=(typical / 2.5, typical * 2.5),
        starts=(0.5, 2.0, 6.0, 18.0, 55.0, 170.0, 600.0, 2500.0),
        log=True,
        flattest_peak=flattest,
        describes_memory=True,
        restates=True,
    )


def sd(label: str = "SD") -> Derived:
    return Derived(
        "sd",
        label,
        DEGREES,
        function=lambda kappa: np.degrees(kappa_to_sd(kappa)),
        of=("kappa",),
        follows="kappa",
        inverse=_kappa_of_sd,
        qualifier="circular",
        describes_memory=True,
    )


def _kappa_of_sd(degrees: float) -> float:
    if not degrees > 0:
        raise InputError("sd must be above 0.")
    return float(sd_to_kappa(np.radians(degrees)))


def capacity(flat_above_set_sizes: bool = True) -> Parameter:
    return Parameter(
        "capacity",
        "capacity K",
        "items",
        low=0.0,
        high=20.0,
        typical=3.0,
        plausible=(1.5, 4.5),
        has_kinks=True,
        flat_above_set_sizes=flat_above_set_sizes,
    )


def probability(name: str, label: str, **facts: Any) -> Parameter:
    return Parameter(name, label, low=0.0, high=1.0, is_probability=True, **facts)
