"""Seeded simulated data sets. They are the first screen, so nothing here is compiled."""

from typing import Literal

import numpy as np
import pandas as pd

from wmtui.datasets.assemble import circular_trials
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.index import DEMOS
from wmtui.engine.contexts.simulate import simulate_locations
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.seeds import generator
from wmtui.engine.trials import CircularTrials, LocationTrials
from wmtui.engine.trials.design import Design

_TRIALS_PER_CELL = 150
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
    trials = (
        _locations(name)
        if name in _LAYOUTS
        else circular_demo(name, DEMOS[name].subjects, _SEEDS[name])
    )
    return Dataset(name, trials, simulated=frozenset({name}))


def _locations(name: str) -> LocationTrials:
    return simulate_locations(_LAYOUTS[name], name, DEMOS[name].subjects)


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
    items = Design.of_set_sizes(frame["set_size"]).with_random_items(rng, model.needs)
    return circular_trials(name, frame, frame[["error"]].to_numpy() - items.non_targets)
