"""Dividing a section into sheets that each fit the screen, so that nothing is squeezed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wmtui.tui.document.report import Section, Table
from wmtui.tui.plots.figures import Figure, is_square

_PANEL_WIDTH, _PANEL_HEIGHT = 19, 9
_FIGURE_WIDTH, _CHART_HEIGHT, _SQUARE_HEIGHT = 38, 12, 17
TABLE_HEADER_ROWS = 2
_TABLE_ROWS_KEPT_WHOLE = 10
_CELLS_PER_ROW = 2.6  # a plot this many cells wide for each row high looks well proportioned
_SQUARE_CELLS_PER_ROW = 1.9


@dataclass(frozen=True, eq=False)
class Grid:
    figures: Sequence[Figure]
    least_width: int

    def columns(self, width: int, height: int) -> int:
        """The arrangement whose plots are largest in their tighter direction."""

        def size(columns: int) -> float:
            rows = math.ceil(len(self.figures) / columns)
            return min(width / columns / shape, height / rows)

        shape = _SQUARE_CELLS_PER_ROW if all(map(is_square, self.figures)) else _CELLS_PER_ROW
        most = max(min(width // self.least_width, len(self.figures)), 1)
        return max(range(1, most + 1), key=size)


@dataclass(eq=False)
class Block:
    content: Grid | Table | list[str]
    title: str
    height: int
    """The least it needs, until its sheet shares out the rest."""
    most: int


Sheet = list[Block]


def sheets(section: Section, notes: list[str], width: int, height: int) -> list[Sheet]:
    """`notes` are the wrapped lines of text that follow the figures and tables."""
    height = max(height, 1)
    result: list[Sheet] = [[]]
    for block in _blocks(section, notes, width, height):
        last = result[-1]
        # The arrow keys scroll one table a sheet.
        taken = isinstance(block.content, Table) and any(map(_is_long_table, last))
        if last and (taken or _height(last) + 1 + block.height > height):
            result.append([])
        block.height = min(block.height, height)
        result[-1].append(block)
    for sheet in result:
        _share_out(sheet, height - _height(sheet))
    return result


def _blocks(section: Section, notes: list[str], width: int, height: int) -> Iterator[Block]:
    yield from _grids(section.panels, _PANEL_WIDTH, _PANEL_HEIGHT, width, height)
    tall = _SQUARE_HEIGHT if any(map(is_square, section.figures)) else _CHART_HEIGHT
    yield from _grids(section.figures, _FIGURE_WIDTH, tall, width, height)
    for table in section.tables:
        if table.columns and (rows := len(table.frame)):
            least = rows if rows <= _TABLE_ROWS_KEPT_WHOLE else _TABLE_ROWS_KEPT_WHOLE - 2
            yield Block(table, table.title, least + TABLE_HEADER_ROWS, rows + TABLE_HEADER_ROWS)
    for start in range(0, len(notes), height):
        lines = notes[start : start + height]
        yield Block(lines, "Notes", len(lines), len(lines))


def _grids(
    figures: Sequence[Figure], least_width: int, least_height: int, width: int, height: int
) -> Iterator[Block]:
    if not figures:
        return
    columns = max(width // least_width, 1)
    count = math.ceil(len(figures) / (columns * max(height // least_height, 1)))
    size = math.ceil(len(figures) / count)
    for start in range(0, len(figures), size):
        some = figures[start : start + size]
        rows = math.ceil(len(some) / columns)
        most = max(round(math.sqrt(width * 24 * len(some))), least_height * rows)
        yield Block(Grid(some, least_width), some[0].title, least_height * rows, most)


def _is_long_table(block: Block) -> bool:
    return isinstance(block.content, Table) and block.height < block.most


def _height(sheet: Sheet) -> int:
    """With a blank line between blocks."""
    return sum(block.height + 1 for block in sheet) - 1


def _share_out(sheet: Sheet, spare: int) -> None:
    while spare > 0 and (growing := [block for block in sheet if block.height < block.most]):
        for block in growing[:spare]:
            block.height += 1
        spare -= len(growing)
