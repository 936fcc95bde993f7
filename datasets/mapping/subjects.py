"""Whose each row is: from a column, or from its file's name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from wmtui.datasets.files.cells import relabelled
from wmtui.datasets.files.sources import stem_of
from wmtui.datasets.files.table import Table
from wmtui.datasets.mapping.columns import Columns
from wmtui.datasets.mapping.rows import Rows
from wmtui.datasets.names import ELEMENT, SLICE, key, some_of
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError

_EACH_FILE = "or --subject none if each file is one subject."


def with_owners(table: Table, columns: Columns, options: FileOptions) -> Table:
    """The table with a column of subjects and, if it has several, of files. Filters see both."""
    added = {}
    if len(table.files) > 1:
        columns.file = _free_name(table, "file")
        added[columns.file] = relabelled(table.file_codes, table.files)
    if options.subject is None and not options.subject_pattern and "subject" not in columns.chosen:
        table = _by_elements(table, columns)
    if column := columns.subject or columns.chosen.get("subject"):
        added[column] = _filled(table, column, "subject" in columns.recognised)
    else:
        column, pattern = _free_name(table, "subject"), options.subject_pattern
        names = _by_pattern(table.files, pattern) if pattern else _by_file_name(table.files)
        added[column] = relabelled(table.file_codes, names)
        columns.are_files_people = not pattern and options.subject is None
    columns.subject = column
    return replace(table, columns={**table.columns, **added})


def drop_unowned(rows: Rows, columns: Columns) -> None:
    subjects = rows.table.text(columns.subject)
    if "" in subjects.categories and (blank := np.asarray(subjects == "") & rows.keep).any():
        if 2 * blank.sum() > rows.keep.sum():
            raise rows.refusal(
                f"most trials have nothing in the subject column, {columns.subject}. Fill it in on "
                "every row, or use the files' names: --subject-pattern '{subject}'."
            )
        rows.drop(blank, "no subject")
    if columns.are_files_people:
        whose = "each file is" if columns.file else "the file is"
        rows.notes.append(f"No subject column was found, so {whose} one subject (see --subject).")
    elif columns.file and "subject" in columns.chosen:
        pairs = pd.DataFrame({"subject": subjects, "file": rows.table.file_codes})[rows.keep]
        files = pairs.drop_duplicates()["subject"].value_counts()
        if shared := files.index[files > 1].tolist():
            rows.problems.append(
                f"Subjects with rows in several files, which were joined: {some_of(shared)}. To "
                "keep files apart: --subject-pattern '{subject}'."
            )


def _free_name(table: Table, name: str) -> str:
    return f"source_{name}" if name in map(key, table.columns) else name


def _filled(table: Table, column: str, is_recognised: bool) -> pd.Categorical:
    """Online experiments often record the identifier on one row of a subject's file."""
    subjects = table.text(column)
    if is_recognised and key(column) == "id" and 2 * len(subjects.categories) > len(table) > 20:
        raise InputError(
            f"{table.name}: {column} changes from row to row, so it is no subject column. Name "
            f"that with --subject, {_EACH_FILE}"
        )
    if not np.any(subjects == ""):
        return subjects
    codes, blank = subjects.codes.copy(), subjects.categories.get_loc("")
    for own in np.split(codes, np.cumsum(table.file_rows)[:-1]):
        if len(named := np.unique(own[own != blank])) == 1:
            own[:] = named[0]
    return pd.Categorical.from_codes(codes, subjects.categories)


def _by_elements(table: Table, columns: Columns) -> Table:
    """A list of structs is one a subject, unless there is a sign of sessions or conditions."""
    if SLICE in table.columns:
        raise InputError(
            f"{table.name}: the trials come in a matrix. Give --subject {SLICE} if its shorter "
            f"side runs over subjects, {_EACH_FILE}"
        )
    if ELEMENT not in table.columns:
        return table
    one_set_size_each, inner = False, f"inner_{ELEMENT}"
    if "set_size" in columns.chosen:
        sizes = pd.Series(table.numbers(columns.chosen["set_size"])[0])
        most = sizes.groupby(table.text(ELEMENT).codes).nunique().max()
        one_set_size_each = sizes.nunique() > 1 >= most
    if len(table.files) > 1 or inner in table.columns or one_set_size_each:
        names = f"{ELEMENT} or {inner}" if inner in table.columns else ELEMENT
        raise InputError(
            f"{table.name}: the trials come in several elements, which could be subjects, blocks "
            f"or conditions. Give --subject {names} if they are subjects, {_EACH_FILE}"
        )
    columns.subject = ELEMENT
    note = f"Each {ELEMENT} of the file is one subject; --subject none joins them."
    return replace(table, notes=(*table.notes, note))


def _by_file_name(files: Sequence[str]) -> list[str]:
    names = [stem_of(file) for file in files]
    if len(set(names)) == len(names):
        return names
    folders = [str(PurePosixPath(file).parent) for file in files]
    if len(set(folders)) == len(folders):
        return folders
    return [f"{folder}/{name}" for folder, name in zip(folders, names, strict=True)]


def _by_pattern(files: Sequence[str], pattern: str) -> list[str]:
    if pattern.count("{subject}") != 1 or pattern.count("*") > 4:
        raise InputError(
            "--subject-pattern needs {subject} once and at most four *, as in 'sub-{subject}_*'."
        )
    expression = re.escape(pattern).replace(r"\*", ".*?").replace(r"\{subject\}", "([^/]+?)")
    subjects = []
    for file in files:
        path = PurePosixPath(file)
        forms = (stem_of(file), path.name, str(path.with_name(stem_of(file))), file)
        match = next(filter(None, (re.fullmatch(expression, form) for form in forms)), None)
        if match is None:
            raise InputError(f"The name {file} does not match --subject-pattern {pattern!r}.")
        subjects.append(match[1])
    return subjects
