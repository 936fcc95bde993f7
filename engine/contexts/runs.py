"""Many runs of the filter, in chunks that keep progress moving and let a job be cancelled."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from wmtui.engine.contexts.filter import Filter, Observer
from wmtui.engine.contexts.model import cluster_prior, fixed_moves
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.engine.contexts.streams import Stream
from wmtui.engine.work import Runner, chunks

R = TypeVar("R")
Paused = Generator[None, None, R]
"""Work that pauses every few tens of milliseconds, and returns its result."""

_CHUNK_COST = 40e6
_LONG_COST = 120e6


@dataclass(frozen=True, eq=False)
class Run:
    """One pass of one observer over one subject's stream."""

    stream: Stream
    observer: Observer
    seed: int
    number: int

    def start(self, history: bool = False) -> Filter:
        """Runs of the same number share a seed, so that every analysis and view agrees on them."""
        seed = self.stream.seed(self.seed, "filter", self.number)
        return Filter(self.observer, self.stream.points, seed, history=history)

    @property
    def cost(self) -> float:
        return self.observer.cost(len(self.stream)) + 50_000 * len(self.stream.probes)


@dataclass(frozen=True, eq=False)
class Runs:
    """The first `count` runs of one observer over one stream, and their likelihoods."""

    first: Run
    count: int

    def __iter__(self) -> Iterator[Run]:
        return (replace(self.first, number=number) for number in range(self.count))

    @property
    def cost(self) -> float:
        fits = 2 + 2 * len(self.first.observer.sigmas)
        return self.count * self.first.cost + 3_000 * fits * len(self.first.stream)


T = TypeVar("T", Run, Runs)


def observer_for(settings: ContextSettings, study: str) -> Observer:
    moves = fixed_moves(settings.alpha, settings.rho, settings.sticky_rule)
    prior = cluster_prior(settings, study)
    return Observer(moves, prior, settings.particles, settings.filter, (settings.sigma,))


def perform(
    function: Callable[[T], Paused[R]],
    runs: Sequence[T],
    runner: Runner,
    resume: str | None = None,
) -> Iterator[list[R]]:
    """The results in order, a few at a time, and none at all while a long run goes on."""
    batches, longest = _batched(runs)
    in_process = runner.executor is None or isinstance(runner.executor, ThreadPoolExecutor)
    if longest < _LONG_COST or not in_process:
        yield from runner.map(partial(_whole, function), batches, resume)
        return
    store = runner.store if resume else None
    for wave in chunks(len(batches), runner.workers):
        keys = [f"{resume}-{index}" for index in wave]
        results = [store.get(key) if store else None for key in keys]
        working = [_each(function, batches[index]) for index in wave]
        while waiting := [place for place, result in enumerate(results) if result is None]:
            steps = runner.map(proceed, [working[place] for place in waiting])
            for place, result in zip(waiting, steps, strict=True):
                results[place] = result
                if store and result is not None:
                    store.put(keys[place], result)
            yield []
        yield [result for batch in results for result in batch or ()]


def _batched(runs: Sequence[T]) -> tuple[list[list[T]], float]:
    batches: list[list[T]] = []
    filled, longest = _CHUNK_COST, 0.0
    for run in runs:
        cost = run.cost
        if filled + cost > _CHUNK_COST:
            batches.append([])
            filled = 0.0
        batches[-1].append(run)
        filled, longest = filled + cost, max(longest, cost)
    return batches, longest


def _each(function: Callable[[T], Paused[R]], batch: list[T]) -> Paused[list[R]]:
    results = []
    for run in batch:
        results.append((yield from function(run)))
    return results


def proceed(work: Paused[R]) -> R | None:
    """Go on to the next pause. Returns the result if the work has ended."""
    try:
        next(work)
    except StopIteration as finished:
        result: R = finished.value
        return result
    return None


def _whole(function: Callable[[T], Paused[R]], batch: list[T]) -> list[R]:
    work = _each(function, batch)
    while (results := proceed(work)) is None:
        pass
    return results
