"""The interference measurement model: each item draws responses by its activation.

    w_i = c·exp(−s·D_i) + a        p = (Σ w_i·VM(x_i; κ) + 1/2π) / (Σ w_i + 1)

D_i is item i's distance from the target, and x_i the error from it. With one item only c + a
shows, and it is reported as c.
"""

import numpy as np

from wmtui.engine.models.components import von_mises_draw, von_mises_shape
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Derived, Parameter, kappa, sd
from wmtui.engine.models.swaps import GUESS, NON_TARGET, TARGET, with_swaps
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel


@kernel(fastmath={"contract"})
def weigh(values: Floats, non_targets: int, distances: Floats, out: Floats) -> None:
    c, a, s, others = values[1], values[2], values[3], out[NON_TARGET:]
    out[TARGET], out[GUESS] = c + a, 1.0
    for item in range(len(distances)):
        others[item] = c * fastmath.exp(-s * distances[item]) + a


_C = Parameter(
    "c",
    "context activation c",
    low=1e-3,
    high=1e3,
    typical=3.0,
    plausible=(1, 10),
    starts=(0.2, 2, 20),
    log=True,
    is_particular=True,
)
_A = Parameter(
    "a",
    "general activation a",
    low=1e-3,
    high=1e3,
    typical=0.25,
    plausible=(0.08, 0.8),
    starts=(0.02, 0.4),
    log=True,
    can_vanish=True,
    needs_non_targets=True,
    is_particular=True,
)
# The starts suit distances in pixels and in fractions of a screen too.
_S = Parameter(
    "s",
    "spatial gradient s",
    low=1e-3,
    high=1e3,
    typical=3.0,
    plausible=(1, 9),
    starts=(0.03, 0.7, 5, 60, 1000),
    has_several_maxima=True,
    log=True,
    describes_memory=True,
    needs_non_targets=True,
    is_particular=True,
)


def _logarithm(parameter: Parameter) -> Derived:
    """A cell with no guesses has a huge c, which would swamp a mean on any other scale."""
    return Derived(
        f"log_{parameter.name}",
        f"log {parameter.label}",
        short_name=f"log {parameter.name}",
        function=lambda value: np.log(np.where(value > 0, value, np.nan)),
        of=(parameter.name,),
        follows=parameter.name,
        inverse=lambda value: float(np.exp(min(value, 700))),
        describes_memory=parameter.describes_memory,
        needs_non_targets=parameter.needs_non_targets,
    )


_ABOUT_AN_ITEM = Model(
    name="imm",
    description="the interference measurement model, parametrised as in bmm",
    source="Oberauer et al., 2017",
    citation="Oberauer, K., Stoneking, C., Wabersich, D., & Lin, H.-Y. (2017). Hierarchical "
    "Bayesian measurement models for continuous reproduction of visual features from working "
    "memory. Journal of Vision, 17(5), 11.",
    spans_set_sizes=False,
    parameters=(kappa(), _C, _A, _S),
    derived=(sd(), *map(_logarithm, (_C, _A, _S))),
    headline=("log_c", "log_a", "log_s", "sd"),
    kernels=symmetric(von_mises_shape),
    draw=von_mises_draw,
    has_guesses=True,
)
MODEL = with_swaps(_ABOUT_AN_ITEM, weigh, by_distance=True)
