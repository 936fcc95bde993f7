"""The shapes that a bias may have, each with a peak of 1, and the removal of harmonics."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wmtui.engine.inference.biases.angles import ROUNDING
from wmtui.engine.numerics.arrays import Floats

WIDTHS = np.linspace(0.02, 0.2, 37)
"""w, per degree on a period of 180."""
_PEAKS = np.radians(2 / (WIDTHS * np.sqrt(2)))
_OBSERVED = (0.02, 0.98)
_PHASES = np.arange(12) * np.pi / 12
_LEAST_VARIANCE = 0.2
"""Of a wave over the targets. Targets all round the circle give 0.5."""


def gaussian_derivative(distances: Floats, peak: Floats | float) -> Floats:
    """w·√(2e)·Δ·exp(−(w·Δ)²), with w = 1/(peak·√2). The opposite angle lies on neither side."""
    scaled = np.where(np.abs(distances) < np.pi - ROUNDING, distances, 0.0) / peak
    return np.asarray(scaled * np.exp((1 - scaled**2) / 2))


@dataclass(frozen=True, eq=False)
class Derivatives:
    """Derivatives of a Gaussian in the distance Δ."""

    peaks: Floats

    @classmethod
    def within(cls, distances: Floats) -> Self:
        """A peak where there are no trials would be an extrapolation, of any size at all."""
        sizes = np.abs(distances)
        if not len(sizes := sizes[(sizes > ROUNDING) & (sizes < np.pi - ROUNDING)]):
            return cls(np.empty(0))
        return cls(np.unique(_PEAKS.clip(*np.quantile(sizes, _OBSERVED))))

    def __len__(self) -> int:
        return len(self.peaks)

    def one(self, index: int) -> Self:
        return type(self)(self.peaks[[index]])

    def at(self, angles: Floats) -> Floats:
        """(shapes, angles)."""
        return gaussian_derivative(angles, self.peaks[:, None])

    def folds(self, angles: Floats) -> Floats:
        """The sign of Δ within a quarter of the period, and otherwise 0."""
        sizes = np.abs(angles)
        return np.asarray(np.sign(angles) * ((sizes > ROUNDING) & (sizes < np.pi / 2 + ROUNDING)))


@dataclass(frozen=True, eq=False)
class Waves:
    """sin(cycles·θ + phase), in the target θ."""

    cycles: Floats
    phases: Floats

    @classmethod
    def up_to(cls, harmonics: int) -> Self:
        cycles = np.arange(1.0, harmonics + 1)
        return cls(cycles.repeat(len(_PHASES)), np.tile(_PHASES, harmonics))

    def shown_by(self, targets: Floats) -> Self:
        """Those that these targets sample. A few fixed ones may all fall where a wave is 0."""
        degrees, counts = np.unique(np.degrees(targets).round() % 360, return_counts=True)
        values, shares = self.at(np.radians(degrees)), counts / counts.sum()
        kept = values**2 @ shares - (values @ shares) ** 2 > _LEAST_VARIANCE
        if len(self) > 1:
            kept &= 2 * self.cycles < len(degrees)  # a finer wave is the alias of a coarser one
        return type(self)(self.cycles[kept], self.phases[kept])

    def __len__(self) -> int:
        return len(self.cycles)

    def one(self, index: int) -> Self:
        return type(self)(self.cycles[[index]], self.phases[[index]])

    def at(self, angles: Floats) -> Floats:
        return np.asarray(np.sin(self.cycles[:, None] * angles + self.phases[:, None]))

    def folds(self, angles: Floats) -> Floats:
        """The sign of the first wave."""
        values = self.at(angles)[0]
        return np.asarray(np.sign(values) * (np.abs(values) > ROUNDING))


Shapes = Derivatives | Waves
# Orientations are doubled, so two cycles are sin 4θ.
AWAY_FROM_CARDINALS = Waves(np.array([2.0]), np.zeros(1))
LARGER_AT_OBLIQUES = Waves(np.array([2.0]), np.array([-np.pi / 2]))


def without_harmonics(values: Floats, targets: Floats, weights: Floats, harmonics: int) -> Floats:
    """The residuals of a weighted regression on a constant and these harmonics of the target."""
    turns = targets[:, None] * np.arange(1, harmonics + 1)
    terms = np.column_stack([np.ones(len(values)), np.sin(turns), np.cos(turns)])
    scale = np.sqrt(weights)
    fitted = np.linalg.lstsq(terms * scale[:, None], values * scale, rcond=ROUNDING)[0]
    return np.asarray(values - terms @ fitted)
