"""One study's angles as the file has them, and how they are declared to be read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from wmtui.datasets.checks.likelihood import dithered
from wmtui.datasets.checks.slices import Slices
from wmtui.engine.numerics.arrays import Floats

CIRCLE = {"degrees": 360.0, "radians": 2 * math.pi, "turns": 1.0}
ROUNDING = 1.005
"""Files round π to 3.15."""


@dataclass(frozen=True, eq=False)
class Angles:
    slices: Slices
    stored: Mapping[str, Floats]
    """For the slices' rows: `error` or `response`, `target` if known, and any `non-targets`."""
    unit: str
    """One of `CIRCLE`, or `steps`."""
    circle: float
    """The file's units to one period."""
    is_halved: bool
    """Whether they are orientations that have not been doubled."""
    meaning: str = ""
    """Of the non-targets."""

    @property
    def is_pair(self) -> bool:
        return "response" in self.stored

    def radians(self, role: str) -> Floats:
        """On the full circle, and not wrapped."""
        return self.stored[role] * (2 * math.pi / self.circle)

    @cached_property
    def error(self) -> Floats:
        if self.is_pair:
            return self.radians("response") - self.radians("target")
        return self.radians("error")

    @cached_property
    def smooth_error(self) -> Floats:
        return dithered(self.error)

    @property
    def answer(self) -> str:
        """The role that holds what the subject did."""
        return "response" if self.is_pair else "error"

    @property
    def picture(self) -> dict[str, Floats]:
        roles = ("target", "response") if self.is_pair else ("error",)
        return {role: self.stored[role] for role in roles}
