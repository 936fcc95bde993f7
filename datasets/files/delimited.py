"""Delimited text, with or without a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.files.cells import MISSING_WORDS, NUMBER
from wmtui.datasets.files.header import (
    SEARCHED_ROWS,
    Grid,
    find_header,
    numbers_in,
    parts_of,
    under_header,
)
from wmtui.datasets.files.limits import MAX_ROWS, require_shape
from wmtui.datasets.files.regular import read_regular
from wmtui.datasets.files.table import Table, as_one_file
from wmtui.datasets.names import LABELS, roles_of
from wmtui.engine.errors import InputError

CUT_SHORT = "a last row cut short"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_HEAD_BYTES = 1 << 22
_TAIL_BYTES = 1 << 16
_CHUNK_CELLS = 2_000_000
_SAMPLE_ROWS = 200
_WHITESPACE = " "
_MANY_VALUES = 30
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class _Layout:
    encoding: str
    delimiter: str
    start: int
    """The index of the first row of data."""
    width: int
    measured: Mapping[int, str]
    """The columns to parse as numbers, each with its decimal mark if that shows."""


def read_head(path: Path) -> tuple[str, str]:
    """The first few megabytes as text, less the NULs that a crash leaves, and the encoding."""
    from chardet import detect

    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # Colour codes in labels would pass for binary data.
    sample = head.rstrip(b"\0").replace(b"\x1b", b" ")
    found = detect(sample, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS)
    encoding = found["encoding"]
    text = head.decode(encoding or "ascii", "ignore").rstrip("\0")
    if not encoding or any(chr(control) in text for control in range(9)):
        raise InputError(
            "it is not text in UTF-8, UTF-16 or Windows-1252, nor named as another format that "
            "wmtui reads. Export it as CSV in UTF-8."
        )
    return text, encoding


def read_delimited(path: Path, text: str, encoding: str) -> Table:
    """`text` and `encoding` are from `read_head`."""
    delimiter = _delimiter(text)
    rows = _split(text, delimiter, _SAMPLE_ROWS)
    header, start = find_header(rows)
    sample = [row for row in rows[start:] if any(row)]
    if not sample:
        return Table.of(pd.DataFrame())
    if header and _has_row_names(header, sample):
        header = ["row", *header]
    width = max(map(len, [header or (), *sample]))
    lines = _count_lines(path)
    require_shape(lines - start, width)
    measured = _measured(header or (), sample, width, path.stat().st_size > _HEAD_BYTES)
    if delimiter == _WHITESPACE:
        measured.pop(width - 1, None)  # as text, NA differs from a cell that is not there
    layout = _Layout(encoding, delimiter, start, width, measured)
    source, dropped = _whole_rows(path, layout, is_even=len(set(map(len, sample[:-1]))) == 1)
    table = None
    if source is path and start <= 1 and encoding == "utf-8" and delimiter != _WHITESPACE:
        table = read_regular(path, delimiter, start, width, measured, lines + 1)
    parts = parts_of(table or _parse(source, layout), header)
    if len(parts) > 1 and measured:  # under another header, a measured column may hold labels
        parts = parts_of(_parse(source, replace(layout, measured={})), header)
    if header is None and not np.any(parts[0][1].text(str(width)) != ""):
        width -= 1  # each row ends with a separator
    fitted = [
        under_header(_within_width(part, len(names) if names else width, delimiter), names)
        for names, part in parts
    ]
    table = as_one_file(fitted)
    return replace(table, dropped={**table.dropped, **dropped})


def _split(text: str, delimiter: str, rows: int) -> list[list[str]]:
    lines = (line[0] for line in _LINE.finditer(text))
    if delimiter == _WHITESPACE:
        lines = (line.replace("\t", " ").strip() for line in lines)
    csv.field_size_limit(max(csv.field_size_limit(), _HEAD_BYTES))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [list(map(str.strip, row)) for row in islice(reader, rows)]


def _delimiter(text: str) -> str:
    """The one that gives most rows the same width. Decimal commas fail at that in the header."""
    merits = {}
    for delimiter in "\t;|,":
        if delimiter in text:
            rows = [row for row in _split(text, delimiter, SEARCHED_ROWS) if any(row)]
            widths = Counter(len(row) for row in rows if len(row) > 1)
            if 3 * widths.total() > len(rows):
                merits[delimiter] = (max(widths.values()), sum(map(numbers_in, rows[-5:])))
    return max(merits, key=merits.__getitem__, default=_WHITESPACE)


def _has_row_names(header: Sequence[str], sample: Grid) -> bool:
    """R's write.table numbers the rows in a first column that the header leaves out."""
    numbers = {row[0] for row in sample if row[0].isdecimal() and len(row) == len(header) + 1}
    return len(numbers) == len(sample) > 1 and any(row[-1] for row in sample)


