"""Columns as a file holds them, with each row's place for messages."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wmtui.datasets.files.cells import Cells, as_text, cells_of, parse_numbers, relabelled, text_of
from wmtui.datasets.files.limits import require_shape
from wmtui.datasets.names import key, some_of
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Bools, Floats

_NAMES_SHOWN = 30


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Mapping[str, Cells]
    """Without a header, the names are the numbers from 1."""
    row_numbers: NDArray[np.int32]
    """As the user's own editor shows them."""
    files: tuple[str, ...]
    file_rows: tuple[int, ...]
    """How many rows each file gave, in order."""
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    dropped: Mapping[str, int] = field(default_factory=dict)
    paths: tuple[Path, ...] = ()
    """Every file on disk that was read for it, whether or not it gave rows."""
    unread: Mapping[str, str] = field(default_factory=dict)
    """What the file holds that did not become a column, by name, with the reason."""

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str = "", first_row: int = 1) -> Self:
        """A frame whose columns are the default 0, 1, 2, ... has no header."""
        require_shape(*frame.shape)
        headerless = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
        names = unique_names("" if headerless else str(label) for label in frame.columns)
        columns = dict(zip(names, (cells_of(cells) for _, cells in frame.items()), strict=True))
        row_numbers = np.arange(first_row, first_row + len(frame), dtype=np.int32)
        return cls(name, columns, row_numbers, (name,), (len(frame),))

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def file_codes(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(len(self.files), dtype=np.int32), self.file_rows)

    def place(self, row: int) -> str:
        file = self.files[int(np.searchsorted(np.cumsum(self.file_rows), row, side="right"))]
        return f"{file}, row {self.row_numbers[row]}"

    def find(self, wanted: str, option: str) -> str:
        """A column by its name, whatever the case and spacing, or by its number from 1."""
        wanted, names = wanted.strip(), list(self.columns)
        alike = [name for name in names if key(name) == key(wanted)]
        if wanted in names and not any(name.startswith(f"{wanted}#") for name in alike):
            return wanted
        if wanted.isdecimal() and len(wanted) < 6 and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        if len(alike) == 1:
            return alike[0]
        if alike:
            numbers = " and ".join(str(names.index(name) + 1) for name in alike)
            raise InputError(
                f"{self.name}: columns {numbers} are called {wanted!r}. Give {option} a number."
            )
        for name, reason in self.unread.items():
            if key(name) == key(wanted):
                raise InputError(
                    f"{self.name}: {name} cannot be used for {option}, as it is {reason}. Save it "
                    "as numbers or text, with one value a trial."
                )
        raise InputError(f"{self.name} has no column {wanted!r} for {option}. {self.contents()}")

    def contents(self) -> str:
        names = list(self.columns)
        if all(name.isdecimal() for name in names):
            return f"It has no header, so give its columns by number, from 1 to {len(names)}."
        return f"Its columns are {some_of((name[:40] for name in names), _NAMES_SHOWN)}."

    def text(self, column: str) -> pd.Categorical:
        cells = self.columns[column]
        return cells if isinstance(cells, pd.Categorical) else as_text(cells)

    def cell(self, column: str, row: int) -> str:
        return text_of(self.columns[column][row])

    def numbers(self, column: str, missing: Sequence[str] = ()) -> tuple[Floats, Bools]:
        """The values, NaN where there is none, and which cells are neither numbers nor missing."""
        cells = self.columns[column]
        codes = [parse_numbers([code])[0][0] for code in missing]
        if not isinstance(cells, pd.Categorical):
            unusable = infinite = np.isinf(cells)
            if missing:
                unusable = infinite | np.isin(cells, codes)
            return np.where(unusable, np.nan, cells) if unusable.any() else cells, infinite
        texts = cells.categories.where(~cells.categories.isin(missing), "")
        values, unreadable = parse_numbers(texts.tolist())
        values[np.isin(values, codes)] = np.nan
        return values[cells.codes], unreadable[cells.codes]

    def select(self, keep: Bools) -> Self:
        if keep.all():
            return self
        counts = np.bincount(self.file_codes[keep], minlength=len(self.files))
        return replace(
            self,
            columns={name: cells[keep] for name, cells in self.columns.items()},
            row_numbers=self.row_numbers[keep],
            file_rows=tuple(counts.tolist()),
        )

    def blank(self, columns: Iterable[str]) -> Bools:
        """The rows that have nothing in these columns."""
        return self.equal_to(dict.fromkeys(columns, ""))

    def equal_to(self, texts: Mapping[str, str]) -> Bools:
        """The rows with these texts, by column. A column of numbers can only match a blank."""
        same = np.ones(len(self), bool)
        for column, text in texts.items():
            cells = self.columns[column]
            if isinstance(cells, pd.Categorical):
                same &= cells == text
            else:
                same &= np.isnan(cells) & (not text)
            if not same.any():
                break
        return same


def unique_names(names: Iterable[str]) -> list[str]:
    """A blank name becomes the column's number, and a repeated one gains it, as `error#7`."""
    unique: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = " ".join(name.split()) or str(number)
        unique[f"{name}#{number}" if name in unique else name] = None
    return list(unique)


def stack(name: str, tables: Sequence[Table]) -> Table:
    """Rows one after another. Columns match whatever their order, case and spacing."""
    if len(tables) == 1:
        return replace(tables[0], name=name)
    pieces: dict[tuple[str, int], dict[int, Cells]] = {}
    names: dict[tuple[str, int], str] = {}
    for index, table in enumerate(tables):
        seen: Counter[str] = Counter()
        for column, cells in table.columns.items():
            identity = (key(column), seen[key(column)])
            seen[key(column)] += 1
            names.setdefault(identity, column)
            pieces.setdefault(identity, {})[index] = cells
    sizes = [len(table) for table in tables]
    require_shape(sum(sizes), len(names))
    stacked = [_stack_cells(parts, sizes) for parts in pieces.values()]
    return Table(
        name,
        dict(zip(unique_names(names.values()), stacked, strict=True)),
        np.concatenate([table.row_numbers for table in tables]),
        tuple(file for table in tables for file in table.files),
        tuple(rows for table in tables for rows in table.file_rows),
        tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        tuple(problem for table in tables for problem in table.problems),
        dict(sum((Counter(table.dropped) for table in tables), Counter())),
        unread={name: reason for table in tables for name, reason in table.unread.items()},
    )


def as_one_file(parts: Sequence[Table]) -> Table:
    table = stack("", parts)
    return replace(table, files=("",), file_rows=(len(table),))


def _stack_cells(parts: Mapping[int, Cells], sizes: Sequence[int]) -> Cells:
    columns = [parts[at] if at in parts else np.full(size, np.nan) for at, size in enumerate(sizes)]
    if not any(isinstance(cells, pd.Categorical) for cells in columns):
        return np.concatenate(columns)
    labels: list[str] = []
    codes: list[Any] = []
    for cells in columns:
        text = cells if isinstance(cells, pd.Categorical) else as_text(cells)
        codes.append(text.codes.astype(np.int32) + len(labels))
        labels += text.categories.tolist()
    return relabelled(np.concatenate(codes), labels)
