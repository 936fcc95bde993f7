"""Each trial's set size, from a column or as a constant."""

import numpy as np
import pandas as pd

from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import key
from wmtui.datasets.options import MAX_SET_SIZE, FileOptions
from wmtui.engine.numerics.arrays import Floats

CONSTANT = "If every trial has the same set size, give --constant-set-size N."
_FEW_VALUES = 20


def lacking_set_sizes(columns: Columns, options: FileOptions) -> list[str]:
    if "set_size" in columns.chosen or options.constant_set_size is not None:
        return []
    return [f"no column of set sizes was recognised. Give --set-size. {CONSTANT}"]


def read_set_sizes(rows: Rows, columns: Columns) -> Floats:
    """For every row of the table. It drops those without one."""
    given = rows.options.set_size or ""
    if rows.options.constant_set_size:
        return np.broadcast_to(float(rows.options.constant_set_size), len(rows.table))
    column = columns.chosen["set_size"]
    is_number = given.isdecimal() and given != column
    hint = f"--set-size {given} is the column {column}. {CONSTANT}" if is_number else ""
    sizes = rows.whole_numbers(column, "set size", 1, MAX_SET_SIZE, hint)
    if (is_number or key(column) == "n") and len(pd.unique(rows.kept(sizes))) > _FEW_VALUES:
        raise rows.refusal(
            f"column {column} has values more like trial numbers than set sizes. Name the "
            f"right column with --set-size. {CONSTANT}"
        )
    rows.notes += filter(None, [hint])
    return sizes
