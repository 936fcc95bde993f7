"""One step of the particle filter, which serves the animation and every batch run."""

import math
from typing import Any

from wmtui.engine.contexts.clusters import (
    absorb,
    collect,
    recall_pull,
    relative_densities,
    write_predictives,
)
from wmtui.engine.contexts.model import ClusterPrior, MovePrior
from wmtui.engine.contexts.moves import (
    expectation,
    learn_alpha,
    learn_scale,
    stickiness,
    take_move,
    weigh_moves,
)
from wmtui.engine.contexts.selection import chen_liu, fearnhead, place, reweight
from wmtui.engine.contexts.state import (
    EMPTY,
    STAY,
    Moves,
    Particles,
    Pool,
    Records,
    Stimuli,
    Trace,
    stage,
)
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State

_LEAST_JOINT = 1e-30


@kernel(_nrt=False)
def advance(
    particles: Particles,
    pool: Pool,
    moves: Moves,
    counters: Records,
    move_prior: MovePrior,
    cluster_prior: ClusterPrior,
    log_grids: tuple[Floats, Floats],
    use_fearnhead: bool,
    stimuli: Stimuli,
    trace: Trace,
    random: State,
    start: int,
    stop: int,
) -> int:
    """Take in trials `start` to `stop`. Returns where it got to, which is less if room ran out."""
    counts, scales = counters[0], len(cluster_prior.lambda0)
    for trial in range(start, stop):
        if counts.pooled >= counts.collect_at:
            counts.pooled = collect(pool, particles, counts.alive, counts.pooled)
            counts.collect_at = 2 * counts.pooled + 16
        if counts.pooled + len(particles.head) > len(pool.cluster):
            return trial
        if counts.widest == particles.cluster.shape[1]:
            return trial
        x, y, step = stimuli.points[trial, 0], stimuli.points[trial, 1], trace.steps[trial]

        log_unit = relative_densities(pool.table, x, y, pool.density[: counts.pooled * scales])
        weigh_moves(particles, counts.alive, pool.density, move_prior, moves)
        evidence, step.ess = reweight(moves, counts.alive)
        step.log_evidence = log_unit + math.log(evidence)

        if len(stimuli.known):
            moves.move[0] = stimuli.known[trial] + 1
        elif use_fearnhead:
            counts.alive, step.resampled = fearnhead(particles.head, moves, counts.alive, random)
        else:
            step.resampled = chen_liu(particles.head, moves, step.ess, random)
        place(particles, moves, counts.alive)

        first_new = counts.pooled
        _take_moves(particles, pool, moves, counts, move_prior, x, y, step)
        write_predictives(pool.cluster, first_new, counts.pooled, cluster_prior, pool.table)
        _recall(pool.table, moves.share, first_new, counts.pooled, stimuli, trace.pull, trial)
        _summarise(particles, moves.weight, counts, move_prior, log_grids, step)
        if len(trace.parent):
            for child in range(counts.alive):
                row = moves.row[child]
                trace.parent[trial, row] = moves.parent[child]
                trace.slot[trial, row] = particles.head[row].last
    return stop


@stage
def _take_moves(
    particles: Particles,
    pool: Pool,
    moves: Moves,
    counts: Any,
    prior: MovePrior,
    x: float,
    y: float,
    step: Any,
) -> None:
    """Put the point in each particle's chosen cluster. Those that agree share the new one."""
    first_new, scales, change = counts.pooled, moves.share.shape[1], 0.0
    for child in range(counts.alive):
        row, move, weight = moves.row[child], moves.move[child], moves.chosen_weight[child]
        head, belief = particles.head[row], particles.scale_belief[row]
        last, opened = head.last, move == head.size + 1
        take_move(head, particles.entries[row], move, prior.as_printed)
        if move != STAY:
            head.novelty = learn_alpha(
                particles.alpha_belief[row], prior.alphas, head.entered, opened
            )
            change += weight if head.last != last else 0.0
        head.joint *= moves.mass[moves.parent[child], move]
        moves.weight[row] = weight

        joined = EMPTY if opened else particles.cluster[row, head.last]
        learn_scale(belief, pool.density, joined)
        cluster = pool.cluster[joined]
        if cluster.successor < first_new:
            cluster.successor = counts.pooled
            absorb(cluster, pool.cluster[counts.pooled], x, y)
            pool.cluster[counts.pooled].successor = EMPTY
            for scale in range(scales):
                moves.share[counts.pooled - first_new, scale] = 0.0
            counts.pooled += 1
        particles.cluster[row, head.last] = cluster.successor
        share = moves.share[cluster.successor - first_new]
        for scale in range(scales):
            share[scale] += weight * belief[scale]
    step.change = change


@stage
def _recall(
    table: Floats, share: Floats, first: int, stop: int, stimuli: Stimuli, pull: Floats, trial: int
) -> None:
    """The weighted mean of what the particles recall, for every σ."""
    x, y, scales = stimuli.points[trial, 0], stimuli.points[trial, 1], share.shape[1]
    for index in range(len(stimuli.sigmas)):
        mean_x, mean_y, sigma = 0.0, 0.0, stimuli.sigmas[index]
        for cluster in range(first, stop):
            for scale in range(scales):
                dx, dy = recall_pull(table, cluster * scales + scale, x, y, sigma)
                mean_x += share[cluster - first, scale] * dx
                mean_y += share[cluster - first, scale] * dy
        pull[index, trial, 0], pull[index, trial, 1] = mean_x, mean_y


@stage
def _summarise(
    particles: Particles,
    weights: Floats,
    counts: Any,
    prior: MovePrior,
    log_grids: tuple[Floats, Floats],
    step: Any,
) -> None:
    """Posterior means, and the most probable path."""
    clusters, rho, log_alpha, log_spread, best, greatest = 0.0, 0.0, 0.0, 0.0, 0, 0.0
    for particle in range(counts.alive):
        head, weight = particles.head[particle], weights[particle]
        counts.widest = max(counts.widest, head.size)
        clusters += weight * head.size
        rho += weight * stickiness(head, prior)
        log_alpha += weight * expectation(particles.alpha_belief[particle], log_grids[0])
        log_spread += weight * expectation(particles.scale_belief[particle], log_grids[1])
        if head.joint > greatest:
            best, greatest = particle, head.joint
    unit = 1.0 / greatest
    for particle in range(counts.alive):
        head = particles.head[particle]
        head.joint = max(head.joint * unit, _LEAST_JOINT)
    step.n_clusters, step.rho, step.best = clusters, rho, best
    step.log_alpha, step.log_spread = log_alpha, log_spread
