"""What a model estimates, and the parameters that several models share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from wmtui.engine.fitting.mixture.scan import FLATTEST_PEAK
from wmtui.engine.numerics.circular import kappa_to_sd

Role = Literal["shape", "capacity", "concentration", "bias", "swap_share", "swap_rate"]
DEGREES = "°"
"""The unit of an angle: degrees of the stimulus in estimates, and of the full circle in values."""


@dataclass(frozen=True)
class Quantity:
    name: str
    """Its column. Models that use the same name mean the same thing by it."""
    label: str
    """As in a sentence or on an axis."""
    unit: str = ""

    @property
    def is_direction(self) -> bool:
        """Whether it lies on the circle, where 179° and −179° are 2° apart."""
        return False


@dataclass(frozen=True, kw_only=True)
class Parameter(Quantity):
    """A free parameter."""

    low: float
    high: float
    typical: float
    plausible: tuple[float, float]
    """The range that holds most subjects of the published colour studies."""
    starts: tuple[float, ...] = ()
    """Where the search looks first: it tries every combination of the parameters' starts."""
    log: bool = False
    """Whether it is searched and plotted on a logarithmic scale."""
    role: Role = "shape"
    """A capacity is searched between each pair of whole numbers, where likelihoods have kinks.
    A concentration obeys the rule against narrow maxima. The last three belong to the additions,
    which are applied around the model's density.
    """
    flat_above_set_sizes: bool = False
    """Whether all values above the largest set size predict the same."""
    compares_set_sizes: bool = False
    """Whether it is redundant, and so held and not counted, when there is one set size."""
    flattest_peak: float = 0.0
    """Of a concentration: the value below which weak data cannot tell memory from guesses."""
    shared: bool = False
    """Whether all the fits of one person take the same value."""

    @property
    def is_direction(self) -> bool:
        return self.role == "bias"

    @property
    def is_probability(self) -> bool:
        return (self.low, self.high) == (0, 1)


@dataclass(frozen=True, kw_only=True)
class Derived(Quantity):
    """A function of the parameters that is reported beside them."""

    function: Callable[..., float]
    """Takes the values named in `of`, as numbers or arrays."""
    of: tuple[str, ...]
    follows: str | None = None
    """The parameter without whose estimate this has none."""


def kappa(label: str = "κ", typical: float = 12.0, flattest: float = FLATTEST_PEAK) -> Parameter:
    return Parameter(
        "kappa",
        label,
        low=0.01,
        high=1e4,
        typical=typical,
        plausible=(typical / 2.5, typical * 2.5),
        starts=(0.5, 2.0, 6.0, 18.0, 55.0, 170.0, 600.0, 2500.0),
        log=True,
        role="concentration",
        flattest_peak=flattest,
    )


def sd(label: str = "SD") -> Derived:
    return Derived(
        "sd",
        label,
        DEGREES,
        function=lambda kappa: np.degrees(kappa_to_sd(kappa)),
        of=("kappa",),
        follows="kappa",
    )


def capacity(flat_above_set_sizes: bool = True) -> Parameter:
    return Parameter(
        "capacity",
        "capacity K",
        "items",
        low=0.0,
        high=20.0,
        typical=3.0,
        plausible=(1.5, 4.5),
        role="capacity",
        flat_above_set_sizes=flat_above_set_sizes,
    )


BIAS = Parameter(
    "bias", "bias", DEGREES, low=-360.0, high=360.0, typical=0.0, plausible=(-10, 10), role="bias"
)
SWAP_RATE = Parameter(
    "swap_rate",
    "swaps per non-target",
    low=0.0,
    high=1.0,
    typical=0.02,
    plausible=(0.0, 0.05),
    role="swap_rate",
)
