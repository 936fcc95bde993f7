"""A table's cells as aligned text, for reports and for the explorer."""

import itertools
import numbers
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from rich.cells import cell_len, chop_cells

from wmtui.tui.document.report import Table
from wmtui.tui.document.wording import UNDEFINED, number
from wmtui.tui.text import shown

GAP = "  "
_WIDEST_TEXT = 48
_NARROWEST_TEXT = 16


@dataclass(frozen=True)
class TextColumn:
    heading: str
    cells: Sequence[str]
    numeric: bool
    width: int


def text_columns(table: Table, ascii_only: bool, rows: slice = slice(None)) -> list[TextColumn]:
    columns = []
    for name, column in table.columns.items():
        values = table.frame[name]
        texts = [cell_text(value, column.format) for value in values.iloc[rows].tolist()]
        safe = {text: shown(text, ascii_only) for text in {column.heading, *texts}}
        numeric = bool(column.format) or pd.api.types.is_numeric_dtype(values)
        width = min(max(map(cell_len, safe.values())), _WIDEST_TEXT)
        columns.append(TextColumn(safe[column.heading], [safe[t] for t in texts], numeric, width))
    return columns


def cell_text(value: object, spec: str | Callable[[Any], str]) -> str:
    if callable(spec):
        return spec(value)
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value, spec or ".4g")
    if isinstance(value, numbers.Integral):
        return number(int(value), spec or "d")
    return UNDEFINED if value is None or value is pd.NA else str(value)


def leading_columns(columns: Sequence[TextColumn], width: int) -> list[TextColumn]:
    """As many as fit. A last column of text is narrowed rather than dropped."""
    fitting: list[TextColumn] = []
    for column in columns:
        if column.width > width:
            if not fitting or (not column.numeric and width >= _NARROWEST_TEXT):
                fitting.append(replace(column, width=max(width, 2)))
            break
        fitting.append(column)
        width -= column.width + len(GAP)
    return fitting


def pad(text: str, column: TextColumn) -> str:
    space = " " * (column.width - cell_len(text))
    return space + text if column.numeric else text + space


def table_lines(table: Table, width: int, ascii_only: bool) -> Iterator[str]:
    """The whole table. Long text wraps, and columns that do not fit continue below."""
    remaining = text_columns(table, ascii_only)
    labels = list(itertools.takewhile(lambda column: not column.numeric, remaining[:2]))
    labels = leading_columns(labels or remaining[:1], width // 2 - len(GAP))
    repeated: list[TextColumn] = []
    while remaining:
        block = leading_columns([*repeated, *remaining], width)
        remaining = remaining[len(block) - len(repeated) :]
        yield from _row_lines([column.heading for column in block], block)
        yield GAP.join(("-" if ascii_only else "─") * column.width for column in block)
        for row in zip(*(column.cells for column in block), strict=True):
            yield from _row_lines(row, block)
        if remaining:
            repeated = labels
            yield ""


def _row_lines(row: Sequence[str], columns: Sequence[TextColumn]) -> Iterator[str]:
    wrapped = [wrap(text, column.width) for text, column in zip(row, columns, strict=True)]
    for line in itertools.zip_longest(*wrapped, fillvalue=""):
        yield GAP.join(map(pad, line, columns)).rstrip()


def wrap(text: str, width: int, indent: str = "") -> list[str]:
    """Lines of at most `width` cells, even with double-width characters."""
    if cell_len(text) <= width:
        return [text]
    width = max(width, len(indent) + 2)
    lines = textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False)
    return [piece for line in lines for piece in chop_cells(line, width)]
