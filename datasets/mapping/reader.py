"""What turns the rows of a table into trials of one kind."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.checks.codes import undeclared_code
from wmtui.datasets.checks.slices import Sign, Slices, Slicing
from wmtui.datasets.files.read import read
from wmtui.datasets.files.sources import exists, is_glob
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import is_sequence, key
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Bools, Floats
from wmtui.engine.trials import Trials
from wmtui.engine.trials.labels import repeated
from wmtui.engine.work import finish

_OUTCOME = re.compile("corr|acc|score|point|reward|feedback|hit|miss|err|resp|swap|guess|outlier")


class Reader(ABC):
    """Making one reads the values and drops the rows that lack them."""

    def __init__(self, rows: Rows, columns: Columns) -> None:
        self.rows, self.columns = rows, columns
        self.paths: tuple[Path, ...] = ()
        """Any other files that it has read."""

    @staticmethod
    @abstractmethod
    def require_columns(table: Table, columns: Columns, options: FileOptions) -> None: ...

    @abstractmethod
    def answers(self) -> tuple[Floats, Floats | None]:
        """For every row of the table: how far off the response was, and what was shown."""

    @abstractmethod
    def trials(
        self, owners: dict[str, Any], others: dict[str, Any], few: Mapping[str, pd.Categorical]
    ) -> tuple[Trials, FileOptions]:
        """The checked trials, and the options with what was inferred. No row may be dropped now."""

    def owners(self, name: str) -> dict[str, Any]:
        """The `study` and `subject` of the kept rows."""
        subjects, study = self.rows.names(self.columns.subject), self.columns.chosen.get("study")
        studies = self.rows.labels(study) if study else repeated(name, len(subjects))
        return {"study": studies, "subject": subjects}

    def slicings(self, few: Mapping[str, pd.Categorical]) -> list[Slicing]:
        """By each condition, subject and file, and by each subject's sessions. Coarsest first."""
        rows, columns = self.rows, self.columns
        factors = {
            name: labels
            for name, labels in few.items()
            if len(labels.categories) > 1 and not _OUTCOME.search(key(name))
        }
        subjects = {columns.subject: rows.names(columns.subject)}
        found: list[Slicing] = [{name: labels} for name, labels in factors.items()]
        found += [subjects, *([{columns.file: rows.names(columns.file)}] if columns.file else [])]
        found = [each for each in found if all(len(own.categories) > 1 for own in each.values())]
        found.sort(key=lambda each: len(next(iter(each.values())).categories))
        return found + [{**subjects, name: factors[name]} for name in filter(is_sequence, factors)]

    def studies(
        self, studies: pd.Categorical, slicings: Sequence[Slicing], among: Bools | bool = True
    ) -> Iterator[tuple[str, Any, Slices]]:
        """Each study's name, an index of its trials `among` those given, and its slices."""
        several = len(studies.categories) > 1
        for code, study in enumerate(studies.categories):
            if (chosen := (studies.codes == code) & among).any():
                own = slice(None) if chosen.all() else np.flatnonzero(chosen)
                parts = [{name: labels[own] for name, labels in each.items()} for each in slicings]
                label = {self.columns.chosen["study"]: study} if several else {}
                yield study, own, Slices(len(studies.codes[own]), parts, label)

    def check(self, slices: Slices, *checks: Iterable[Sign], waived: Collection[str] = ()) -> None:
        """Refuses the file for the first check that has a finding."""
        accepted = {*self.rows.options.accept, *waived}
        self.rows.ask(slices.finding(signs, accepted) for signs in checks)

    def refuse_codes(self, columns: Mapping[str, Floats], *, has_negatives: bool) -> None:
        for name, values in columns.items():
            if (code := undeclared_code(values, has_negatives=has_negatives)) is not None:
                raise InputError(
                    f"{self.rows.place(int(np.argmax(values == code)))}: {code:g} in column {name} "
                    f"looks like a code for a missing value. Add --missing {code:g}."
                )


def side_table(path: str | None, option: str) -> Table | None:
    """The file that an option names."""
    if path is None:
        return None
    if not exists(path) and not is_glob(path):
        raise InputError(f"There is no file {path} for {option}.")
    return finish(read([path]))
