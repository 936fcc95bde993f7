"""The people whom a simulated study tests: stated, or like those of a pilot study."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.seeds import uniform_rows
from wmtui.engine.simulation.stated import with_value


@dataclass(frozen=True, eq=False)
class Population:
    choice: ModelChoice
    period: int
    set_sizes: tuple[int, ...]
    values: Floats
    """(kinds of subject, cells, parameters). Each simulated subject is one kind, at random."""
    spreads: Mapping[str, float] = field(default_factory=dict)
    """SDs of normal deviations that are added to them."""
    spread_assumed: bool = False

    def draw(self, subjects: range, seed: int, *path: str) -> Floats:
        """The values of these subjects of an endless sample."""
        kinds, *others = uniform_rows(subjects, 1 + len(self.spreads), seed, *path).T
        values: Floats = self.values[(kinds * len(self.values)).astype(np.int64)]
        for (name, spread), shares in zip(self.spreads.items(), others, strict=True):
            values = self.shifted(values, name, spread * special.ndtri(shares)[:, None])
        return values

    def in_cells(self, values: Floats, name: str) -> Floats:
        """One quantity of (..., cells, parameters)."""
        return self.choice.model.estimates(values, self.period)[name]

    def quantity(self, values: Floats, name: str) -> Floats:
        """Each subject's true value, averaged over set sizes."""
        return np.asarray(self.in_cells(values, name)[..., self.cells_with(name)].mean(axis=-1))

    def cells_with(self, name: str) -> slice:
        """With one item there are no swaps to measure."""
        has_one_item = self.values.shape[1] > 1 and self.set_sizes[0] == 1
        is_moot = has_one_item and self.choice.model.quantities[name].needs_non_targets
        return slice(1 if is_moot else 0, None)

    def shifted(self, values: Floats, name: str, change: Floats | float) -> Floats:
        wanted = self.in_cells(values, name) + change
        return with_value(self.choice.model, values, name, wanted, self.period)
