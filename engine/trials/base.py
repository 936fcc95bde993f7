"""What trials of every kind have: who, in what order, and under which factors and covariates."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Bools, Floats, Ints
from wmtui.engine.trials.groups import SUBJECT, Groups, Subject
from wmtui.engine.trials.labels import BLANK, stacked

ORDER = ("shown_in", "shown_at")
"""A subject's unbroken sequence of trials, and the place in it. Dropped trials leave gaps."""


@dataclass(frozen=True, eq=False)
class Trials(ABC):
    """One row of `frame` a trial. A subclass is a kind of response.

    The frame has `study` and `subject`, the kind's `measures`, and `ORDER` where it is known. Its
    other columns are factors, as categoricals of text in display order, or numeric covariates.
    A field that is an array has one row a trial too.
    """

    kind: ClassVar[str]
    holds: ClassVar[str]
    """What the responses are, as in "locations"."""
    measures: ClassVar[tuple[str, ...]]
    """The columns that the kind defines. Trials need not have them all."""

    frame: pd.DataFrame
    details: Sequence[str] = field(default=(), kw_only=True)
    """The factors with too many levels to be conditions, such as the names of pictures."""
    is_whole: bool = field(default=True, kw_only=True)
    """False if stored without the targets, order and covariates that the files may have had."""

    def __len__(self) -> int:
        return len(self.frame)

    def groups(self, columns: Sequence[str]) -> Groups:
        return Groups.of(self.frame, columns)

    @cached_property
    def subject_rows(self) -> dict[Subject, Ints]:
        """Each subject's row numbers, with the subjects in display order."""
        groups = self.groups(SUBJECT)
        keys = groups.keys.itertuples(index=False)
        return {Subject(*key): groups.rows(index) for index, key in enumerate(keys)}

    @cached_property
    def subjects(self) -> tuple[Subject, ...]:
        return tuple(self.subject_rows)

    @cached_property
    def studies(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(study for study, _ in self.subjects))

    @cached_property
    def conditions(self) -> tuple[str, ...]:
        others = self._others().items()
        return tuple(name for name, is_text in others if is_text and name not in self.details)

    @cached_property
    def covariates(self) -> tuple[str, ...]:
        return tuple(name for name, is_text in self._others().items() if not is_text)

    @cached_property
    def numeric(self) -> tuple[str, ...]:
        """The covariates, and then the conditions whose levels are numbers."""
        levels = {name: self.frame[name].cat.categories for name in self.conditions}
        return (*self.covariates, *(n for n in levels if _as_numbers(levels[n]) is not None))

    def _others(self) -> dict[str, bool]:
        """The factors and covariates, each with whether it is a factor."""
        own = (*SUBJECT, *self.measures, *ORDER)
        dtypes = self.frame.dtypes.items()
        return {str(name): dtype == "category" for name, dtype in dtypes if name not in own}

    def covariate(self, name: str) -> Floats:
        """A covariate, or a factor whose levels are numbers. NaN where it is blank."""
        if name in self.covariates:
            return self.frame[name].to_numpy(np.float64)
        if name not in self._others():
            raise self.lacking(f"a column {name!r}")
        labels = pd.Categorical(self.frame[name])
        if (numbers := _as_numbers(labels.categories)) is None:
            raise InputError(f"The levels of {name} are not numbers.")
        return numbers.take(labels.codes)

    def earlier(self, lag: int = 1) -> Ints:
        """The row of the trial shown `lag` before each. −1 across a break, or if it was dropped."""
        if ORDER[0] not in self.frame or self.frame[ORDER[0]].isna().any():
            raise self.lacking("the order of the trials")
        sequence = self.frame.groupby([*SUBJECT, ORDER[0]], observed=True).ngroup()
        place = self.frame[ORDER[1]]
        shown = pd.MultiIndex.from_arrays([sequence, place])
        return np.asarray(shown.get_indexer(pd.MultiIndex.from_arrays([sequence, place - lag])))

    def lacking(self, what: str) -> InputError:
        """The refusal of an analysis that needs something which these trials do not have."""
        if self.is_whole:
            return InputError(f"These data do not have {what}.")
        return InputError(
            f"These data were stored by an earlier wmtui, which did not keep {what}. Import or "
            "fetch them again."
        )

    def arrays(self) -> dict[str, Floats]:
        """The fields beside the frame that have one row a trial."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def select(self, rows: Bools | Ints) -> Self:
        arrays: dict[str, Any] = {name: values[rows] for name, values in self.arrays().items()}
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True), **arrays)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Several sets of trials, as the studies of one."""
        frame, arrays = stacked([part.frame for part in parts]), dict[str, Any]()
        for name in dict.fromkeys(name for part in parts for name in part.arrays()):
            own = [part.arrays().get(name, np.empty((len(part), 0))) for part in parts]
            arrays[name] = np.full((len(frame), max(each.shape[1] for each in own)), np.nan)
            for values, end in zip(own, np.cumsum(list(map(len, own))), strict=True):
                arrays[name][end - len(values) : end, : values.shape[1]] = values
        details = tuple(dict.fromkeys(name for part in parts for name in part.details))
        is_whole = all(part.is_whole for part in parts)
        return replace(parts[0], frame=frame, details=details, is_whole=is_whole, **arrays)

    @property
    @abstractmethod
    def answers(self) -> Floats:
        """One number a trial that changes with the response. NaN if there was none."""

    def digest_of(self, subject: Subject) -> str:
        """Of one subject's answers. Without signs, which unsigned errors get by position."""
        answers = np.nan_to_num(np.abs(self.answers[self.subject_rows[subject]]), nan=-1)
        return hashlib.sha256(answers.round(6).data).hexdigest()[:16]

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for value in (getattr(self, each.name) for each in fields(self)):
            if isinstance(value, pd.DataFrame):
                digest.update(ascii(list(value.columns)).encode())
                for _, column in value.items():
                    if not pd.api.types.is_numeric_dtype(column):
                        labels = pd.Categorical(column)
                        digest.update(ascii(list(labels.categories)).encode())
                        column = pd.Series(labels.codes)
                    digest.update(np.ascontiguousarray(column).data)
            elif isinstance(value, np.ndarray):
                digest.update(np.ascontiguousarray(value).ravel().data)
            else:
                digest.update(ascii(value).encode())
        return digest.hexdigest()


def _as_numbers(labels: Iterable[str]) -> Floats | None:
    try:
        return np.array([float(each.replace(BLANK, "nan").replace(",", ".")) for each in labels])
    except ValueError:
        return None
