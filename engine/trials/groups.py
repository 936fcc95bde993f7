"""Trials in groups. A subject is a (study, subject) pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wmtui.engine.numerics.arrays import Ints

SUBJECT = ("study", "subject")
CELL = (*SUBJECT, "set_size")


class Subject(NamedTuple):
    study: str
    subject: str


@dataclass(frozen=True, eq=False)
class Groups:
    """Rows in groups: group `i` has the labels `keys.iloc[i]` and the rows `rows(i)`."""

    keys: pd.DataFrame
    order: Ints
    offsets: Ints

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Sequence[str]) -> Self:
        """Groups come in display order, and rows keep their order within a group."""
        # Category codes are small integers, which NumPy sorts in linear time.
        codes = [_codes(frame[name]) for name in columns]
        codes = [column for column in codes if column.any()] or codes[:1]
        order = np.lexsort(codes[::-1])
        starts = np.zeros(len(order), dtype=np.bool_)
        starts[:1] = True
        for ordered in (column.take(order) for column in codes):
            starts[1:] |= ordered[1:] != ordered[:-1]
        offsets = np.append(np.flatnonzero(starts), len(order))
        keys = frame[list(columns)].iloc[order[offsets[:-1]]].reset_index(drop=True)
        return cls(keys, order, offsets)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    def rows(self, group: int) -> Ints:
        return self.order[self.offsets[group] : self.offsets[group + 1]]

    @property
    def of_rows(self) -> Ints:
        """Each row's group."""
        groups = np.empty(len(self.order), np.int64)
        groups[self.order] = np.repeat(np.arange(len(self)), self.sizes)
        return groups


def _codes(column: "pd.Series[Any]") -> NDArray[Any]:
    if column.name == "set_size" and column.dtype.kind == "i":
        return column.to_numpy().astype(np.int16)  # they are their own codes
    return pd.Categorical(column).codes
