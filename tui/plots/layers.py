"""Each kind of layer, painted on a canvas."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import Subject
from wmtui.tui.plots import strokes
from wmtui.tui.plots.canvas import Canvas, codes
from wmtui.tui.plots.figures import Band, Bars, Ink, Layer, Line, Points, Rule, Segments
from wmtui.tui.plots.palette import DEFAULT, Color, Palette
from wmtui.tui.plots.scales import Scale, columns, numbers
from wmtui.tui.text import printable, to_ascii

BAR_TINT, BAND_TINT = 0.5, 0.25
_EIGHTHS, _ASCII_EIGHTHS = codes(" ▁▂▃▄▅▆▇█"), codes(" ___==###")
_ARROWS, _ASCII_ARROWS = codes("→↗↑↖←↙↓↘"), codes(">>^<<<v>")
_QUADRANTS, _COUNTS = codes(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"), codes(" o23456789+")
_OFF_GRID = 1e-4
"""Keeps a value that falls on the border of two cells or dots from flickering between them."""


@dataclass(frozen=True)
class Ruler:
    """Where a scale's limits lie on the canvas, in cells."""

    scale: Scale
    start: float
    end: float

    def __call__(self, data: Floats) -> Floats:
        return self.cells(self.scale.values(data))

    def cells(self, values: Floats) -> Floats:
        return self.start + _OFF_GRID + (self.end - self.start) * self.scale.share(values)


@dataclass(frozen=True, eq=False)
class Spots:
    """The cells in which subjects' points landed."""

    x: Floats
    y: Floats
    subjects: Sequence[Subject]


def point_glyph(layer: Points, palette: Palette) -> str:
    if layer.scattered:
        return "o" if palette.look.ascii else "▗"
    glyph = printable(layer.glyph or "")
    glyph = to_ascii(glyph) if palette.look.ascii else glyph
    usable = len(glyph) == cell_len(glyph) == 1 and (glyph != "?" or layer.glyph == "?")
    return glyph if usable else palette.glyph(layer.ink)


def band_glyph(palette: Palette) -> str:
    return "~" if palette.look.ascii else "░" if palette.look.colors == "none" else "█"


def marked_lines(layers: Sequence[Layer]) -> list[Line]:
    """The lines that only colour would tell apart. They carry their ink's glyph too."""
    lines = [layer for layer in layers if isinstance(layer, Line) and layer.label]
    with_points = {layer.ink for layer in layers if isinstance(layer, Points) and not layer.fine}
    inks = {kind: {line.ink for line in lines if line.dashed == kind} for kind in (False, True)}
    return [line for line in lines if len(inks[line.dashed]) > 1 and line.ink not in with_points]


def points_on(line: Layer, layers: Sequence[Layer]) -> Points | None:
    """The unlabelled points in a line's ink, whose glyph joins the line's entry in the key."""
    points = (each for each in layers if isinstance(each, Points) and isinstance(line, Line))
    return next((p for p in points if p.ink == line.ink and not (p.label or p.fine)), None)


