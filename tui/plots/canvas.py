"""A grid of terminal cells. Positions are in cells from its top left corner, and may be NaN."""

import numpy as np
from numpy.typing import ArrayLike
from rich.segment import Segment

from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.tui.plots.palette import DEFAULT, Color, Palette, style

Row = list[Segment]

DOTS_ACROSS, DOTS_DOWN = 2, 4
CELL_ASPECT = 2.1
"""A cell's height over its width, which is 2.0 to 2.2 in common fonts."""
_BRAILLE_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]], np.uint8)
_LOWEST_DOTS = np.uint8(0xC0)
_BRAILLE = 0x2800 + np.arange(256, dtype=np.uint32)


def _ascii_for(bits: int) -> str:
    levels = [level for level, pair in enumerate(_BRAILLE_BITS.tolist()) if bits & sum(pair)]
    if not levels:
        return " "
    if levels[-1] - levels[0] >= 2:
        return ":"
    return "''---.."[levels[0] + levels[-1]]


_ASCII = np.array([ord(_ascii_for(bits)) for bits in range(256)], np.uint32)


def codes(text: str) -> Ints:
    return np.array([ord(character) for character in text])


_LOW_BARS = codes("▁▂▃▄▅▆▇_=")
_HIGH_BARS = codes("▅▆▇█#")


class Canvas:
    """Areas lie beneath; dots and glyphs lie over them and take their colour as a background."""

    def __init__(self, width: int, height: int, palette: Palette) -> None:
        self.width, self.height, self.palette = width, height, palette
        shape = (height, width)
        self._area = np.full(shape, ord(" "), np.uint32)
        self._area_colors = np.full((2, *shape), DEFAULT)
        self._beneath = np.full(shape, DEFAULT)
        self._dots = np.zeros(shape, np.uint8)
        self._glyphs = np.zeros(shape, np.uint32)
        self._colors = np.full(shape, DEFAULT)

    def holds(self, x: Floats, y: Floats) -> Bools:
        return (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)

    def dots(self, x: Floats, y: Floats, color: Color) -> None:
        shown = self.holds(x, y)
        column, across = np.divmod((x[shown] * DOTS_ACROSS).astype(np.int64), DOTS_ACROSS)
        row, down = np.divmod((y[shown] * DOTS_DOWN).astype(np.int64), DOTS_DOWN)
        np.bitwise_or.at(self._dots, (row, column), _BRAILLE_BITS[down, across])
        self._glyphs[row, column] = 0
        self._colors[row, column] = color

    def glyphs(self, x: Floats, y: Floats, glyph: str | Ints, color: Color) -> None:
        """One glyph everywhere, or a code point for each position."""
        shown = self.holds(x, y)
        cells = y[shown].astype(np.int64), x[shown].astype(np.int64)
        self._glyphs[cells] = ord(glyph) if isinstance(glyph, str) else glyph[shown]
        self._dots[cells] = 0
        self._colors[cells] = color

    def area(
        self,
        where: Bools,
        glyph: ArrayLike,
        color: ArrayLike,
        background: ArrayLike | None = None,
        beneath: ArrayLike | None = None,
    ) -> None:
        """`beneath` is the background of whatever comes to cover the glyph.

        Both backgrounds default to the colour of the area that was there.
        """
        np.copyto(self._area, glyph, where=where, casting="unsafe")
        np.copyto(self._area_colors[0], color, where=where)
        behind = self._beneath if background is None else background
        np.copyto(self._area_colors[1], behind, where=where)
        if beneath is not None:
            np.copyto(self._beneath, beneath, where=where)

    def rows(self) -> list[Row]:
        if not self._area.size:
            return [[] for _ in range(self.height)]
        dotted = (_ASCII if self.palette.look.ascii else _BRAILLE)[self._dots]
        covered = self._dots > 0
        covered[-1] &= ~self._low_bars()
        if self.palette.look.ascii or self.palette.look.colors == "none":
            # With no background to stand in for it, a curve would cut holes in a histogram.
            covered &= ~np.isin(self._area, _HIGH_BARS)
        covered |= self._glyphs > 0
        cells = np.where(covered, np.where(self._glyphs > 0, self._glyphs, dotted), self._area)
        color = np.where(covered, self._colors, self._area_colors[0])
        background = np.where(covered, self._beneath, self._area_colors[1])
        # A blank takes the colour of the mark before it, which halves the escape codes.
        marks = np.where(cells != ord(" "), np.arange(self.width), 0)
        color = np.take_along_axis(color, np.maximum.accumulate(marks, axis=1), axis=1)
        return _runs(cells.astype("<u4").tobytes().decode("utf-32-le"), color, background)

    def _low_bars(self) -> Bools:
        """The bars on the floor that show through a curve, which would else hide every guess."""
        low: Bools = np.isin(self._area[-1], _LOW_BARS)
        return low & (self._dots[-1] & ~_LOWEST_DOTS == 0) if self.palette.has_tints else low


def _runs(text: str, color: Ints, background: Ints) -> list[Row]:
    """One segment for each run of cells in one style."""
    height, width = color.shape
    changes = np.ones((height, width), np.bool_)
    changes[:, 1:] = (color[:, 1:] != color[:, :-1]) | (background[:, 1:] != background[:, :-1])
    starts = np.flatnonzero(changes).tolist()
    styles = map(style, color[changes].tolist(), background[changes].tolist())
    rows: list[Row] = [[] for _ in range(height)]
    for start, end, run_style in zip(starts, [*starts[1:], len(text)], styles, strict=True):
        rows[start // width].append(Segment(text[start:end], run_style))
    return rows
