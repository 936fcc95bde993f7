"""VM(e; κ(J)) averaged over a gamma distribution of J, with mean J1·N^−α and scale τ."""

import math

import numpy as np

from wmtui.engine.models.components import add_von_mises, set_uniform
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import precision_to_kappa
from wmtui.engine.numerics.kernel import kernel

_NODES = 32
_FIRST_NODE = -2.8


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    j1, alpha, tau = values[0], values[1], values[2]
    precisions, weights = _gamma_quadrature(j1 * set_size**-alpha, tau)
    total = 0.0
    for weight in weights:
        total += weight
    # A gamma of small shape has mass below the first node, where responses are uniform.
    below = max(0.0, 1 - total) if j1 * set_size**-alpha < 2 * tau else 0.0
    set_uniform(below, out)
    for node in range(_NODES):
        kappa = precision_to_kappa(precisions[node])
        add_von_mises(weights[node] / (total + below), kappa, versines, out)


@kernel
def _gamma_quadrature(mean: float, tau: float) -> tuple[Floats, Floats]:
    """The trapezoid rule in log J, whose nodes move smoothly with the parameters.

    They are even from the precisions that explain the largest errors up to the gamma's upper
    tail, and thin out exponentially below.
    """
    order = mean / tau
    spread = 1 / math.sqrt(1 + order)
    knee = max(math.log((order + 0.5) / (1 + 2 * tau)) - spread, math.log(order) - 12 * spread)
    top = math.log(order + 6.5 * math.sqrt(order) + 17)
    step = ((top - knee) / spread - _FIRST_NODE) / (_NODES - 1)
    log_gamma = math.lgamma(order)
    precisions, weights = np.empty(_NODES), np.empty(_NODES)
    for node in range(_NODES):
        position = _FIRST_NODE + node * step
        thinning = math.exp(-position)
        log_ratio = knee + spread * (position - thinning)
        ratio = math.exp(log_ratio)
        precisions[node] = tau * ratio
        width = step * spread * (1 + thinning)
        weights[node] = width * math.exp(order * log_ratio - ratio - log_gamma)
    return precisions, weights


def draw(values: Floats, set_sizes: Ints, table: Floats, rng: np.random.Generator) -> Floats:
    j1, alpha, tau = values[:3]
    precisions: Floats = rng.gamma(j1 * set_sizes**-alpha / tau, tau)
    return rng.vonmises(0.0, precision_to_kappa(precisions))


MODEL = Model(
    name="variable-precision",
    description="gamma-distributed precision whose mean falls as a power of set size",
    source="van den Berg et al., 2012",
    citation="van den Berg, R., Shin, H., Chou, W.-C., George, R., & Ma, W. J. (2012). Variability "
    "in encoding precision accounts for visual short-term memory limitations. PNAS, 109, "
    "8780–8785.",
    scope="subject",
    parameters=(
        Parameter(
            "j1",
            "one-item precision J1",
            low=0.01,
            high=1e4,
            typical=25,
            plausible=(12, 60),
            starts=(3, 20, 130),
            log=True,
        ),
        Parameter(
            "alpha",
            "power α",
            low=-1,
            high=5,
            typical=1.2,
            plausible=(0.8, 1.6),
            starts=(0.3, 1.3),
            compares_set_sizes=True,
        ),
        Parameter(
            "tau",
            "scale τ",
            low=1e-3,
            high=1e4,
            typical=8,
            plausible=(3, 20),
            starts=(1, 8, 60),
            log=True,
        ),
    ),
    headline=("j1", "alpha", "tau"),
    shape=shape,
    draw=draw,
    confounded=lambda values, set_size: ("j1",) if set_size > 1 else (),
)
