"""An item holds floor(K/N) slots or one more, and S slots give it the SD of one slot over √S.

The rule is Zhang and Luck's. Multiplying κ or J by S instead gives slightly different fits.
"""

import math

import numpy as np

from wmtui.engine.models import slots
from wmtui.engine.models.components import add_von_mises, set_uniform
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import capacity, kappa, sd
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import kappa_to_sd, sd_to_kappa
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    sd_of_slot, per_item = kappa_to_sd(values[0]), values[1] / set_size
    fewer = math.floor(per_item)
    p_more = per_item - fewer
    set_uniform(0.0 if fewer else 1 - p_more, out)
    if fewer:
        add_von_mises(1 - p_more, sd_to_kappa(sd_of_slot / math.sqrt(fewer)), versines, out)
    add_von_mises(p_more, sd_to_kappa(sd_of_slot / math.sqrt(fewer + 1)), versines, out)


def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    held = np.floor(values[1] / design.set_sizes + rng.random(len(design))).astype(np.int64)
    counts = np.arange(1, held.max(initial=0) + 1)
    kappas = np.append(0.0, sd_to_kappa(kappa_to_sd(values[0]) / np.sqrt(counts)))
    return rng.vonmises(0.0, kappas[held], len(design))


def confounded(values: Floats, set_size: int) -> tuple[str, ...]:
    """Once every item has a slot, more slots look like better ones."""
    return ("capacity", "kappa") if set_size == 1 or values[1] >= set_size else ()


MODEL = Model(
    name="slots-averaging",
    description="slots shared among the items, with the SD of one slot divided by the square root "
    "of an item's number of slots",
    source=slots.MODEL.source,
    citation=slots.MODEL.citation,
    spans_set_sizes=True,
    parameters=(kappa("κ of one slot", typical=7.0), capacity(flat_above_set_sizes=False)),
    derived=(sd("SD of one slot"),),
    headline=("capacity", "sd", "kappa"),
    kernels=symmetric(shape),
    draw=draw,
    has_guesses=True,
    confounded=confounded,
)
