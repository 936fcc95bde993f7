"""One figure on matplotlib axes, with the terminal's inks, limits and ticks."""

import textwrap
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch

from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.plots import captions, shading
from wmtui.tui.plots.arena import extent_of
from wmtui.tui.plots.figures import (
    Arena,
    Axis,
    Band,
    Bars,
    Chart,
    Figure,
    Ink,
    Layer,
    Line,
    Matrix,
    Points,
    Rule,
    Segments,
)
from wmtui.tui.plots.layers import marked_lines, points_on
from wmtui.tui.plots.look import Look
from wmtui.tui.plots.palette import DEFAULT, GLYPHS, palette_for
from wmtui.tui.plots.scales import Scale, columns, numbers, round_ticks, scale_of, stated_ticks

Key = dict[str, Any]
"""The legend's handles by label."""

_PALETTE = palette_for(Look(dark=False))
_MARKERS = dict(zip(GLYPHS + "•◉+×x*", "o^sDvP*X<>.o+xx*", strict=True))
_HOLLOW = dict(zip("○△□◇▽☆o◎", "o^sDv*oo", strict=True))
_DASHES = (0, (4, 2.5))
_SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
_MANY = 5_000
"""A layer of more points is embedded as pixels, to keep vector files small."""
_PIXELS = 1_000
_SMALL_INCHES, _LETTERS_AN_INCH = 3.0, 14


def draw_on(axes: Axes, figure: Figure, inches: float) -> Key:
    """`inches` is the panel's width."""
    small = inches < _SMALL_INCHES
    title = textwrap.fill(_text(figure.title), int(_LETTERS_AN_INCH * (inches - 0.3)))
    axes.set_title(title, fontsize=8 if small else 9)
    match figure:
        case Chart():
            return _chart(axes, figure, inches)
        case Arena():
            return _arena(axes, figure)
        case Matrix():
            _matrix(axes, figure)
            return {}


def _text(text: str) -> str:
    return captions.clean(text, _PALETTE, 120)


def _color(ink: Ink) -> str:
    color = _PALETTE.color(ink)
    return "#222222" if color == DEFAULT else f"#{color:06x}"


def _chart(axes: Axes, chart: Chart, inches: float) -> Key:
    x, y = _axis(axes, chart, "x", inches), _axis(axes, chart, "y", inches)
    if chart.square:
        axes.set_box_aspect(1)
    return _layers(axes, chart.layers, x, y)


