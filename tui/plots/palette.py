"""Inks: a colour that colour-blind readers can tell apart, always paired with a glyph."""

import functools
from dataclasses import dataclass

import numpy as np
from rich.color import Color as RichColor
from rich.style import Style

from wmtui.engine.numerics.arrays import Ints
from wmtui.tui.plots.figures import Ink
from wmtui.tui.plots.look import Look

Color = int
"""0xRRGGBB, or `DEFAULT`."""
DEFAULT: Color = -1

GLYPHS = "●▲■◆▼✚★✖◀▶"
_ASCII_GLYPHS = "o^#%v+&x<>"

# After Okabe and Ito's and Paul Tol's sets, with lightness to suit the background.
_DARK = (0x56B4E9, 0xE69F00, 0x2FC79B, 0xE08FC0, 0xF0E442, 0xF0703A, 0x9A8CFF, 0xB5E0D8, 0xA8B545)
_LIGHT = (0x0072B2, 0xD55E00, 0x008A64, 0xB8508F, 0x9C7A00, 0x332288, 0x3A9BD5, 0x882255, 0x5F7020)
# Rich turns exactly these values into distinct ANSI colours, where others would merge.
_DARK_16 = (0x55FFFF, 0xFFFF55, 0xFF55FF, 0x55FF55, 0xFF5555, 0x5555FF, 0x00AAAA, 0xAA5500)
_LIGHT_16 = (0x0000AA, 0xAA0000, 0xAA00AA, 0x00AA00, 0x00AAAA, 0xAA5500, 0x5555FF, 0xFF5555)


@dataclass(frozen=True)
class Palette:
    look: Look
    series: tuple[Color, ...]
    muted: Color
    highlight: Color
    paper: Color
    """The background that tints fade into."""

    def color(self, ink: Ink) -> Color:
        if isinstance(ink, str):
            return {"plain": DEFAULT, "muted": self.muted, "highlight": self.highlight}[ink]
        return self.series[ink % len(self.series)]

    def glyph(self, ink: Ink) -> str:
        if isinstance(ink, str):
            plain, muted, highlight = "o.@" if self.look.ascii else "●•◉"
            return {"plain": plain, "muted": muted, "highlight": highlight}[ink]
        return (_ASCII_GLYPHS if self.look.ascii else GLYPHS)[ink % len(GLYPHS)]

    def tint(self, ink: Ink, strength: float) -> Color:
        """The colour of an area, faint enough for lines to show over it."""
        if self.look.ascii:
            return self.color(ink)  # An area is then a few thin strokes.
        if self.look.colors == "16":
            return 0x555555 if self.look.dark else 0xAAAAAA
        color = self.color(ink)
        if color == DEFAULT:
            return blend(self.paper, self.muted, strength) if self.has_tints else DEFAULT
        return blend(self.paper, color, strength)

    def fading(self, ink: Ink, strength: float) -> Ints:
        """The background of a cell that an area fills by 0 to 8 eighths, when dots cover it."""
        return _fading(self, ink, strength)

    @property
    def has_tints(self) -> bool:
        return self.look.colors == "full" and not self.look.ascii


@functools.cache
def palette_for(look: Look) -> Palette:
    if look.colors == "none":
        return Palette(look, (DEFAULT,), DEFAULT, DEFAULT, DEFAULT)
    if look.colors == "16":
        if look.dark:
            return Palette(look, _DARK_16, 0xAAAAAA, 0xFFFFFF, 0x000000)
        return Palette(look, _LIGHT_16, 0x555555, 0x000000, 0xFFFFFF)
    if look.dark:
        return Palette(look, _DARK, 0x8A919C, 0xFFFFFF, 0x181A1E)
    return Palette(look, _LIGHT, 0x6B7280, 0x000000, 0xF0F0F0)


@functools.lru_cache(maxsize=256)
def _fading(palette: Palette, ink: Ink, strength: float) -> Ints:
    tints = [palette.tint(ink, strength * eighths / 8) for eighths in range(9)]
    return np.array([DEFAULT] * 3 + tints[3:] if palette.has_tints else [DEFAULT] * 4 + tints[4:])


def channels(color: Color) -> tuple[int, int, int]:
    return color >> 16, color >> 8 & 255, color & 255


def blend(start: Color, end: Color, share: float) -> Color:
    pairs = zip(channels(start), channels(end), strict=True)
    red, green, blue = (round(a + (b - a) * share) for a, b in pairs)
    return red << 16 | green << 8 | blue


@functools.lru_cache(maxsize=8192)
def style(color: Color = DEFAULT, background: Color = DEFAULT, bold: bool = False) -> Style:
    front, back = (
        None if each == DEFAULT else RichColor.from_rgb(*channels(each))
        for each in (color, background)
    )
    return Style(color=front, bgcolor=back, bold=bold or None)
