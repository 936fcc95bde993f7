"""The mixture with Pm = min(1, K/N), and one κ at every set size."""

from typing import Any

import numpy as np

from wmtui.engine.models import mixture
from wmtui.engine.models.components import mixture_draw, set_mixture
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import capacity, kappa, sd
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import also_in_kernels
from wmtui.engine.numerics.kernel import kernel


@also_in_kernels
def as_mixture(values: Any, set_size: Any) -> tuple[Any, Any]:
    kappa, capacity = values[0], values[1]
    return kappa, np.minimum(1.0, capacity / set_size)


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, p_memory = as_mixture(values, set_size)
    set_mixture(kappa, p_memory, versines, out)


def confounded(values: Floats, set_size: int) -> tuple[str, ...]:
    return ("capacity",) if set_size == 1 else ()


MODEL = Model(
    name="slots",
    description="a fixed number of slots of fixed precision",
    source=mixture.MODEL.source,
    citation=mixture.MODEL.citation,
    spans_set_sizes=True,
    parameters=(kappa(), capacity()),
    derived=(sd(),),
    headline=("capacity", "sd", "kappa"),
    kernels=symmetric(shape),
    draw=mixture_draw(as_mixture),
    as_mixture=as_mixture,
    has_guesses=True,
    confounded=confounded,
)
