"""The model's answers to the prediction probes, beside the subjects'."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from wmtui.engine.contexts.filter import Filter
from wmtui.engine.contexts.future import draw_points, mixture_density
from wmtui.engine.contexts.runs import Paused, Run
from wmtui.engine.contexts.streams import Stream
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.random import new_state
from wmtui.engine.numerics.statistics import pearson
from wmtui.engine.work import chunks

DENSITY_EXTENT = 1.1
_DENSITY_SIDE = 80
_DRAWS_AT_ONCE = 20_000
_DENSITY_DRAWS = 2_000


def predicted_distances(run: Run, running: Filter, draws: int) -> Paused[Floats]:
    """Take the filter through the probes: the mean distance of its draws from each last point."""
    probes, seed = run.stream.probes, run.stream.seed(run.seed, "prediction", run.number)
    random, rng = new_state(seed), np.random.default_rng(seed)
    distances = np.empty(len(probes))
    for part in chunks(len(probes), _DRAWS_AT_ONCE // draws):
        tables = []
        for last, horizon in zip(probes.last[part], probes.horizon[part], strict=True):
            yield from running.run(int(last) + 1)
            tables.append(running.future_clusters(int(horizon), draws, random))
        drawn = draw_points(np.concatenate(tables, axis=1), rng).reshape(len(part), draws, 2)
        offsets = drawn - run.stream.points[probes.last[part], None]
        distances[part] = np.sqrt(offsets[..., 0] ** 2 + offsets[..., 1] ** 2).mean(axis=1)
    return distances


def predictive_density(run: Run, probe: int) -> Iterator[Floats | None]:
    """Pauses, and then where the run expects the probed point: a grid over ±`DENSITY_EXTENT`."""
    probes, running = run.stream.probes, run.start()
    yield from running.run(int(probes.last[probe]) + 1)
    random = new_state(run.stream.seed(run.seed, "density", probe))
    table = running.future_clusters(int(probes.horizon[probe]), _DENSITY_DRAWS, random)
    yield mixture_density(table, DENSITY_EXTENT, _DENSITY_SIDE)


def example_probes(stream: Stream, numbers: Sequence[int]) -> list[int]:
    """The places of the probes numbered, or else of the middle one at each of a few horizons."""
    if max(numbers, default=0) > len(stream.probes):
        raise InputError(
            f"Subject {stream.subject.subject} has {len(stream.probes)} probes.",
            f"{{show_probes}} must be at most {len(stream.probes)}.",
        )
    horizons = stream.probes.horizon
    groups = [np.flatnonzero(horizons == horizon) for horizon in np.unique(horizons)[:4]]
    return [number - 1 for number in numbers] or [int(each[len(each) // 2]) for each in groups]


def probe_table(streams: Sequence[Stream], predicted: Sequence[Floats]) -> pd.DataFrame:
    """A row for each probe, with the subject's and the model's distance from the last point."""
    sizes = [len(stream.probes) for stream in streams]
    offsets = [stream.probes.responses - stream.points[stream.probes.last] for stream in streams]
    subjects = pd.DataFrame([stream.subject for stream in streams], dtype="category")
    return (
        subjects.loc[subjects.index.repeat(sizes)]
        .reset_index(drop=True)
        .assign(
            probe=np.concatenate([np.arange(size) + 1 for size in sizes]),
            trial=np.concatenate([stream.trials[stream.probes.last] for stream in streams]),
            horizon=np.concatenate([stream.probes.horizon for stream in streams]),
            observed=np.hypot(*np.concatenate(offsets).T),
            predicted=np.concatenate(predicted),
        )
    )


def by_horizon(probes: pd.DataFrame) -> pd.DataFrame:
    """Mean distances over the answered probes."""
    answered = probes.dropna(subset="observed").groupby("horizon")
    table = answered[["observed", "predicted"]].mean()
    return table.assign(n=answered.size()).reset_index()


def single_trial_correlation(probes: pd.DataFrame) -> pd.DataFrame:
    """Of the distances, centred within each horizon and pooled."""
    answered = probes.dropna(subset="observed")
    distances = answered[["observed", "predicted"]]
    centred = distances - distances.groupby(answered["horizon"]).transform("mean")
    # Centring uses up a probe a horizon, and two more always lie on a line.
    enough = len(answered) - answered["horizon"].nunique() >= 2
    r = pearson(centred["observed"], centred["predicted"]).r if enough else np.nan
    return pd.DataFrame({"r": [r], "n": [len(answered)]})
