"""The amplitude towards a non-target, corrected for what the trials' weights take from it.

The weights assume no bias, as the tests need, so they take some attraction for swaps. Weights that
assume an amplitude a give the estimate a₀ + λ·a. The two agree at a₀ / (1 − λ), which is where
refitting them in turn would end (Aitken's acceleration of EM).
"""

from dataclasses import replace

import numpy as np

from wmtui.engine.inference.biases.amplitude import Regression
from wmtui.engine.inference.biases.estimate import Estimate
from wmtui.engine.inference.biases.sample import sample_of
from wmtui.engine.inference.biases.settings import NON_TARGET, BiasSettings
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import CircularTrials
from wmtui.engine.work import Progress, Runner, Work, nested

_PROBE = np.radians(3)
"""The amplitude at which λ is measured."""
_LARGEST_SLOPE = 0.75
"""A weak swap fit can jump to another maximum, which would make the correction any size."""


def unshrunk(
    found: Estimate, trials: CircularTrials, angles: Floats, settings: BiasSettings, runner: Runner
) -> Work[Estimate]:
    probe = np.copysign(_PROBE, found.amplitude)
    shifts = probe * np.nan_to_num(found.shape.at(angles)[0])
    sample = yield from nested(
        sample_of(trials, angles, NON_TARGET, settings, runner, shifts), 0, 1
    )
    errors = yield from nested(sample.residuals(sample.trials.error, sample.harmonics), 1, 1)
    _, amplitude = Regression.of(found.shape, sample, errors).best()
    slope = (amplitude - np.radians(found.amplitude * 360 / found.period)) / probe
    gain = float(1 / (1 - np.clip(slope, 0, _LARGEST_SLOPE)))
    scores = found.scores * [1, gain, 1]
    corrected = replace(found, amplitude=gain * found.amplitude, scores=scores, gain=gain)
    yield Progress(1.0, "Correcting the amplitude", lambda: corrected)
