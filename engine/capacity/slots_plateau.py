"""The null of the calibration: each subject's maximum-likelihood slots-plateau model."""

from typing import NamedTuple

import numpy as np

from wmtui.engine.capacity.cells import Sample
from wmtui.engine.fitting.fit import fit_batch
from wmtui.engine.models.slots_plateau import MODEL as SLOTS_PLATEAU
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
    fits = fit_batch(SLOTS_PLATEAU, sample.batch(by_subject=True), real_peaks=False)
    kappa, k = fits.values.T
    return SlotsFits(k, np.degrees(kappa_to_sd(kappa)), fits.log_likelihood)
