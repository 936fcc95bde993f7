"""Prediction: where the particles expect a later point."""

import numpy as np

from wmtui.engine.contexts.clusters import log_densities
from wmtui.engine.contexts.model import MovePrior
from wmtui.engine.contexts.moves import draw, move_prior, take_move
from wmtui.engine.contexts.state import (
    DF,
    EMPTY,
    STAY,
    T_FIELDS,
    XX,
    XY,
    YY,
    Particles,
    Records,
    X,
    Y,
)
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, uniform


@kernel(_nrt=False)
def draw_future_clusters(
    particles: Particles,
    weights: Floats,
    table: Floats,
    prior: MovePrior,
    horizon: int,
    scratch: tuple[Records, Floats],
    random: State,
    out: Floats,
) -> None:
    """Fill each column of `out` with the predictive of a cluster `horizon` trials ahead.

    Each comes from a particle drawn by weight, whose process then runs on without new points.
    """
    heads, entries = scratch
    scales, alphas = particles.scale_belief.shape[1], len(prior.alphas)
    for column in range(out.shape[1]):
        particle = draw(weights, len(weights), 1.0, random)
        heads[0] = particles.head[particle]
        head, known = heads[0], particles.head[particle].size
        for slot in range(known):
            entries[slot] = particles.entries[particle, slot]
        alpha = prior.alphas[draw(particles.alpha_belief[particle], alphas, 1.0, random)]
        for _ in range(horizon):
            head.novelty = alpha / (alpha + head.entered)
            stay, join, new = move_prior(head, entries[head.last], prior)
            left, move = uniform(random) - stay, STAY
            if left >= 0.0:
                left, move = left - new, head.size + 1
                for slot in range(head.size):
                    if left >= 0.0 and not (prior.as_printed and slot == head.last):
                        left, move = left - join * entries[slot], slot + 1
            take_move(head, entries, move, prior.as_printed)
        cluster = particles.cluster[particle, head.last] if head.last < known else EMPTY
        entry = cluster * scales + draw(particles.scale_belief[particle], scales, 1.0, random)
        for field in range(T_FIELDS):
            out[field, column] = table[field, entry]


def draw_points(table: Floats, rng: np.random.Generator) -> Floats:
    """One point, as a row, from each Student t of a table."""
    first, second = rng.standard_normal((2, table.shape[1])) / np.sqrt(rng.chisquare(table[DF]))
    return np.column_stack(unwhiten(table, first, second))


def unwhiten(table: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """μ + A z, where A Aᵀ = df · S."""
    slope = table[XY] / table[XX]
    dy = second / np.sqrt(np.maximum(table[YY] - slope * table[XY], 1e-16 * table[YY]))
    return table[X] + first / np.sqrt(table[XX]) - slope * dy, table[Y] + dy


def mixture_density(table: Floats, extent: float, side: int) -> Floats:
    """The mean of a table's densities on a square grid of cell centres, top row first."""
    distinct, repeats = np.unique(table, axis=1, return_counts=True)
    centres = ((np.arange(side) + 0.5) * 2 / side - 1) * extent
    density = np.zeros((side, side))
    _mix(np.ascontiguousarray(distinct), repeats / table.shape[1], centres, density)
    return density


@kernel(fastmath=fastmath.SUMS)
def _mix(table: Floats, weights: Floats, centres: Floats, out: Floats) -> None:
    logs = np.empty(len(weights))
    for row in range(len(centres)):
        for column in range(len(centres)):
            log_densities(table, centres[column], -centres[row], logs)
            density = 0.0
            for entry in range(len(logs)):
                density += weights[entry] * fastmath.exp(logs[entry])
            out[row, column] = density
