"""The Python API, which `import wmtui` offers. See docs/api.md."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import pandas as pd

from wmtui.datasets import load as loading
from wmtui.datasets.dataset import Dataset
from wmtui.datasets.options import FileOptions
from wmtui.datasets.published import fetch as fetching
from wmtui.engine.errors import InputError
from wmtui.engine.settings import Field, Settings, fields_of, gathered
from wmtui.engine.work import finish
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.document.report import Report
from wmtui.tui.output.export import export
from wmtui.tui.output.formats import Destination
from wmtui.tui.running.request import Request
from wmtui.tui.running.workers import workers

R = TypeVar("R")
S = TypeVar("S", bound=Settings)
Source = str | os.PathLike[str] | pd.DataFrame
Subjects = str | int | Iterable[str | int]


def load(*sources: Source, exclude: Subjects = (), **options: Any) -> Dataset:
    """Data sets by name, files, folders, or one DataFrame. `options` describe a file."""
    files = _settings(FileOptions, options.items())
    names = [os.fspath(source) for source in sources if not isinstance(source, pd.DataFrame)]
    if len(sources) == 1 and isinstance(sources[0], pd.DataFrame):
        return _without(loading.from_frame(sources[0], files), exclude)
    if not names or len(names) < len(sources):
        raise InputError("load takes names and paths, or else one DataFrame.")
    return _without(loading.load(names, files), exclude)


def fetch(name: str, folder: str | os.PathLike[str] | None = None) -> Dataset:
    """Install a published data set, by download or from the files under `folder`, and load it."""
    finish(fetching.fetch(name, os.fspath(folder) if folder else None))
    return load(name)


@dataclass(frozen=True, eq=False, repr=False)
class Results(Generic[R]):
    """`results["tests"]` is a DataFrame, `results.value` the typed result, `print` the report."""

    value: R
    _request: Request[Any, R]

    @cached_property
    def report(self) -> Report:
        return self._request.report(self._request.outcome(self.value))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table.frame for name, table in self.report.tables.items()}

    def __getitem__(self, table: str) -> pd.DataFrame:
        return self.tables[table]

    def __str__(self) -> str:
        return finish(export(self.report, Destination()))

    def __repr__(self) -> str:
        return f"<{self.report.title}: tables {', '.join(self.tables)}>"

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the report in the suffix's format. `options` are the command's output options."""
        finish(export(self.report, _settings(Destination, [("output", path), *options.items()])))


class Function(Generic[R]):
    """An analysis as a function. Its keywords are the command's options, with `_` for `-`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.__doc__ = SUMMARIES[name]

    def defaults(self) -> Settings:
        """Every setting, at its default."""
        settings: Settings = analysis_named(self._name).settings()
        return settings

    def __call__(
        self,
        data: Dataset | Source | None = None,
        *,
        exclude: Subjects = (),
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> Results[R]:
        """Options that describe a file may stand beside the settings."""
        analysis = analysis_named(self._name)
        if isinstance(data, Dataset):
            data = _without(data, exclude)
        elif data is not None:
            describing = [name for name in options if name in _keywords(FileOptions)]
            data = load(data, exclude=exclude, **{name: options.pop(name) for name in describing})
        elif _names(exclude):
            raise InputError("exclude applies to data, and there are none. Give the data too.")
        if scheduler and not analysis.distributed:
            raise InputError(f"{analysis.name} runs on one machine, and takes no scheduler.")
        request = Request(analysis, data, _settings(analysis.settings, options.items()))
        with workers(jobs, scheduler) as runner:
            return Results(finish(request.compute(runner)), request)


def _names(subjects: Subjects) -> list[str]:
    return [str(name) for name in ([subjects] if isinstance(subjects, str | int) else subjects)]


def _without(dataset: Dataset, exclude: Subjects) -> Dataset:
    return dataset.without([dataset.find(name) for name in _names(exclude)])


def _keywords(kind: type[Settings]) -> dict[str, Field]:
    """Each field under its own name and under its option's."""
    return {
        keyword: field
        for field in fields_of(kind)
        for keyword in (field.name, field.option[2:].replace("-", "_"))
    }


def _settings(kind: type[S], values: Iterable[tuple[str, Any]]) -> S:
    keywords, given = _keywords(kind), []
    for name, value in values:
        if name not in keywords:
            raise InputError(f"There is no setting {name!r}. There are {', '.join(keywords)}.")
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        given.append((keywords[name], value))
    return kind(**gathered(given))
