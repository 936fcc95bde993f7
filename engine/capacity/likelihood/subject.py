"""One subject's trials: their two fits, their likelihood surface, and G in simulated copies."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.capacity.likelihood.search import (
    K_GUESS,
    K_PLATEAU,
    LOG_LIKELIHOOD,
    LOG_SD1,
    fit_both,
    profile,
)
from wmtui.engine.capacity.likelihood.tables import tabulate
from wmtui.engine.fitting.intervals import DROP
from wmtui.engine.fitting.maxima import climb_from
from wmtui.engine.fitting.problem import Problem
from wmtui.engine.models.one_capacity import as_mixture
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.circular import sd_to_kappa
from wmtui.engine.numerics.random import new_states
from wmtui.engine.simulation.responses import respond
from wmtui.engine.trials import CircularTrials, Subject
from wmtui.engine.trials.design import Design, Needs

ONE, TWO = range(2)
USUAL_SWAP_RATE = 0.025
"""For each non-target: the mean over the studies of bays2018."""
SURFACE_POINTS = 29
_CELLS_AT_ONCE = 200
_TRIALS_AT_ONCE = 100_000


class Surface(NamedTuple):
    """The log-likelihood below its maximum, with the other parameters at their best."""

    capacities: Floats
    drops: Floats
    """(K_guess, K_plateau)."""

    @property
    def intervals(self) -> Floats:
        """The ends of the 95% profile intervals, of K_guess and then of K_plateau."""
        fine = np.union1d(self.capacities, np.linspace(1, self.capacities[-1], 700))
        # The root of a drop is nearly straight.
        roots = (np.sqrt(self.drops.min(axis=axis)) for axis in (1, 0))
        inside = (fine[np.interp(fine, self.capacities, root) ** 2 <= DROP] for root in roots)
        return np.array([(own[0], own[-1]) for own in inside]).ravel()


class Null(NamedTuple):
    """The slots that are simulated in a subject's place.

    Seen from the target, swaps are guesses that begin below the capacity. They raise G, so slots
    without them would be rejected wherever people swap.
    """

    swap_rate: float
    mixtures: Floats
    """κ and Pm, with a row for each set size."""


def usual_null(fits: Floats, set_sizes: Floats) -> Null:
    """The fit of one capacity, with the usual rate of swaps."""
    return _null(_with_usual_swaps(fits, set_sizes), set_sizes)


def _with_usual_swaps(fits: Floats, set_sizes: Floats) -> Floats:
    """As the values of `one-capacity` with swaps."""
    one, rate = fits[ONE], min(USUAL_SWAP_RATE, 0.5 / (set_sizes[-1] - 1))
    return np.array([sd_to_kappa(np.exp(one[LOG_SD1])), *one[K_GUESS:K_PLATEAU], rate])


def _null(values: Floats, set_sizes: Floats) -> Null:
    kappa, p_memory = as_mixture(values, set_sizes)
    p_target = p_memory * np.maximum(1 - values[-1] * (set_sizes - 1), 0)
    return Null(float(values[-1]), np.column_stack([kappa, p_target]))


@dataclass(frozen=True, eq=False)
class SubjectTrials:
    design: Design
    """In order of set size."""
    errors: Floats

    @classmethod
    def each_of(cls, trials: CircularTrials, subjects: Iterable[Subject]) -> list[Self]:
        sizes, needs = trials.frame["set_size"].to_numpy(), Needs(non_targets=True)
        each = (trials.subject_rows[subject] for subject in subjects)
        ordered = (rows[np.argsort(sizes[rows], kind="stable")] for rows in each)
        return [cls(Design.of(trials, needs, rows), trials.error[rows]) for rows in ordered]

    @cached_property
    def set_sizes(self) -> Floats:
        return np.unique(self.design.set_sizes).astype(np.float64)

    def _offsets(self, copies: int) -> Ints:
        """Where each cell starts, in copies of these trials laid end to end."""
        counts = np.unique(self.design.set_sizes, return_counts=True)[1]
        return np.append(0, np.tile(counts, copies).cumsum())

    @cached_property
    def fits(self) -> Floats:
        """(`ONE` and `TWO`, the columns of a fit)."""
        return np.asarray(self.fit_copies(self.errors)[0])

    def fit_copies(self, errors: Floats) -> Floats:
        sizes, copies = self.set_sizes, len(errors) // len(self.errors)
        tables = tabulate(errors, self._offsets(copies))
        return fit_both(tables, np.tile(sizes, copies), len(sizes) * np.arange(copies + 1))

    def profile(self, capacities: Floats) -> Floats:
        tables, sizes = tabulate(self.errors, self._offsets(1)), self.set_sizes
        return profile(tables, sizes, self.fits[TWO], np.minimum(capacities, sizes[-1]))

    def surface(self) -> Surface:
        even = np.linspace(1, self.set_sizes[-1], SURFACE_POINTS)
        capacities = np.union1d(even, self.fits[TWO, [K_GUESS, K_PLATEAU]])
        heights = self.profile(capacities)
        return Surface(capacities, (heights.max() - heights).astype(np.float32))

    @property
    def has_non_targets(self) -> bool:
        return not np.isnan(self.design.non_targets).all()

    def null(self) -> Null:
        """The fit of one capacity with swaps, at the usual rate if there are no non-targets."""
        if not self.has_non_targets:
            return usual_null(self.fits, self.set_sizes)
        problem = Problem.of(get_model("one-capacity", swaps=True), self.design, self.errors)
        middles = np.mean(problem.space.pieces(K_GUESS), axis=1)
        starts = np.tile(_with_usual_swaps(self.fits, self.set_sizes), (len(middles), 1))
        starts[:, K_GUESS] = middles
        return _null(climb_from(problem, starts).point, self.set_sizes)

    @property
    def copies_at_once(self) -> int:
        """As many as take a few tens of milliseconds."""
        return max(
            1, min(_CELLS_AT_ONCE // len(self.set_sizes), _TRIALS_AT_ONCE // len(self.errors))
        )

    def simulated_g(self, mixtures: Floats, seed: int) -> Floats:
        """Of one copy for each of (copies, set sizes, κ and Pm)."""
        design = Design.of_set_sizes(np.tile(self.design.set_sizes, len(mixtures)))
        values, offsets = mixtures.reshape(-1, 2), self._offsets(len(mixtures))
        states = new_states(seed + np.arange(len(values)))
        return g_of(self.fit_copies(respond(get_model("mixture"), values, design, offsets, states)))


def g_of(fits: Floats) -> Floats:
    """G = 2·(log L with two capacities − log L with one), of (..., 2, columns)."""
    return np.asarray(2 * (fits[..., TWO, LOG_LIKELIHOOD] - fits[..., ONE, LOG_LIKELIHOOD]))
