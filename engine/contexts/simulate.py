"""Simulated location experiments, with an observer who recalls and predicts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.trials import LocationTrials, as_labels

Layout = Literal["clear", "overlapping", "none"]

MEMORY_SD = 0.1
MOTOR_SD = 0.02
BLOCK_LENGTHS = (6, 9, 12, 15)
HORIZONS = (1, 5, 10)
PROBE_EVERY = 3


@dataclass(frozen=True)
class _Ring:
    """Contexts sit around a ring. All lengths are in arena radii."""

    contexts: int
    radius: float
    spread: float


_RINGS = {
    "clear": _Ring(contexts=5, radius=0.62, spread=0.07),
    "overlapping": _Ring(contexts=5, radius=0.33, spread=0.17),
    # One context that fills the arena evenly, whose SD on each axis is half the radius.
    "none": _Ring(contexts=1, radius=0.0, spread=0.5),
}


def simulate_locations(
    layout: Layout, study: str, subjects: int = 8, trials: int = 200, seed: int = 1
) -> LocationTrials:
    """Runs of dots from contexts that recur. `block` names the context, so labels recur too."""
    ring = _RINGS[layout]
    studied, probed = [], []
    for subject in range(1, subjects + 1):
        rng = generator(seed, "locations", layout, subject)
        blocks = _block_sequence(ring.contexts, trials, rng)
        points = _dots(ring, blocks, rng)
        means = _running_means(points, blocks)
        recalled = _recalled(points, means, ring.spread, rng)
        last, horizon, predicted = _predicted(points, means, ring.spread, rng)
        who = np.full(trials, subject)
        studied.append(np.column_stack([who, np.arange(trials) + 1, points, recalled, blocks + 1]))
        probed.append(np.column_stack([who[last], last + 1, horizon, predicted]))
    frame = _frame(study, studied, ["x", "y", "x_response", "y_response", "block"])
    probes = _frame(study, probed, ["horizon", "x_response", "y_response"])
    return LocationTrials(
        frame.assign(block=as_labels(frame["block"].astype(np.int64))),
        probes.astype({"horizon": np.int64}),
    )


def _frame(study: str, rows: list[Floats], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(np.concatenate(rows), columns=["subject", "trial", *columns])
    frame = frame.astype({"subject": np.int64, "trial": np.int64})
    frame["subject"] = as_labels(frame["subject"])
    frame.insert(0, "study", pd.Series(as_labels([study] * len(frame))))
    return frame


def _block_sequence(contexts: int, trials: int, rng: np.random.Generator) -> Ints:
    """Each run of trials moves to another context, where there is another."""
    runs = trials // min(BLOCK_LENGTHS) + 1
    visited = np.cumsum(rng.integers(1, max(contexts, 2), runs)) % contexts
    sequence = np.repeat(visited, rng.choice(BLOCK_LENGTHS, runs))[:trials]
    return pd.factorize(sequence)[0].astype(np.int64)


def _dots(ring: _Ring, blocks: Ints, rng: np.random.Generator) -> Floats:
    if ring.contexts == 1:
        return _uniform_in_arena(len(blocks), rng)
    turns = rng.permutation(ring.contexts) / ring.contexts + rng.random()
    centres = _polar(ring.radius * rng.uniform(0.8, 1.2, ring.contexts), turns)
    return _kept_inside(centres[blocks] + rng.normal(0, ring.spread, (len(blocks), 2)))


def _running_means(points: Floats, blocks: Ints) -> Floats:
    """The mean of each dot's context so far, that dot included."""
    means = np.empty_like(points)
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        means[rows] = np.cumsum(points[rows], axis=0) / np.arange(1, len(rows) + 1)[:, None]
    return means


def _recalled(points: Floats, means: Floats, spread: float, rng: np.random.Generator) -> Floats:
    """A noisy memory, drawn towards the context's mean by their inverse variances."""
    memory = points + rng.normal(0, MEMORY_SD, points.shape)
    pull = MEMORY_SD**2 / (MEMORY_SD**2 + spread**2)
    return _kept_inside(memory + pull * (means - memory) + rng.normal(0, MOTOR_SD, points.shape))


def _predicted(
    points: Floats, means: Floats, spread: float, rng: np.random.Generator
) -> tuple[Ints, Ints, Floats]:
    """The observer expects the context to last a typical block, and then an earlier one."""
    last = np.arange(PROBE_EVERY - 1, len(points), PROBE_EVERY)
    horizon = np.resize(HORIZONS, len(last))
    lasts = rng.random(len(last)) < (1 - 1 / np.mean(BLOCK_LENGTHS)) ** horizon
    source = np.where(lasts, last, rng.integers(0, last + 1))
    return last, horizon, _kept_inside(means[source] + rng.normal(0, spread, (len(last), 2)))


def _uniform_in_arena(count: int, rng: np.random.Generator) -> Floats:
    return _polar(np.sqrt(rng.random(count)), rng.random(count))


def _polar(radius: Floats, turns: Floats) -> Floats:
    angle = 2 * np.pi * turns
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _kept_inside(points: Floats) -> Floats:
    radius: Floats = np.hypot(points[:, :1], points[:, 1:])
    return points / np.maximum(radius, 1)
