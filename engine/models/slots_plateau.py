"""The mixture with Pm = min(1, K/N) and SD = SD1·sqrt(min(N, K)). `kappa` and `sd` are SD1's."""

from typing import Any

import numpy as np

from wmtui.engine.models import slots
from wmtui.engine.models.components import mixture_draw, set_mixture
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import capacity, kappa, sd
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import also_in_kernels, kappa_to_sd, sd_to_kappa
from wmtui.engine.numerics.kernel import kernel

# Keeps SD above zero where K is zero, and nothing is remembered anyway.
_FEWEST_STORED = 1e-6


@also_in_kernels
def plateau_sd(set_size: Any, capacity: Any, sd1: Any) -> Any:
    """SD(N) = SD1·sqrt(min(N, K))."""
    return sd1 * np.sqrt(np.minimum(set_size, capacity))


@also_in_kernels
def as_mixture(values: Any, set_size: Any) -> tuple[Any, Any]:
    kappa, p_memory = slots.as_mixture(values, set_size)
    capacity = np.maximum(values[1], _FEWEST_STORED)
    return sd_to_kappa(plateau_sd(set_size, capacity, kappa_to_sd(kappa))), p_memory


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, p_memory = as_mixture(values, set_size)
    set_mixture(kappa, p_memory, versines, out)


MODEL = Model(
    name="slots-plateau",
    description="slots whose SD grows with the square root of the number of items stored",
    source="Bays, 2018",
    citation="Bays, P. M. (2018). Failure of self-consistency in the discrete resource model of "
    "visual working memory. Cognitive Psychology. doi:10.1016/j.cogpsych.2018.05.002",
    spans_set_sizes=True,
    # The peak flattens with set size, so that of one item must be sharper than in other models.
    parameters=(kappa("κ for one item", flattest=5.0), capacity()),
    derived=(sd("SD for one item"),),
    headline=("capacity", "sd", "kappa"),
    kernels=symmetric(shape),
    draw=mixture_draw(as_mixture),
    as_mixture=as_mixture,
    has_guesses=True,
    confounded=slots.confounded,
)
