"""Finding the header under title rows, in delimited text and in spreadsheets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from statistics import mode

import numpy as np
import pandas as pd

from wmtui.datasets.files.cells import NUMBER, is_missing, text_of, without_unused
from wmtui.datasets.files.table import Table, as_one_file, unique_names
from wmtui.datasets.names import key, roles_of
from wmtui.engine.numerics.arrays import Bools

Grid = Sequence[Sequence[str]]
Header = Sequence[str] | None
SEARCHED_ROWS = 100
_LEAST_SHARED_NAMES = 3
_GORILLA_END = "END OF FILE"
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|median|sd|std|stdev):?", re.IGNORECASE)


def numbers_in(row: Sequence[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in row)


def _is_mostly_words(row: Sequence[str]) -> bool:
    return 2 * sum(cell[:1].isalpha() for cell in row) > sum(map(bool, row))


def _has_numbered_names(rows: Grid, index: int) -> bool:
    """A header such as `who,n,aim,said,1,2` has words above the numbers of the next row."""
    row, below = rows[index], rows[min(index + 1, len(rows) - 1)]
    over_numbers = [a for a, b in zip(row, below, strict=False) if NUMBER.fullmatch(b)]
    return sum(cell[:1].isalpha() and not is_missing(cell) for cell in over_numbers) >= 2


def find_header(rows: Grid) -> tuple[Header, int]:
    """The header, if there is one, and the index of the first row of data."""
    rows = rows[:SEARCHED_ROWS]
    filled = [sum(map(bool, row)) for row in rows]
    width = mode([count for count in reversed(filled) if count] or [0])
    first_numeric = len(rows)
    for index, row in enumerate(rows):
        if 2 * filled[index] > width and numbers_in(row) and not _has_numbered_names(rows, index):
            first_numeric = index
            break
    claims = {}
    for index, row in enumerate(rows):
        if index < first_numeric or _is_mostly_words(row):
            known = len({role for cell in row if len(cell) < 40 for role in roles_of(cell)})
            if known >= 2 or (index < first_numeric and 2 * filled[index] > width):
                claims[index] = (known, filled[index])
    if not claims:
        return None, next((index for index, row in enumerate(rows) if numbers_in(row)), 0)
    best = max(claims, key=claims.__getitem__)
    if best > first_numeric:  # it may head the second of several joined files
        best = next((index for index in claims if _is_header(rows[index], rows[best])), best)
    return rows[best], best + 1


def _is_header(row: Sequence[str], known: Sequence[str]) -> bool:
    """Whether the row names mostly the same columns as a known header, in whatever order."""
    own, names = ({key(cell) for cell in each if cell} for each in (row, known))
    least = max(min(_LEAST_SHARED_NAMES, len(names)), min(len(own), len(names)) // 2 + 1)
    return len(own & names) >= least and not numbers_in(list(set(row) - set(known)))


def parts_of(table: Table, header: Header) -> list[tuple[Header, Table]]:
    """The stretches of joined files, each from the row where the header changes."""
    if header is None:
        return [(None, table)]
    words = [name for name in header if name and not NUMBER.fullmatch(name)]
    is_named = np.zeros(len(table), bool)
    for cells in table.columns.values():
        if isinstance(cells, pd.Categorical) and cells.categories.isin(words).any():
            is_named |= cells.categories.isin(words)[cells.codes]
    headers, latest = {0: header}, header
    if is_named.any():
        measured = [name for name, cells in table.columns.items() if cells.dtype == float]
        is_named &= table.blank(measured)
        named = table.select(is_named)
        rows = zip(*(named.text(name).tolist() for name in named.columns), strict=True)
        for index, row in zip(np.flatnonzero(is_named).tolist(), rows, strict=True):
            differs = any(a != b for a, b in zip_longest(row, latest, fillvalue=""))
            if differs and _is_header(row, latest):
                headers[index] = latest = row[: np.flatnonzero(row)[-1] + 1]
    spans = pairwise([*headers, len(table)])
    return [(headers[start], _between(table, start, end)) for start, end in spans]


def _between(table: Table, start: int, end: int) -> Table:
    columns = {name: cells[start:end] for name, cells in table.columns.items()}
    return Table("", columns, table.row_numbers[start:end], ("",), (end - start,))


def from_grid(cells: pd.DataFrame) -> Table:
    """A sheet or a cell array, whose header is one of its rows."""
    header, start = find_header(cells[:SEARCHED_ROWS].map(text_of).to_numpy().tolist())
    parts = parts_of(Table.of(cells[start:], first_row=start + 1), header)
    return as_one_file([under_header(part, names) for names, part in parts])


def under_header(table: Table, header: Header) -> Table:
    """Names the columns, and removes blank rows, totals and the headers of joined files."""
    table = table.select(~table.blank(table.columns))
    if header is None:
        return table
    header = [*header, *[""] * len(table.columns)][: len(table.columns)]
    named = dict(zip(unique_names(header), table.columns.values(), strict=True))
    table = replace(table, columns=named)
    unwanted = {
        "a repeat of the header": table.equal_to(dict(zip(table.columns, header, strict=True))),
        "an end-of-file mark": table.equal_to({next(iter(table.columns)): _GORILLA_END}),
        "a summary": _summaries(table),
    }
    dropped = {reason: int(rows.sum()) for reason, rows in unwanted.items() if rows.any()}
    if not dropped:
        return table
    table = table.select(~np.logical_or.reduce(list(unwanted.values())))
    # Words left among a column's categories would hide that it holds only numbers.
    columns = {name: without_unused(cells) for name, cells in table.columns.items()}
    return replace(table, columns=columns, dropped=dropped)


def _summaries(table: Table) -> Bools:
    """The last rows, where each begins with a word such as Total that no other row begins with."""
    found = np.zeros(len(table), bool)
    for row in range(len(table) - 1, 0, -1):
        name = next((name for name in table.columns if table.cell(name, row)), None)
        if name is None or not _SUMMARY.fullmatch(word := table.cell(name, row)):
            break
        if np.sum(table.text(name) == word) > 1:
            break
        found[row] = True
    return found
