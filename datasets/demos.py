"""Seeded simulated data sets. They are the first screen, so nothing here is compiled."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wmtui.datasets.assemble import circular_trials, labelled
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.index import DEMOS
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.inference.biases.shapes import gaussian_derivative
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.trials import ChangeTrials, CircularTrials, Trials
from wmtui.engine.trials.design import Design, Needs

_TRIALS_PER_CELL = 150
_AGEING_TRIALS = 100
_BIAS_TRIALS = 600
_CHANGE_TRIALS = 50
# Each subject's parameters are drawn evenly from these ranges.
_MODELS = {
    "demo-slots": ("slots-plateau", {"capacity": (2.0, 4.5), "sd": (10.0, 15.0)}),
    "demo-variable-precision": (
        "variable-precision",
        {"j1": (20.0, 40.0), "alpha": (1.1, 1.5), "tau": (4.0, 9.0)},
    ),
}
# About one true slots study in twenty fails the calibrated test. The demo is a typical one.
_SEEDS = {"demo-slots": 2, "demo-variable-precision": 1}
_LAYOUTS: dict[str, Literal["clear", "overlapping", "none"]] = {
    "demo-clear-clusters": "clear",
    "demo-overlapping-clusters": "overlapping",
    "demo-no-clusters": "none",
}


def demo(name: str) -> Dataset:
    subjects = DEMOS[name].subjects
    trials: Trials
    if name in _LAYOUTS:
        trials = simulate_locations(_LAYOUTS[name], name, subjects)
    elif name in _MODELS:
        trials = circular_demo(name, subjects, _SEEDS[name])
    else:
        make = {"demo-ageing": _ageing, "demo-biases": _biases, "demo-change-detection": _changes}
        trials = make[name](name, subjects)
    return Dataset(name, trials, simulated=frozenset({name}))


def circular_demo(name: str, subjects: int, seed: int) -> CircularTrials:
    listing, rng = DEMOS[name], generator(seed, name)
    model_name, ranges = _MODELS[name]
    model, set_sizes = get_model(model_name), np.repeat(listing.set_sizes, _TRIALS_PER_CELL)
    design, errors = Design.of_set_sizes(set_sizes), []
    # Stored exclusions refer to these very trials, so the order of the draws must stay.
    for _ in range(subjects):
        values = {parameter: rng.uniform(*ends) for parameter, ends in ranges.items()}
        errors.append(model.simulate(model.values_of(values), design, rng))
    frame = pd.DataFrame(
        {
            "subject": np.repeat(np.arange(1, subjects + 1), len(set_sizes)),
            "set_size": np.tile(set_sizes, subjects),
            "error": np.concatenate(errors),
        }
    )
    return _with_non_targets(name, frame, rng)


def _ageing(name: str, subjects: int) -> CircularTrials:
    """Two age groups, each with two cues, and a memory span for each person.

    P(target) is higher in the young, with a retro cue, and with a longer span, and the cue helps
    the young more. The young are more precise, and nothing else changes precision.
    """
    rng, model = generator(1, name), get_model("mixture")
    is_young = np.arange(subjects) >= subjects // 2
    span = np.round(rng.normal(5.5, 1.1, subjects), 1)
    log_kappa = rng.normal(np.where(is_young, 2.3, 2.0), 0.25)
    neutral = rng.normal(np.where(is_young, 0.7, 0.4) + 0.35 * (span - 5.5), 0.35)
    benefit = rng.normal(np.where(is_young, 1.3, 0.25), 0.2)
    p_target = 1 / (1 + np.exp(-np.column_stack([neutral, neutral + benefit])))
    design = Design.of_set_sizes(np.repeat(DEMOS[name].set_sizes, _AGEING_TRIALS))
    frames = [
        pd.DataFrame(
            {
                "subject": subject + 1,
                "group": "young" if is_young[subject] else "old",
                "cue": cue,
                "set_size": design.set_sizes,
                "error": model.simulate(np.array([np.exp(log_kappa[subject]), p]), design, rng),
            }
        )
        for subject in range(subjects)
        for cue, p in zip(("neutral", "retro"), p_target[subject], strict=True)
    ]
    trials = _with_non_targets(name, pd.concat(frames, ignore_index=True), rng)
    return replace(trials, frame=trials.frame.assign(span=span.repeat(2 * len(design))))


def _biases(name: str, subjects: int) -> CircularTrials:
    """Two orientations a trial, and a distractor during a short or a long delay.

    Responses lean away from the cardinals and the other item, and towards the distractor and the
    previous target, that more after a long delay. They vary most at the obliques.
    """
    rng, shape = generator(1, name), (subjects, _BIAS_TRIALS)
    target, other, distractor = rng.uniform(-np.pi, np.pi, (3, *shape))
    is_long = rng.random(shape) < 0.5

    def pull(degrees: ArrayLike, angles: Floats) -> Floats:
        own = np.add(degrees, rng.normal(0, 0.4, (subjects, 1)))
        return np.asarray(own * gaussian_derivative(wrap(angles - target), np.radians(40)))

    bias = rng.normal(4, 1, (subjects, 1)) * np.sin(2 * target)
    bias += pull(np.where(is_long, 3, 1), np.roll(target, 1, axis=1))
    bias += pull(-1.5, other) + pull(1.5, distractor)
    noise = rng.normal(0, 7 - 1.5 * np.cos(2 * target))
    is_guess = rng.random(shape) < 0.05
    error = np.where(is_guess, rng.uniform(-np.pi, np.pi, shape), np.radians(2 * (bias + noise)))
    subject, place = np.indices(shape).reshape(2, -1)
    frame = pd.DataFrame({"subject": subject + 1, "set_size": 2, "shown_in": 1, "shown_at": place})
    frame = frame.assign(
        delay=np.where(is_long, "3 s", "1 s").ravel(), error=error.ravel(), target=target.ravel()
    )
    trials = circular_trials(name, frame, (target + error - other).reshape(-1, 1), 180)
    degrees = np.degrees(distractor.ravel()) / 2 % 180
    return replace(trials, frame=trials.frame.assign(distractor=degrees))


def _changes(name: str, subjects: int) -> ChangeTrials:
    """Slots with a single probe, in blocks of few and of many changes. A load takes a slot."""
    levels = range(subjects), (0, 1), (30, 70), DEMOS[name].set_sizes, range(_CHANGE_TRIALS)
    subject, is_loaded, rate, size, turn = (
        each.ravel() for each in np.meshgrid(*levels, indexing="ij")
    )
    rng, change = generator(1, name), 100 * turn < rate * _CHANGE_TRIALS
    capacity, attention, lean = rng.uniform([3.2, 0.85, -0.1], [5, 1, 0.1], (subjects, 3))[
        subject
    ].T
    in_memory = attention * np.minimum(1, (capacity - is_loaded) / size)
    guesses = rng.random(len(size)) < rate / 100 + lean
    answer = np.where(rng.random(len(size)) < in_memory, change, guesses)
    own = {"set_size": size, "change": change, "answer": answer, "base_rate": rate}
    frame = pd.DataFrame(own, dtype=np.int64).assign(
        study=name, subject=subject + 1, load=np.where(is_loaded, "verbal", "none")
    )
    shuffled = frame.iloc[np.lexsort([rng.random(len(frame)), rate, is_loaded, subject])]
    return ChangeTrials(
        labelled(shuffled.reset_index(drop=True), ["study", "subject", "load"]), "single"
    )


def _with_non_targets(name: str, frame: pd.DataFrame, rng: np.random.Generator) -> CircularTrials:
    items = Design.of_set_sizes(frame["set_size"]).with_random_items(rng, Needs())
    return circular_trials(name, frame, frame[["error"]].to_numpy() - items.non_targets)
