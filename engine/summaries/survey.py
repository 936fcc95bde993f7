"""A pass over the subjects, which each kind of response fills in."""

import hashlib
from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

import numpy as np

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.trials import Subject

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

    def find_copies(self, subject: Subject, values: Floats) -> None:
        """Another subject with the same values, or this subject's first trials again later."""
        if len(values) < _RUN or len(set(values[:_RUN].tolist())) < _RUN / 2:
            return
        digest = hashlib.sha1((np.sort(values).round(9) + 0.0).tobytes()).digest()
        if (owner := self._owners.setdefault(digest, subject)) != subject:
            self.findings.append(Finding(subject, "duplicate", owner))
        for start in np.flatnonzero(values[_RUN : len(values) - _RUN + 1] == values[0]) + _RUN:
            if np.array_equal(values[start : start + _RUN], values[:_RUN]):
                self.findings.append(Finding(subject, "repeat", int(start) + 1))
                return
