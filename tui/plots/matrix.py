"""A heat map in the terminal: a square of shades, or a small table of shaded values."""

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment

from wmtui.engine.numerics.arrays import Floats
from wmtui.tui.plots import captions, shading
from wmtui.tui.plots.canvas import Canvas, Row
from wmtui.tui.plots.drawing import Drawing
from wmtui.tui.plots.figures import Matrix
from wmtui.tui.plots.palette import DEFAULT, Palette, style

_VALUE_WIDTH = 4


def draw_matrix(matrix: Matrix, width: int, height: int, palette: Palette) -> Drawing:
    grid = shading.grid_of(matrix.values)
    head = [captions.title(matrix.title, palette, width)] if matrix.title and height >= 3 else []
    size, room = len(matrix.names), height - len(head)
    if grid.shape == (size, size) and size < room and size * _VALUE_WIDTH + 2 <= width:
        body = _table(matrix, grid, width, room, palette)
    else:
        body = _square(matrix, grid, width, room, palette)
    indent = max(width - max(map(captions.length, body), default=0), 0) // 2
    head = [captions.centered(row, width) for row in head]
    return Drawing([*head, *([captions.gap(indent), *row] for row in body)])


def _square(matrix: Matrix, grid: Floats, width: int, height: int, palette: Palette) -> list[Row]:
    ends = matrix.span if matrix.span is not None and height >= 6 and width >= 16 else ()
    first, last = [f"{end:.6g}" for end in ends] or ("", "")
    left = max(len(first), len(last)) + 1 if ends else 0
    has_axis = height >= 6 and bool(ends or matrix.x_label or matrix.y_label)
    has_key = height >= 8 and bool(matrix.key)
    rows = min(height - has_axis - has_key, (width - left) // 2)
    if rows < 1:
        return []
    canvas = Canvas(2 * rows, rows, palette)
    shading.shade(canvas, grid)
    labels = {rows - 1: last, 0: first}
    muted = style(palette.muted)
    body = [
        [Segment(labels.get(index, "").rjust(left - 1).ljust(left), muted), *row]
        for index, row in enumerate(canvas.rows())
    ]
    if has_axis:
        between = max(2 * rows - len(first) - len(last), 0)
        same = matrix.y_label in ("", matrix.x_label)
        name = matrix.x_label if same else _directions(matrix)
        middle = captions.clean(name, palette, between - 2)
        padded = set_cell_size(" " * ((between - cell_len(middle)) // 2) + middle, between)
        body.append([captions.gap(left), Segment(first + padded + last, muted)])
    if has_key:
        scale = [Segment("0 ", muted), *shading.swatch(palette), Segment(" 1  ", muted)]
        key = [*scale, *captions.note(matrix.key, palette, width - captions.length(scale))]
        overhang = max(captions.length(key) - left - 2 * rows, 0) // 2
        body = [[captions.gap(overhang), *row] for row in body]
        body.append(captions.centered(key, max(left + 2 * rows, captions.length(key)), left))
    return body


def _directions(matrix: Matrix) -> str:
    named = (("rows", matrix.y_label), ("columns", matrix.x_label))
    return ", ".join(f"{direction}: {label}" for direction, label in named if label)


def _table(matrix: Matrix, grid: Floats, width: int, height: int, palette: Palette) -> list[Row]:
    size = len(grid)
    names = [captions.clean(name, palette, 24) for name in matrix.names]
    longest = max(map(cell_len, names))
    column = max(longest + 1, 7)
    headings = names
    if longest + 1 + size * column > width:
        # The columns go by the numbers of the rows.
        headings = [str(index + 1) for index in range(size)]
        names = [f"{number} {name}" for number, name in zip(headings, names, strict=True)]
        longest = max(map(cell_len, names))
        column = min(max((width - longest - 1) // size, _VALUE_WIDTH), 9)
    left = min(longest + 1, width - size * column)
    notes = [captions.note(text, palette, width) for text in (_directions(matrix), matrix.key)]
    notes = [row for row in notes if row][: height - size - 1]
    tall = 3 if 3 * size + 1 + len(notes) <= height and column >= 7 else 1

    muted = style(palette.muted)
    centered = (" " * ((column - cell_len(text)) // 2) + text for text in headings)
    body = [[captions.gap(left), *(Segment(set_cell_size(h, column), muted) for h in centered)]]
    for name, values in zip(names, grid, strict=True):
        for line in range(tall):
            middle = line == tall // 2
            label = set_cell_size(captions.clean(name, palette, left - 1) if middle else "", left)
            cells = [_cell(value, column, palette, middle) for value in values]
            body.append([Segment(label, muted), *cells])
    return body + notes


def _cell(value: float, width: int, palette: Palette, with_text: bool) -> Segment:
    text = "-" if np.isnan(value) else f"{value:.2f}"
    if width == _VALUE_WIDTH:
        text = text[1:] if text[0] == "0" else text[:3]
    text = (text if with_text else "").center(width)
    if np.isnan(value) or not palette.has_tints:
        return Segment(text, style(DEFAULT if value >= 0.05 else palette.muted, bold=value >= 0.5))
    background = int(shading.pick(shading.ramp(palette), np.array(value)))
    on_light = (value > 0.6) == palette.look.dark
    return Segment(text, style(0x101010 if on_light else 0xF0F0F0, background))
