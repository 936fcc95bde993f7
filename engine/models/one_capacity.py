"""`slots-plateau` with lapses and response noise, which is `two-capacities` with the two equal."""

from dataclasses import replace
from typing import Any

from wmtui.engine.models import two_capacities
from wmtui.engine.models.components import mixture_draw, set_mixture
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.two_capacities import CAPACITY, LAPSE, MOTOR_SHARE
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import also_in_kernels
from wmtui.engine.numerics.kernel import kernel


@also_in_kernels
def as_mixture(values: Any, set_size: Any) -> tuple[Any, Any]:
    return two_capacities.as_mixture(
        (values[0], values[1], values[2], values[3], values[1]), set_size
    )


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, p = as_mixture(values, set_size)
    set_mixture(kappa, p, versines, out)


MODEL = replace(
    two_capacities.MODEL,
    name="one-capacity",
    description="slots with lapses and response noise, whose SD levels off at the capacity",
    parameters=(two_capacities.MODEL.parameters[0], CAPACITY, LAPSE, MOTOR_SHARE),
    headline=("capacity", "sd", "lapse", "motor_share", "kappa"),
    kernels=symmetric(shape),
    draw=mixture_draw(as_mixture),
    as_mixture=as_mixture,
)
