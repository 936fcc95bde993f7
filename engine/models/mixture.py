"""p(e) = Pm·VM(e; κ) + (1 − Pm)/2π."""

from typing import Any

from wmtui.engine.models.components import mixture_draw, set_mixture
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Derived, Parameter, kappa, probability, sd
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import also_in_kernels
from wmtui.engine.numerics.kernel import kernel


@also_in_kernels
def as_mixture(values: Any, set_size: Any) -> tuple[Any, Any]:
    return values[0], values[1]


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa, p_memory = as_mixture(values, set_size)
    set_mixture(kappa, p_memory, versines, out)


def p_memory(name: str, label: str) -> Parameter:
    return probability(name, label, typical=0.75, plausible=(0.4, 0.98), starts=(0.1, 0.5, 0.9))


def p_guess(of: str) -> Derived:
    return Derived(
        "p_guess",
        "P(guess)",
        function=lambda p: 1 - p,
        of=(of,),
        follows=of,
        inverse=lambda p: 1 - p,
        is_probability=True,
        restates=True,
    )


MODEL = Model(
    name="mixture",
    description="a mixture of von Mises responses to the target and uniform guesses",
    source="Zhang & Luck, 2008",
    citation="Zhang, W., & Luck, S. J. (2008). Discrete fixed-resolution representations in "
    "visual working memory. Nature, 453, 233–235.",
    spans_set_sizes=False,
    parameters=(kappa(), p_memory("p_target", "P(target)")),
    derived=(sd(), p_guess("p_target")),
    headline=("p_target", "sd", "kappa", "p_guess"),
    kernels=symmetric(shape),
    draw=mixture_draw(as_mixture),
    has_guesses=True,
    with_swaps_is="swap",
    as_mixture=as_mixture,
    fitter="wmtui.engine.fitting.mixture.fit:MixtureFitter",
)