def _count_lines(path: Path) -> int:
    """Stops once past the limit."""
    lines = 0
    with path.open("rb") as file:
        while lines <= MAX_ROWS + SEARCHED_ROWS and (block := file.read(1 << 20)):
            codes = np.frombuffer(block, np.uint8)
            lines += int(np.count_nonzero(codes == 10) or np.count_nonzero(codes == 13))
    return lines


def _whole_rows(path: Path, layout: _Layout, is_even: bool) -> tuple[Path | str, dict[str, int]]:
    """The file, or its text up to the last whole row if a crash ended it, and what that drops."""
    with path.open("rb") as file:
        byte_order_mark = file.read(2)
        file.seek(max(2, path.stat().st_size - _TAIL_BYTES) // 2 * 2)
        tail = (byte_order_mark + file.read()).decode(layout.encoding, "ignore")
    if tail.endswith(("\n", "\r")):
        return path, {}
    if not tail.endswith("\0"):
        *rows, last, after = _split(f"\n{tail}\n\n", layout.delimiter, 2 * _TAIL_BYTES)
        is_in_quotes = bool(after)
        is_data = len(last) > 1 or len("".join(last).split()) == 1
        is_short = is_even and is_data and len(last) < len(next(filter(any, rows[::-1]), []))
        if not is_short and not is_in_quotes:
            return path, {}
    whole, _, rest = path.read_text(layout.encoding, "backslashreplace").rpartition("\n")
    return whole, {CUT_SHORT: 1} if rest.strip("\0") else {}


def _measured(header: Sequence[str], sample: Grid, width: int, is_large: bool) -> dict[int, str]:
    """The columns to parse as numbers, for speed. The rest stay text, so that `007` survives."""
    marks = {}
    columns = zip_longest(*sample, [""] * width, fillvalue="")
    for index, values in enumerate(set(column) - MISSING_WORDS for column in columns):
        decimals = list(islice(filter(_is_decimal, values), _MANY_VALUES))
        roles = roles_of(header[index]) if index < len(header) else frozenset()
        is_expected = all(map(NUMBER.fullmatch, values)) if roles else not values
        if not roles & LABELS and (len(decimals) == _MANY_VALUES or (is_large and is_expected)):
            marks[index] = "" if not decimals else "," if "," in decimals[0] else "."
    return marks


def _is_decimal(cell: str) -> bool:
    return ("." in cell or "," in cell) and NUMBER.fullmatch(cell) is not None


def _parse(source: Path | str, layout: _Layout) -> Table:
    """The rows by pandas, with a column to spare, which shows those that are too long."""
    width, measured, marks = layout.width, layout.measured, Counter(layout.measured.values())
    options: dict[str, Any] = {
        "sep": r"\s+" if layout.delimiter == _WHITESPACE else layout.delimiter,
        "encoding": layout.encoding,
        "compression": None,
        "names": range(width + 1),
        "skiprows": layout.start,
        "skipinitialspace": True,
        "skip_blank_lines": False,
        "dtype": {at: "str" for at in range(width + 1) if at not in measured},
        "keep_default_na": False,
        "na_values": dict.fromkeys(measured, MISSING_WORDS),
        "decimal": "," if layout.delimiter != "," and marks[","] > marks["."] else ".",
    }
    file = io.StringIO(source) if isinstance(source, str) else source
    tables, row = [], layout.start + 1
    try:
        with pd.read_csv(file, chunksize=_CHUNK_CELLS // width, **options) as chunks:
            for chunk in chunks:
                whole = {index: float for index in measured if chunk[index].dtype.kind == "i"}
                tables.append(Table.of(chunk.astype(whole) if whole else chunk, "", row))
                row += len(chunk)
    except pd.errors.ParserError as error:
        if longer := re.search(r"fields in line \d+, saw (\d+)", str(error)):
            return _parse(source, replace(layout, width=int(longer[1])))
        raise InputError("it is cut short, or a quotation mark is never closed.") from error
    except UnicodeError as error:
        raise InputError("it is cut short or mixes encodings. Save it again as UTF-8.") from error
    return as_one_file(tables)


def _within_width(table: Table, width: int, delimiter: str) -> Table:
    """Refuses rows whose cells may have slipped into the wrong columns."""
    names = list(table.columns)
    if (overflowing := ~table.blank(names[width:])).any():
        raise InputError(
            f"row {table.row_numbers[overflowing.argmax()]} has more cells than there are columns. "
            "Put quotation marks round cells that hold the separator, such as lists and decimal "
            "commas."
        )
    last = names[width - 1 : width]
    if delimiter == _WHITESPACE and (short := table.blank(last) & ~table.blank(names)).any():
        raise InputError(
            f"row {table.row_numbers[short.argmax()]} has too few cells, and spaces cannot show "
            "which is missing. Write NA in its place."
        )
    return replace(table, columns={name: table.columns[name] for name in names[:width]})
