"""The No-U-Turn sampler, with multinomial draws from the path (Betancourt, 2017).

From a position x and a standard normal momentum p, a leapfrog step of size ε with the scales s is

    p += ε·s·∇/2,    x += ε·s·p,    p += ε·s·∇/2

where ∇ is the gradient of the log posterior L. The path doubles, forwards or backwards at random,
until it turns back on itself. The next draw is one of its points, weighted by exp(L − p·p/2).
"""

from typing import NamedTuple

import numpy as np

from wmtui.engine.multilevel.posterior import Posterior, log_posterior
from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.numerics.random import State, normal, uniform

DEEPEST = 8
LOG_POSTERIOR, ACCEPTANCE, STEPS, DIVERGED = range(4)
"""The columns of a draw's statistics."""
_DIVERGENT_ENERGY = 1000.0


class Path(NamedTuple):
    """A row a point. Point 0 is the start, and negative indices count the steps back from it."""

    positions: Floats
    momenta: Floats
    gradients: Floats
    log_posteriors: Floats


@kernel(no_cfunc_wrapper=True)
def sample(
    posterior: Posterior, start: Floats, step: float, scales: Floats, state: State, count: int
) -> tuple[Floats, Floats, Floats]:
    """`count` draws, their gradients and their statistics."""
    shape = 2**DEEPEST, len(start)
    path = Path(np.empty(shape), np.empty(shape), np.empty(shape), np.empty(shape[0]))
    draws, gradients = np.empty((count, len(start))), np.empty((count, len(start)))
    statistics = np.zeros((count, 4))
    for i in range(len(start)):
        path.positions[0, i] = start[i]
    path.log_posteriors[0] = log_posterior(posterior, path.positions[0], path.gradients[0])
    for draw in range(count):
        for i in range(len(start)):
            path.momenta[0, i] = normal(state)
        chosen = _transition(posterior, path, step, scales, state, statistics[draw])
        for i in range(len(start)):
            draws[draw, i] = path.positions[0, i] = path.positions[chosen, i]
            gradients[draw, i] = path.gradients[0, i] = path.gradients[chosen, i]
        statistics[draw, LOG_POSTERIOR] = path.log_posteriors[0] = path.log_posteriors[chosen]
    return draws, gradients, statistics


@kernel(inline="always")
def _transition(
    posterior: Posterior, path: Path, step: float, scales: Floats, state: State, statistics: Floats
) -> int:
    """Builds the path from point 0, and returns the point that is drawn."""
    first = last = chosen = 0
    energy, weight, accepted = _energy(path, first), 1.0, 0.0
    for depth in range(DEEPEST):
        direction = 1 if uniform(state) < 0.5 else -1
        end = proposed = last if direction > 0 else first
        added, is_valid, taken = 0.0, True, 0
        while is_valid and taken < 2**depth:
            _leapfrog(posterior, path, end, end + direction, direction * step, scales)
            end, taken = end + direction, taken + 1
            statistics[STEPS] += 1
            rise = _energy(path, end) - energy
            if not rise < _DIVERGENT_ENERGY:
                statistics[DIVERGED], is_valid = 1, False
                break
            own = fastmath.exp(-rise)
            added, accepted = added + own, accepted + min(own, 1.0)
            if uniform(state) * added < own:
                proposed = end
            # The new half counts only if no run of 2, 4, 8, ... points in it has turned.
            size = 2
            while is_valid and taken % size == 0:
                is_valid = not _has_turned(
                    path, min(end, end - direction * (size - 1)), size, scales
                )
                size *= 2
        if not is_valid:
            break
        if uniform(state) * weight < added:
            chosen = proposed
        weight, first, last = weight + added, min(first, end), max(last, end)
        if _has_turned(path, first, last - first + 1, scales):
            break
    statistics[ACCEPTANCE] = accepted / statistics[STEPS]
    return chosen


@kernel(inline="always")
def _leapfrog(
    posterior: Posterior, path: Path, source: int, target: int, step: float, scales: Floats
) -> None:
    position, momentum, gradient = (
        path.positions[target],
        path.momenta[target],
        path.gradients[target],
    )
    x, p, slope = path.positions[source], path.momenta[source], path.gradients[source]
    for i in range(len(scales)):
        momentum[i] = p[i] + step * scales[i] * slope[i] / 2
        position[i] = x[i] + step * scales[i] * momentum[i]
    path.log_posteriors[target] = log_posterior(posterior, position, gradient)
    for i in range(len(scales)):
        momentum[i] += step * scales[i] * gradient[i] / 2


@kernel(**INNER, fastmath=fastmath.SUMS)
def _energy(path: Path, point: int) -> float:
    momentum, total = path.momenta[point], 0.0
    for i in range(len(momentum)):
        total += momentum[i] ** 2
    return float(total / 2 - path.log_posteriors[point])


@kernel(**INNER, fastmath=fastmath.SUMS)
def _has_turned(path: Path, first: int, size: int, scales: Floats) -> bool:
    """Whether the ends are closing in, or those of either half with the nearest point of the other.

    The halves catch a path that has come full circle.
    """
    middle, last = first + size // 2, first + size - 1
    for a, b in ((first, last), (first, middle), (middle - 1, last)):
        x_a, x_b, p_a, p_b = path.positions[a], path.positions[b], path.momenta[a], path.momenta[b]
        along_a = along_b = 0.0
        for i in range(len(scales)):
            apart = (x_b[i] - x_a[i]) / scales[i]
            along_a, along_b = along_a + apart * p_a[i], along_b + apart * p_b[i]
        if along_a < 0 or along_b < 0:
            return True
    return False
