"""Many subjects simulated on one subject's design, and fitted again.

Such a design has its trials in order of set size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wmtui.engine.errors import InputError
from wmtui.engine.fitting.fit import Solutions, fit_batch
from wmtui.engine.fitting.problem import Batch
from wmtui.engine.models.model import Model
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.random import new_states
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.simulation.responses import respond
from wmtui.engine.trials.design import Design, Needs

SET_SIZES = (1, 2, 4, 6)
TRIALS = 100
MOST_TRIALS = 100_000
"""For one simulated subject, whose fit cannot be interrupted."""
CHUNK_SECONDS = 0.03


def stated_design(set_sizes: Sequence[int], trials: int | Ints) -> Design:
    """With so many trials at each of the rising set sizes."""
    require_room(int(np.sum(np.broadcast_to(trials, len(set_sizes)))))
    return Design.of_set_sizes(np.repeat(set_sizes, trials))


def require_room(trials: int) -> None:
    if trials > MOST_TRIALS:
        raise InputError(
            f"A simulated subject may have {MOST_TRIALS:,} trials, and this design has {trials:,}.",
            "Give fewer with {trials}.",
        )


def with_trials(design: Design, trials: int) -> Design:
    """With this many trials at each set size, which repeat the design's own in turn."""
    _, starts, counts = np.unique(design.set_sizes, return_index=True, return_counts=True)
    require_room(trials * len(starts))
    return design[(starts[:, None] + np.arange(trials) % counts[:, None]).ravel()]


def trials_per_fit(design: Design, model: Model) -> Ints:
    counts = np.array([len(design)]) if model.spans_set_sizes else np.bincount(design.set_sizes)
    return np.asarray(counts[counts > 0])


def seconds_a_subject(design: Design, model: Model) -> float:
    """Roughly, to simulate and fit one. It sizes the chunks."""
    per_fit, per_trial = (5e-4, 5e-6) if model.spans_set_sizes else (2e-4, 1e-6)
    if model.fitter:
        per_fit, per_trial = 2e-5, 8e-8
    elif model.shared or model.contains:
        per_fit, per_trial = 5e-3, 1e-5
    return float((per_fit + per_trial * trials_per_fit(design, model)).sum())


class Responses(NamedTuple):
    """The trials of several subjects, end to end."""

    each: Design
    """One subject's."""
    design: Design
    errors: Floats

    def fit(self, model: Model) -> Solutions:
        return fit_batch(model, self.batch(model))

    def batch(self, model: Model, conditions: int = 1) -> Batch:
        """Fits go by subject and then by set size. Each run of `conditions` is one person."""
        subjects = len(self.design) // len(self.each)
        offsets = _offsets(self.each, model, subjects)
        fits = len(offsets) - 1
        people = np.arange(fits) // (conditions * fits // subjects)
        return Batch(self.design, self.errors, offsets, people)


def simulate_subjects(
    model: Model, values: Floats, design: Design, seeds: Sequence[int], needs: Needs
) -> Responses:
    """A subject for each seed and row of `values`, which is (subjects, fits, parameters).

    Where the design lacks the items that the models to be fitted need, each gets random ones.
    """
    if needs != Needs() and not (design.non_targets.size or design.covariates):
        designs = [design.with_random_items(generator(seed, "items"), needs) for seed in seeds]
    else:
        designs = [design] * len(seeds)
    whole, offsets = Design.joined(designs), _offsets(design, model, len(seeds))
    states = new_states(np.add.outer(seeds, np.arange(values.shape[1])).ravel())
    errors = respond(model, values.reshape(-1, values.shape[2]), whole, offsets, states)
    return Responses(design, whole, errors)


def _offsets(design: Design, model: Model, subjects: int) -> Ints:
    return np.append(0, np.tile(trials_per_fit(design, model), subjects).cumsum())
