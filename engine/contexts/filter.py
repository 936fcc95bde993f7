"""The particle filter over one stream of points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wmtui.engine.contexts import state
from wmtui.engine.contexts.clusters import write_predictives
from wmtui.engine.contexts.future import draw_future_clusters
from wmtui.engine.contexts.model import ClusterPrior, MovePrior
from wmtui.engine.contexts.step import advance
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.random import State, new_state

_FIRST_SLOTS = 32
_LONGEST_HISTORY = 50_000_000  # of 8 bytes each
# Densities in a slice of work, which then takes 10 to 20 ms.
_SLICE = 4_000_000


@dataclass(frozen=True, eq=False)
class Observer:
    """The model, and the filter that approximates it."""

    moves: MovePrior
    clusters: ClusterPrior
    particles: int = 100
    method: str = "chen-liu"
    sigmas: Sequence[float] = (0.1,)

    def cost(self, trials: int) -> float:
        """Roughly how many nanoseconds a run takes, by which work is cut into chunks."""
        alpha = 10.0 if len(self.moves.alphas) > 1 else float(self.moves.alphas[0])
        clusters = alpha * math.log1p(trials / alpha) + math.sqrt(trials)
        weighing = self.particles * (25 + clusters) * (3 if self.clusters.learns_scale else 1)
        return 100_000 + trials * (500 + weighing * (2 if self.method == "fearnhead" else 1))


def check_history(trials: int, particles: int) -> None:
    if trials * particles > _LONGEST_HISTORY:
        raise InputError(
            f"The clusterings of {particles:,} particles over {trials:,} trials are too many to "
            f"keep. Use at most {_LONGEST_HISTORY // trials:,} particles."
        )


class Filter:
    """Takes in points in order. Its results do not depend on where it pauses."""

    def __init__(
        self,
        observer: Observer,
        points: Floats,
        seed: int,
        *,
        history: bool = False,
        known: Ints | None = None,
    ) -> None:
        """`known` gives each point's cluster, numbered from 0 as they first appear."""
        self.observer = observer
        self.trial = 0
        count = observer.particles if known is None else 1
        if history:
            check_history(len(points), count)
        alphas, scales = len(observer.moves.alphas), len(observer.clusters.lambda0)
        self.trace = state.new_trace(len(points), count, len(observer.sigmas), history)
        self._stimuli = state.Stimuli(
            np.array(points, np.float64, order="C"),
            np.array([] if known is None else known, np.int64),
            np.array(observer.sigmas, np.float64),
        )
        self._particles = state.new_particles(count, _FIRST_SLOTS, alphas, scales)
        self._moves = state.new_moves(count, _FIRST_SLOTS, scales)
        self._pool = state.new_pool(4 * count + 64, scales)
        write_predictives(self._pool.cluster, 0, 1, observer.clusters, self._pool.table)
        alive = 1 if observer.method == "fearnhead" else count
        self._moves.weight[:alive] = 1 / alive
        self._counts = np.array([(alive, 0, 1, 16)], state.COUNTS)
        self._log_grids = np.log(observer.moves.alphas), np.log(observer.clusters.spreads)
        self._random = new_state(seed)

    @property
    def weights(self) -> Floats:
        return self._moves.weight[: self._counts["alive"][0]]

    @property
    def log_evidence(self) -> float:
        return float(self.trace.steps["log_evidence"][: self.trial].sum())

    def run(self, stop: int | None = None) -> Iterator[None]:
        """Go on until `stop` points are in, by default all, pausing between slices of work."""
        stop = len(self._stimuli.points) if stop is None else stop
        count, scales = self._particles.scale_belief.shape
        while self.trial < stop:
            cost = count * (self._particles.cluster.shape[1] + 4 * scales) * (1 + scales // 8)
            self._advance(min(stop, self.trial + max(_SLICE // cost, 1)))
            yield

    def finish(self, stop: int | None = None) -> "Filter":
        for _ in self.run(stop):
            pass
        return self

    def future_clusters(self, horizon: int, draws: int, random: State) -> Floats:
        """A table with the predictive of each of `draws` clusters, `horizon` trials from now."""
        table = np.empty((state.T_FIELDS, draws))
        scratch = np.empty(1, state.PARTICLE), np.empty(self._particles.cluster.shape[1] + horizon)
        draw_future_clusters(
            self._particles,
            self.weights,
            self._pool.table,
            self.observer.moves,
            horizon,
            scratch,
            random,
            table,
        )
        return table

    def _advance(self, stop: int) -> None:
        self.trial = advance(
            self._particles,
            self._pool,
            self._moves,
            self._counts,
            self.observer.moves,
            self.observer.clusters,
            self._log_grids,
            self.observer.method == "fearnhead",
            self._stimuli,
            self.trace,
            self._random,
            self.trial,
            stop,
        )
        if self.trial == stop:
            return
        if self._counts["widest"][0] == self._particles.cluster.shape[1]:
            self._particles, self._moves = state.widened(self._particles, self._moves)
        else:
            self._pool = state.enlarged(self._pool)
