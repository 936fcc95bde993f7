"""The sticky clustering prior: what each move is worth, and what taking it changes."""

from typing import Any

from wmtui.engine.contexts.model import MovePrior
from wmtui.engine.contexts.state import EMPTY, STAY, Moves, Particles, stage
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, uniform

_piece = kernel(_nrt=False, forceinline=True, fastmath=fastmath.SUMS)
# No value on a grid is ever ruled out by underflow.
_LEAST_BELIEF = 1e-130


@_piece
def stickiness(head: Any, prior: MovePrior) -> float:
    """ρ, or its posterior mean given how often this particle has stuck."""
    if prior.learns_rho:
        return float((head.stuck + 1.0) / (head.stuck + head.entered + 1.0))
    return prior.rho


@_piece
def move_prior(head: Any, last_entries: float, prior: MovePrior) -> tuple[float, float, float]:
    """The chance of staying, of joining a cluster for each of its N, and of opening one."""
    if head.size == 0:
        return 0.0, 0.0, 1.0
    rho = stickiness(head, prior)
    if prior.as_printed:
        stay = last_entries * rho / (1.0 - rho)
        unit = 1.0 / (stay + (head.entered - last_entries) + prior.alphas[0])
        return stay * unit, unit, prior.alphas[0] * unit
    return rho, (1.0 - rho) * (1.0 - head.novelty) / head.entered, (1.0 - rho) * head.novelty


@_piece
def expectation(belief: Floats, values: Floats) -> float:
    """The mean of values on a grid."""
    if len(belief) == 1:
        return float(values[0])
    total = 0.0
    for index in range(len(belief)):
        total += belief[index] * values[index]
    return total


@_piece
def _likelihood(density: Floats, cluster: int, belief: Floats) -> float:
    """Of the current point in a cluster, averaged over what a particle believes of the scale."""
    if len(belief) == 1:
        return float(density[cluster])
    return expectation(belief, density[cluster * len(belief) :])


@stage
def weigh_moves(
    particles: Particles, alive: int, density: Floats, prior: MovePrior, moves: Moves
) -> None:
    """Prior times likelihood for each move of each particle, and their sum."""
    for particle in range(alive):
        head, belief = particles.head[particle], particles.scale_belief[particle]
        cluster, entries = particles.cluster[particle], particles.entries[particle]
        mass = moves.mass[particle]
        stay, join, new = move_prior(head, entries[head.last], prior)
        mass[STAY] = stay * _likelihood(density, cluster[head.last], belief)
        mass[head.size + 1] = new * _likelihood(density, EMPTY, belief)
        total = mass[STAY] + mass[head.size + 1]
        # Under the printed rule, staying is the only way into the last cluster.
        barred = head.last if prior.as_printed else -1
        for slot in range(head.size):
            worth = join * entries[slot] * _likelihood(density, cluster[slot], belief)
            worth = 0.0 if slot == barred else worth
            mass[slot + 1] = worth
            total += worth
        moves.total[particle] = total


@_piece
def draw(masses: Floats, count: int, total: float, random: State) -> int:
    """One of the first `count` indices, in proportion to its mass."""
    left = uniform(random) * total
    for index in range(count - 1):
        left -= masses[index]
        if left < 0.0:
            return index
    return count - 1


@_piece
def take_move(head: Any, entries: Floats, move: int, as_printed: bool) -> None:
    if move != STAY:
        head.last = move - 1
        if head.last == head.size:
            entries[head.last] = 0.0
            head.size += 1
    if move == STAY and not as_printed:
        head.stuck += 1.0
    else:
        entries[head.last] += 1.0
        head.entered += 1.0


@_piece
def _normalise(belief: Floats) -> None:
    total = 0.0
    for index in range(len(belief)):
        total += belief[index]
    unit = 1.0 / total
    for index in range(len(belief)):
        belief[index] = max(belief[index] * unit, _LEAST_BELIEF)


@_piece
def learn_alpha(belief: Floats, alphas: Floats, entered: float, opened: bool) -> float:
    """Take in entry number `entered`, and return the chance that the next opens a cluster."""
    if len(belief) == 1:
        return float(alphas[0] / (alphas[0] + entered))
    for index in range(len(belief)):
        belief[index] *= (alphas[index] if opened else 1.0) / (alphas[index] + (entered - 1.0))
    _normalise(belief)
    novelty = 0.0
    for index in range(len(belief)):
        novelty += belief[index] * alphas[index] / (alphas[index] + entered)
    return novelty


@_piece
def learn_scale(belief: Floats, density: Floats, cluster: int) -> None:
    """Take in that the current point came from this cluster."""
    if len(belief) > 1:
        densities = density[cluster * len(belief) :]
        for scale in range(len(belief)):
            belief[scale] *= densities[scale]
        _normalise(belief)
