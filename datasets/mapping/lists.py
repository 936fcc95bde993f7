"""The values of non-targets, from a column each or from a list in one cell."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from wmtui.datasets.files.cells import is_missing
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping.recode import recoded
from wmtui.datasets.mapping.rows import Rows
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats, Ints

Index = slice | Ints


def stored_values(
    rows: Rows, columns: Sequence[str], set_sizes: Ints, role: str
) -> Callable[[Index], Floats]:
    """Gives some trials' values, with a column to spare in case the target is among them."""
    width = int(set_sizes.max())
    cells = rows.table.columns[columns[0]]
    if len(columns) == 1 and isinstance(cells, pd.Categorical):
        values = list(_lists(rows, columns[0], cells, width)[cells.codes].T)
    else:
        needed, values = np.zeros(len(rows.table), bool), []
        for index, column in enumerate(columns[:width]):
            needed[rows.keep] = set_sizes > index + 1
            values.append(rows.numbers(column, needed))
    values = [recoded(rows, role, each) for each in values] if role else values
    kept = None if rows.keep.all() else np.flatnonzero(rows.keep)
    return lambda at: np.array([each[at if kept is None else kept[at]] for each in values]).T


def _lists(rows: Rows, column: str, cells: pd.Categorical, width: int) -> Floats:
    """One row for each distinct cell."""
    lists = [_items(text, width)[:width] for text in cells.categories]
    items = pd.DataFrame({"item": [item for each in lists for item in each]}, dtype=object)
    numbers, unreadable = Table.of(items).numbers("item", rows.options.missing)
    filled = np.arange(width) < np.array([len(each) for each in lists])[:, None]
    values, wrong = np.full(filled.shape, np.nan), np.zeros(filled.shape, bool)
    values[filled], wrong[filled] = numbers, unreadable
    if (trials := np.asarray(wrong.any(axis=1))[cells.codes] & rows.keep).any():
        trial = int(trials.argmax())
        raise InputError(
            f"{rows.table.place(trial)}: {str(cells[trial])[:40]!r} in column {column} is not a "
            "list of numbers. Name other columns with --non-targets, or give --non-targets none."
        )
    return values


def _items(text: str, set_size: int) -> list[str]:
    """Lists as Python, R, MATLAB and people write them: [1, 2], c(1,2), [1 2], 1;2 and 1-2."""
    bare = re.sub(r"^(c|array|list)?[\[({]+|[\])}]+$|np\.\w+\(|[)'\"]", "", text).strip()
    if is_missing(bare):
        return []
    commas_are_decimal = bare == text and (
        set_size == 2 or re.fullmatch(r"-?\d+,\d+(\s+-?\d+(,\d+)?)+", bare)
    )
    if commas_are_decimal or re.search("[;|]", bare):
        return re.split(r"\s*[;|]\s*|\s+", bare)
    return re.split(r"\s*,\s*|\s+|(?<=\d)[-_/]", bare)
