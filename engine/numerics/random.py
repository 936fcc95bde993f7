"""Random numbers inside kernels, from an explicit state: `state = new_state(seed)`.

The generator is SplitMix64. Each draw is a hash of a counter, so a loop of them can vectorise.
The kernels say `fastmath=False` because they would otherwise take after their first caller.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.fastmath import exp, versine
from wmtui.engine.numerics.kernel import kernel

State = NDArray[np.uint64]

_STEP = np.uint64(0x9E3779B97F4A7C15)
# An infinite κ would be rejected for ever.
_HIGHEST_KAPPA = 1e300


@kernel(forceinline=True, fastmath=False)
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel(forceinline=True, fastmath=False)
def _uniform_at(counter: np.uint64) -> float:
    return (float(np.int64(_scramble(counter) >> np.uint64(12))) + 0.5) * 2.0**-52


@kernel(fastmath=False)
def new_state(seed: int) -> State:
    """Any two seeds give unrelated streams, consecutive ones included."""
    state = np.empty(1, np.uint64)
    state[0] = _scramble(np.uint64(seed))
    return state


@kernel(fastmath=False)
def new_states(seeds: Ints) -> State:
    """One for each seed. A slice of length 1 is a state."""
    states = np.empty(len(seeds), np.uint64)
    for index in range(len(seeds)):
        states[index] = _scramble(np.uint64(seeds[index]))
    return states


@kernel(forceinline=True, fastmath=False)
def uniform(state: State) -> float:
    """Strictly between 0 and 1."""
    state[0] += _STEP
    return _uniform_at(state[0])


@kernel(forceinline=True, fastmath=False)
def integer(state: State, count: int) -> int:
    """From 0 to `count` − 1."""
    return int(uniform(state) * count)


@kernel(fastmath=False)
def normal(state: State) -> float:
    """Standard normal, by the polar method."""
    while True:
        x, y = 2.0 * uniform(state) - 1.0, 2.0 * uniform(state) - 1.0
        square = x * x + y * y
        if square < 1.0:
            return x * math.sqrt(-2.0 * math.log(square) / square)


@kernel(fastmath=False)
def gamma(state: State, shape: float) -> float:
    """With scale 1, by Marsaglia and Tsang's method."""
    boost = uniform(state) ** (1.0 / shape) if shape < 1.0 else 1.0
    centre = (shape + 1.0 if shape < 1.0 else shape) - 1.0 / 3.0
    spread = 1.0 / math.sqrt(9.0 * centre)
    while True:
        z = normal(state)
        cube = (1.0 + spread * z) ** 3
        if cube <= 0.0:
            continue
        u = uniform(state)
        if u < 1.0 - 0.0331 * z**4 or not (
            math.log(u) > 0.5 * z * z + centre * (1.0 - cube + math.log(cube))
        ):
            return float(boost * centre * cube)


@kernel(forceinline=True, fastmath=False)
def _ratio_bound(kappa: float) -> float:
    """At least the largest error · sqrt(density / peak density). 0.858 is that of a normal."""
    bound = (0.858 + 0.35 / kappa) / math.sqrt(kappa)
    return bound if bound < math.pi else math.pi


@kernel(forceinline=True, fastmath=False)
def _try_von_mises(counter: np.uint64, kappa: float) -> float:
    """One round of the ratio-of-uniforms method, from the next two draws. Rejection gives NaN."""
    height = _uniform_at(counter + _STEP)
    side = 2.0 * _uniform_at(counter + _STEP + _STEP) - 1.0
    error = _ratio_bound(kappa) * side / height
    size = abs(error) if abs(error) < math.pi else math.pi
    accepted = (size < math.pi) & (height * height <= exp(-kappa * versine(size)))
    return (error if accepted else math.nan) if kappa > 0.0 else math.pi * side


@kernel(fastmath=False)
def fill_von_mises(state: State, values: Floats) -> None:
    """Replace each κ ≥ 0 in `values` by a draw about zero. Whole rounds of tries vectorise."""
    count = len(values)
    places, kappas, tries = np.empty(count, np.uint64), np.empty(count), np.empty(count)
    for i in range(count):
        places[i], kappas[i] = i, min(values[i], _HIGHEST_KAPPA)
    while count:
        counter = state[0]
        for i in range(count):
            tries[i] = _try_von_mises(counter + np.uint64(2 * i) * _STEP, kappas[i])
        state[0] = counter + np.uint64(2 * count) * _STEP
        rejected = np.uint64(0)
        for i in range(count):
            values[places[i]] = tries[i]
            places[rejected], kappas[rejected] = places[i], kappas[i]
            rejected += np.uint64(math.isnan(tries[i]))
        count = int(np.int64(rejected))
