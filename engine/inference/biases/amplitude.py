"""The least-squares amplitude of the best shape, and its permutation test."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.inference.biases.sample import Sample
from wmtui.engine.inference.biases.shapes import Shapes
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, integer, new_states
from wmtui.engine.numerics.seeds import replicate_seeds
from wmtui.engine.numerics.statistics import monte_carlo_p
from wmtui.engine.work import Progress, Runner, Work, chunks

_BIN = np.radians(0.25)
_DRAWS_IN_A_CHUNK = 4_000_000
_MOST_IN_A_CHUNK = 1_000


class Regression(NamedTuple):
    """Of errors on each shape. Angles are binned finely, so a refit needs only each bin's sum."""

    weighted: Floats
    """Each trial's error times its weight."""
    bins: Ints
    strata: Ints
    """The offsets of the runs of trials that may change places."""
    shapes: Floats
    """(bins, shapes)."""
    squares: Floats
    """Each shape's weighted sum of squares."""

    @classmethod
    def of(cls, shapes: Shapes, sample: Sample, errors: Floats) -> Self:
        weights, errors = sample.weights[sample.counted], errors[sample.counted]
        places, bins = np.unique(np.rint(sample.angles[sample.counted] / _BIN), return_inverse=True)
        values = np.ascontiguousarray(shapes.at(places * _BIN).T)
        squares = np.bincount(bins, weights) @ values**2
        return cls(errors * weights, bins, sample.strata, values, squares)

    def best_of(self, sums: Floats) -> tuple[Ints, Floats]:
        """For each row of the bins' sums: the shape that explains most, and its amplitude."""
        products = sums @ self.shapes
        best = (products**2 / self.squares).argmax(axis=1)
        return best, products[np.arange(len(best)), best] / self.squares[best]

    def best(self) -> tuple[int, float]:
        sums = np.asarray(np.bincount(self.bins, self.weighted), np.float64)
        shape, amplitude = self.best_of(sums[None])
        return int(shape[0]), float(amplitude[0])


def permutation_p(
    regression: Regression, permutations: int, seed: int, runner: Runner
) -> Work[float]:
    """Two-sided. Each permutation chooses its own shape, as the data did."""
    size = min(_DRAWS_IN_A_CHUNK // len(regression.bins), _MOST_IN_A_CHUNK)
    observed, as_extreme, done = abs(regression.best()[1]), 0, 0
    task = partial(_permuted_amplitudes, regression, seed)
    for amplitudes in runner.map(task, chunks(permutations, size)):
        as_extreme += int((np.abs(amplitudes) >= observed - 1e-9).sum())
        done += len(amplitudes)
        yield Progress(done / permutations, "Permuting")
    yield Progress(1.0, "Permuting", lambda: float(monte_carlo_p(as_extreme, permutations)))


def _permuted_amplitudes(regression: Regression, seed: int, replicates: range) -> Floats:
    states = new_states(np.array(replicate_seeds(replicates, 1, seed, "permutation")))
    weighted, bins, strata, shapes, _ = regression
    return regression.best_of(_permuted_sums(states, weighted, bins, strata, len(shapes)))[1]


@kernel
def _permuted_sums(states: State, values: Floats, bins: Ints, strata: Ints, count: int) -> Floats:
    """(states, bins). Each trial draws one of its stratum's values, without replacement."""
    sums = np.zeros((len(states), count))
    for row in range(len(states)):
        state, left, own = states[row : row + 1], values.copy(), sums[row]
        for stratum in range(len(strata) - 1):
            end = strata[stratum + 1]
            for trial in range(strata[stratum], end):
                drawn = trial + integer(state, end - trial)
                own[bins[trial]] += left[drawn]
                left[drawn] = left[trial]
    return sums
