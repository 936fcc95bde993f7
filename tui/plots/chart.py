"""A chart in the terminal. A small one drops its key, then its labels, then its axes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, repeat

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from wmtui.tui.plots import captions
from wmtui.tui.plots.canvas import CELL_ASPECT, Canvas, Row
from wmtui.tui.plots.drawing import Drawing, moved
from wmtui.tui.plots.figures import Axis, Bars, Chart
from wmtui.tui.plots.frame import CellTicks, frame, margin
from wmtui.tui.plots.layers import Painter, Ruler
from wmtui.tui.plots.palette import Palette, style
from wmtui.tui.plots.scales import Scale, Tick, round_ticks, scale_of, stated_ticks

_PANEL_WIDTH = 38
"""Up to this width, a chart is taken for one of several that must line up."""
_MOST_OBLONG = 1.3
_LEAST_USED = 0.75
"""The share of an axis that must remain once its ticks are evenly spaced."""


def draw_chart(
    chart: Chart, width: int, height: int, palette: Palette, bare: bool = False
) -> Drawing:
    """A `bare` chart leaves its x label and key to the grid that it is part of."""
    head = _head(chart, width, height, palette)
    foot = [] if bare else _foot(chart, width, height, palette)
    framed = width >= 10 and height >= 5
    has_x_labels = chart.x.ticks is None or len(chart.x.ticks) > 0
    rows = height - len(head) - len(foot) - (1 + has_x_labels) * framed
    has_bars = any(isinstance(layer, Bars) for layer in chart.layers)

    if chart.square and framed:
        rows = min(rows, max(round(_MOST_OBLONG * (width - 4) / CELL_ASPECT), 2))

    y_scale = scale_of(chart.y, chart.layers, "y")
    on_floor = has_bars and (y_scale.log or y_scale.low == 0)
    y = Ruler(y_scale, rows - (0.001 if on_floor else 0.5), 0.5)
    if chart.y.ticks is None and chart.y.limits is None and not on_floor:
        y = _widened(y, rows)
    elif chart.y.tick_labels is not None and chart.y.limits:
        y = _whole_rows(y, rows, len(chart.y.tick_labels))
    y_ticks: CellTicks = ()
    if framed and width >= 18:
        y, y_ticks = _y_ticks(chart.y, y, rows, width // 3, palette, on_floor)

    left = margin(y_ticks) * framed
    columns = width - left - (framed and width >= 16)
    if chart.square and framed:
        columns = min(columns, round(_MOST_OBLONG * rows * CELL_ASPECT))
    inset = 0.001 if has_bars else 0.5
    x = Ruler(scale_of(chart.x, chart.layers, "x"), inset, columns - inset)
    if chart.x.limits is None and not has_bars and columns >= 16:
        x = replace(x, start=1.5, end=columns - 1.5)
    x, x_ticks = _x_ticks(chart.x, x, columns, palette, has_bars) if framed else (x, ())

    painter = Painter(Canvas(columns, rows, palette), x, y)
    painter.paint(chart.layers)
    body = painter.canvas.rows()
    if framed:
        axes = frame(columns, rows, x_ticks, y_ticks, palette.look.ascii)
        muted = style(palette.muted)
        body = [[Segment(text, muted), *row] for text, row in zip(axes.left, body, strict=True)]
        body += [[Segment(text, muted)] for text in axes.below]
    under = [min(max(left + columns + 1, captions.length(row)), width) for row in foot]
    foot = [captions.centered(*pair, left) for pair in zip(foot, under, strict=True)]
    return Drawing([*head, *body, *foot], moved(painter.spots, left, len(head)))


def _head(chart: Chart, width: int, height: int, palette: Palette) -> list[Row]:
    if height < 3:
        return []
    title = captions.title(chart.title, palette, width)
    label = captions.note(chart.y.label and f"↑ {chart.y.label}", palette, width)
    if not chart.title:
        return [label] if label else []
    fits = captions.length(title) + 2 + captions.length(label) <= width
    if label and (height >= 16 or (not fits and height >= 10 and width > _PANEL_WIDTH)):
        return [title, label]
    return [[*title, captions.gap(2), *label] if fits else title]


def _foot(chart: Chart, width: int, height: int, palette: Palette) -> list[Row]:
    if width < 10 or height < 9:
        return []
    room = 1 + (height >= (10 if width > _PANEL_WIDTH else 12)) + (height >= 15) + (height >= 20)
    label = captions.note(chart.x.label, palette, width)
    entries = captions.key_entries(chart.layers, palette)
    key = captions.key_rows(entries, palette, width, max(room - bool(label), 1))
    if not (label and key):
        return [label] if label else key
    whole = len(key) == 1 and len(key[0]) == 4 * len(entries) - 1
    if whole and height < 16 and captions.length(label) + 5 + captions.length(key[0]) <= width:
        return [[*label, captions.gap(4), *key[0]]]
    return [label, *key][:room]


def _widened(ruler: Ruler, rows: int) -> Ruler:
    """Widens the scale until round values fall on whole rows, if that costs little room."""
    scale = ruler.scale
    span = scale.high - scale.low
    power = 10.0 ** np.floor(np.log10(span))
    for step in (
        () if scale.log else (power * multiple for multiple in (0.1, 0.2, 0.5, 1, 2, 5, 10))
    ):
        for row in (step / rows_a_step for rows_a_step in range(min(rows - 1, 6), 1, -1)):
            first, last = np.floor(scale.low / row + 1e-9), np.ceil(scale.high / row - 1e-9)
            spare = rows - 1 - (last - first)
            if spare < 0 or (rows - 1) * row > 1.4 * span:
                continue
            # Zero stays the floor of data that do not cross it.
            first -= min(spare // 2, first) if first >= 0 else spare // 2
            return replace(
                ruler, scale=replace(scale, low=first * row, high=(first + rows - 1) * row)
            )
    return ruler


def _whole_rows(ruler: Ruler, rows: int, names: int) -> Ruler:
    """Names that stand one apart, half a step inside the limits, get equally many rows each."""
    pitch = rows // max(names, 1)
    if not pitch or ruler.scale.high - ruler.scale.low != names:
        return ruler
    end = 0.5 + (rows - 1 - pitch * (names - 1)) // 2 - pitch / 2
    return replace(ruler, start=end + pitch * names, end=end)


def _candidates(axis: Axis, scale: Scale, most: int) -> Iterator[list[Tick]]:
    if axis.ticks is None:
        yield from round_ticks(scale, most)
        return
    ticks = stated_ticks(axis, scale)
    zero = next((index for index, (value, _) in enumerate(ticks) if value == 0), 0)
    for stride in range(1 + len(ticks) // 400, len(ticks) + 1):
        yield ticks[zero % stride :: stride]


def _cells(ticks: list[Tick], ruler: Ruler, size: int) -> list[int]:
    positions = ruler.cells(np.array([value for value, _ in ticks]))
    return [min(max(int(position), 0), size - 1) for position in positions]


def _labelled(cells: list[int], labels: list[str]) -> CellTicks:
    """plotext fails on a blank label."""
    return tuple(tick for tick in zip(cells, labels, strict=True) if tick[1].strip())


def _evenly_spaced(
    whole: Ruler, candidates: Iterable[list[Tick]], keeps_start: bool = False
) -> Iterator[tuple[Ruler, list[Tick]]]:
    """Ticks that would cost much of the axis are passed over, if the next ones give a scale too."""
    for ticks, coarser in pairwise(chain(candidates, [[]])):
        ruler = _evenly(whole, ticks, keeps_start)
        used = (ruler.end - ruler.start) / ((whole.end - whole.start) or 1)
        if ruler is whole or used >= _LEAST_USED or len(coarser) < 2:
            yield ruler, ticks


def _evenly(ruler: Ruler, ticks: list[Tick], keeps_start: bool) -> Ruler:
    """The ruler, shortened until equal steps take equally many cells."""
    values = np.array([value for value, _ in ticks])
    steps = np.diff(ruler.cells(values))
    pitch = np.abs(steps).min(initial=np.inf)
    if len(ticks) < 3 or pitch < 1 or np.abs(steps / pitch - np.rint(steps / pitch)).max() > 1e-6:
        return ruler
    share = np.floor(pitch + 1e-6) / pitch
    even = replace(ruler, end=ruler.start + share * (ruler.end - ruler.start))
    # A tick is drawn in the middle of its cell.
    shift = 0.0 if keeps_start else float(np.clip(0.5 - even.cells(values)[0] % 1, -0.45, 0.45))
    return replace(even, start=even.start + shift, end=even.end + shift)


def _y_ticks(
    axis: Axis, whole: Ruler, rows: int, room: int, palette: Palette, on_floor: bool
) -> tuple[Ruler, CellTicks]:
    named = axis.tick_labels is not None
    apart = 1 if named or rows <= 4 else 2
    chosen: tuple[Ruler, CellTicks] = whole, ()
    sets = _candidates(axis, whole.scale, min(rows, 9))
    for ruler, ticks in (
        zip(repeat(whole), sets) if named else _evenly_spaced(whole, sets, on_floor)
    ):
        cells = [rows - 1 - cell for cell in _cells(ticks, ruler, rows)]
        closest = min((above - below for below, above in pairwise(cells)), default=rows)
        if closest == 0:
            continue
        if chosen[1] and len(ticks) < 2:
            break  # Crowded ticks give a scale, which one alone does not.
        labels = [captions.clean(label, palette, room) for _, label in ticks]
        chosen = ruler, _labelled(cells, labels)
        if closest >= apart:
            break
    return chosen


def _x_ticks(
    axis: Axis, whole: Ruler, columns: int, palette: Palette, has_bars: bool
) -> tuple[Ruler, CellTicks]:
    """Bars keep every column, since a histogram has few to spare."""
    sets = _candidates(axis, whole.scale, min(2 + columns // 6, 11))
    for ruler, ticks in zip(repeat(whole), sets) if has_bars else _evenly_spaced(whole, sets):
        cells = _cells(ticks, ruler, columns)
        closest = min((right - left for left, right in pairwise(cells)), default=columns)
        # Names are shortened before any is dropped; a shortened number would be another number.
        named = axis.tick_labels is not None
        for room in range(min(closest - 1, 40), 3, -1) if named and closest > 4 else (columns,):
            labels = [captions.clean(label, palette, room) for _, label in ticks]
            if _clear(cells, labels, columns, 1 if axis.ticks is not None else 2):
                return ruler, _labelled(cells, labels)
    return whole, ()


def _clear(cells: list[int], labels: list[str], columns: int, apart: int) -> bool:
    """Whether labels stay apart when centred on their cells and pushed in at both ends."""
    free = 0
    for cell, label in zip(cells, labels, strict=True):
        size = cell_len(label)
        start = min(max(cell - (size - 1) // 2, 0), columns - size)
        if start < free:
            return False
        free = start + size + apart
    return True
