"""A report as data. All text is plain: whatever shows it removes control characters."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from wmtui.tui.plots.figures import Figure


@dataclass(frozen=True)
class Column:
    heading: str
    format: str | Callable[[float], str] = ""
    """A format specification such as ".2f", "p" for a p-value, or a function."""


def subject_columns(studies: Iterable[str]) -> dict[str, Column]:
    """The columns that say whose a row is."""
    study = {"study": Column("study")} if len(set(studies)) > 1 else {}
    return {**study, "subject": Column("subject")}


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Its name in JSON and for `--table`. Those hold the whole frame, unrounded."""
    title: str
    frame: pd.DataFrame
    columns: Mapping[str, Column] = field(default_factory=dict)
    """What people see, most important first, since a narrow screen drops the last ones.

    With no columns, the table is in CSV and JSON only. In the explorer, a row whose frame has
    `study` and `subject` leads to that subject.
    """


@dataclass(frozen=True, eq=False)
class Section:
    """Part of a report, or one screen of the explorer."""

    title: str
    summary: Sequence[str] = ()
    """Paragraphs that lead, derived from the numbers. On a small screen: three lines in all."""
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    details: Sequence[str] = ()
    """Paragraphs that follow: caveats, and what flags mean."""
    panels: Sequence[Figure] = ()
    """Small multiples that come before `figures`, such as one histogram a set size."""
    appendix: bool = False
    """For look-up, such as a row a subject. It comes last in a report of several analyses."""


class Sampled(NamedTuple):
    """One variable of a posterior."""

    values: NDArray[Any]
    """(chains, draws), and then an axis for each entry of `labels`."""
    labels: Mapping[str, Sequence[str]] = {}


@dataclass(frozen=True, eq=False)
class Report:
    """A whole analysis, as sections."""

    title: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    """What a script's author should know too: JSON's `notes`, and stderr beside CSV."""
    citations: Sequence[str] = ()
    """Of the methods. Those of the data are added to them."""
    methods: str = ""
    """Sentences for a paper's methods section, derived from what was run."""
    results: str = ""
    """Sentences for its results section."""
    answer: Sequence[str] = ()
    """The main finding in a sentence or two, with which a long document begins."""
    leads_with_results: bool = False
    """Puts `results` and `methods` first in the text, as the summary of a long document."""
    first_table: str = ""
    """What CSV holds by default, if not the first table of the first section that has one."""
    draws: Mapping[str, Mapping[str, Sampled]] = field(default_factory=dict)
    """By the names of ArviZ's groups, and then of the variables."""
    provenance: Mapping[str, object] = field(default_factory=dict)
    """Added to what an analysis reports: all that a rerun needs."""
    command: Sequence[str] = ()
    """The words of the equivalent command line, added likewise."""
    sources: Sequence[Path] = ()
    """The files that it was computed from, added likewise. Writing it may not replace one."""

    @property
    def opening_notes(self) -> list[str]:
        """The notes that head a document, less those that the section under them repeats."""
        repeated = self.sections[0].summary if self.sections and not self.leads_with_results else ()
        return [note for note in self.notes if note not in repeated]

    @property
    def tables(self) -> dict[str, Table]:
        tables = (table for section in self.sections for table in section.tables)
        return {
            table.name: table for table in sorted(tables, key=lambda t: t.name != self.first_table)
        }
