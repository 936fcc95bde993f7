"""Long work as an iterator of progress, and its chunks on an executor."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
T = TypeVar("T")


@dataclass(frozen=True)
class Progress(Generic[R_co]):
    """One step of long work, yielded every few tens of milliseconds.

    `result` builds the result so far, or is None while there is nothing to show. It is called
    only when somebody looks, and before the work advances; what it returns must not share
    arrays that the work goes on writing. The last step's is the finished result.
    """

    fraction: float
    stage: str
    result: Callable[[], R_co] | None = None


Work = Iterator[Progress[R]]


def finish(work: Work[R]) -> R:
    """Run the work to its end."""
    (last,) = deque(work, maxlen=1)
    assert last.result is not None, "the last step carries the result"
    return last.result()


def nested(
    work: Work[T], start: float, end: float, meanwhile: Callable[[], Any] | None = None
) -> Generator[Progress[Any], None, T]:
    """`result = yield from nested(work, 0, 0.2)` runs other work as a stage of this one.

    `meanwhile` is offered at every step, since nobody may be looking at any single one.
    """
    for step in work:
        yield Progress(start + (end - start) * step.fraction, step.stage, meanwhile)
    return finish(iter([step]))


def chunks(total: int, size: int) -> list[range]:
    size = max(size, 1)
    return [range(start, min(start + size, total)) for start in range(0, total, size)]


class ChunkStore(Protocol):
    """The finished chunks of one run."""

    def get(self, key: str) -> Any | None: ...
    def put(self, key: str, value: Any) -> None: ...


@dataclass(frozen=True)
class Runner:
    """Where chunks run. The default runs them in the calling thread and keeps nothing."""

    executor: Executor | None = None
    workers: int = 1
    store: ChunkStore | None = None

    def map(
        self, function: Callable[[T], R], tasks: Iterable[T], resume: str | None = None
    ) -> Iterator[R]:
        """Results in the tasks' order. All must pickle, since a worker may be another machine.

        With `resume`, a label unique within the analysis, an interrupted run continues from its
        finished chunks. The tasks must then depend on the data and settings alone.
        """
        store = self.store if resume else None
        # Few chunks are in flight, so that memory stays flat and cancelling is quick.
        in_flight = 2 * self.workers if self.executor else 0
        pending: deque[tuple[str | None, Future[R]]] = deque()

        def collect() -> R:
            key, future = pending.popleft()
            result = future.result()
            if store and key:
                store.put(key, result)
            return result

        try:
            for index, task in enumerate(tasks):
                key = f"{resume}-{index}"
                if store and (stored := store.get(key)) is not None:
                    pending.append((None, _done(stored)))
                elif self.executor:
                    pending.append((key, self.executor.submit(function, task)))
                else:
                    pending.append((key, _done(function(task))))
                if len(pending) > in_flight:
                    yield collect()
            while pending:
                yield collect()
        finally:
            for _, future in pending:
                future.cancel()


def _done(result: R) -> Future[R]:
    future: Future[R] = Future()
    future.set_result(result)
    return future
