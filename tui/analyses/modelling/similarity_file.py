"""A measured similarity function for `tcc`, from a table of `distance` and `similarity`."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from wmtui.datasets.files.read import read
from wmtui.engine.errors import InputError
from wmtui.engine.models.similarity import LARGEST_RANGE
from wmtui.engine.work import finish


def read_similarity(
    path: Path, periods: Collection[int]
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Distances in degrees of the full circle, and the mean similarity at each."""
    table = finish(read([str(path)]))
    distance, similarity = (
        table.numbers(table.find(name, "--similarity"))[0] for name in ("distance", "similarity")
    )
    if len(unusable := np.flatnonzero(np.isnan(distance + similarity))):
        raise InputError(f"{table.place(unusable[0])}: distance and similarity must be numbers.")
    means = pd.Series(similarity).groupby(np.abs(distance)).mean()
    distances, measured = means.index.to_numpy(np.float64), means.to_numpy(np.float64)
    opposite = {180, *(period // 2 for period in periods if len(periods) == 1)}
    if len(distances) < 3 or distances[0] != 0 or distances[-1] not in opposite:
        raise InputError(
            f"{path}: give three or more distances in degrees, from 0 up to the opposite value, "
            f"which is {min(opposite)}."
        )
    fall = measured[0] - measured[-1]
    if measured[0] < measured.max() or np.ptp(measured) >= LARGEST_RANGE * fall:
        raise InputError(f"{path}: similarity must be highest at distance 0, and fall from there.")
    return tuple((distances * 180 / distances[-1]).tolist()), tuple(measured.tolist())
