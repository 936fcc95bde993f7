"""Σ Poisson(m; γ/N)·VM(e; κ(m·ω)): an item gets m samples, each of precision ω."""

import math

import numpy as np

from wmtui.engine.models.components import add_von_mises, set_uniform
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Derived, Parameter
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import precision_to_kappa
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design

_NEGLIGIBLE = 1e-12


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    expected, omega = values[0] / set_size, values[1]
    weight = math.exp(-expected)
    set_uniform(weight, out)
    samples = 0
    # The low counts are kept however rare, since they alone explain large errors.
    while samples < expected or weight > _NEGLIGIBLE:
        samples += 1
        weight *= expected / samples
        add_von_mises(weight, precision_to_kappa(samples * omega), versines, out)


def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    samples = rng.poisson(values[0] / design.set_sizes)
    kappas = precision_to_kappa(values[1] * np.arange(samples.max(initial=0) + 1))
    return rng.vonmises(0.0, kappas[samples], len(design))


MODEL = Model(
    name="sampling",
    description="a Poisson number of samples shared among the items",
    source="Schneegans, Taylor & Bays, 2020",
    citation="Schneegans, S., Taylor, R., & Bays, P. M. (2020). Stochastic sampling provides a "
    "unifying account of visual working memory limits. PNAS, 117, 20959–20968.",
    spans_set_sizes=True,
    parameters=(
        Parameter(
            "gamma",
            "number of samples γ",
            low=0.01,
            high=200,
            typical=8,
            plausible=(4, 16),
            starts=(0.5, 2.5, 10, 40),
            log=True,
        ),
        Parameter(
            "omega",
            "precision of a sample ω",
            low=1e-3,
            high=1e4,
            typical=2.5,
            plausible=(1.2, 5),
            starts=(0.1, 0.5, 2.5, 12, 60, 400),
            log=True,
            describes_memory=True,
            flattest_peak=1.9,  # the precision of κ = 2.5
        ),
    ),
    derived=(
        Derived("gamma_omega", "total precision γ·ω", function=np.multiply, of=("gamma", "omega")),
    ),
    headline=("gamma", "omega", "gamma_omega"),
    kernels=symmetric(shape),
    draw=draw,
    has_guesses=True,
)
