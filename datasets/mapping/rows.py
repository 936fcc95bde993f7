"""The rows that count as trials, and the record of those that do not."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from wmtui.datasets.blocks import by_blocks, changes
from wmtui.datasets.checks.findings import Finding, Refusal
from wmtui.datasets.files.cells import Cells, is_missing, parse_numbers
from wmtui.datasets.files.table import Table
from wmtui.datasets.filters import LEFT_OUT, Filter, Filtering
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.trials import natural_order
from wmtui.engine.trials.labels import BLANK, as_levels
from wmtui.engine.trials.levels import NOISE, level_order, tolerance, without_noise

V = TypeVar("V", bound=Cells)

_LEAST_COUNTER = 1_000
"""A column that may count this far, as trial numbers do, passes 99 and 999 on the way."""
_WHOLE = re.compile(r"(-?\d+)[.,]0+")
_DECIMAL = re.compile(r"-?\d+[.,]\d*[1-9]\d*")
_ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


class Rows:
    """A table being read: which rows are still in, and what there is to tell the user."""

    def __init__(
        self, table: Table, options: FileOptions, orders: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """`orders` has the levels that come first in some columns."""
        self.table, self.options, self._orders = table, options, orders or {}
        self.keep = np.ones(len(table), bool)
        self.shown = self.keep.copy()
        """The rows that were trials, whether or not they are kept."""
        self.reading: list[str] = []
        self._names: dict[str, pd.Categorical] = {}
        self.dropped = Counter(table.dropped)
        self.notes, self.problems = list(table.notes), list(table.problems)
        self.filtered: set[str] = set()
        self._apply(options.where)

    def drop(self, unwanted: Bools, reason: str) -> None:
        if count := int(np.count_nonzero(unwanted & self.keep)):
            self.dropped[reason] += count
            self.keep &= ~unwanted
            self._names.clear()
        if not self.keep.any():
            reasons = "; ".join(f"{reason} ({rows:,})" for reason, rows in self.dropped.items())
            raise self.refusal(f"no trials are left. Rows dropped: {reasons}. Check the options.")

    def kept(self, values: V) -> V:
        return values if self.keep.all() else cast(V, values[self.keep])

    def place(self, trial: int) -> str:
        """Where a trial is, given its position among the rows kept."""
        return self.table.place(int(np.flatnonzero(self.keep)[trial]))

    def refusal(self, message: str) -> InputError:
        return InputError(f"{self.table.name}: {message}")

    def ask(self, findings: Iterable[Finding | None]) -> None:
        """Refuses the file for the first finding that the user has not accepted."""
        for finding in findings:
            if finding and finding.kind not in self.options.accept:
                raise Refusal(self.table.name, finding)

    def numbers(self, column: str, needed: Bools | bool = True, *, coded: bool = True) -> Floats:
        """For every row of the table. Text is an error only where a kept row needs the value."""
        values, unreadable = self.table.numbers(column, self.options.missing if coded else ())
        if unreadable.any() and (wrong := unreadable & self.keep & needed).any():
            row = int(wrong.argmax())
            text = self.table.cell(column, row)[:40]
            if re.fullmatch(r"[-+]?\d+[.,]\d{3}", text):
                remedy = "It could be a decimal or a thousand. Save it without grouping marks."
            elif parts := [name for name in self.table.columns if name.startswith(f"{column}.")]:
                remedy = f"Name the part of it that holds the number: {', '.join(parts[:8])}."
            else:
                remedy = "If it marks a missing value, add --missing with it; or use --where."
            raise InputError(
                f"{self.table.place(row)}: {text!r} in column {column} is not a plain number. "
                + remedy
            )
        return values

    def whole_numbers(self, column: str, what: str, low: int, high: int, hint: str = "") -> Floats:
        values = self.numbers(column, coded=high < _LEAST_COUNTER)
        self.drop(np.isnan(values), f"no {what}")
        fits = by_blocks(len(values), lambda at: values[at] == values[at].clip(low, high).round())
        if (wrong := self.keep & ~fits).any():
            row = int(wrong.argmax())
            raise InputError(
                f"{self.table.place(row)}: the {what} in column {column} is {values[row]:g}, but "
                f"must be a whole number from {low} to {high:,}. Check the column, or leave such "
                f"rows out with --where or --missing. {hint}".strip()
            )
        return values

    def labels(self, column: str) -> pd.Categorical:
        """The kept rows' text, as the levels of a condition."""
        return as_levels(self.names(column), self._orders.get(column, ()))

    def names(self, column: str) -> pd.Categorical:
        """The kept rows' text, as the names of subjects or files."""
        if column not in self._names:
            self._names[column] = _ordered_labels(self.kept(self.table.text(column)))
        return self._names[column]

    def filterings(self, studies: Iterable[str]) -> tuple[Filtering, ...]:
        where = self.options.where
        return (Filtering(tuple(studies), where, self.dropped[LEFT_OUT]),) if where else ()

    def _apply(self, filters: Sequence[str]) -> None:
        """Several values for one column are alternatives. Everything else must all hold."""
        wanted: dict[str, Bools] = {}
        for text in filters:
            column, relation, value = Filter.parse(text)
            column = self.table.find(column, "--where")
            self.filtered.add(column)
            if relation in _ORDERS:
                limit = parse_numbers([value])[0][0]
                if np.isnan(limit):
                    raise InputError(f"--where {text} compares with {value!r}, which is no number.")
                values = self.table.numbers(column)[0]
                largest = np.abs(np.nan_to_num(values)).max()
                at_limit = np.abs(values - limit) <= tolerance(limit, largest)
                wanted[text] = _ORDERS[relation](np.where(at_limit, limit, values), limit)
            elif relation == "!=":
                wanted[text] = ~self.equal(column, value, must_occur=False)
            else:
                wanted[column] = wanted.get(column, False) | self.equal(column, value)
        if wanted:
            self.drop(~np.logical_and.reduce(list(wanted.values())), LEFT_OUT)

    def equal(self, column: str, value: str, must_occur: bool = True) -> Bools:
        cells = self.table.text(column)
        texts = cells.categories.tolist()
        matching = np.array([_same(text, value) for text in texts])
        if not matching.any():
            matching = np.array([text.casefold() == value.casefold() for text in texts])
        numbers, number = parse_numbers(texts)[0], parse_numbers([value])[0][0]
        if not matching.any():
            matching = numbers == number
        if (np.abs(numbers - number) <= NOISE).any():
            levels = without_noise([*texts, value])
            same = {levels[value], *(levels[text] for text in compress(texts, matching))}
            matching = np.array([levels[text] in same for text in texts])
        found: Bools = matching[cells.codes]
        if not found.any():
            some = ", ".join(text[:30] for text in level_order(filter(None, texts))[:12])
            message = f"no row has {column}={value}, as an option asks. Its values include {some}."
            if must_occur:
                raise self.refusal(message)
            self.problems.append(message[0].upper() + message[1:])
        return found


def _same(text: str, value: str) -> bool:
    is_blank = value in ("", BLANK) and is_missing(text)
    return is_blank or _without_zeros(text) == _without_zeros(value)


def _without_zeros(text: str) -> str:
    """`4.0` is how a column with blanks in it comes to hold 4."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def _ordered_labels(text: pd.Categorical) -> "pd.Categorical[Any]":
    used = np.zeros(len(text.categories), bool)
    used[text.codes[changes([text.codes])]] = True
    labels = [label or BLANK for label in text.categories.tolist()]
    # Where 1.0 stands beside 1.1, as with delays, the zero is part of the label.
    if not any(map(_DECIMAL.fullmatch, compress(labels, used))):
        labels = list(map(_without_zeros, labels))
    order = pd.Index(natural_order(set(compress(labels, used))))
    codes = order.get_indexer(pd.Index(labels)).astype(text.codes.dtype)
    return pd.Categorical.from_codes(codes[text.codes], order, validate=False)
