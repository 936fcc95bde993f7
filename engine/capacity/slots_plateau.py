"""The null of the calibration: each subject's maximum-likelihood slots-plateau model."""

from typing import NamedTuple

import numpy as np

from wmtui.engine.capacity.design import Sample
from wmtui.engine.fitting.maxima import Problem, find_maxima
from wmtui.engine.models.registry import get_model
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import kappa_to_sd

COST = 40
"""Roughly how many times longer this takes than the mixture fits of the same trials."""


class SlotsFits(NamedTuple):
    """One value a subject."""

    k: Floats
    sd1: Floats
    """Degrees on the full circle."""
    log_likelihood: Floats


def fit_slots_plateau(sample: Sample) -> SlotsFits:
    model, design = get_model("slots-plateau"), sample.design
    errors = np.split(sample.errors, design.subject_offsets[1:-1])
    set_sizes = map(np.repeat, design.set_sizes, design.trials)
    found = [find_maxima(Problem(model, *trials)) for trials in zip(errors, set_sizes, strict=True)]
    kappa, k = np.array([maxima.values[maxima.chosen] for maxima in found]).T
    log_likelihood = np.array([maxima.heights[maxima.chosen] for maxima in found])
    return SlotsFits(k, np.degrees(kappa_to_sd(kappa)), log_likelihood)
