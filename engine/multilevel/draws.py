"""Draws of the coefficients, and of the parameters that follow from them."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from wmtui.engine.multilevel.model import Multilevel, Points
from wmtui.engine.multilevel.posterior import Coordinates, effects_at
from wmtui.engine.numerics.arrays import Floats, Ints


class Draws(NamedTuple):
    """Each has one row a draw."""

    fixed: Floats
    """β."""
    sds: Floats
    correlations: Floats
    """Of the model's pairs."""
    subjects: Floats
    """u, (draws, subjects, effects)."""

    @classmethod
    def at(cls, coordinates: Coordinates, positions: Floats) -> Self:
        found = []
        for position in positions:
            fixed, root, subjects, *_ = effects_at(coordinates, position)
            found.append((fixed, root, subjects))
        fixed, roots, subjects = map(np.array, zip(*found, strict=True))
        sds, (later, earlier) = np.linalg.norm(roots, axis=-1), coordinates.pairs.T
        covariances = (roots @ roots.mT)[:, later, earlier]
        return cls(fixed, sds, covariances / sds[:, later] / sds[:, earlier], subjects)

    @property
    def population(self) -> Floats:
        return np.hstack([self.fixed, self.sds, self.correlations])

    def thinned(self, most: int) -> Self:
        chosen = evenly(len(self.fixed), most)
        return type(self)(*(each[chosen] for each in self))

    def covariances(self, pairs: Ints) -> Floats:
        """Σ, (draws, effects, effects)."""
        matrices = np.tile(np.eye(self.sds.shape[1]), (len(self.sds), 1, 1))
        later, earlier = pairs.T
        matrices[:, later, earlier] = matrices[:, earlier, later] = self.correlations
        return np.asarray(matrices * self.sds[:, None] * self.sds[:, :, None])

    def values(self, multilevel: Multilevel, points: Points) -> Iterator[tuple[slice, Floats]]:
        """Each person's points in turn, with their parameters: (draws, points, parameters)."""
        design = multilevel.design(points)
        for person, own in enumerate(points.of_each_person()):
            coefficients = np.hstack([self.fixed, self.subjects[:, person]])
            predictors = multilevel.predictors(design[own], coefficients)
            yield own, multilevel.values(predictors, points.estimated[own])


def evenly(count: int, most: int) -> Ints:
    """At most so many of the numbers below `count`, spread over them all."""
    return np.arange(min(count, most)) * count // min(count, most)
