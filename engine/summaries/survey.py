"""A pass over the subjects, which each kind of response fills in."""

import hashlib
from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

import numpy as np

from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.trials import Subject, Trials

THIN_CELL = 30
CHANCE_LEVEL = 0.01
FEWEST_TESTED = 12
"""Fewer trials than this are not tested for chance or bias."""
_RUN = 12
"""This many equal errors in the same order are no coincidence."""

Kind = Literal["thin", "missing", "chance", "grid", "bias", "duplicate", "repeat", "unanswered"]


class Finding(NamedTuple):
    subject: Subject
    kind: Kind
    detail: Any = None
    """Set sizes for thin and missing, a Subject for duplicate, or else a number."""


class Survey(ABC):
    def __init__(self) -> None:
        self.cells: list[dict[str, Any]] = []
        self.subjects: list[dict[str, Any]] = []
        self.findings: list[Finding] = []
        self._owners: dict[bytes, Subject] = {}

    @abstractmethod
    def describe(self, subject: Subject) -> None:
        """Adds the subject's rows to `cells` and `subjects`."""

    @abstractmethod
    def examine(self, subject: Subject) -> None:
        """Adds to `findings` whatever is wrong with the subject's trials."""

    def record(self, subject: Subject, found: dict[Kind, Any]) -> None:
        self.findings += [Finding(subject, kind, each) for kind, each in found.items() if each]

    def find_copies(self, subject: Subject, values: Floats, places: Ints | None = None) -> None:
        """Another subject with the same values, or this subject's first trials again later.

        `places` are the trials that the values belong to, if not each in turn.
        """
        if len(values) < _RUN or len(set(values[:_RUN].tolist())) < _RUN / 2:
            return
        digest = hashlib.sha1((np.sort(values).round(9) + 0.0).tobytes()).digest()
        if (owner := self._owners.setdefault(digest, subject)) != subject:
            self.findings.append(Finding(subject, "duplicate", owner))
        for start in np.flatnonzero(values[_RUN : len(values) - _RUN + 1] == values[0]) + _RUN:
            if np.array_equal(values[start : start + _RUN], values[:_RUN]):
                trial = start if places is None else places[start] - places[0]
                self.findings.append(Finding(subject, "repeat", int(trial) + 1))
                return


class SetSizeSurvey(Survey):
    """Of trials whose cells are set sizes."""

    def __init__(self, trials: Trials) -> None:
        super().__init__()
        self._subject_rows, self._set_sizes = (
            trials.subject_rows,
            trials.frame["set_size"].to_numpy(),
        )
        self._tested: dict[str, set[int]] = {study: set() for study in trials.studies}
        self.counts: dict[Subject, dict[int, int]] = {}
        for subject, rows in self._subject_rows.items():
            counts = enumerate(np.bincount(self._set_sizes[rows]).tolist())
            self.counts[subject] = {size: n for size, n in counts if n}
            self._tested[subject.study].update(self.counts[subject])

    def by_set_size(self, subject: Subject) -> Ints:
        """The subject's rows, in order of set size."""
        rows = self._subject_rows[subject]
        return rows[np.argsort(self._set_sizes[rows], kind="stable")]

    def gaps(self, subject: Subject) -> dict[Kind, Any]:
        counts = self.counts[subject]
        return {
            "thin": tuple(size for size, n in counts.items() if n < THIN_CELL),
            "missing": tuple(sorted(self._tested[subject.study] - set(counts))),
        }
