"""The mixture with Pm = min(1, K/N), and one κ at every set size."""

import numpy as np

from wmtui.engine.models import mixture
from wmtui.engine.models.components import add_von_mises, draw_or_guess, set_uniform
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import capacity, kappa, sd
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, capacity = values[0], values[1]
    p_memory = min(1.0, capacity / set_size)
    set_uniform(1 - p_memory, out)
    add_von_mises(p_memory, kappa, versines, out)


def draw(values: Floats, set_sizes: Ints, table: Floats, rng: np.random.Generator) -> Floats:
    return draw_or_guess(values[1] / set_sizes, values[0], len(set_sizes), rng)


def guess_rate(values: Floats, set_sizes: Ints) -> Floats:
    return np.asarray(1 - np.minimum(1, values[1] / set_sizes))


def confounded(values: Floats, set_size: int) -> tuple[str, ...]:
    return ("capacity",) if set_size == 1 else ()


MODEL = Model(
    name="slots",
    description="a fixed number of slots of fixed precision",
    source=mixture.MODEL.source,
    citation=mixture.MODEL.citation,
    scope="subject",
    parameters=(kappa(), capacity()),
    derived=(sd(),),
    headline=("capacity", "sd", "kappa"),
    shape=shape,
    draw=draw,
    guess_rate=guess_rate,
    confounded=confounded,
)
