"""Clusters: two-dimensional normals with a normal-inverse-Wishart prior, in a shared pool."""

import math
from typing import Any

from wmtui.engine.contexts.model import ClusterPrior
from wmtui.engine.contexts.state import (
    DF,
    EMPTY,
    LOG_PEAK,
    T_FIELDS,
    XX,
    XY,
    YY,
    Particles,
    Pool,
    Records,
    X,
    Y,
    stage,
)
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel

_LOG_2PI = math.log(2 * math.pi)
# Relative to the greatest density. It keeps products clear of the slow subnormal numbers.
_LEAST_LOG_DENSITY = -300.0


@stage
def absorb(before: Any, after: Any, x: float, y: float) -> None:
    """Welford's update of a cluster's mean and scatter."""
    dx, dy = x - before.x, y - before.y
    after.n = before.n + 1.0
    share = 1.0 / after.n
    after.x = before.x + dx * share
    after.y = before.y + dy * share
    after.xx = before.xx + dx * dx * (1.0 - share)
    after.xy = before.xy + dx * dy * (1.0 - share)
    after.yy = before.yy + dy * dy * (1.0 - share)


@kernel(_nrt=False, fastmath={"contract"})
def write_predictives(
    clusters: Records, first: int, stop: int, prior: ClusterPrior, table: Floats
) -> None:
    """Student t with df = ν_n − 1, centre μ_n and scale matrix S = Λ_n (κ_n + 1) / (κ_n · df)."""
    scales = len(prior.lambda0)
    for index in range(first, stop):
        cluster = clusters[index]
        dx, dy = cluster.x - prior.x0, cluster.y - prior.y0
        df = prior.nu0 + cluster.n - 1.0
        for scale in range(scales):
            kappa0, lambda0 = prior.kappa0[scale], prior.lambda0[scale]
            kappa = kappa0 + cluster.n
            trust = cluster.n / kappa
            xx = cluster.xx + kappa0 * trust * dx * dx
            xy = cluster.xy + kappa0 * trust * dx * dy
            yy = cluster.yy + kappa0 * trust * dy * dy
            # |Λ_n|, in a form that stays positive when a far outlier makes the terms cancel.
            determinant = lambda0 * (lambda0 + xx + yy) + max(xx * yy - xy * xy, 0.0)
            inverse = kappa / ((kappa + 1.0) * determinant)
            entry = index * scales + scale
            table[X, entry] = prior.x0 + trust * dx
            table[Y, entry] = prior.y0 + trust * dy
            table[XX, entry] = (lambda0 + yy) * inverse
            table[XY, entry] = -xy * inverse
            table[YY, entry] = (lambda0 + xx) * inverse
            table[DF, entry] = df
            table[LOG_PEAK, entry] = df * df * inverse * inverse * determinant
    peaks = table[LOG_PEAK, first * scales : stop * scales]
    for entry in range(len(peaks)):
        peaks[entry] = 0.5 * fastmath.log(peaks[entry]) - _LOG_2PI


@kernel(_nrt=False, fastmath={"contract"})
def log_densities(table: Floats, x: float, y: float, out: Floats) -> None:
    """Of one point under the table's first `len(out)` Student t densities."""
    for entry in range(len(out)):
        dx, dy = x - table[X, entry], y - table[Y, entry]
        form = table[XX, entry] * dx * dx + table[YY, entry] * dy * dy
        form = max(form + 2.0 * table[XY, entry] * dx * dy, 0.0)
        decay = (0.5 * table[DF, entry] + 1.0) * fastmath.log(1.0 + form)
        out[entry] = table[LOG_PEAK, entry] - decay


@stage
def relative_densities(table: Floats, x: float, y: float, out: Floats) -> float:
    """Densities divided by the greatest, whose logarithm is returned: no outlier underflows."""
    log_densities(table, x, y, out)
    greatest = out[0]
    for entry in range(len(out)):
        if out[entry] > greatest:
            greatest = out[entry]
    for entry in range(len(out)):
        out[entry] = fastmath.exp(max(out[entry] - greatest, _LEAST_LOG_DENSITY))
    return float(greatest)


@stage
def recall_pull(table: Floats, entry: int, x: float, y: float, sigma: float) -> tuple[float, float]:
    """The recalled point less the studied one: (S⁻¹ + I/σ²)⁻¹ S⁻¹ (μ_n − x)."""
    ratio = table[DF, entry] * sigma * sigma
    xx, xy, yy = ratio * table[XX, entry], ratio * table[XY, entry], ratio * table[YY, entry]
    dx, dy = table[X, entry] - x, table[Y, entry] - y
    determinant = max(xx * yy - xy * xy, 0.0)
    scale = 1.0 / (1.0 + xx + yy + determinant)
    return (
        ((xx + determinant) * dx + xy * dy) * scale,
        ((yy + determinant) * dy + xy * dx) * scale,
    )


@stage
def collect(pool: Pool, particles: Particles, alive: int, pooled: int) -> int:
    """Drop the clusters that no particle has, and return how many are left."""
    clusters, scales = pool.cluster, particles.scale_belief.shape[1]
    for index in range(pooled):
        clusters[index].successor = EMPTY
    for particle in range(alive):
        for slot in range(particles.head[particle].size):
            clusters[particles.cluster[particle, slot]].successor = 1
    kept = 1
    for index in range(1, pooled):
        if clusters[index].successor != EMPTY:
            clusters[index].successor = kept
            kept += 1
    for particle in range(alive):
        for slot in range(particles.head[particle].size):
            particles.cluster[particle, slot] = clusters[
                particles.cluster[particle, slot]
            ].successor
    for index in range(1, pooled):
        place = clusters[index].successor
        if place != EMPTY:
            clusters[place] = clusters[index]
            clusters[place].successor = EMPTY
            for field in range(T_FIELDS):
                for scale in range(scales):
                    value = pool.table[field, index * scales + scale]
                    pool.table[field, place * scales + scale] = value
    return kept
