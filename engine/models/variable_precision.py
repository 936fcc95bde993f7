"""VM(e; κ(J)) averaged over a gamma distribution of J, with mean J1·N^−α and scale τ."""

import math

import numpy as np

from wmtui.engine.models.components import add_von_mises, set_uniform
from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import precision_to_kappa
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design

NODES = 32
_FIRST_NODE = -2.8


@kernel
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    j1, alpha, tau = values[0], values[1], values[2]
    precisions, weights, below = gamma_mixture(j1 * set_size**-alpha, tau)
    set_uniform(below, out)
    for node in range(NODES):
        add_von_mises(weights[node], precision_to_kappa(precisions[node]), versines, out)


@kernel
def gamma_mixture(mean: float, tau: float) -> tuple[Floats, Floats, float]:
    """Precisions that stand for the gamma distribution, their weights, and the weight of J = 0."""
    precisions, weights = _gamma_quadrature(mean, tau)
    total = 0.0
    for weight in weights:
        total += weight
    # A gamma of small shape has mass below the first node, where responses are uniform.
    below = max(0.0, 1 - total) if mean < 2 * tau else 0.0
    for node in range(NODES):
        weights[node] /= total + below
    return precisions, weights, below


@kernel
def _gamma_quadrature(mean: float, tau: float) -> tuple[Floats, Floats]:
    """Nodes J and weights w such that Σ w·g(J) is the mean of g(J) over the gamma distribution.

    With the gamma's shape k = mean/τ, u = ln(J/τ) has the density exp(k·u − eᵘ)/Γ(k). The nodes are
    those of the trapezoid rule in t, after the change of variable

        u = knee + scale·(t − e^−t),    du/dt = scale·(1 + e^−t)

    so they are even in u above the knee, thin out quickly below it, and move smoothly with the
    parameters. `scale` is about the SD of u. The knee lies just under the J that best explains
    the largest errors, or 12 SDs under the mode if that is higher. `top` is far in the upper tail.
    """
    k = mean / tau
    scale = 1 / math.sqrt(1 + k)
    knee = max(math.log((k + 0.5) / (1 + 2 * tau)) - scale, math.log(k) - 12 * scale)
    top = math.log(k + 6.5 * math.sqrt(k) + 17)
    dt = ((top - knee) / scale - _FIRST_NODE) / (NODES - 1)
    log_gamma = math.lgamma(k)
    precisions, weights = np.empty(NODES), np.empty(NODES)
    for node in range(NODES):
        t = _FIRST_NODE + node * dt
        thinning = math.exp(-t)
        u = knee + scale * (t - thinning)
        ratio = math.exp(u)
        precisions[node] = tau * ratio
        weights[node] = dt * scale * (1 + thinning) * math.exp(k * u - ratio - log_gamma)
    return precisions, weights


def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    j1, alpha, tau = values[:3]
    precisions: Floats = rng.gamma(j1 * design.set_sizes**-alpha / tau, tau)
    return rng.vonmises(0.0, precision_to_kappa(precisions))


MODEL = Model(
    name="variable-precision",
    description="gamma-distributed precision whose mean falls as a power of set size",
    source="van den Berg et al., 2012",
    citation="van den Berg, R., Shin, H., Chou, W.-C., George, R., & Ma, W. J. (2012). Variability "
    "in encoding precision accounts for visual short-term memory limitations. PNAS, 109, "
    "8780–8785.",
    spans_set_sizes=True,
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
    kernels=symmetric(shape),
    draw=draw,
    confounded=lambda values, set_size: ("j1", "alpha") if set_size > 1 else (),
)
