"""How well a model's recall follows the subjects', and the baselines it is measured against."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from wmtui.engine.contexts.filter import Filter, Observer
from wmtui.engine.contexts.streams import Stream
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.numerics.statistics import (
    mean,
    quotient,
    standard_deviation,
    t_interval,
    t_quantile,
)
from wmtui.engine.work import chunks

_RESAMPLES = 5_000
_FEWEST_RESAMPLES = 1_000


def cosines(pull: Floats, stream: Stream) -> Floats:
    """Between a model's and the subject's deviations from each point. NaN if either is zero."""
    deviation = stream.responses - stream.points
    (x, y), (pull_x, pull_y) = deviation.T, (pull[..., 0], pull[..., 1])
    cosine = quotient(pull_x * x + pull_y * y, np.hypot(pull_x, pull_y) * np.hypot(x, y))
    return np.asarray(np.clip(cosine, -1, 1))


def tally(values: Floats) -> Floats:
    """The sum and the number of the defined values along the last axis, which they replace."""
    return np.stack([np.nansum(values, axis=-1), (~np.isnan(values)).sum(axis=-1)], axis=-1)


def pooled(tallies: Floats, axis: int | tuple[int, ...] = ()) -> Floats:
    """The mean of all the values tallied along some axes."""
    totals = tallies.sum(axis=axis)
    return np.asarray(quotient(totals[..., 0], totals[..., 1]))


def mean_radius(streams: Sequence[Stream]) -> float:
    return float(np.hypot(*np.concatenate([stream.points for stream in streams]).T).mean())


def baseline_pulls(stream: Stream, observer: Observer, radius: float) -> dict[str, Floats]:
    """Each baseline's (sigmas, trials, 2) deviations. The last two give a direction only."""
    pulls = {}
    if stream.blocks is not None:
        pulls["known"] = Filter(observer, stream.points, 0, known=stream.blocks).finish().trace.pull
    shape = (len(observer.sigmas), *stream.points.shape)
    outwards = np.sign(radius - np.hypot(*stream.points.T))[:, None]
    pulls["center"] = np.broadcast_to(-stream.points, shape)
    pulls["mean-radius"] = np.broadcast_to(outwards * stream.points, shape)
    return pulls


def block_centres(stream: Stream) -> Floats:
    assert stream.blocks is not None
    sums = [np.bincount(stream.blocks, axis) for axis in stream.points.T]
    return np.column_stack(sums) / np.bincount(stream.blocks)[:, None]


def scores(tallies: Floats, seed: int) -> pd.DataFrame:
    """A row for each model of (models, runs, subjects, 2) tallies of cosines.

    The interval across runs is Student's, for the Monte Carlo error of the mean. Across subjects
    there is Student's too, and the authors' percentile bootstrap, which is too narrow for few.
    """
    by_run = pooled(tallies, axis=2)
    across_runs = t_interval(by_run)
    low, high = _bootstrap(tallies.mean(axis=1), seed)
    half_width = _half_width(tallies.mean(axis=1))
    return pd.DataFrame(
        {
            "cosine": mean(by_run),
            "sd_between_runs": standard_deviation(by_run),
            "runs_low": across_runs.low,
            "runs_high": across_runs.high,
            "subjects_low": low,
            "subjects_high": high,
            "t_low": mean(by_run) - half_width,
            "t_high": mean(by_run) + half_width,
            "n": tallies[..., 1].sum(axis=2).min(axis=1).astype(np.int64),
        }
    )


def _half_width(tallies: Floats) -> Floats:
    """Of each model's 95% t interval, for a mean of trials that come in (models, subjects, 2)."""
    sums, counts = tallies[..., 0], tallies[..., 1]
    residuals, subjects = sums - pooled(tallies, axis=1)[:, None] * counts, (counts > 0).sum(axis=1)
    spread = np.sqrt(quotient(subjects * (residuals**2).sum(axis=1), subjects - 1))
    return np.asarray(t_quantile(subjects - 1) * quotient(spread, counts.sum(axis=1)))


def _bootstrap(tallies: Floats, seed: int) -> Floats:
    """95% limits for each model of (models, subjects, 2) tallies. They need two subjects."""
    tallies = tallies[:, tallies[..., 1].any(axis=0)]
    models, subjects, _ = tallies.shape
    if subjects < 2:
        return np.full((2, models), np.nan)
    rng = generator(seed, "bootstrap")
    means = []
    for part in chunks(max(min(_RESAMPLES, 500_000 // subjects), _FEWEST_RESAMPLES), 250):
        drawn = rng.integers(subjects, size=(len(part), subjects))
        drawn += subjects * np.arange(len(part))[:, None]
        repeats = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        means.append(pooled(repeats.astype(np.float64) @ tallies))
    return np.quantile(np.concatenate(means, axis=1), [0.025, 0.975], axis=1)


def paired_differences(differences: Mapping[str, Floats]) -> pd.DataFrame:
    """For each baseline, the mean over subjects of the model's advantage, with its t interval."""
    rows = []
    for baseline, values in differences.items():
        defined = values[~np.isnan(values)]
        rows.append((baseline, *t_interval(defined), int((defined > 0).sum()), len(defined)))
    return pd.DataFrame(rows, columns=["baseline", "difference", "low", "high", "ahead", "n"])
