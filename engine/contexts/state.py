"""The filter's arrays. Kernels allocate nothing: they stop when short of room, and it grows here.

Particles that agree about a cluster share it in a pool, so its density is computed once. A
particle lists its clusters in slots, in the order in which it opened them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel

Records = NDArray[Any]
Indices = NDArray[np.uint32]
"""Unsigned, which spares the kernels a test for negative indices."""

stage = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, fastmath={"contract"})
"""Part of a step, called from kernels only. Counting references would double a step's time."""

STAY = 0
"""The sticky move. Move j + 1 enters slot j, and entering the first free slot opens a cluster."""
EMPTY = 0
"""The pool's cluster with no points, whose predictive is the prior's."""

# The rows of a table of Student t densities: the centre, (df · S)⁻¹, df, and log(1 / 2π√|S|).
X, Y, XX, XY, YY, DF, LOG_PEAK = range(7)
T_FIELDS = 7

PARTICLE = np.dtype(
    [
        ("size", np.int64),  # clusters
        ("last", np.int64),  # the slot of the last point
        ("entered", np.float64),  # ΣN
        ("stuck", np.float64),  # sticky moves
        ("novelty", np.float64),  # the chance that a move which does not stick opens a cluster
        ("joint", np.float64),  # the probability of its path and the points, relative to the best
    ]
)
CLUSTER = np.dtype(
    [
        *((name, np.float64) for name in ("n", "x", "y", "xx", "xy", "yy")),  # mean and scatter
        ("successor", np.int64),  # itself with the current point, or its place after a collection
    ]
)
COUNTS = np.dtype([(name, np.int64) for name in ("alive", "widest", "pooled", "collect_at")])
STEP = np.dtype(
    [
        ("log_evidence", np.float64),  # of this point, given those before it
        ("ess", np.float64),  # before any resampling
        ("n_clusters", np.float64),
        ("change", np.float64),  # the chance that this point left the last one's cluster
        ("rho", np.float64),
        ("log_alpha", np.float64),
        ("log_spread", np.float64),
        ("best", np.int64),  # the particle with the most probable path
        ("resampled", np.bool_),
    ],
    align=True,
)


class Particles(NamedTuple):
    head: Records
    cluster: Indices
    """(particles, slots): places in the pool."""
    entries: Floats
    """(particles, slots): N."""
    alpha_belief: Floats
    scale_belief: Floats


class Pool(NamedTuple):
    cluster: Records
    table: Floats
    """(T_FIELDS, clusters · scales): the predictive of each cluster at each scale."""
    density: Floats
    """(clusters · scales): of the current point, relative to the greatest."""


class Moves(NamedTuple):
    """What a step weighs and chooses."""

    mass: Floats
    """(particles, slots + 2): prior times likelihood."""
    total: Floats
    weight: Floats
    chosen_weight: Floats
    parent: Indices
    move: Indices
    row: Indices
    """Where each chosen move's particle goes."""
    share: Floats
    """(particles, scales): the weight on each cluster that took the current point."""


class Trace(NamedTuple):
    """What is kept of each trial."""

    steps: Records
    pull: Floats
    """(sigmas, trials, 2): the recalled point less the studied one."""
    parent: Indices
    """(trials, particles): where each particle was a trial earlier. No rows without a history."""
    slot: Indices


class Stimuli(NamedTuple):
    points: Floats
    known: Ints
    """Each point's slot, where the clusters are given. Otherwise empty."""
    sigmas: Floats


def new_particles(count: int, slots: int, alphas: int, scales: int) -> Particles:
    head = np.zeros(count, PARTICLE)
    head["novelty"] = head["joint"] = 1.0
    return Particles(
        head,
        np.zeros((count, slots), np.uint32),
        np.zeros((count, slots)),
        np.full((count, alphas), 1 / alphas),
        np.full((count, scales), 1 / scales),
    )


def new_pool(clusters: int, scales: int) -> Pool:
    size = clusters * scales
    return Pool(np.zeros(clusters, CLUSTER), np.empty((T_FIELDS, size)), np.empty(size))


def new_moves(count: int, slots: int, scales: int) -> Moves:
    total, weight, chosen_weight = np.full((3, count), 1 / count)
    parent, move, row = np.zeros((3, count), np.uint32)
    mass, share = np.empty((count, slots + 2)), np.empty((count, scales))
    return Moves(mass, total, weight, chosen_weight, parent, move, row, share)


def new_trace(trials: int, particles: int, sigmas: int, history: bool) -> Trace:
    parent, slot = np.zeros((2, trials if history else 0, particles), np.uint32)
    return Trace(np.zeros(trials, STEP), np.zeros((sigmas, trials, 2)), parent, slot)


def widened(particles: Particles, moves: Moves) -> tuple[Particles, Moves]:
    """With twice the slots."""
    count, slots = particles.cluster.shape
    cluster, entries = _doubled(particles.cluster), _doubled(particles.entries)
    mass = np.empty((count, 2 * slots + 2))
    return particles._replace(cluster=cluster, entries=entries), moves._replace(mass=mass)


def enlarged(pool: Pool) -> Pool:
    return Pool(*map(_doubled, pool))


def _doubled(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array, array], axis=-1)
