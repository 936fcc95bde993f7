"""Metropolis jumps of each subject's effects, for likelihoods with kinks.

A capacity just under a set size explains that size's outliers as guesses, and one above it as a
broader peak. Each reading is a maximum, with a valley between them that NUTS does not cross. A jump
moves the predictors of one of the subject's rows by a normal step of random width. Given the
population, subjects are independent, so one pass over the trials judges a jump for each.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.multilevel.likelihood import log_likelihoods
from wmtui.engine.multilevel.matrices import times
from wmtui.engine.multilevel.posterior import Posterior, effects_at, predictors_at
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.numerics.random import State, integer, normal, uniform

_TRIES = 32
_NARROWEST, _WIDEST = 0.02, 0.6


class Jumps(NamedTuple):
    edges: Ints
    """Where each subject's rows begin, and the last one's end."""
    directions: Floats
    """(rows, effects): the change in u that moves this row's predictors by 1, and others' least."""

    @classmethod
    def of(cls, posterior: Posterior) -> Self:
        people, count = posterior.people, len(posterior.coordinates.laplace.mean)
        edges = np.searchsorted(people, np.arange(people[-1] + 2))
        design, parameter_of = posterior.design[:, count:], posterior.parameter_of[count:]
        directions = np.zeros(design.shape)
        for rows in map(slice, edges, edges[1:]):
            for own in (parameter_of == parameter for parameter in set(parameter_of)):
                directions[rows, own] = np.linalg.pinv(design[rows, own]).T
        return cls(edges, directions)


@kernel(no_cfunc_wrapper=True)
def jump(posterior: Posterior, jumps: Jumps, position: Floats, state: State) -> Floats:
    """The position after some tries."""
    effects, edges = effects_at(posterior.coordinates, position), jumps.edges
    current, (people, size) = effects.subjects, effects.subjects.shape
    parameter_of = posterior.parameter_of[len(effects.fixed) :]
    heights = _log_posteriors(posterior, effects.fixed, effects.whitening, current)
    proposed, steps = np.empty(current.shape), np.empty(posterior.likelihood.estimated.shape[1])
    for _ in range(_TRIES):
        for s in range(people):
            row = edges[s] + integer(state, edges[s + 1] - edges[s])
            for p in range(len(steps)):
                steps[p] = _NARROWEST * (_WIDEST / _NARROWEST) ** uniform(state) * normal(state)
            for i in range(size):
                proposed[s, i] = current[s, i] + jumps.directions[row, i] * steps[parameter_of[i]]
        reached = _log_posteriors(posterior, effects.fixed, effects.whitening, proposed)
        for s in range(people):
            if math.log(uniform(state)) < reached[s] - heights[s]:
                heights[s] = reached[s]
                for i in range(size):
                    current[s, i] = proposed[s, i]
    # Tᵀ·z = u − m, solved from the last element back.
    moved = position.copy()
    for s in range(people):
        z, spread = moved[len(moved) - (people - s) * size :], effects.spreads[s]
        for i in range(size - 1, -1, -1):
            rest = current[s, i] - effects.means[s, i]
            for j in range(i + 1, size):
                rest -= spread[j, i] * z[j]
            z[i] = rest / spread[i, i]
    return moved


@kernel(**INNER)
def _log_posteriors(posterior: Posterior, fixed: Floats, whitening: Floats, u: Floats) -> Floats:
    """Of each subject's effects, given the population."""
    predictors, found, white = (
        predictors_at(posterior, fixed, u),
        np.zeros(len(u)),
        np.empty(len(whitening)),
    )
    rows = log_likelihoods(posterior.likelihood, predictors, np.empty((0, 0)))
    for row in range(len(rows)):
        found[posterior.people[row]] += rows[row]
    for s in range(len(u)):
        times(whitening, u[s], white)
        for each in white:
            found[s] -= each**2 / 2
    return found
