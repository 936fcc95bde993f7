"""Many simulated or resampled experiments, each fitted as a real one is."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol, Self

import numpy as np

from wmtui.engine.capacity.cells import CellCounts
from wmtui.engine.capacity.estimates import capacities_of
from wmtui.engine.fitting.mixture.fit import fit_cells
from wmtui.engine.fitting.rules import is_guessing
from wmtui.engine.models.mixture import MODEL as MIXTURE
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import stream_seed
from wmtui.engine.work import Runner

# Testing costs the same for one replicate as for a hundred, so chunks are gathered first.
_CHUNKS_PER_BATCH = 4


class Source(Protocol):
    """Makes the trials of any replicate, for any of its subjects, in any order."""

    @property
    def design(self) -> CellCounts: ...

    def block(self, rows: slice) -> Self: ...

    def errors(self, replicates: range) -> Floats:
        """Replicate after replicate, each in the order of the design's cells."""


class Replicates(NamedTuple):
    """Estimates of shape (replicates, subjects)."""

    replicates: range
    k_pm: Floats
    k_sd: Floats


def subject_seeds(names: Iterable[str], seed: int, purpose: str) -> Ints:
    """Replicate `i` adds `i` to these, so a study's draws ignore which others stand beside it."""
    return np.array([stream_seed(seed, purpose, name) >> 1 for name in names], np.int64)


def replicate(
    source: Source, total: int, runner: Runner, resume: str, together: int = 1
) -> Iterator[tuple[float, Replicates | None]]:
    """After each chunk, the share that is done and the batch that it completed, if any.

    A batch holds a multiple of `together` replicates.
    """
    work = source.design.work
    fitting = min(total, _CHUNKS_PER_BATCH / work.sum(), 1 / work.max())
    size = together * max(1, int(fitting / together))
    blocks = [source.block(rows) for rows in source.design.blocks(cost=size)]

    def batches() -> Iterator[range]:
        # Lazily, since there may be millions.
        return (range(start, min(start + size, total)) for start in range(0, total, size))

    tasks = ((block, replicates) for replicates in batches() for block in blocks)
    results = runner.map(_estimate, tasks, resume)
    for replicates in batches():
        parts = [next(results)]
        while len(parts) < len(blocks):
            yield (replicates.start + len(replicates) * len(parts) / len(blocks)) / total, None
            parts.append(next(results))
        yield replicates.stop / total, Replicates(replicates, *np.concatenate(parts, axis=-1))


def _estimate(task: tuple[Source, range]) -> Floats:
    source, replicates = task
    design = source.design
    sizes = np.tile(design.trials[design.present], len(replicates))
    fits = fit_cells(source.errors(replicates), np.concatenate([[0], np.cumsum(sizes)]))
    kappa, p_target, gain, _ = (values.reshape(len(replicates), -1) for values in fits)
    found = capacities_of(design, kappa, p_target, is_guessing(MIXTURE, gain))
    return np.array([found.k_pm, found.k_sd])
