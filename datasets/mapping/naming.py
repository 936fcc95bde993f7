"""The names that the user gives to columns and levels, and the columns of a file of subjects."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wmtui.datasets.checks.identity import plain
from wmtui.datasets.files.cells import relabelled
from wmtui.datasets.files.table import Table
from wmtui.datasets.names import candidates, key, some_of
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.trials import natural_order

_MOST_LABELS = 50_000


def renamed(table: Table, options: FileOptions) -> Table:
    names = dict(zip(table.columns, table.columns, strict=True))
    for text in options.rename:
        old, _, new = text.rpartition("=")
        if not old or not key(new):
            raise InputError(f"--rename takes COLUMN=NAME, as in 6=cue, not {text!r}.")
        names[table.find(old, "--rename")] = new.strip()
    if len(set(names.values())) < len(names):
        raise InputError(f"{table.name}: --rename would give two columns one name. Choose another.")
    return replace(table, columns={names[name]: cells for name, cells in table.columns.items()})


def _level_names(table: Table, options: FileOptions) -> dict[str, dict[str, str]]:
    """For each column in `--label`, its listed values with their names, in the order wanted."""
    found: dict[str, dict[str, str]] = {}
    for text in options.label:
        column, _, listed = text.partition("=")
        if not listed.strip():
            raise InputError(f"--label takes COLUMN=LEVELS, as in cue=1:valid,0:invalid: {text!r}.")
        own = found.setdefault(table.find(column, "--label"), {})
        for value, _, name in (each.strip().partition(":") for each in listed.split(",")):
            own[value.strip()] = name.strip() or value.strip()
    return found


def with_level_names(table: Table, options: FileOptions) -> tuple[Table, dict[str, list[str]]]:
    """The table as `--label` names its levels, and their order in each column."""
    orders = {}
    for column, names in _level_names(table, options).items():
        orders[column], present = list(names.values()), list(table.text(column).categories)
        values = {label: label if label in names else label.removesuffix(".0") for label in present}
        if absent := [value for value in names if value not in values.values()]:
            has = some_of(present)
            problem = f"The column {column} has no level {absent[0]!r}, for --label. It has {has}."
            # Next week's file may lack a level, but one that lacks them all is another mistake.
            if len(absent) == len(names):
                raise InputError(f"{table.name}: {problem}")
            table = replace(table, problems=(*table.problems, problem))
        table = _respelled(table, column, [names.get(values[label], label) for label in present])
    return table, orders


def with_labels_merged(table: Table) -> Table:
    """Each label as the first of those that differ from it only by case or padding."""
    for name, cells in table.columns.items():
        if isinstance(cells, pd.Categorical) and len(cells.categories) <= _MOST_LABELS:
            first = {plain(label): label for label in reversed(natural_order(cells.categories))}
            table = _respelled(table, name, [first[plain(label)] for label in cells.categories])
    return table


def _respelled(table: Table, column: str, labels: Sequence[str]) -> Table:
    changed = relabelled(table.text(column).codes, labels)
    return replace(table, columns={**table.columns, column: changed})


def with_subject_columns(table: Table, column: str, people: Table) -> Table:
    """The table with the other columns of `people`, which has one row a subject."""
    named = [name for name in people.columns if key(name) == key(column)]
    if len(named := named or candidates("subject", people.columns)) != 1:
        raise InputError(f"{people.name} needs one column called {column}. {people.contents()}")
    subjects, own = table.text(column), [plain(label) for label in people.text(named[0])]
    rows = {label.removesuffix(".0"): row for row, label in enumerate(own) if label}
    if len(rows) < sum(map(bool, own)):
        twice = next(row for row, label in enumerate(own) if label and own.count(label) > 1)
        raise InputError(f"{people.place(twice)}: this subject has a second row. Keep one each.")
    found = np.array([rows.get(plain(each).removesuffix(".0"), -1) for each in subjects.categories])
    absent = list(filter(None, subjects.categories[found < 0]))
    if (found < 0).all():
        raise InputError(f"{people.name} has none of the subjects, such as {absent[0]}.")
    columns = dict(table.columns)
    for name in (name for name in people.columns if name != named[0]):
        if key(name) in map(key, table.columns):
            raise InputError(
                f"The trials and {people.name} both have {name}. Give --rename {name}=NAME."
            )
        labels = [*people.text(name), ""]
        columns[name] = relabelled(subjects.codes, [labels[row] for row in found])
    some = ", ".join(absent[:5])
    problem = f"{people.name} has no row for {len(absent):,} of the subjects, such as {some}."
    problems = (*table.problems, problem) if absent else table.problems
    return replace(table, columns=columns, problems=problems, paths=table.paths + people.paths)
