"""Figures as data. The same description becomes terminal cells, plain text or an image file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

from wmtui.engine.trials import Subject

Ink = int | Literal["plain", "muted", "highlight"]
"""A series number, which picks a colour together with a glyph, or a role."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Layer:
    label: str = ""
    """Its entry in the one-line key. Unlabelled layers have none."""
    ink: Ink = 0


@dataclass(frozen=True, eq=False)
class Points(_Layer):
    x: ArrayLike
    y: ArrayLike
    glyph: str | None = None
    """One character, in place of the ink's own."""
    fine: bool = False
    """The smallest dots there are, for a cloud of many points."""
    subjects: Sequence[Subject] = ()
    """Whose each point is. In the explorer a click jumps there."""
    scattered: bool = False
    """Marks that show their place within a cell, and their number where they coincide."""


@dataclass(frozen=True, eq=False)
class Line(_Layer):
    """NaN breaks the line."""

    x: ArrayLike
    y: ArrayLike
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Bars(_Layer):
    """Adjacent bars from zero, as in a histogram: one more edge than heights."""

    edges: ArrayLike
    heights: ArrayLike


@dataclass(frozen=True, eq=False)
class Band(_Layer):
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True, eq=False)
class Segments(_Layer):
    """Separate strokes from (x, y) to (x_end, y_end): error bars, or arrows."""

    x: ArrayLike
    y: ArrayLike
    x_end: ArrayLike
    y_end: ArrayLike
    arrows: bool = False


@dataclass(frozen=True, eq=False)
class Rule(_Layer):
    """A dashed line across the whole plot, at one x or at one y."""

    x: float | None = None
    y: float | None = None


Layer = Points | Line | Bars | Band | Segments | Rule


@dataclass(frozen=True)
class Axis:
    label: str = ""
    """With its unit."""
    limits: tuple[float, float] | None = None
    """By default, wide enough for every layer."""
    ticks: Sequence[float] | None = None
    """By default, round values. Ticks that would collide are thinned."""
    tick_labels: Sequence[str] | None = None
    log: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    """Layers on two axes. Later layers are drawn over earlier ones."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    square: bool = False
    """For two axes on one scale, so that the line of equality runs near 45°."""


@dataclass(frozen=True, eq=False)
class Arena:
    """Points, lines and segments at equal aspect, over the unit circle."""

    title: str
    layers: Sequence[Points | Line | Segments]
    extent: float = 1.1
    """Half the side of the square that is shown, in arena radii."""
    shading: ArrayLike | None = None
    """Values from 0 to 1 on a grid over that square, top row first."""
    shading_label: str = ""


@dataclass(frozen=True, eq=False)
class Matrix:
    """A square heat map of values from 0 to 1, top row first."""

    title: str
    values: ArrayLike
    x_label: str = ""
    y_label: str = ""
    span: tuple[float, float] | None = None
    """The values at the ends of both axes, such as the first and last trial."""
    names: Sequence[str] = ()
    """For a few rows and columns: their names. Each cell then shows its value too."""
    key: str = ""
    """What the shade means."""


Figure = Chart | Arena | Matrix


def is_square(figure: Figure) -> bool:
    return not isinstance(figure, Chart) or figure.square
