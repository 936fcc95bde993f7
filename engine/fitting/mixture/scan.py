"""A rough profile likelihood over a grid of κ, which says where an exact search must look.

The errors are spread over 64 bins, so that every density comes from a table and the cost does not
grow with the number of trials. No reported estimate comes from here.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wmtui.engine.fitting.mixture.profile import inside, step_in_p
from wmtui.engine.models.parameters import HIGHEST_KAPPA, LOWEST_KAPPA
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import TWO_PI, von_mises_density
from wmtui.engine.numerics.fastmath import SUMS, rough_log, single_bits
from wmtui.engine.numerics.kernel import kernel

NODES = 37
# Even in log κ, except near zero, where the likelihood is smooth in κ itself.
KAPPAS = np.geomspace(LOWEST_KAPPA + 0.3, HIGHEST_KAPPA + 0.3, NODES) - 0.3
KAPPAS[[0, -1]] = LOWEST_KAPPA, HIGHEST_KAPPA
_LOG_KAPPAS = np.log(KAPPAS)

# The bins are the floats from 1 to 240 that have three bits of mantissa, eight to an octave, so an
# error's bin and its place within it can be read from the bits of 1 + _STRETCH·|error|.
_BINS = 64
_STRETCH = 238.99 / math.pi
_PLACE_BITS = 20
_BITS_OF_ONE = 127 << 23
_BIN_ERRORS = (np.outer(2 ** np.arange(8), 1 + np.arange(8) / 8).ravel() - 1) / _STRETCH
_EXCESS = (TWO_PI * von_mises_density(_BIN_ERRORS, KAPPAS[:, None]) - 1).astype(np.float32)


@kernel
def _histogram(errors: Floats) -> NDArray[np.float32]:
    """Each error is shared between the two bins beside it."""
    shares = np.zeros(_BINS, np.int64)
    for trial in range(len(errors)):
        size = abs(errors[trial])
        position = single_bits(1.0 + _STRETCH * (size if size < math.pi else math.pi))
        below = np.uint64((position - _BITS_OF_ONE) >> _PLACE_BITS)
        place = position & ((1 << _PLACE_BITS) - 1)
        shares[below] += (1 << _PLACE_BITS) - place
        shares[below + np.uint64(1)] += place
    counts = np.empty(_BINS, np.float32)
    for bin in range(_BINS):
        counts[bin] = shares[bin] * 2.0**-_PLACE_BITS
    return counts


@kernel(fastmath=SUMS)
def scan(errors: Floats, gains: Floats, p_targets: Floats) -> None:
    """Fill in each node's best Pm and its gain over pure guessing."""
    counts = _histogram(errors)
    p = last = 1.0
    for node in range(NODES):
        # Pm changes smoothly, so one pass from its extrapolation is usually enough.
        p, last = inside(2.0 * p - last, len(errors)), p
        for _ in range(30):
            gain = score = information = np.float32(0)
            for bin in range(len(counts)):
                ratio = np.float32(1) + np.float32(p) * _EXCESS[node, bin]
                u = _EXCESS[node, bin] / ratio
                gain += counts[bin] * rough_log(ratio)
                score += counts[bin] * u
                information += counts[bin] * u * u
            step = step_in_p(p, np.float64(score), np.float64(information))
            p += step
            if score * step < 0.3:
                break
        gains[node], p_targets[node] = gain + score * step, p


@kernel
def profile_drops(errors: Floats, offsets: Ints, kappas: Floats, held: Floats) -> Floats:
    """How far each cell's likelihood falls from its fit at `kappas`, with κ or Pm held.

    `held` and the result are (cells, 2, values): first the values of κ, and then those of Pm.
    NaN gives NaN.
    """
    drops, gains, p_targets = np.empty(held.shape), np.empty(NODES), np.empty(NODES)
    for cell in range(len(kappas)):
        trials = errors[offsets[cell] : offsets[cell + 1]]
        scan(trials, gains, p_targets)
        fitted, counts = _between_nodes(gains, kappas[cell]), _histogram(trials)
        for value in range(held.shape[2]):
            kappa, p = held[cell, 0, value], held[cell, 1, value]
            drops[cell, 0, value] = fitted - _between_nodes(gains, kappa)
            drops[cell, 1, value] = p if math.isnan(p) else fitted - _best_gain(counts, p)
    return drops


@kernel
def node_below(kappa: float) -> int:
    """The first node of the interval that holds κ."""
    node = 0
    while node < NODES - 2 and KAPPAS[node + 1] <= kappa:
        node += 1
    return node


@kernel
def _between_nodes(gains: Floats, kappa: float) -> float:
    left = node_below(kappa)
    beyond = (math.log(kappa) - _LOG_KAPPAS[left]) / (_LOG_KAPPAS[left + 1] - _LOG_KAPPAS[left])
    return float(gains[left] + beyond * (gains[left + 1] - gains[left]))


@kernel(fastmath=SUMS)
def _best_gain(counts: NDArray[np.float32], p: float) -> float:
    """Over the nodes, at one Pm."""
    best, share = np.float32(-1e30), np.float32(min(p, 1 - 1e-6))
    for node in range(NODES):
        gain = np.float32(0)
        for bin in range(len(counts)):
            gain += counts[bin] * rough_log(np.float32(1) + share * _EXCESS[node, bin])
        best = max(best, gain)
    return float(best)
