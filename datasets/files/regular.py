"""Perfectly regular delimited files, which Arrow reads several times faster than pandas."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wmtui.datasets.files.cells import MISSING_WORDS, Cells, relabelled
from wmtui.datasets.files.table import Table


def read_regular(
    path: Path, delimiter: str, start: int, width: int, measured: Collection[int], most_rows: int
) -> Table | None:
    """None unless each row has `width` cells in UTF-8, with numbers in the `measured` columns."""
    from pyarrow import csv

    names = [str(index + 1) for index in range(width)]
    text = pa.dictionary(pa.int32(), pa.string())
    types = {name: pa.float64() if at in measured else text for at, name in enumerate(names)}
    # Filled a batch at a time, so that the file is never in memory twice.
    arrays: list[Any] = [
        np.empty(most_rows, float if at in measured else np.int32) for at in range(width)
    ]
    labels: list[dict[str, int]] = [{} for _ in names]
    rows = 0
    try:
        for batch in csv.open_csv(
            pa.OSFile(bytes(path)),
            csv.ReadOptions(skip_rows=start, column_names=names),
            # Quotation marks, and so cells of several lines, are left to the general reader.
            csv.ParseOptions(delimiter=delimiter, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types, null_values=[*MISSING_WORDS, '""']),
            pa.system_memory_pool(),
        ):
            if rows + len(batch) > most_rows:
                return None
            for at, cells in enumerate(batch.columns):
                if at not in measured:
                    cells = _codes(cells, labels[at])
                arrays[at][rows : rows + len(batch)] = cells
            rows += len(batch)
    except pa.ArrowInvalid:
        return None
    columns: dict[str, Cells] = {}
    for at, name in enumerate(names):
        texts = [_unquoted(label) for label in labels[at]]
        if any('"' in each for each in texts):
            return None
        filled = arrays[at][:rows]
        columns[name] = filled if at in measured else relabelled(filled, [*texts, ""])
    row_numbers = np.arange(start + 1, start + 1 + rows, dtype=np.int32)
    return Table("", columns, row_numbers, ("",), (rows,))


def _codes(cells: Any, known: dict[str, int]) -> NDArray[np.int32]:
    numbers = [known.setdefault(label, len(known)) for label in cells.dictionary.to_pylist()]
    return np.array(numbers, np.int32)[cells.indices.to_numpy()]  # type: ignore[no-any-return]


def _unquoted(label: str) -> str:
    label = label.strip()
    return label[1:-1].strip() if len(label) > 1 and label[0] == label[-1] == '"' else label
