"""Experiments with known biases, in degrees and by plain NumPy, as a tidy file has them."""

import numpy as np
import pandas as pd

import wmtui


def signed(degrees, period=180):
    return (degrees + period / 2) % period - period / 2


def dog(distances, w):
    return w * np.sqrt(2 * np.e) * distances * np.exp(-((w * distances) ** 2))


def experiment(
    seed=0,
    *,
    subjects=10,
    trials=300,
    period=180,
    previous=0.0,
    non_target=0.0,
    cardinal=0.0,
    oblique=0.0,
    items=1,
    separation=0.0,
    swaps=0.0,
    guesses=0.0,
    missing=0.0,
    sd=8.0,
    variability=0.0,
    targets=None,
):
    """`previous` is an amplitude, or one for each of the cues a and b, which come at random."""
    rng, shape, w = np.random.default_rng(seed), (subjects, trials), 0.04 * 180 / period
    target = rng.uniform(0, period, shape) if targets is None else rng.choice(targets, shape)
    offsets = rng.uniform(separation, period - separation, (*shape, max(items - 1, 1)))
    others, is_b = (target[..., None] + offsets) % period, rng.random(shape) < 0.5
    is_swap = rng.random(shape) < swaps
    reported = np.where(is_swap, others[..., 0], target)
    offsets = signed(offsets, period)
    nearest = np.take_along_axis(offsets, np.abs(offsets).argmin(-1)[..., None], -1)[..., 0]
    pull = np.resize(previous, 2)[is_b.astype(int)]
    pull = pull * dog(signed(np.roll(target, 1, axis=1) - target, period), w)
    pull += non_target * dog(nearest, w)
    noise = rng.normal(0, sd - oblique * np.cos(4 * np.radians(reported)))
    noise *= rng.lognormal(0, variability, shape)
    response = reported + ~is_swap * pull + cardinal * np.sin(4 * np.radians(reported)) + noise
    response = np.where(rng.random(shape) < guesses, rng.uniform(0, period, shape), response)
    columns = {
        "subject": np.indices(shape)[0] + 1,
        "set_size": np.full(shape, items),
        "cue": np.where(is_b, "b", "a"),
        "target": target,
        "response": np.where(rng.random(shape) < missing, np.nan, response % period),
        "mask": rng.uniform(0, period, shape),
        **{f"non_target_{n}": others[..., n - 1] for n in range(1, items)},
    }
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def loaded(frame, period=180, **options):
    return wmtui.load(frame, unit="degrees", period=period, **options)
