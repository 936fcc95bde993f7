"""The similarity function of `tcc`, and the choice probabilities that follow from it."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from wmtui.engine.numerics import fastmath
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.kernel import kernel

LARGEST_D_PRIME = 30.0
LARGEST_RANGE = 2.0
"""Of f, which falls by 1 from the target to its opposite and may dip lower between them."""

# Signals and their maximum z lie on one grid, so the normal functions of z − signal are a table.
_STEP = 0.2
_BELOW, _ABOVE = 15, 35
"""The steps that z runs below a signal of 0, and above the largest signal."""
_NODES = 6
"""A signal between grid levels is shared among this many, by Lagrange's weights."""
_BEFORE = _NODES // 2 - 1
_LAGRANGE = np.linalg.inv(np.vander(np.arange(_NODES) - _BEFORE)).T.copy()
_MOST_LEVELS = int(LARGEST_D_PRIME * LARGEST_RANGE / _STEP) + _NODES + 1
_GAPS = _STEP * np.arange(-_MOST_LEVELS - _BELOW, _MOST_LEVELS + _ABOVE)
_LOG_BELOW = special.log_ndtr(_GAPS)
_DENSITY_OVER_BELOW = np.exp(np.maximum(-(_GAPS**2) / 2 - _LOG_BELOW, -300))


@dataclass(frozen=True)
class Similarity:
    """Measured if `distances` are given, exponential if `width` is, and otherwise fitted."""

    options: int = 360
    """The number of response options, which is even."""
    width: float | None = None
    """In degrees of the full circle."""
    distances: tuple[float, ...] = ()
    """Rising from 0 to 180 degrees of the full circle."""
    measured: tuple[float, ...] = ()

    @property
    def is_fitted(self) -> bool:
        return self.width is None and not self.distances


@functools.lru_cache(maxsize=8)
def option_table(similarity: Similarity) -> Floats:
    """Rows of the options' distances from the target and, unless it is fitted, of f there."""
    degrees = np.linspace(0, 180, similarity.options // 2 + 1)
    if similarity.distances:
        raw = np.interp(degrees, similarity.distances, similarity.measured)
        return np.array([degrees, (raw - raw.min()) / (raw[0] - raw[-1])])
    if similarity.width is not None:
        return np.array([degrees, exponential(degrees, similarity.width, 0.0)])
    return degrees[None]


@kernel(fastmath={"contract"})
def exponential(degrees: Floats, width: float, smoothing: float) -> Floats:
    """exp(−sqrt(x² + s²)/w), rescaled to 1 at the target and 0 opposite it."""
    f = np.empty(len(degrees))
    for option in range(len(f)):
        distance = math.sqrt(degrees[option] ** 2 + smoothing**2)
        f[option] = fastmath.exp((smoothing - distance) / width)
    opposite = f[-1]
    for option in range(len(f)):
        f[option] = (f[option] - opposite) / (1 - opposite)
    return f


@kernel(fastmath=fastmath.SUMS)
def choice_probabilities(d_prime: float, f: Floats) -> Floats:
    """P(i wins) = ∫ φ(z − s_i) Π_{j≠i} Φ(z − s_j) dz for the signals s = d′·f.

    `f` runs from the target to the option opposite, so every other option has a twin. It is
    highest at the target, and nowhere negative.
    """
    options = len(f)
    first, weights = np.empty(options, np.uint64), np.empty((_NODES, options))
    for option in range(options):
        position = d_prime * f[option] / _STEP
        first[option] = int(position)
        for node in range(_NODES):
            weight = 0.0
            for power in range(_NODES):
                weight = weight * (position - int(position)) + _LAGRANGE[node, power]
            weights[node, option] = weight
    counts = np.zeros(int(d_prime * f[0] / _STEP) + _NODES + 1)
    for option in range(options):
        twins = 1.0 if option in (0, options - 1) else 2.0
        for node in range(_NODES):
            counts[first[option] + np.uint64(node)] += twins * weights[node, option]
    log_wins, found = _log_wins(counts), np.zeros(options)
    for option in range(options):
        for node in range(_NODES):
            found[option] += weights[node, option] * log_wins[first[option] + np.uint64(node)]
    total = 0.0
    for option in range(options):
        found[option] = fastmath.exp(found[option])
        total += 2 * found[option]
    total -= found[0] + found[-1]
    for option in range(options):
        found[option] /= total
    return found


@kernel(fastmath=fastmath.SUMS)
def _log_wins(counts: Floats) -> Floats:
    """An option's log chance at each level, up to a constant, given the options at each level."""
    all_below = np.zeros(_BELOW + len(counts) + _ABOVE - _NODES)
    for level in range(len(counts)):
        log_below = _LOG_BELOW[_MOST_LEVELS + _BEFORE - level :]
        for z in range(len(all_below)):
            all_below[z] += counts[level] * log_below[z]
    for z in range(len(all_below)):
        all_below[z] = fastmath.exp(max(all_below[z], -400.0))
    log_wins = np.empty(len(counts))
    for level in range(len(counts)):
        ratios, chance = _DENSITY_OVER_BELOW[_MOST_LEVELS + _BEFORE - level :], 0.0
        for z in range(len(all_below)):
            chance += ratios[z] * all_below[z]
        log_wins[level] = fastmath.log(chance)
    return log_wins
