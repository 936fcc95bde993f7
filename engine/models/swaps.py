"""Swaps, around any model f: a response is about the target, about a non-target, or a guess.

    p(e) = (w_t·f(e) + Σ w_j·f(d_j) + w_g/2π) / (w_t + Σ w_j + w_g)

d_j is the error from non-target j. A kernel gives the weights, which need not be equal.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numba import types

from wmtui.engine.models.density import Block, call_inner, call_shape, per_trial
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import probability
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import TWO_PI
from wmtui.engine.numerics.grid import convolve, histogram
from wmtui.engine.numerics.kernel import INNER, kernel
from wmtui.engine.numerics.pointers import VECTOR, Pointer, caller
from wmtui.engine.trials.design import Design

Weigh = Callable[[Floats, int, Floats, Floats], None]
"""A kernel `(values, non_targets, distances, out)`, for trials with that many non-targets.

It writes `out[TARGET]` and `out[GUESS]`, and from `out[NON_TARGET]` on a weight for each distance.
In a model that needs no distances, it writes one weight for all the non-targets.
"""
TARGET, GUESS, NON_TARGET = range(3)

_WEIGH = (VECTOR, types.int64, VECTOR, VECTOR)
_call_weigh = caller(_WEIGH)

SWAP_RATE = probability(
    "swap_rate",
    "swaps per non-target",
    typical=0.02,
    plausible=(0.0, 0.05),
    describes_memory=True,
    needs_non_targets=True,
    per_non_target=True,
)


def with_swap_rate(model: Model) -> Model:
    """Each non-target draws the same share of the responses."""
    return with_swaps(model.extended(SWAP_RATE), _weigh_by_rate)


@kernel
def _weigh_by_rate(values: Floats, non_targets: int, distances: Floats, out: Floats) -> None:
    out[TARGET], out[GUESS], out[NON_TARGET] = max(0.0, 1 - non_targets * values[-1]), 0, values[-1]


def with_swaps(
    model: Model, weigh: Weigh, by_distance: bool = False, for_target: Model | None = None
) -> Model:
    """`for_target` is a symmetric model that takes the place of f for the target alone."""

    def shares(values: Floats, design: Design) -> Floats:
        return _shares(weigh, np.array(values, np.float64), design, by_distance)

    def draw(values: Floats, design: Design, rng: np.random.Generator) -> Floats:
        noise = model.draw(values, design, rng)
        about_target = for_target.draw(values, design, rng) if for_target else noise
        guesses = rng.uniform(-np.pi, np.pi, len(design))
        errors = np.column_stack([about_target, guesses, noise[:, None] + design.non_targets])
        reached = shares(values, design).cumsum(axis=1)
        source = (reached < rng.random((len(design), 1)) * reached[:, -1:]).sum(axis=1)
        return np.asarray(errors[np.arange(len(design)), source])

    def curve(values: Floats, design: Design, shift: float) -> Floats:
        weights = shares(values, design) / len(design)
        noise = model.mean_density(values, design, shift)
        about_target = for_target.mean_density(values, design, shift) if for_target else noise
        swapped = convolve(noise, histogram(design.non_targets, weights[:, NON_TARGET:]))
        target, guess = weights[:, :NON_TARGET].sum(axis=0)
        return np.asarray(target * about_target + guess / TWO_PI + swapped)

    target_shape = for_target.kernels[-1] if for_target else None
    return replace(
        model,
        kernels=(*per_trial(_density), Pointer(weigh, _WEIGH), target_shape, *model.kernels),
        needs=model.needs._replace(non_targets=True, distances=by_distance),
        draw=draw,
        curve=curve,
        as_mixture=None,
        fitter=None,
    )


def _shares(weigh: Weigh, values: Floats, design: Design, by_distance: bool) -> Floats:
    """The probability of each source, (trials, 2 + m), in the order of `Weigh`."""
    shown, counts = ~np.isnan(design.non_targets), design.non_target_counts
    weights = np.zeros((len(design), NON_TARGET + shown.shape[1]))
    for count in np.unique(counts).tolist():
        trials = counts == count
        items = shown & trials[:, None]
        distances = design.distances[items] if by_distance else np.empty(0)
        out = np.empty(NON_TARGET + max(len(distances), 1))
        weigh(values, count, distances, out)
        weights[trials, :NON_TARGET] = out[:NON_TARGET]
        weights[:, NON_TARGET:][items] = out[NON_TARGET:]
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@kernel(**INNER)
def _density(values: Floats, trials: Block, out: Floats) -> None:
    weigh, target_shape = trials.inner[0], trials.inner[1]
    n, about = len(out), np.empty(len(trials.errors))
    call_inner(2, values, trials, trials.errors, trials.versines, about)
    if target_shape:
        call_shape(
            target_shape, (values, trials.set_size, trials.versines[:n], trials.table, about[:n])
        )
    distances = trials.distances[n:]
    weights = np.empty(NON_TARGET + max(len(distances), 1))
    weights[NON_TARGET] = 0.0
    _call_weigh(weigh, (values, len(about) // n - 1, distances, weights))
    if len(distances):
        _mix_unequal(about, weights, out)
    else:
        _mix_equal(about, weights, out)


@kernel(**INNER, fastmath={"contract"})
def _mix_equal(about: Floats, weights: Floats, out: Floats) -> None:
    """The equation above, where every trial has the same weights."""
    n, items = len(out), len(about) // len(out)
    total = weights[TARGET] + weights[GUESS] + (items - 1) * weights[NON_TARGET]
    target, guess, other = weights[TARGET] / total, weights[GUESS] / total, weights[NON_TARGET]
    for trial in range(n):
        out[trial] = target * about[trial] + guess / TWO_PI
    for item in range(1, items):
        about_item = about[item * n :]
        for trial in range(n):
            out[trial] += other / total * about_item[trial]


@kernel(**INNER, fastmath={"contract"})
def _mix_unequal(about: Floats, weights: Floats, out: Floats) -> None:
    """The equation above, with a weight for each non-target of each trial."""
    n, target, guess, totals = len(out), weights[TARGET], weights[GUESS], np.empty(len(out))
    for trial in range(n):
        out[trial], totals[trial] = target * about[trial] + guess / TWO_PI, target + guess
    for item in range(1, len(about) // n):
        about_item, own = about[item * n :], weights[NON_TARGET + (item - 1) * n :]
        for trial in range(n):
            out[trial] += own[trial] * about_item[trial]
            totals[trial] += own[trial]
    for trial in range(n):
        out[trial] /= totals[trial]
