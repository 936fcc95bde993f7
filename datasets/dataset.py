"""Validated trials together with where they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from wmtui.datasets.filters import Filtering
from wmtui.engine.errors import InputError
from wmtui.engine.summaries import Finding, find_problems
from wmtui.engine.trials import (
    ChangeTrials,
    CircularTrials,
    LocationTrials,
    ModelledTrials,
    Subject,
    Trials,
)

Kind = str
"""A key of `engine.trials.KINDS`."""
T = TypeVar("T", bound=Trials)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    trials: Trials
    source: tuple[str, ...] = ()
    """The command-line words that load it: DATA, then any options that describe the files."""
    simulated: frozenset[str] = frozenset()
    """The studies that are simulated."""
    citations: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What was inferred or assumed on the way in, as sentences."""
    reading: tuple[str, ...] = ()
    """For a methods section: how the files were read, where no check could tell otherwise."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    """Rows left out, counted by reason, as in {"no response": 3}."""
    excluded: tuple[Subject, ...] = ()
    problems: tuple[str, ...] = ()
    """The notes that call for a look at the files, which `check` lists among its problems."""
    signed: bool = True
    """False if the file's errors had no sign. Signs then alternate, so bias means nothing."""
    filterings: tuple[Filtering, ...] = ()
    files: tuple[Path, ...] = ()
    """What was read to make it, now or at its import. No output may replace these."""

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The problems that `check` finds in the subjects' trials."""
        return find_problems(self.trials, signed=self.signed)

    @property
    def kind(self) -> str:
        return self.trials.kind

    def of_kind(self, kind: type[T]) -> T:
        if not isinstance(self.trials, kind):
            raise InputError(f"{self.name} holds {self.trials.holds}, and this needs {kind.holds}.")
        return self.trials

    @property
    def circular(self) -> CircularTrials:
        return self.of_kind(CircularTrials)

    @property
    def modelled(self) -> ModelledTrials:
        return self.trials if isinstance(self.trials, ChangeTrials) else self.circular

    @property
    def locations(self) -> LocationTrials:
        return self.of_kind(LocationTrials)

    def find(self, name: str) -> Subject:
        """The subject called `3`, or `bays2009:3` where several studies have one."""
        found = [key for key in self.trials.subjects if name in (key.subject, ":".join(key))]
        if not found:
            examples = ", ".join(key.subject for key in self.trials.subjects[:8])
            raise InputError(f"{self.name} has no subject {name!r}. Its first are {examples}.")
        if len(found) > 1:
            names = ", ".join(":".join(key) for key in found)
            raise InputError(f"Several studies have a subject {name!r}. Name one of {names}.")
        return found[0]

    def without(self, subjects: Sequence[Subject]) -> Self:
        unwanted = set(subjects)
        excluded = [key for key in self.trials.subjects if key in unwanted] if unwanted else []
        if not excluded:
            return self
        if len(excluded) == len(self.trials.subjects):
            raise InputError(f"Every subject of {self.name} is excluded. Restore at least one.")
        keep = np.ones(len(self.trials), dtype=np.bool_)
        for key in excluded:
            keep[self.trials.subject_rows[key]] = False
        return replace(self, trials=self.trials.select(keep), excluded=(*self.excluded, *excluded))

    def arguments(self) -> list[str]:
        """The command-line words that give these very trials."""
        one_study = len({*self.trials.studies, *(key.study for key in self.excluded)}) == 1
        names = [key.subject if one_study else ":".join(key) for key in self.excluded]
        return [*self.source, *(word for name in names for word in ("--exclude", name))]
