"""Exporting and copying from the explorer. Only finished results ever leave it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import on

from wmtui.engine.errors import InputError
from wmtui.engine.settings import Settings, setting
from wmtui.tui.document.report import Report
from wmtui.tui.explorer.dialog import Confirm
from wmtui.tui.explorer.settings import SettingsDialog
from wmtui.tui.explorer.workspace import Workspace
from wmtui.tui.output.export import AlreadyThere, check_destination, export, file_stem
from wmtui.tui.output.formats import IMAGE_FORMATS, SUFFIXES, Destination
from wmtui.tui.running.jobs import Job
from wmtui.tui.widgets.form import Choice
from wmtui.tui.widgets.lines import is_ascii

if TYPE_CHECKING:
    from wmtui.engine.work import Work
    from wmtui.tui.explorer.host import Host

ANALYSIS, SCREEN, EVERYTHING = "this analysis", "this view", "the full report"


@dataclass(frozen=True, kw_only=True)
class Export(Settings):
    file: str = setting(
        "report.txt", "Where to write. An existing file is replaced only if you agree."
    )
    format: str = setting(
        "text",
        "Text and Markdown are for reading; CSV and JSON hold unrounded tables, and draws "
        "a posterior for ArviZ.",
        choices=tuple(SUFFIXES),
    )
    content: str = setting(
        ANALYSIS,
        "The full report joins the standard analyses and any others that you ran.",
        choices=(ANALYSIS, SCREEN, EVERYTHING),
    )
    figures: str = setting(
        "none", "Also write the figures as images, for a paper.", choices=("none", *IMAGE_FORMATS)
    )
    table: str | None = setting(None, "The name of one table to write alone. CSV takes the first.")

    def destination(self, ascii_only: bool) -> Destination:
        path, images = Path(self.file), self.figures != "none"
        return Destination(
            format=self.format,
            output=self.file,
            table=self.table,
            figures=str(path.parent / f"{path.stem}-figures") if images else None,
            figure_format=self.figures if images else IMAGE_FORMATS[0],
            ascii=ascii_only,
        )


class ExportDialog(SettingsDialog[Export]):
    """Keeps the file's suffix and the format in step, whichever is changed."""

    def __init__(self, name: str, sources: Sequence[Path]) -> None:
        super().__init__("Export", Export(file=f"{name}.txt"), partial(_describe, sources))

    @on(Choice.Changed)
    def match_suffix(self) -> None:
        file, format = self.form.controls["file"], self.form.controls["format"]
        if (suffix := Path(file.value).suffix) in SUFFIXES.values():
            file.value = file.value.removesuffix(suffix) + SUFFIXES[format.value]

    def on_input_changed(self) -> None:
        file, format = self.form.controls["file"], self.form.controls["format"]
        if Path(file.value).suffix in SUFFIXES.values():
            format.value = Destination(output=file.value).chosen_format
            format.refresh(layout=True)


def _describe(sources: Sequence[Path], choices: Export) -> str:
    if not choices.file:
        raise InputError("Name a file.")
    destination = replace(choices.destination(False), force=True)
    check_destination(destination, sources)
    assert destination.path
    figures = f", and the figures in {destination.figures}/" if destination.figures else ""
    return f"Writes {destination.path.absolute()}{figures}"


class Exporter:
    """For the view and subject that were on screen when it was made."""

    def __init__(self, screen: Host, workspace: Workspace) -> None:
        self._screen, self._workspace = screen, workspace
        self._current, self._subject = workspace.current, workspace.subject

    def ask(self) -> None:
        name = file_stem(f"{self._workspace.whole.name} {self._current.analysis.name}")
        self._screen.app.push_screen(ExportDialog(name, self._workspace.sources), self._chosen)

    def copy(self) -> None:
        def copied(job: Job[str]) -> None:
            self._screen.app.copy_to_clipboard(job.result or "")
            self._screen.tell("Sent to your terminal's clipboard, if it allows that.")

        self._send(ANALYSIS, Destination(ascii=is_ascii(self._screen.app)), copied)

    def _chosen(self, choices: Export | None) -> None:
        if choices:
            destination = choices.destination(is_ascii(self._screen.app))
            figures = f" and {destination.figures}/" if destination.figures else ""
            message = f"Wrote {choices.file}{figures}"
            self._send(choices.content, destination, lambda _: self._screen.tell(message))

    def _send(
        self, content: str, destination: Destination, done: Callable[[Job[str]], None]
    ) -> None:
        run = self._workspace.start(
            "report" if content == EVERYTHING else self._current.analysis.name
        )

        def report() -> Report:
            outcome, view = run.outcome, self._current.view
            assert outcome and outcome.finished
            whole = run.request.report(outcome)
            if content != SCREEN or view.page is None:
                return whole
            if view.per_subject and self._subject in outcome.data.excluded:
                raise InputError(f"Subject {self._subject.subject} is excluded.")
            title = f"{view.title}: {self._subject.study}"
            title += f", subject {self._subject.subject}" if view.per_subject else ""
            section = view.page(outcome, self._subject)
            return replace(whole, title=title, sections=[section], methods="", results="")

        warnings: list[str] = []

        def write(force: bool) -> None:
            def work() -> Work[str]:
                return export(report(), replace(destination, force=force), warnings.append)

            self._screen.jobs.start("Export", work, written)

        def written(job: Job[str]) -> None:
            if isinstance(job.error, AlreadyThere):
                question = (
                    f"{job.error.path} exists. Replace it, and any other file of this export?"
                )
                if destination.figures:
                    question += f" Earlier exports' figures in {destination.figures}/ are deleted."
                confirm = Confirm("Replace?", question)
                self._screen.app.push_screen(confirm, lambda yes: write(True) if yes else None)
            elif job.state == "finished":
                done(job)
                for warning in warnings:
                    self._screen.tell(warning, error=True)
            else:
                self._screen.tell(f"Nothing was exported. {job.cause}", error=True)

        def computed(job: Job[Any]) -> None:
            if job.state == "finished":
                write(False)
            else:
                cause = job.cause or "The analysis was cancelled, or its settings changed."
                self._screen.tell(f"Nothing was exported. {cause}", error=True)

        if run.job.active:
            self._screen.tell(f"The export follows once {run.request.analysis.title} has finished.")
        self._screen.jobs.after(run.job, computed)
        self._screen.changed()
