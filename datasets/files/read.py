"""A file, folder, glob or zip as one Table."""

import hashlib
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from wmtui.datasets.files import limits
from wmtui.datasets.files.cells import fields_of
from wmtui.datasets.files.formats import MissingLibrary, read_tables, suffix_of
from wmtui.datasets.files.nested import stack_elements
from wmtui.datasets.files.sources import by_relative_name, files_of, name_of
from wmtui.datasets.files.table import Table, stack
from wmtui.datasets.names import is_measure, key
from wmtui.engine.errors import InputError
from wmtui.engine.work import Progress, Work

OTHER_COLUMNS = "in a file with other columns"
_JATOS_RUN = re.compile(r"study_result_\d+/")


class _Empty(InputError):
    """A file with no rows, as an aborted run leaves."""


def read(sources: Sequence[str], sheet: str | None = None) -> Work[Table]:
    """One source of any kind, or several plain files that belong together."""
    with tempfile.TemporaryDirectory(prefix="wmtui-") as scratch:
        with _about(sources[0]):
            if len(sources) == 1:
                files = files_of(sources[0], Path(scratch))
            else:
                files = by_relative_name(Path(source).expanduser() for source in sources)
            limits.require_bytes(sum(path.stat().st_size for path in files.values()))
        tables, failures = {}, {}
        for done, (name, path) in enumerate(files.items()):
            yield Progress(done / len(files), f"Reading {name}")
            try:
                with _about(name):
                    table = _choose(read_tables(path, Path(scratch)), sheet)
                tables[name] = replace(table, name=name, files=(name,))
            except MissingLibrary:
                raise
            except InputError as error:
                failures[name] = error
        if not tables:
            raise next(iter(failures.values()))
        table = _combine(_title(sources), tables, failures, files)
    paths = [path for path in files.values() if not path.is_relative_to(scratch)]
    paths = paths or [Path(sources[0]).expanduser()]  # a zip, which was unpacked there
    table = replace(_with_fields(table), paths=tuple(path.absolute() for path in paths))
    yield Progress(1.0, "Read", lambda: table)


def _with_fields(table: Table) -> Table:
    """Adds columns such as `response.angle` for cells that hold several values."""
    taken = _keys(table)
    fields = {
        f"{column}.{name}": values
        for column, cells in table.columns.items()
        for name, values in fields_of(cells).items()
        if key(f"{column}.{name}") not in taken
    }
    return replace(table, columns={**table.columns, **fields})


def _title(sources: Sequence[str]) -> str:
    return sources[0] if len(sources) == 1 else name_of(str(Path(sources[0]).parent))


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error


def _has_measures(table: Table) -> bool:
    return any(map(is_measure, table.columns))


def _choose(tables: Mapping[str, Table], sheet: str | None) -> Table:
    """The sheet or variable that holds the trials."""
    if not tables:
        raise _Empty("it holds no rows of data. Check that the right file was saved.")
    named = {name or "top-level": table for name, table in tables.items()}
    if sheet is not None and set(tables) != {""}:
        chosen = {name: named[name] for name in named if name == sheet or fnmatchcase(name, sheet)}
        if not chosen:
            raise InputError(f"it has no table {sheet!r} for --sheet. It has {', '.join(named)}.")
        return stack_elements(chosen) if len(chosen) > 1 else next(iter(chosen.values()))
    likely = [name for name, table in named.items() if _has_measures(table)] or list(named)
    if len(likely) > 1:
        raise InputError(
            f"it holds several tables: {', '.join(likely[:20])}. Choose one with --sheet NAME, "
            "or join them with --sheet '*'."
        )
    table = named[likely[0]]
    if len(named) == 1:
        return table
    note = f"Read the table {likely[0]!r}; --sheet chooses another."
    return replace(table, notes=(note, *table.notes))


def _combine(
    title: str,
    tables: dict[str, Table],
    failures: Mapping[str, InputError],
    paths: Mapping[str, Path],
) -> Table:
    """Stacks the files of trials. Whatever else a folder holds is left out, and listed."""
    if len(paths) == 1:
        return next(iter(tables.values()))
    model = _model(list(tables.values()))
    problems, dropped = [], Counter[str]()
    for name, error in failures.items():
        if suffix_of(name) == suffix_of(model.name) and not isinstance(error, _Empty):
            raise error
        problems.append(f"Skipped {error}")
    for name in _unlike(tables, model):
        problems.append(f"Skipped {name}: its columns are unlike those of {model.name}.")
        dropped[OTHER_COLUMNS] += len(tables.pop(name))
    for name, original in _copies({name: paths[name] for name in tables}).items():
        problems.append(f"{name} is a duplicate of {original}, and was left out.")
        dropped["in a duplicated file"] += len(tables.pop(name))
    _require_one_format_each(title, list(tables))
    with _about(title):
        table = stack(title, list(tables.values()))
    return replace(table, problems=tuple(problems), dropped={**table.dropped, **dropped})


def _keys(table: Table) -> frozenset[str]:
    return frozenset(map(key, table.columns))


def _model(tables: Sequence[Table]) -> Table:
    """A file with the columns that most of the trials have."""
    rows = Counter[frozenset[str]]()
    for table in tables:
        rows[_keys(table)] += len(table)
    return max(tables, key=lambda table: (_has_measures(table), rows[_keys(table)]))


def _resembles(table: Table, model: Table) -> bool:
    own, wanted = _keys(table), _keys(model)
    if all(map(str.isdecimal, own)):
        return own == wanted
    measures = {key(name) for name in model.columns if is_measure(name)}
    return 2 * len(own & wanted) >= len(wanted) and (not measures or bool(own & measures))


def _unlike(tables: Mapping[str, Table], model: Table) -> list[str]:
    """The files of other things. Refuses one that looks like trials under other column names."""
    unlike = [name for name, table in tables.items() if not _resembles(table, model)]
    # A JATOS run keeps its consent form and surveys beside its trials, and they have responses too.
    runs = {name: found[0] for name in tables if (found := _JATOS_RUN.search(name))}
    with_trials = {runs[name] for name in runs.keys() - unlike}
    components = {_keys(tables[name]) for name in unlike if runs.get(name) in with_trials}
    for name in unlike:
        own = _keys(tables[name])
        is_bare = all(map(str.isdecimal, own)) and suffix_of(name) == suffix_of(model.name)
        if (is_bare or _has_measures(tables[name])) and own not in components:
            raise InputError(
                f"{name} and {model.name} have different columns. Make their headers agree, "
                "or choose files with a glob such as 'data/sub*.csv'."
            )
    return unlike


def _copies(paths: Mapping[str, Path]) -> dict[str, str]:
    """Each file that repeats another, byte for byte. The shortest name counts as the original."""
    originals: dict[bytes, str] = {}
    copies = {}
    for name in sorted(paths, key=len):
        with paths[name].open("rb") as file:
            original = originals.setdefault(hashlib.file_digest(file, "sha1").digest(), name)
        if original != name:
            copies[name] = original
    return copies


def _require_one_format_each(title: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        stem = name.lower().removesuffix(".gz").removesuffix(suffix_of(name))
        other = seen.setdefault(stem, name)
        if suffix_of(other) != suffix_of(name):
            raise InputError(
                f"{title}: {other} and {name} may be the same trials saved twice. Choose one "
                f"format with a glob such as '*{suffix_of(other)}'."
            )
