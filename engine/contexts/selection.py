"""Which moves become the next particles: the two filters differ in this alone.

Each fills `moves.parent`, in ascending order, with `moves.move` and `moves.chosen_weight`.
"""

from wmtui.engine.contexts.moves import draw
from wmtui.engine.contexts.state import Moves, Particles, Records, stage
from wmtui.engine.numerics.random import State, uniform

_GREATEST_VARIATION = 0.5


@stage
def reweight(moves: Moves, alive: int) -> tuple[float, float]:
    """Multiply each weight by the sum over its moves. Returns the evidence and the ESS."""
    evidence = 0.0
    for particle in range(alive):
        moves.weight[particle] *= moves.total[particle]
        evidence += moves.weight[particle]
    unit, squares = 1.0 / evidence, 0.0
    for particle in range(alive):
        moves.weight[particle] *= unit
        squares += moves.weight[particle] ** 2
    return evidence, 1.0 / squares


@stage
def chen_liu(head: Records, moves: Moves, ess: float, random: State) -> bool:
    """Each particle samples its move from its posterior. Returns whether they were resampled."""
    count = len(head)
    for particle in range(count):
        options = head[particle].size + 2
        moves.move[particle] = draw(moves.mass[particle], options, moves.total[particle], random)
        moves.parent[particle] = particle
        moves.chosen_weight[particle] = moves.weight[particle]
    if count / ess - 1.0 <= _GREATEST_VARIATION**2:
        return False
    _resample(moves, count, random)
    return True


@stage
def _resample(moves: Moves, count: int, random: State) -> None:
    """Systematic resampling of particles that have chosen their moves."""
    offset, parent, reached = uniform(random), 0, moves.weight[0] * count
    for child in range(count):
        while reached < child + offset and parent < count - 1:
            parent += 1
            reached += moves.weight[parent] * count
        moves.parent[child] = parent
        moves.row[child] = moves.move[parent]
    for child in range(count):
        moves.move[child] = moves.row[child]
        moves.chosen_weight[child] = 1.0 / count


@stage
def _cutoff(head: Records, moves: Moves, alive: int) -> float:
    """The c at which Σ min(w / c, 1) is the number of particles, or 0 if all the moves fit."""
    count = len(head)
    cutoff, kept = 1.0 / count, 0
    while True:
        heavy, light = 0, 0.0
        for particle in range(alive):
            unit = moves.weight[particle] / moves.total[particle]
            for move in range(head[particle].size + 2):
                weight = unit * moves.mass[particle, move]
                heavy += weight >= cutoff
                light += weight if weight < cutoff else 0.0
        if heavy <= kept or heavy >= count:
            return cutoff
        if light == 0.0:
            return 0.0
        cutoff, kept = light / (count - heavy), heavy


@stage
def fearnhead(head: Records, moves: Moves, alive: int, random: State) -> tuple[int, bool]:
    """Keep the heavy moves and thin the rest. Returns their number, and whether any was lost."""
    cutoff = _cutoff(head, moves, alive)
    chosen, lost, left = 0, False, uniform(random) * cutoff
    for particle in range(alive):
        unit = moves.weight[particle] / moves.total[particle]
        for move in range(head[particle].size + 2):
            weight = unit * moves.mass[particle, move]
            if weight == 0.0:
                continue
            if weight < cutoff:
                left -= weight
                if left >= 0.0:
                    lost = True
                    continue
                left += cutoff
            if chosen < len(head):
                moves.parent[chosen], moves.move[chosen] = particle, move
                moves.chosen_weight[chosen] = max(weight, cutoff)
                chosen += 1
    return chosen, lost


@stage
def _copy(particles: Particles, source: int, target: int) -> None:
    particles.head[target] = particles.head[source]
    cluster, new_cluster = particles.cluster[source], particles.cluster[target]
    entries, new_entries = particles.entries[source], particles.entries[target]
    for slot in range(particles.head[source].size):
        new_cluster[slot], new_entries[slot] = cluster[slot], entries[slot]
    for beliefs in (particles.alpha_belief, particles.scale_belief):
        belief, new_belief = beliefs[source], beliefs[target]
        for index in range(len(belief)):
            new_belief[index] = belief[index]


@stage
def place(particles: Particles, moves: Moves, chosen: int) -> None:
    """Give each chosen move one of the first `chosen` rows, copying as few as possible.

    A parent's first child keeps its row, and the others take the rows of the childless.
    """
    free, seen = 0, 0
    for child in range(chosen):
        parent = moves.parent[child]
        if parent < chosen and (child == 0 or parent != moves.parent[child - 1]):
            moves.row[child] = parent
            continue
        while seen < chosen and moves.parent[seen] <= free:
            free = max(free, moves.parent[seen] + 1)
            seen += 1
        moves.row[child] = free
        _copy(particles, parent, free)
        free += 1
