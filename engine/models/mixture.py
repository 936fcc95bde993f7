"""p(e) = Pm·VM(e; κ) + (1 − Pm)/2π."""

import numpy as np

from wmtui.engine.models.components import add_von_mises, draw_or_guess, set_uniform
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Derived, Parameter, kappa, sd
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, p_memory = values[0], values[1]
    set_uniform(1 - p_memory, out)
    add_von_mises(p_memory, kappa, versines, out)


def draw(values: Floats, set_sizes: Ints, table: Floats, rng: np.random.Generator) -> Floats:
    return draw_or_guess(values[1], values[0], len(set_sizes), rng)


def guess_rate(values: Floats, set_sizes: Ints) -> Floats:
    return np.full(len(set_sizes), 1 - values[1])


def p_memory(name: str, label: str) -> Parameter:
    return Parameter(
        name, label, low=0, high=1, typical=0.75, plausible=(0.4, 0.98), starts=(0.1, 0.5, 0.9)
    )


def p_guess(of: str) -> Derived:
    return Derived("p_guess", "P(guess)", function=lambda p: 1 - p, of=(of,), follows=of)


def _restate(stated: dict[str, float]) -> dict[str, float]:
    return {"p_target": 1 - stated["p_guess"], **stated} if "p_guess" in stated else stated


MODEL = Model(
    name="mixture",
    description="a mixture of von Mises responses to the target and uniform guesses",
    source="Zhang & Luck, 2008",
    citation="Zhang, W., & Luck, S. J. (2008). Discrete fixed-resolution representations in "
    "visual working memory. Nature, 453, 233–235.",
    scope="cell",
    parameters=(kappa(), p_memory("p_target", "P(target)")),
    derived=(sd(), p_guess("p_target")),
    headline=("p_target", "sd", "kappa", "p_guess"),
    shape=shape,
    draw=draw,
    guess_rate=guess_rate,
    restate=_restate,
)
