"""Independent random streams, named so that no result depends on scheduling."""

import hashlib

import numpy as np

from wmtui.engine.numerics.arrays import Floats


def stream_seed(seed: int, *path: int | str) -> int:
    """A 63-bit seed for one stream, as in `stream_seed(seed, "calibration", study, replicate)`."""
    name = "\0".join(map(str, (seed, *path)))
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) >> 1


def generator(seed: int, *path: int | str) -> np.random.Generator:
    return np.random.default_rng(stream_seed(seed, *path))


def uniform_rows(rows: range, width: int, seed: int, *path: int | str) -> Floats:
    """Some rows of one endless table of draws from [0, 1), each the same however it is asked for.

    This gives many small replicates numbers of their own, faster than a generator for each would.
    """
    stream = np.random.PCG64(stream_seed(seed, *path)).advance(rows.start * width)
    return np.random.Generator(stream).random((len(rows), width))


def replicate_seeds(rows: range, each: int, seed: int, *path: int | str) -> list[int]:
    """So many seeds for each of these replicates, end to end."""
    return list((uniform_rows(rows, each, seed, *path) * 2**53).astype(np.int64).ravel().tolist())
