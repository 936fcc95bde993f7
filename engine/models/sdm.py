"""The signal discrimination model: p(e) ∝ exp(c·sqrt(κ/2π)·exp(κ(cos e − 1)))."""

import math
from dataclasses import replace

import numpy as np

from wmtui.engine.models.density import symmetric
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Parameter, kappa
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.trials.design import Design


def _crowded_angles(count: int) -> Floats:
    """From 0 to π, crowded towards 0 so that a peak of any width is resolved."""
    return np.sinh(np.linspace(0, 12, count)) * (math.pi / math.sinh(12))


def quadrature() -> Floats:
    """Versines and weights that integrate over the circle: Gauss–Legendre on widening panels."""
    edges = np.append(_crowded_angles(13)[:-1], [1.8, 2.5, np.pi])
    nodes, weights = np.polynomial.legendre.leggauss(8)
    widths = np.diff(edges)[:, None]
    angles = edges[:-1, None] + widths * (nodes + 1) / 2
    return np.array([2 * np.sin(angles.ravel() / 2) ** 2, (widths * weights).ravel()])


@kernel(forceinline=True, fastmath={"contract"})
def _relative_density(peak: float, kappa: float, versine: float) -> float:
    return fastmath.exp(peak * (fastmath.exp(-kappa * versine) - 1))


@kernel(fastmath=fastmath.SUMS)
def shape(values: Floats, set_size: float, versines: Floats, table: Floats, out: Floats) -> None:
    kappa = values[0]
    peak = values[1] * math.sqrt(kappa / TWO_PI)
    area = 0.0
    for node in range(table.shape[1]):
        area += table[1, node] * _relative_density(peak, kappa, table[0, node])
    for index in range(len(out)):
        out[index] = _relative_density(peak, kappa, versines[index]) / area


def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """By inverting the distribution function of |e|."""
    kappa, c = values[:2]
    edges = _crowded_angles(2001)
    middles = (edges[1:] + edges[:-1]) / 2
    activation = c * math.sqrt(kappa / TWO_PI) * np.expm1(kappa * (np.cos(middles) - 1))
    cumulative = np.append(0.0, np.cumsum(np.exp(activation - activation[0]) * np.diff(edges)))
    signed = rng.uniform(-1, 1, len(design))
    return np.asarray(np.sign(signed) * np.interp(abs(signed) * cumulative[-1], cumulative, edges))


MODEL = Model(
    name="sdm",
    description="the signal discrimination model, parametrised as in bmm",
    source="Oberauer, 2023",
    citation="Oberauer, K. (2023). Measurement models for visual working memory: A factorial model "
    "comparison. Psychological Review, 130, 841–852.",
    spans_set_sizes=False,
    parameters=(
        replace(
            kappa("signal concentration κ", typical=3.5),
            low=0.05,
            restates=False,
            is_particular=True,
        ),
        Parameter(
            "c",
            "signal strength c",
            low=1e-3,
            high=1e4,
            typical=4,
            plausible=(2, 8),
            starts=(0.1, 0.3, 1, 2.5, 6, 20, 100),
            log=True,
            is_particular=True,
        ),
    ),
    headline=("c", "kappa"),
    kernels=symmetric(shape),
    draw=draw,
    table=quadrature,
)