def _axis(axes: Axes, chart: Chart, direction: Literal["x", "y"], inches: float) -> Scale:
    """matplotlib is given shares of the scale, so that it meets no extreme value."""
    axis: Axis = getattr(chart, direction)
    scale, small = scale_of(axis, chart.layers, direction), inches < _SMALL_INCHES
    has_bars = any(isinstance(layer, Bars) for layer in chart.layers)
    margin = 0.04 if axis.limits is None else 0 if has_bars else 0.02
    on_floor = has_bars and direction == "y" and scale.low == 0
    axes.set(**{f"{direction}lim": (0 if on_floor else -margin, 1 + margin)})
    if axis.ticks is None:
        shown = scale.widened(0 if on_floor else margin, margin)
        ticks = next(round_ticks(shown, 5 if small else 7), [])
    else:
        ticks = stated_ticks(axis, scale)
        crowded = small and direction == "x" and sum(len(text) + 1 for _, text in ticks) > 16
        stride = 2 if crowded and axis.tick_labels is None else 1
        ticks = ticks[:: stride + len(ticks) // 40]
    labels = [_text(label) for _, label in ticks]
    room = int(_LETTERS_AN_INCH * (inches - 0.5) / max(len(labels), 1))
    is_named = direction == "x" and axis.tick_labels is not None
    wrapped = [textwrap.wrap(label, max(room, 1), break_long_words=False) for label in labels]
    is_crowded = is_named and any(len(line) > room for lines in wrapped for line in lines)
    if is_named and not is_crowded:
        labels = ["\n".join(lines) for lines in wrapped]
    drawn = axes.xaxis if direction == "x" else axes.yaxis
    drawn.set_ticks(scale.share(np.array([value for value, _ in ticks])), labels)
    drawn.set_label_text(_text(axis.label))
    if is_crowded:
        axes.tick_params("x", labelrotation=90)
    return scale


def _layers(axes: Axes, layers: Sequence[Layer], x: Scale, y: Scale) -> Key:
    marked = marked_lines(layers)
    drawn = {}
    for order, layer in enumerate(layers):
        handle = drawn[layer] = _layer(axes, layer, x, y, zorder=1 + order / len(layers))
        if layer in marked:
            phase = 0.3 * marked.index(layer) / len(marked)
            marker = _MARKERS[_PALETTE.glyph(layer.ink)]
            handle.set(marker=marker, markersize=3.5, markevery=(phase, 0.3))
    handles: dict[str, tuple[Any, ...]] = {}
    for layer, handle in drawn.items():
        if layer.label and handle is not None:
            label, points = _text(layer.label), points_on(layer, layers)
            handles[label] = (
                *handles.get(label, ())[:2],
                handle,
                *([drawn[points]] if points else []),
            )
    return handles


def _layer(axes: Axes, layer: Layer, x: Scale, y: Scale, zorder: float) -> Any:
    """Draw the layer, and return what stands for it in the legend."""

    def at(scale: Scale, data: Floats) -> Floats:
        return scale.share(scale.values(data)).clip(-1e3, 1e3)

    style: dict[str, Any] = {"color": _color(layer.ink), "zorder": zorder}
    match layer:
        case Points():
            xs, ys = columns(layer.x, layer.y)
            style |= _marker(layer) | {"rasterized": len(xs) > _MANY}
            return axes.plot(at(x, xs), at(y, ys), linestyle="", **style)[0]
        case Line():
            xs, ys = columns(layer.x, layer.y)
            style |= {"linestyle": _DASHES if layer.dashed else "-", "rasterized": len(xs) > _MANY}
            width = 0.5 if len(xs) > 400 else 0.9 if layer.ink == "muted" else 1.3
            return axes.plot(at(x, xs), at(y, ys), linewidth=width, **style)[0]
        case Bars():
            edges, heights = at(x, numbers(layer.edges)), at(y, numbers(layer.heights))
            size = min(len(edges) - 1, len(heights))
            if size < 1 or np.isnan(edges).any():
                return None
            base = -1 if y.log else at(y, np.zeros(1))[0]
            edges, heights = edges[: size + 1], heights[:size]
            cut = ((edges[:-1] + edges[1:]) / 2)[heights > 1.001]
            axes.plot(cut, np.full(len(cut), 0.97), "k^", markersize=4, zorder=3)
            return axes.stairs(heights, edges, baseline=base, fill=True, alpha=0.4, lw=0, **style)
        case Band():
            xs, low, high = columns(layer.x, layer.low, layer.high)
            return axes.fill_between(at(x, xs), at(y, low), at(y, high), alpha=0.2, lw=0, **style)
        case Segments():
            xs, ys, x_ends, y_ends = columns(layer.x, layer.y, layer.x_end, layer.y_end)
            ends = np.array([at(x, xs), at(y, ys), at(x, x_ends), at(y, y_ends)])
            return _segments(axes, ends[:, ~np.isnan(ends).any(axis=0)], layer.arrows, style)
        case Rule():
            style |= {"linestyle": _DASHES, "linewidth": 0.9}
            for place, scale, rule in ((layer.x, x, axes.axvline), (layer.y, y, axes.axhline)):
                if place is not None and 0 <= (share := at(scale, numbers(place))[0]) <= 1:
                    rule(share, **style)
            return Line2D([], [], **style)


def _marker(layer: Points) -> dict[str, Any]:
    if layer.fine:
        return {"marker": ".", "markersize": 3, "markeredgewidth": 0, "alpha": 0.6}
    if layer.scattered:
        return {"marker": "o", "markersize": 4.5, "markeredgewidth": 0, "alpha": 0.6}
    glyph = layer.glyph or _PALETTE.glyph(layer.ink)
    if glyph in _HOLLOW:
        return {"marker": _HOLLOW[glyph], "markersize": 4.5, "markerfacecolor": "none"}
    marker = _MARKERS.get(glyph, _MARKERS[_PALETTE.glyph(layer.ink)])
    return {"marker": marker, "markersize": 5.5 if layer.ink == "highlight" else 3.8}


def _segments(axes: Axes, ends: Floats, arrows: bool, style: dict[str, Any]) -> Line2D:
    handle = Line2D([], [], linewidth=0.9, **style)
    if not arrows:
        strokes = list(ends.T.reshape(-1, 2, 2))
        axes.add_collection(LineCollection(strokes, linewidths=0.9, **style), autolim=False)
    elif ends.size:
        style |= {"width": 0.003, "headwidth": 5, "headlength": 6, "headaxislength": 5.5}
        style |= {"angles": "xy", "scale_units": "xy", "scale": 1}
        axes.quiver(*ends[:2], *(ends[2:] - ends[:2]), **style)
    return handle


def _arena(axes: Axes, arena: Arena) -> Key:
    scale = Scale(-extent_of(arena), extent_of(arena))
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.set_axis_off()
    key: Key = {}
    if arena.shading is not None:
        grid = np.nan_to_num(shading.grid_of(arena.shading))
        tint = np.zeros((*grid.shape, 4))
        tint[..., :3], tint[..., 3] = to_rgb(_color(0)), 0.6 * grid
        axes.imshow(tint, extent=(0, 1, 0, 1), interpolation="bilinear", zorder=0)
        if arena.shading_label:
            key[_text(arena.shading_label)] = Patch(color=_color(0), alpha=0.4, linewidth=0)
    rim = {"fill": False, "color": _color("muted"), "linewidth": 0.8}
    axes.add_patch(Circle((0.5, 0.5), 0.5 / scale.high, **rim))
    return _layers(axes, arena.layers, scale, scale) | key


def _matrix(axes: Axes, matrix: Matrix) -> None:
    grid = shading.grid_of(matrix.values)
    size = len(matrix.names)
    named = grid.shape == (size, size) and size <= 30
    if max(grid.shape) > _PIXELS:
        grid = shading.resampled(grid, _PIXELS, _PIXELS)
    first, last = numbers(matrix.span or (np.nan, np.nan))
    spanned = not named and 1e-9 < abs(last - first) < 1e12
    half = (last - first) / max(len(grid) - 1, 1) / 2
    extent = (first - half, last + half, last + half, first - half) if spanned else None
    image = axes.imshow(grid, cmap="Blues", vmin=0, vmax=1, extent=extent, interpolation="nearest")
    axes.set(xlabel=_text(matrix.x_label), ylabel=_text(matrix.y_label))
    axes.spines[:].set_visible(True)
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.04, 1)), label=_text(matrix.key))
    if named:
        names = [_text(name) for name in matrix.names]
        axes.set_xticks(range(size), names, **_SLANTED)
        axes.set_yticks(range(size), names)
        for (row, column), value in np.ndenumerate(grid):
            text, color = "–" if np.isnan(value) else f"{value:.2f}", "w" if value > 0.55 else "k"
            axes.text(column, row, text, color=color, ha="center", va="center", fontsize=7)
    elif not spanned:
        axes.set(xticks=[], yticks=[])
