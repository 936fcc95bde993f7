"""The command of any analysis."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer

from wmtui.datasets.dataset import Dataset
from wmtui.datasets.load import load
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.settings import AnalysisSettings, setting
from wmtui.tui.cli.notes import note
from wmtui.tui.cli.options import FILE_HEADING, Selection, with_settings
from wmtui.tui.cli.progress import finish_with_progress, progress_bar
from wmtui.tui.document.report import Report
from wmtui.tui.output.export import check_destination, export
from wmtui.tui.output.formats import Destination
from wmtui.tui.running.declaration import Analysis
from wmtui.tui.running.request import Request
from wmtui.tui.running.workers import workers
from wmtui.tui.text import locale_is_utf8

_DATA_HELP = "Data sets, collections, files or folders. See `wmtui datasets list`."


@dataclass(frozen=True, kw_only=True)
class _ClusterSelection(Selection):
    scheduler: str | None = setting(None, "Run on the Dask scheduler at this address.")


def command_for(analysis: Analysis[Any, Any]) -> Callable[..., None]:
    def command(
        *,
        data: Annotated[list[str] | None, typer.Argument(metavar="DATA", help=_DATA_HELP)] = None,
        settings: AnalysisSettings,
        selection: Selection,
        destination: Annotated[Destination, "Output"],
        files: Annotated[FileOptions, FILE_HEADING],
    ) -> None:
        request = Request(analysis, _dataset(data, files, selection), settings)
        check_destination(destination, request.sources)
        with workers(selection.jobs, getattr(selection, "scheduler", None)) as runner:
            result = finish_with_progress(request.work(runner), analysis.title)
        emit(request.report(request.outcome(result)), destination)

    command.__annotations__["settings"] = analysis.settings
    command.__annotations__["selection"] = _ClusterSelection if analysis.distributed else Selection
    return with_settings(command)


def _dataset(data: list[str] | None, files: FileOptions, selection: Selection) -> Dataset | None:
    if not data:
        if stray := [*files.arguments(), *(["--exclude"] if selection.exclude else [])]:
            raise InputError(f"{stray[0]} applies to DATA, and there is none. Name the data too.")
        return None
    with progress_bar("Reading"):
        dataset = load(data, files)
    return dataset.without([dataset.find(name) for name in selection.exclude])


def emit(report: Report, destination: Destination) -> None:
    """The report to stdout or its file, and to stderr the notes that CSV has no place for."""
    destination = replace(destination, ascii=destination.ascii or not locale_is_utf8())
    notes = list(report.notes) if destination.chosen_format == "csv" else []
    text = finish_with_progress(export(report, destination, notes.append), "Writing")
    for sentence in notes:
        note(sentence)
    if destination.path:
        note(f"Wrote {destination.path}.")
    else:
        sys.stdout.write(text)
        sys.stdout.flush()
