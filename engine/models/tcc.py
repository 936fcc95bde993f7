"""Target confusability competition: of n options, the largest d′·f(x) + N(0, 1) is chosen.

The density runs straight between neighbouring options' probabilities, times n/2π. Unless it is
given, f(x) = exp(−sqrt(x² + s²)/w), and each subject has one w and s.
"""

import math
from functools import partial

import numpy as np

from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import DEGREES, Parameter
from wmtui.engine.models.similarity import (
    LARGEST_D_PRIME,
    Similarity,
    choice_probabilities,
    exponential,
    option_table,
)
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design

_D_PRIME = Parameter(
    "d_prime",
    "memory strength d′",
    low=0,
    high=LARGEST_D_PRIME,
    typical=2.0,
    plausible=(1, 3.5),
    starts=(0.5, 1.5, 3, 8),
)
_WIDTH = Parameter(
    "similarity_width",
    "similarity width w",
    DEGREES,
    low=1,
    high=1000,
    typical=20,
    plausible=(15, 60),
    starts=(12, 50),
    log=True,
    shared=True,
    is_nuisance=True,
    short_name="width",
)
_SMOOTHING = Parameter(
    "similarity_smoothing",
    "similarity smoothing s",
    DEGREES,
    low=0,
    high=180,
    typical=0,
    plausible=(5, 30),
    starts=(15,),
    shared=True,
    is_nuisance=True,
    short_name="smoothing",
)


@kernel
def _probabilities(values: Floats, table: Floats) -> Floats:
    f = table[1] if len(table) > 1 else exponential(table[0], values[1], values[2])
    return choice_probabilities(values[0], f)


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    chances = _probabilities(values, table)
    opposite = len(chances) - 1
    per_radian = opposite / math.pi
    for index in range(len(out)):
        position = per_radian * 2 * math.asin(math.sqrt(min(versines[index] / 2, 1.0)))
        inner = min(int(position), opposite - 1)
        beyond = position - inner
        out[index] = per_radian * ((1 - beyond) * chances[inner] + beyond * chances[inner + 1])


def _draw(
    similarity: Similarity, values: Floats, design: Design, rng: np.random.Generator
) -> Floats:
    one_side = _probabilities(values, option_table(similarity))
    around = np.append(one_side, one_side[-2:0:-1])
    chosen = rng.choice(len(around), len(design), p=around)
    return np.asarray((chosen + rng.triangular(-1, 0, 1, len(design))) * TWO_PI / len(around))


def _described(similarity: Similarity) -> str:
    if similarity.is_fitted:
        return "the similarity function exp(−√(x² + s²)/w), with one w and s for each subject"
    if similarity.distances:
        return "a measured similarity function"
    return f"a stand-in similarity function, exp(−|x|/{similarity.width:g}°)"


def with_similarity(similarity: Similarity) -> Model:
    return Model(
        name="tcc",
        description=f"target confusability competition among {similarity.options} options with "
        f"independent noise and {_described(similarity)}",
        source="Schurgin, Wixted & Brady, 2020",
        citation="Schurgin, M. W., Wixted, J. T., & Brady, T. F. (2020). Psychophysical scaling "
        "reveals a unified theory of visual memory strength. Nature Human Behaviour, 4, 1156–1172.",
        spans_set_sizes=False,
        parameters=(_D_PRIME, _WIDTH, _SMOOTHING) if similarity.is_fitted else (_D_PRIME,),
        headline=("d_prime",),
        kernels=symmetric(shape),
        draw=partial(_draw, similarity),
        table=partial(option_table, similarity),
        has_cusp=True,
    )


MODEL = with_similarity(Similarity())
