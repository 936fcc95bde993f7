"""A table and its options become a Dataset, with everything that was inferred on record."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wmtui.datasets.checks import identity
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping import naming
from wmtui.datasets.mapping.changes import ChangeReader
from wmtui.datasets.mapping.circular import CircularReader
from wmtui.datasets.mapping.columns import Columns, option, propose
from wmtui.datasets.mapping.factors import any_labels, labelled_columns, other_columns
from wmtui.datasets.mapping.locations import LocationReader
from wmtui.datasets.mapping.order import order_of
from wmtui.datasets.mapping.practice import check_practice
from wmtui.datasets.mapping.reader import Reader, side_table
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.mapping.subjects import drop_unowned, with_owners
from wmtui.datasets.names import key, some_of
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.trials import KINDS, ORDER, SUBJECT

SIMULATED_PREFIX = "simulated-"
"""How `wmtui simulate` begins the names of its studies, so that their files keep the label."""
_READERS: dict[str, type[Reader]] = {
    "circular": CircularReader,
    "change": ChangeReader,
    "location": LocationReader,
}


@dataclass(frozen=True, eq=False)
class Mapped:
    dataset: Dataset
    options: FileOptions
    """With the columns, unit and period filled in, as a saved mapping should be."""


def build(table: Table, options: FileOptions, name: str) -> Mapped:
    table = naming.renamed(table, options)
    columns = propose(table, options)
    if doubts := [
        f"{' and '.join(names)} could each be the {role.replace('_', ' ')}: choose with "
        f"{option(role)}."
        for role, names in columns.doubts.items()
    ]:
        raise InputError(f"{table.name}: {' '.join(doubts)}")
    _READERS[columns.kind].require_columns(table, columns, options)
    rows, of_people = _rows(table, columns, options)
    _note_recognised(rows, columns)
    reader = _READERS[columns.kind](rows, columns)
    drop_unowned(rows, columns)
    few = _settle_identity(rows, columns, reader)
    check_practice(rows, columns, few)
    _point_out_idle_files(rows)
    others, details = other_columns(rows, columns.used, few, of_people)
    reserved = (*SUBJECT, *ORDER, *KINDS[columns.kind].measures)
    free = {name: f"{name}_" if name in reserved else name for name in others}
    others = {free[name]: values for name, values in others.items()} | order_of(rows, columns)
    trials, options = reader.trials(reader.owners(name), others, few)
    studies = trials.frame["study"].cat.categories
    dataset = Dataset(
        name,
        replace(trials, details=tuple(free[name] for name in details)),
        simulated=frozenset(each for each in studies if each.startswith(SIMULATED_PREFIX)),
        notes=tuple(dict.fromkeys([*rows.notes, *rows.problems])),
        reading=(*rows.reading, *_decisions(options)),
        problems=tuple(dict.fromkeys(rows.problems)),
        dropped=dict(rows.dropped),
        signed=not options.unsigned,
        filterings=rows.filterings(studies),
        files=(*rows.table.paths, *reader.paths),
    )
    # Recognised non-targets are left open, since the next file may have more or fewer.
    named: dict[str, Any] = columns.chosen
    return Mapped(dataset, replace(options, **named))


def _rows(table: Table, columns: Columns, options: FileOptions) -> tuple[Rows, set[str]]:
    """With every column that a filter may name, and which of them are the subject file's."""
    table = with_owners(table, columns, options)
    own = set(table.columns)
    if people := side_table(options.subject_file, "--subject-file"):
        table = naming.with_subject_columns(table, columns.subject, people)
    if options.merge_labels:
        table = naming.with_labels_merged(table)
    table, orders = naming.with_level_names(table, options)
    return Rows(table, options, orders), set(table.columns) - own


def _settle_identity(rows: Rows, columns: Columns, reader: Reader) -> dict[str, pd.Categorical]:
    """Asks about subjects and repeats. Returns the few-valued columns of the rows that are left."""
    if columns.file and "subject" in columns.chosen and not rows.options.drop_repeats:
        files, subjects = rows.names(columns.file), rows.names(columns.subject)
        rows.ask(identity.merged_file(columns.file, files, subjects))
    _settle_repeats(rows, columns, reader)
    few = labelled_columns(rows, columns.used)
    if columns.are_files_people and columns.file:
        rows.ask(identity.runs_as_people(rows.table.files))
    elif columns.are_files_people:
        unused = (name for name in rows.table.columns if name not in columns.used)
        labels = {name: own for name in unused if (own := any_labels(rows, name)) is not None}
        rows.ask(identity.hidden_people(labels, int(rows.keep.sum())))
    # Single letters are keys, whose case nobody means as a condition.
    worded = {name: own for name, own in few.items() if max(map(len, own.categories)) > 1}
    owners = (columns.subject, *filter(None, [columns.chosen.get("study")]))
    rows.ask(identity.alike_labels({**{name: rows.names(name) for name in owners}, **worded}))
    return few


def _settle_repeats(rows: Rows, columns: Columns, reader: Reader) -> None:
    answers, stimuli = reader.answers()
    usable: Any = rows.keep & ~np.isnan(answers)
    if columns.file:
        # The smaller file counts as the original, since the larger may merge several.
        sizes = np.repeat(rows.table.file_rows, rows.table.file_rows)
        usable = np.flatnonzero(usable)[np.argsort(sizes[usable], kind="stable")]
    elif usable.all():
        usable = slice(None)
    copies = np.zeros(len(answers), bool)
    if len(own := answers[usable]):
        copies[usable] = identity.repeats(own, None if stimuli is None else stimuli[usable])
    if rows.options.drop_repeats:
        rows.drop(copies, "a repeat of an earlier trial")
        rows.shown &= ~copies
    elif copies.any():
        rows.ask([identity.saved_again(rows.table, columns.subject, copies)])


def _decisions(options: FileOptions) -> list[str]:
    """What the user settled, for a methods section."""
    said = {
        f"Values were recoded ({', '.join(options.recode)}).": options.recode,
        "Labels that differed only by case or padding were merged.": options.merge_labels,
        "Repeated trials were kept once.": options.drop_repeats,
        "The errors had no sign.": options.unsigned,
        f"Checks of the data were overruled ({', '.join(options.accept)}).": options.accept,
    }
    return [sentence for sentence, applies in said.items() if applies]


def _note_recognised(rows: Rows, columns: Columns) -> None:
    """Tidy names need no remark."""
    found = [
        f"{name} as the {role.replace('_', ' ')}"
        for role, name in columns.chosen.items()
        if role in columns.recognised and key(name) != key(role)
    ]
    if columns.non_targets and not rows.options.non_targets:
        first, last = columns.non_targets[0], columns.non_targets[-1]
        if not key(first).startswith("nontarget"):
            found.append(f"{first if first == last else f'{first} to {last}'} as the non-targets")
    if columns.distances and not rows.options.distances:
        found.append(f"{columns.distances[0]} to {columns.distances[-1]} as their distances")
    if found:
        rows.notes.append(f"Recognised {', '.join(found)}.")


def _point_out_idle_files(rows: Rows) -> None:
    files = rows.table.files
    if len(files) > 1 and not rows.options.where:
        trials = np.bincount(rows.table.file_codes[rows.keep], minlength=len(files))
        if idle := [file for file, count in zip(files, trials, strict=True) if not count]:
            rows.problems.append(f"No trials came from {some_of(idle)}.")
