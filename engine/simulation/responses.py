"""The errors that a model gives on a design. Every simulation draws its trials here."""

import numpy as np

from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, fill_von_mises, gamma, uniform
from wmtui.engine.trials.design import Design


def respond(
    model: Model,
    values: Floats,
    design: Design,
    offsets: Ints,
    states: State,
    gamma_shape: float = 0.0,
) -> Floats:
    """One error a trial, for runs of trials that each have their own values and random state.

    Run `i` is the trials from `offsets[i]` up to `offsets[i + 1]`. In a model that is a mixture at
    each set size, a `gamma_shape` above 0 multiplies each trial's κ by a gamma of mean 1.
    """
    if model.as_mixture is None:
        runs = zip(values, map(slice, offsets[:-1], offsets[1:]), states.tolist(), strict=True)
        return np.concatenate(
            [model.simulate(own, design[rows], np.random.default_rng(s)) for own, rows, s in runs]
        )
    # Monte Carlo and power draw millions of these cells, and the kernel is ten times as fast.
    sizes = design.set_sizes
    edges = np.union1d(offsets, np.flatnonzero(sizes[1:] != sizes[:-1]) + 1)
    run_of_cell = np.searchsorted(offsets, edges[:-1], side="right") - 1
    kappa, p_memory = np.array(model.as_mixture(values[run_of_cell].T, sizes[edges[:-1]]))
    return _draw_mixtures(states, run_of_cell, edges, kappa, p_memory, gamma_shape)


@kernel
def _draw_mixtures(
    states: State, run_of_cell: Ints, edges: Ints, kappa: Floats, p_memory: Floats, shape: float
) -> Floats:
    errors = np.empty(edges[-1])
    for cell, run in enumerate(run_of_cell):
        state, own = states[run : run + 1], errors[edges[cell] : edges[cell + 1]]
        # Each trial's κ stands in its place until it is drawn. A guess has κ = 0.
        own_kappa, own_p = kappa[cell], p_memory[cell]
        for trial in range(len(own)):
            own[trial] = own_kappa if uniform(state) < own_p else 0.0
        if shape > 0:
            for trial in range(len(own)):
                if own[trial] > 0:
                    own[trial] *= gamma(state, shape) / shape
        fill_von_mises(state, own)
    return errors
