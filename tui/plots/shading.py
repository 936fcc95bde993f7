"""Grids of values from 0 to 1 as shades."""

import functools

import numpy as np
from numpy.typing import ArrayLike
from rich.segment import Segment

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.tui.plots.canvas import Canvas, Row, codes
from wmtui.tui.plots.palette import DEFAULT, Palette, blend, style

_LEVELS = 24
# Lightness alone orders the shades, so they read the same to everyone.
_DARK_STOPS = (0x1F2433, 0x27467A, 0x2A7F9E, 0x5DC0A6, 0xF2F0A0)
_LIGHT_STOPS = (0xFAFAF0, 0xB9E2C4, 0x5DB5C4, 0x2C6FB0, 0x14285F)


def grid_of(values: ArrayLike) -> Floats:
    grid = np.atleast_2d(np.asarray(values, np.float64))
    return np.where(np.isfinite(grid), grid.clip(0, 1), np.nan) if grid.size else np.zeros((1, 1))


def resampled(grid: Floats, height: int, width: int) -> Floats:
    """The mean of the values under each pixel."""
    grid = np.where(np.isnan(grid), 0, grid)
    for axis, size in enumerate((height, width)):
        count = grid.shape[axis]
        if count <= size:
            grid = grid.take((2 * np.arange(size) + 1) * count // (2 * size), axis)
        else:
            starts = np.arange(size) * count // size
            sizes = np.expand_dims(np.diff(starts, append=count), 1 - axis)
            grid = np.add.reduceat(grid, starts, axis) / sizes
    return grid


@functools.cache
def ramp(palette: Palette, faint: bool = False) -> Ints:
    """A faint ramp starts at the background and stays dull enough to lie under points."""
    if faint:
        shares = np.linspace(0, 0.6, _LEVELS)[1:]
        return np.array([DEFAULT, *(palette.tint(0, share) for share in shares)])
    stops = _DARK_STOPS if palette.look.dark else _LIGHT_STOPS
    places = np.linspace(0, len(stops) - 1 - 1e-9, _LEVELS)
    return np.array([blend(stops[int(at)], stops[int(at) + 1], at % 1) for at in places])


def pick(choices: Ints, values: Floats) -> Ints:
    return choices[np.rint(values * (len(choices) - 1)).astype(np.int64)]


def _glyph_ramp(palette: Palette, faint: bool) -> str:
    if palette.look.ascii:
        return " ,;=" if faint else " .:+#@"
    return " ░░▒" if faint else " ░▒▓█"


def shade(canvas: Canvas, grid: Floats, *, faint: bool = False) -> None:
    palette = canvas.palette
    everywhere = np.ones((canvas.height, canvas.width), np.bool_)
    pixels = resampled(grid, 2 * canvas.height, canvas.width)
    mean = (pixels[::2] + pixels[1::2]) / 2
    if not palette.has_tints:
        glyphs = pick(codes(_glyph_ramp(palette, faint)), mean)
        canvas.area(everywhere, glyphs, palette.muted if faint else palette.color(0))
        return
    colors = ramp(palette, faint)
    upper, lower = pick(colors, pixels[::2]), pick(colors, pixels[1::2])
    # In many fonts the upper half block leaves a seam, so it serves only where the lower half is
    # the terminal's own background, which no foreground can be.
    flipped = lower == DEFAULT
    glyphs = np.where(upper == lower, ord(" "), np.where(flipped, ord("▀"), ord("▄")))
    front, back = np.where(flipped, upper, lower), np.where(flipped, lower, upper)
    canvas.area(everywhere, glyphs, front, back, pick(colors, mean))


def swatch(palette: Palette, *, faint: bool = False) -> Row:
    """The shades from low to high, for a key."""
    if not palette.has_tints:
        color = palette.muted if faint else palette.color(0)
        return [Segment(_glyph_ramp(palette, faint)[1:], style(color))]
    values = np.linspace(0.3, 1, 3) if faint else np.linspace(0, 1, 6)
    return [Segment(" ", style(DEFAULT, int(each))) for each in pick(ramp(palette, faint), values)]
