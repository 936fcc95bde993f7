"""The mixture with Pm = min(1, K/N) and SD = SD1·sqrt(min(N, K)). `kappa` and `sd` are SD1's."""

import numpy as np

from wmtui.engine.models import slots
from wmtui.engine.models.components import add_von_mises, draw_or_guess, set_uniform
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import capacity, kappa, sd
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import kappa_to_sd, sd_to_kappa
from wmtui.engine.numerics.kernel import kernel

# Keeps SD above zero where K is zero, and nothing is remembered anyway.
_FEWEST_STORED = 1e-6


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    sd1, stored = kappa_to_sd(values[0]), min(set_size, values[1])
    kappa = sd_to_kappa(sd1 * np.sqrt(max(stored, _FEWEST_STORED)))
    set_uniform(1 - stored / set_size, out)
    add_von_mises(stored / set_size, kappa, versines, out)


def draw(values: Floats, set_sizes: Ints, table: Floats, rng: np.random.Generator) -> Floats:
    sizes, index = np.unique(set_sizes, return_inverse=True)
    stored = np.minimum(sizes, values[1])
    kappas = sd_to_kappa(kappa_to_sd(values[0]) * np.sqrt(np.maximum(stored, _FEWEST_STORED)))
    return draw_or_guess((stored / sizes)[index], kappas[index], len(set_sizes), rng)


MODEL = Model(
    name="slots-plateau",
    description="slots whose SD grows with the square root of the number of items stored",
    source="Bays, 2018",
    citation="Bays, P. M. (2018). Failure of self-consistency in the discrete resource model of "
    "visual working memory. Cognitive Psychology. doi:10.1016/j.cogpsych.2018.05.002",
    scope="subject",
    # The peak flattens with set size, so that of one item must be sharper than in other models.
    parameters=(kappa("κ for one item", flattest=5.0), capacity()),
    derived=(sd("SD for one item"),),
    headline=("capacity", "sd", "kappa"),
    shape=shape,
    draw=draw,
    guess_rate=slots.guess_rate,
    confounded=slots.confounded,
)
