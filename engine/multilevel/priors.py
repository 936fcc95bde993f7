"""Priors on the link scale: their defaults, bmm's notation for them, and their densities."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.multilevel.links import IDENTITY, LOGIT, link_of, linked
from wmtui.engine.numerics.circular import also_in_kernels

Role = Literal["intercept", "effect", "sd", "cor"]
NORMAL, STUDENT_T, CAUCHY, LOGISTIC, EXPONENTIAL, LKJ = range(6)
_FAMILIES = ("normal", "student_t", "cauchy", "logistic", "exponential", "lkj")
_FORMS = (
    "normal(mean, sd)",
    "student_t(df, mean, scale)",
    "cauchy(mean, scale)",
    "logistic(mean, scale)",
    "exponential(rate)",
    "lkj(shape)",
)
_ALLOWED = {
    "intercept": range(EXPONENTIAL),
    "effect": range(EXPONENTIAL),
    "sd": range(LKJ),
    "cor": range(LKJ, LKJ + 1),
}
_STATED = re.compile(r"(?:(\w+)[:.])?(\w+)[=~](\w+)\(([^()]*)\)")
_SMALLEST, _LARGEST = 1e-3, 1e3


class Prior(NamedTuple):
    """On an SD it is cut off at zero."""

    family: int
    location: float = 0.0
    scale: float = 1.0
    shape: float = 1.0
    """Student's degrees of freedom, or LKJ's η."""

    def __str__(self) -> str:
        special = {
            STUDENT_T: (self.shape, self.location, self.scale),
            EXPONENTIAL: (1 / self.scale,),
            LKJ: (self.shape,),
        }
        numbers = special.get(self.family, (self.location, self.scale))
        return f"{_FAMILIES[self.family]}({', '.join(f'{each:.4g}' for each in numbers)})"

    def widened(self, factor: float) -> Self:
        return self._replace(scale=factor * self.scale)


@also_in_kernels
def log_prior(family: float, location: float, scale: float, shape: float, x: Any) -> Any:
    """The log density at x, and its slope there."""
    z = (x - location) / scale
    if family == NORMAL:
        density, slope = -0.5 * z * z - 0.5 * math.log(2 * math.pi), -z
    elif family == LOGISTIC:
        density, slope = -np.abs(z) - 2 * np.log1p(np.exp(-np.abs(z))), -np.tanh(z / 2)
    elif family == EXPONENTIAL:
        density, slope = -z, 0 * z - 1
    else:
        peak = math.lgamma((shape + 1) / 2) - math.lgamma(shape / 2) - math.log(shape * math.pi) / 2
        density = peak - (shape + 1) / 2 * np.log1p(z * z / shape)
        slope = -(shape + 1) * z / (shape + z * z)
    return density - math.log(scale), slope / scale


StatedPriors = Mapping[tuple[str, str], Prior]
"""By parameter and role. The parameter is blank in one that is for all."""


def prior_for(parameter: Parameter, role: Role, stated: StatedPriors) -> Prior:
    return stated.get((parameter.name, role)) or stated.get(("", role)) or _default(parameter, role)


def _default(parameter: Parameter, role: Role) -> Prior:
    scale = usual_width(parameter)
    if role == "cor":
        return Prior(LKJ, shape=2.0)
    if role != "intercept":
        return Prior(NORMAL if role == "effect" else EXPONENTIAL, scale=scale)
    if link_of(parameter) == LOGIT and not parameter.per_non_target:
        return Prior(LOGISTIC)
    return Prior(NORMAL, float(round(usual_predictor(parameter))), scale)


def usual_width(parameter: Parameter) -> float:
    """A log or a logit has no unit. A bias in degrees has, and 1° would be a narrow prior."""
    if link_of(parameter) == IDENTITY:
        return max(1.0, float(np.ptp(parameter.plausible)) / 4)
    return 1.0


def usual_predictor(parameter: Parameter) -> float:
    """The typical value on the link scale. If that is a bound, the middle of the plausible ones."""
    is_inside = parameter.low < parameter.typical < parameter.high
    usual = parameter.typical if is_inside else sum(parameter.plausible) / 2
    return float(linked(link_of(parameter), usual))


def parse_priors(texts: Sequence[str]) -> StatedPriors:
    """From texts like `sd=student_t(3,0,2.5)`, or `kappa:effect=normal(0,0.5)` for one."""
    priors: dict[tuple[str, str], Prior] = {}
    for text in texts:
        found = _STATED.fullmatch("".join(text.split()))
        role = found[2].lower() if found else ""
        role = "effect" if role == "b" else role
        if not found or role not in _ALLOWED:
            raise InputError(
                f"Cannot read the prior {text!r}. Write one like 'sd=exponential(1)' or "
                f"'kappa:effect=normal(0,0.5)', for {', '.join(_ALLOWED)}."
            )
        parameter = found[1] or ""
        if parameter and role == "cor":
            raise InputError(f"One prior holds for all correlations. Write {text!r} as cor=...")
        if (parameter, role) in priors:
            raise InputError(f"{text!r} is a second prior for the same thing. Keep one.")
        priors[parameter, role] = _distribution(found[3].lower(), found[4], role, text)
    return priors


def _distribution(name: str, arguments: str, role: str, text: str) -> Prior:
    forms = " or ".join(_FORMS[family] for family in _ALLOWED[role])
    refusal = InputError(
        f"Cannot use the prior {text!r}. For {role}, write {forms}, with scales, rates and shapes "
        f"from {_SMALLEST:g} to {_LARGEST:g}."
    )
    try:
        family, numbers = _FAMILIES.index(name), [float(each) for each in arguments.split(",")]
    except ValueError:
        raise refusal from None
    if family not in _ALLOWED[role] or len(numbers) != 1 + _FORMS[family].count(","):
        raise refusal
    location = numbers.pop(-2) if len(numbers) > 1 else 0.0
    if not (abs(location) <= _LARGEST and all(_SMALLEST <= each <= _LARGEST for each in numbers)):
        raise refusal
    if family == EXPONENTIAL:
        return Prior(family, scale=1 / numbers[0])
    if family == LKJ:
        return Prior(family, shape=numbers[0])
    return Prior(family, location, numbers[-1], numbers[0] if family == STUDENT_T else 1.0)
