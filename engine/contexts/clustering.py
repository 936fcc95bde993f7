"""The clusterings that the particles hold, and how they compare with the true blocks."""

from collections.abc import Iterator

import numpy as np

from wmtui.engine.contexts.filter import Filter
from wmtui.engine.contexts.state import Indices
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.kernel import kernel
from wmtui.engine.work import chunks

_LABELS_AT_ONCE = 25_000


@kernel(_nrt=False)
def _trace_back(parent: Indices, slot: Indices, rows: Ints, out: Ints) -> None:
    for trial in range(out.shape[1] - 1, -1, -1):
        for index in range(len(rows)):
            out[index, trial] = slot[trial, rows[index]]
            rows[index] = parent[trial, rows[index]]


def _clusterings(run: Filter, particles: range, trials: int) -> Ints:
    labels = np.empty((len(particles), trials), np.int64)
    _trace_back(run.trace.parent, run.trace.slot, np.array(particles, np.int64), labels)
    return labels


def most_probable(run: Filter, trials: int) -> Ints:
    """Each point's cluster, in the most probable particle as it was after `trials` points."""
    best = run.trace.steps["best"][trials - 1]
    labels: Ints = _clusterings(run, range(best, best + 1), trials)[0]
    return labels


def weighted_clusterings(run: Filter) -> Iterator[tuple[Floats, Ints]]:
    """The particles' weights and their (particles, trials) clusters, a few particles at a time."""
    for particles in chunks(len(run.weights), _LABELS_AT_ONCE // run.trial):
        yield run.weights[particles], _clusterings(run, particles, run.trial)


def similarity(weights: Floats, labels: Ints, bins: int) -> Floats:
    """The weight of the particles that put two trials together, averaged within bins of trials."""
    bin_of = np.arange(labels.shape[1]) * bins // labels.shape[1]
    sizes = labels.max(axis=1) + 1
    cluster = labels + (np.cumsum(sizes) - sizes)[:, None]
    counts = np.bincount((cluster * bins + bin_of).ravel(), minlength=sizes.sum() * bins)
    shares = counts.reshape(-1, bins) / np.bincount(bin_of)
    shares *= np.sqrt(np.repeat(weights, sizes))[:, None]
    return shares.T @ shares


def adjusted_rand(labels: Ints, blocks: Ints) -> Floats:
    """Hubert and Arabie's index, of each row against the blocks. Equal partitions score 1."""
    both = _pairs_together(labels * (blocks.max() + 1) + blocks)
    inferred, true = _pairs_together(labels), _pairs_together(blocks[None])
    expected = inferred * true / max(len(blocks) * (len(blocks) - 1) / 2, 1)
    room = (inferred + true) / 2 - expected
    equal = (both == inferred) & (both == true)
    return np.where(equal, 1.0, (both - expected) / np.where(equal, 1.0, room))


def _pairs_together(labels: Ints) -> Floats:
    ordered, place = np.sort(labels, axis=1), np.arange(1, labels.shape[1])
    starts = np.maximum.accumulate(place * (ordered[:, 1:] != ordered[:, :-1]), axis=1)
    return np.asarray((place - starts).sum(axis=1), np.float64)


def match_identities(before: Ints, labels: Ints) -> Ints:
    """An identity for each cluster of `labels`, so that most points keep the one they had `before`.

    The greatest overlaps are matched first. The other clusters take the least identities left.
    """
    shared, count = min(len(before), len(labels)), labels.max() + 1
    pairs, overlap = np.unique(before[:shared] * count + labels[:shared], return_counts=True)
    identities, taken = np.full(count, -1), set()
    for pair in pairs[np.argsort(-overlap, kind="stable")].tolist():
        identity, cluster = divmod(pair, count)
        if identities[cluster] < 0 and identity not in taken:
            identities[cluster] = identity
            taken.add(identity)
    unmatched = identities < 0
    identities[unmatched] = np.setdiff1d(np.arange(count), identities)[: unmatched.sum()]
    return identities
