"""Errors drawn from the mixture."""

import numpy as np

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.numerics.random import State, fill_von_mises, gamma, new_state, uniform


@kernel
def simulate_cell(
    state: State, errors: Floats, p_target: float, kappa: float, gamma_shape: float
) -> None:
    """Fill `errors`. A `gamma_shape` above 0 multiplies each trial's κ by a gamma of mean 1."""
    # A guess is a von Mises draw with κ = 0.
    for trial in range(len(errors)):
        errors[trial] = kappa if uniform(state) < p_target else 0.0
    if gamma_shape > 0:
        for trial in range(len(errors)):
            if errors[trial] > 0:
                errors[trial] *= gamma(state, gamma_shape) / gamma_shape
    fill_von_mises(state, errors)


@kernel
def simulate_cells(
    seed: int, offsets: Ints, p_target: Floats, kappa: Floats, gamma_shape: float
) -> Floats:
    """Errors for `fit_cells`, all from one stream."""
    state = new_state(seed)
    errors = np.empty(offsets[-1])
    for cell in range(len(offsets) - 1):
        trials = errors[offsets[cell] : offsets[cell + 1]]
        simulate_cell(state, trials, p_target[cell], kappa[cell], gamma_shape)
    return errors


@kernel
def simulate_subjects(seeds: Ints, offsets: Ints, p_target: Floats, kappa: Floats) -> Floats:
    """A row of errors for each seed. `p_target` and `kappa` are (subjects, cells)."""
    errors = np.empty((len(seeds), offsets[-1]))
    for row in range(len(seeds)):
        state = new_state(seeds[row])
        for cell in range(len(offsets) - 1):
            trials = errors[row, offsets[cell] : offsets[cell + 1]]
            simulate_cell(state, trials, p_target[row, cell], kappa[row, cell], 0.0)
    return errors