@dataclass
class Painter:
    canvas: Canvas
    x: Ruler
    y: Ruler
    spots: list[Spots] = field(default_factory=list)
    _cut_bars: list[float] = field(default_factory=list)

    @property
    def palette(self) -> Palette:
        return self.canvas.palette

    def paint(self, layers: Sequence[Layer]) -> None:
        for layer in layers:
            match layer:
                case Points():
                    self._points(layer)
                case Line():
                    self._strokes(strokes.joining(*self._at(layer.x, layer.y)), layer)
                case Bars():
                    self._bars(layer)
                case Band():
                    self._band(layer)
                case Segments():
                    self._segments(layer)
                case Rule():
                    self._rule(layer)
        marked = marked_lines(layers)
        for index, line in enumerate(marked):
            self._mark(line, (index + 0.5) / len(marked))
        if cut := self._cut_bars:
            glyph = "^" if self.palette.look.ascii else "▲"
            self.canvas.glyphs(np.array(cut), np.zeros(len(cut)), glyph, self.palette.highlight)

    def _at(self, *coordinates: ArrayLike) -> list[Floats]:
        """Canvas positions of x, y, x, y, ..."""
        arrays = enumerate(columns(*coordinates))
        return [(self.y if index % 2 else self.x)(array) for index, array in arrays]

    def _points(self, layer: Points) -> None:
        x, y = self._at(layer.x, layer.y)
        color = self.palette.color(layer.ink)
        if layer.fine:
            self.canvas.dots(x, y, color)
        elif layer.scattered:
            self._scatter(x, y, color)
        else:
            self.canvas.glyphs(x, y, point_glyph(layer, self.palette), color)
        if size := min(len(layer.subjects), len(x)):
            x = np.where(self.canvas.holds(x, y), x, np.nan)
            self.spots.append(Spots(x[:size], y[:size], layer.subjects))

    def _scatter(self, x: Floats, y: Floats, color: Color) -> None:
        """A quarter of a cell each. A cell in which any two share a quarter gives its count."""
        shown = self.canvas.holds(x, y)
        x, y = x[shown], y[shown]
        cells = y.astype(np.int64), x.astype(np.int64)
        quarters, counts = np.zeros((2, self.canvas.height, self.canvas.width), np.int64)
        np.bitwise_or.at(quarters, cells, 1 << ((x % 1 >= 0.5) + 2 * (y % 1 >= 0.5)))
        np.add.at(counts, cells, 1)
        is_hidden = (np.bitwise_count(quarters) < counts) | self.palette.look.ascii
        glyphs = np.where(is_hidden, _COUNTS[counts.clip(max=10)], _QUADRANTS[quarters])
        self.canvas.glyphs(x, y, glyphs[cells], color)

    def _strokes(self, ends: Floats, layer: Layer) -> None:
        dashed = isinstance(layer, Rule) or (isinstance(layer, Line) and layer.dashed)
        ends = strokes.clipped(ends, self.canvas.width, self.canvas.height)
        self.canvas.dots(*strokes.dots_along(ends, dashed), self.palette.color(layer.ink))

    def _mark(self, line: Line, phase: float) -> None:
        x, y = self._at(line.x, line.y)
        shown = np.flatnonzero(self.canvas.holds(x, y))
        marks = 1 + self.canvas.width // 50
        if shown.size:
            at = shown[((np.arange(marks) + phase) / marks * len(shown)).astype(np.int64)]
            glyph, color = self.palette.glyph(line.ink), self.palette.color(line.ink)
            self.canvas.glyphs(x[at], y[at], glyph, color)

    def _segments(self, layer: Segments) -> None:
        ends = np.array(self._at(layer.x, layer.y, layer.x_end, layer.y_end))
        if layer.arrows:
            self._strokes(ends, layer)
            self._arrowheads(ends, layer.ink)
            return
        upright = ends[0] == ends[2]
        level = (ends[1] == ends[3]) & ~upright
        self._strokes(ends[:, ~(upright | level)], layer)
        self._error_bars(ends[:, upright], layer.ink, upright=True)
        self._error_bars(ends[:, level], layer.ink, upright=False)

    def _error_bars(self, ends: Floats, ink: Ink, *, upright: bool) -> None:
        """Box-drawing lines, which run through the middle of a point's glyph as dots do not."""
        if not ends.size:
            return
        x, y = strokes.dots_along(strokes.clipped(ends, self.canvas.width, self.canvas.height))
        shown = self.canvas.holds(x, y)
        x, y = x[shown], y[shown]
        cells = y.astype(np.int64), x.astype(np.int64)
        halves = np.zeros((self.canvas.height, self.canvas.width), np.int64)
        np.bitwise_or.at(halves, cells, np.where((y if upright else x) % 1 < 0.5, 1, 2))
        if self.palette.look.ascii:
            glyphs = " |||" if upright else " ---"
        else:
            glyphs = " ╵╷│" if upright else " ╴╶─"
        self.canvas.glyphs(x, y, codes(glyphs)[halves[cells]], self.palette.color(ink))

    def _arrowheads(self, ends: Floats, ink: Ink) -> None:
        across, up = ends[2] - ends[0], 2 * (ends[1] - ends[3])
        # A head fills its cell, which would hide the whole of a short arrow.
        long = np.hypot(across, up) >= 2.5
        octant = np.rint(np.arctan2(up[long], across[long]) / (np.pi / 4)).astype(np.int64) % 8
        heads = (_ASCII_ARROWS if self.palette.look.ascii else _ARROWS)[octant]
        self.canvas.glyphs(ends[2, long], ends[3, long], heads, self.palette.color(ink))

    def _rule(self, layer: Rule) -> None:
        if layer.x is not None:
            rows = np.arange(0.5, self.canvas.height, dtype=np.float64)
            x = np.repeat(self.x(numbers(layer.x)), len(rows))
            glyph = "|" if self.palette.look.ascii else "┊" if layer.ink == "muted" else "┋"
            self.canvas.glyphs(x, rows, glyph, self.palette.color(layer.ink))
        if layer.y is not None:
            y = self.y(numbers(layer.y))[0]
            self._strokes(np.array([[0.25], [y], [self.canvas.width - 0.75], [y]]), layer)

    def _bars(self, layer: Bars) -> None:
        edges, heights = self.x(numbers(layer.edges)), numbers(layer.heights)
        size = min(len(edges) - 1, len(heights))
        if size < 1 or not (np.diff(edges) >= 0).all():
            return
        floor = self.canvas.height
        base = floor if self.y.scale.log else float(self.y(np.zeros(1))[0])
        rises = base - self.y(heights[:size])
        tops = base - self._by_column(edges[: size + 1], np.where(np.isnan(rises), 0, rises))
        if base >= floor - 0.01:
            self._standing(tops, layer.ink)
            self._cut_bars += np.flatnonzero(tops < -0.01).tolist()
        else:
            self._between(np.minimum(tops, base), np.maximum(tops, base), layer.ink)

    def _by_column(self, edges: Floats, heights: Floats) -> Floats:
        """Wide bars keep their height; those narrower than a column are averaged."""
        borders = np.arange(self.canvas.width + 1.0)
        if edges[-1] - edges[0] >= len(heights):
            padded: Floats = np.concatenate([[0], heights, [0]])
            return padded[np.searchsorted(edges, borders[:-1] + 0.5)]
        area = np.append(0, np.cumsum(heights * np.diff(edges)))
        covered = np.diff(borders.clip(edges[0], edges[-1]))
        return np.asarray(np.diff(np.interp(borders, edges, area)) / np.maximum(covered, 1e-9))

    def _standing(self, tops: Floats, ink: Ink) -> None:
        """Bars on the floor of the canvas, to an eighth of a cell."""
        floors = np.arange(1, self.canvas.height + 1)[:, None]
        eighths = np.rint(8 * (floors - tops)).clip(0, 8).astype(np.int64)
        # However low a bar, it differs from none.
        eighths[-1] = np.maximum(eighths[-1], tops < self.canvas.height - 0.01)
        color = self.palette.tint(ink, BAR_TINT)
        glyphs = (_ASCII_EIGHTHS if self.palette.look.ascii else _EIGHTHS)[eighths]
        if color == DEFAULT or self.palette.look.ascii:
            self.canvas.area(eighths > 0, glyphs, color)
            return
        beneath = self.palette.fading(ink, BAR_TINT)[eighths]
        self.canvas.area((eighths > 0) & (eighths < 8), glyphs, color, beneath=beneath)
        # A background leaves no seams between cells, as some fonts' full blocks do.
        self.canvas.area(eighths == 8, ord(" "), color, color, color)

    def _between(self, tops: Floats, bottoms: Floats, ink: Ink, tint: float = BAR_TINT) -> None:
        """An area to half a cell."""
        middles = np.arange(self.canvas.height)[:, None] + 0.5
        upper = (tops <= middles - 0.25) & (middles - 0.25 < bottoms)
        lower = (tops <= middles + 0.25) & (middles + 0.25 < bottoms)
        color = self.palette.tint(ink, tint)
        if tint == BAND_TINT and band_glyph(self.palette) != "█":
            self.canvas.area(upper | lower, ord(band_glyph(self.palette)), color)
        elif self.palette.look.ascii:
            self.canvas.area(upper | lower, ord("#"), color)
        else:
            glyphs = codes(" ▀▄█")[upper + 2 * lower]
            beneath = self.palette.fading(ink, tint)[4 * upper + 4 * lower]
            self.canvas.area(upper | lower, glyphs, color, beneath=beneath)

    def _band(self, layer: Band) -> None:
        x, low, high = columns(layer.x, layer.low, layer.high)
        x = self.x(x)
        order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
        if order.size:
            middles = np.arange(self.canvas.width) + 0.5
            x = x[order]
            middles[(middles < x[0] - 0.5) | (middles > x[-1] + 0.5)] = np.nan
            one, other = (np.interp(middles, x, self.y(edge[order])) for edge in (low, high))
            self._between(np.minimum(one, other), np.maximum(one, other), layer.ink, BAND_TINT)
