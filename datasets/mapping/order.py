"""The order in which each subject's trials were shown."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import changes
from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import is_sequence
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import ORDER


def order_of(rows: Rows, columns: Columns) -> dict[str, Any]:
    """The kept rows' `ORDER`. It counts every row that was a trial, so the dropped leave gaps."""
    table, shown = rows.table, slice(None) if rows.shown.all() else rows.shown
    owners = [columns.subject, columns.chosen.get("study"), columns.file]
    named = {*filter(is_sequence, table.columns), columns.chosen.get("block")}
    # The true contexts of locations follow each other without a pause.
    blocks = sorted(name for name in named if name and name not in columns.used)
    keys = [table.text(name).codes[shown] for name in dict.fromkeys([*owners, *blocks]) if name]
    trial = columns.chosen.get("trial")
    numbers = table.numbers(trial)[0][shown] if trial else None
    order, numbers = _in_order(keys, len(set(filter(None, owners))), numbers)
    starts = changes([key[order] for key in keys])
    steps = np.ones(len(starts), np.int32)
    if numbers is not None:
        differences = np.diff(numbers, prepend=np.nan)
        # Numbers that restart mark a new block. Ones that skip mark gaps, if they mostly do not.
        if np.mean(differences <= 0) < 0.2:
            starts |= differences <= 0
        if np.mean(differences == 1) > 0.5:
            steps = np.where(differences > 1, differences.clip(max=1_000), 1).astype(np.int32)
    firsts = np.flatnonzero(starts)
    lengths = np.diff(firsts, append=len(starts))
    sequence = np.arange(1, len(firsts) + 1, dtype=np.int32).repeat(lengths)
    # Each sequence's first step takes the count back to 1.
    steps[firsts] = 1
    steps[firsts[1:]] -= np.add.reduceat(steps, firsts, dtype=np.int32)[:-1]
    counted = steps.cumsum(out=steps)
    if isinstance(order, np.ndarray):
        sequence[order], counted[order] = sequence.copy(), counted.copy()
    kept = slice(None) if rows.keep.all() else rows.keep[shown]
    return dict(zip(ORDER, (sequence[kept], counted[kept]), strict=True))


def _in_order(
    keys: Sequence[Any], owners: int, numbers: Floats | None
) -> tuple[Any, Floats | None]:
    """An index that sorts the rows: by trial numbers that leave no doubt, or else as they come."""
    starts = changes(keys[:owners])
    firsts = pd.DataFrame({index: key[starts] for index, key in enumerate(keys[:owners])})
    order: Any = np.lexsort(keys[:owners]) if firsts.duplicated().any() else slice(None)
    if numbers is None or np.isnan(numbers).any():
        return order, None
    if not ((np.diff(numbers[order]) > 0) | changes([key[order] for key in keys])[1:]).all():
        for within in (keys[:owners], keys):
            by_number = np.lexsort([numbers, *within])
            if changes([each[by_number] for each in (numbers, *within)]).all():
                return by_number, numbers[by_number]
    return order, numbers[order]
