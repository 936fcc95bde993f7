"""Simulated data sets with known parameters."""

import numpy as np
import pandas as pd

from tests.engine.models import plain
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials import CircularTrials, as_labels


def simulated_trials(
    name, conditions, subjects=3, per_cell=80, set_sizes=(1, 2, 4), period=360, seed=0
):
    """`conditions` gives the stated values at each level of the condition `cue`."""
    model, rng, frames, others, places = get_model(name), np.random.default_rng(seed), [], [], []
    for subject in range(1, subjects + 1):
        for level, stated in conditions.items():
            values = model.values_of(stated, period)
            errors, design = plain.experiment(model, values, rng, per_cell, set_sizes)
            columns = {
                "subject": subject,
                "set_size": design.set_sizes,
                "error": errors,
                "cue": level,
            }
            frames.append(pd.DataFrame({"study": "lab", **columns}))
            others.append(wrap(errors[:, None] - design.non_targets))
            places.append(design.distances)
    frame = pd.concat(frames, ignore_index=True)
    frame = frame.assign(**{name: as_labels(frame[name]) for name in ("study", "subject", "cue")})
    places = np.concatenate(places) if model.needs.distances else None
    trials = CircularTrials(frame, np.concatenate(others), {"lab": period}, places)
    return trials.select(rng.permutation(len(trials)))


def write_csv(trials, path, non_targets=True):
    """A tidy file, in degrees of the stimulus."""
    scale = trials.periods["lab"] / (2 * np.pi)
    frame = trials.frame.drop(columns=["study", "error"])
    target = np.random.default_rng(0).uniform(0, 2 * np.pi, len(frame))
    response = target + trials.error
    angles = {"target": target, "response": response}
    for index, errors in enumerate(trials.non_target_errors.T if non_targets else (), 1):
        angles[f"non_target_{index}"] = response - errors
    degrees = {name: angle % (2 * np.pi) * scale for name, angle in angles.items()}
    if trials.non_target_places is not None:
        degrees |= {f"dist_nt{i}": d for i, d in enumerate(trials.non_target_places.T, 1)}
    frame.assign(**degrees).to_csv(path, index=False)
    return str(path)
