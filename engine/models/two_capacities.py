"""Slots with one capacity behind the guesses, and another behind the plateau in SD.

    Pm(N) = (1 − λ)·min(1, K_guess/N)        SD(N) = SD1·sqrt(m + (1 − m)·min(N, K_plateau))

λ is the share of lapses, and m the share of the variance at N = 1 that is response noise.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from wmtui.engine.models import slots_plateau
from wmtui.engine.models.components import mixture_draw, set_mixture
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.parameters import Parameter, capacity
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import also_in_kernels, kappa_to_sd, sd_to_kappa
from wmtui.engine.numerics.kernel import kernel

CAPACITY = replace(capacity(), low=1.0, describes_memory=True)
LAPSE = Parameter(
    "lapse",
    "lapse rate λ",
    low=0.0,
    high=0.5,
    typical=0.02,
    plausible=(0.0, 0.06),
    is_probability=True,
)
MOTOR_SHARE = Parameter(
    "motor_share",
    "response noise's share m",
    low=0.0,
    high=0.7,
    typical=0.2,
    plausible=(0.0, 0.6),
    is_probability=True,
    is_nuisance=True,
)


@also_in_kernels
def p_memory(set_size: Any, k_guess: Any, lapse: Any) -> Any:
    return (1 - lapse) * np.minimum(1.0, k_guess / set_size)


@also_in_kernels
def variance_ratio(set_size: Any, k_plateau: Any, motor_share: Any) -> Any:
    """(SD(N)/SD1)²."""
    return motor_share + (1 - motor_share) * np.minimum(set_size, k_plateau)


@also_in_kernels
def as_mixture(values: Any, set_size: Any) -> tuple[Any, Any]:
    sd = kappa_to_sd(values[0]) * np.sqrt(variance_ratio(set_size, values[4], values[3]))
    return sd_to_kappa(sd), p_memory(set_size, values[1], values[2])


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, p = as_mixture(values, set_size)
    set_mixture(kappa, p, versines, out)


MODEL = replace(
    slots_plateau.MODEL,
    name="two-capacities",
    description="slots with lapses and response noise, and separate capacities for the guess rate "
    "and the plateau in SD",
    source="after Bays, 2018",
    parameters=(
        slots_plateau.MODEL.parameters[0],
        replace(CAPACITY, name="k_guess", label="capacity K_guess"),
        LAPSE,
        MOTOR_SHARE,
        replace(CAPACITY, name="k_plateau", label="capacity K_plateau"),
    ),
    headline=("k_guess", "k_plateau", "sd", "lapse", "motor_share", "kappa"),
    kernels=symmetric(shape),
    draw=mixture_draw(as_mixture),
    as_mixture=as_mixture,
    confounded=None,
)
