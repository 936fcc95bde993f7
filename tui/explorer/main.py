"""The explorer's main screen. Keys change the workspace, and `_update` then shows it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events, on
from textual.app import ComposeResult, SystemCommand
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.timer import Timer

from wmtui.datasets import shell
from wmtui.tui.explorer import status
from wmtui.tui.explorer.keys import MAIN_KEYS, key_commands
from wmtui.tui.explorer.session import Keeper, Launch
from wmtui.tui.explorer.sidebar import Sidebar
from wmtui.tui.explorer.sizing import SteadySize
from wmtui.tui.explorer.stage import Stage
from wmtui.tui.link import is_clear
from wmtui.tui.running.jobs import Job, Jobs, at_once
from wmtui.tui.running.workers import workers
from wmtui.tui.text import shown
from wmtui.tui.widgets.bar import Bar, KeyBar
from wmtui.tui.widgets.lines import is_ascii
from wmtui.tui.widgets.view import SettingsChanged, SubjectChosen

if TYPE_CHECKING:
    from wmtui.datasets.dataset import Dataset
    from wmtui.engine.settings import AnalysisSettings
    from wmtui.tui.explorer.workspace import AnalysisView, Workspace
    from wmtui.tui.explorer.zoom import Zoom

_SIDEBAR_FROM_WIDTH = 110
_TICK_SECONDS = 0.1
_ALWAYS_POSSIBLE = ("browse", "open", "help", "jobs")


class Changed(Message):
    """Something on screen is out of date. A burst of these is drawn once."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Changed)


class MainScreen(SteadySize, Screen[None]):
    DEFAULT_CSS = "MainScreen #header { background: $panel; }"
    AUTO_FOCUS = ""
    BINDINGS = MAIN_KEYS

    def __init__(self, launch: Launch) -> None:
        super().__init__(id="_default")
        self.workspace: Workspace | None = None
        self.jobs = Jobs(self.changed)
        self.keeper = Keeper(
            lambda error: self.tell(f"Your place cannot be kept: {error}", error=True)
        )
        self.stage = Stage()
        self._header, self._tabs, self._views = Bar(id="header"), Bar(), Bar()
        self._sidebar, self._keys = Sidebar(), KeyBar()
        self._launch, self._resources = launch, ExitStack()
        self._runner = self._resources.enter_context(workers(launch.jobs))
        self._opening: Job[Any] | None = None
        self._left: dict[tuple[str, ...], Workspace] = {}
        self._tick: Timer | None = None
        self._zoom: Zoom | None = None

    def compose(self) -> ComposeResult:
        yield self._header
        yield Horizontal(self._sidebar, Vertical(self._tabs, self._views, self.stage))
        yield self._keys

    def on_mount(self) -> None:
        self.stage.say("Opening", " ".join(self._launch.data))
        self._header.show(status.place_labels(None, self.action_browse))
        self.call_after_refresh(self.open, self._launch)

    def on_unmount(self) -> None:
        self.keeper.flush()
        self.jobs.cancel(*self.jobs.active)
        self._resources.close()

    def on_resize(self, event: events.Resize) -> None:
        self._sidebar.display = event.size.width >= _SIDEBAR_FROM_WIDTH
        self.changed()

    def changed(self) -> None:
        """Safe from any thread."""
        self.post_message(Changed())

    def tell(self, message: str, *, error: bool = False) -> None:
        text = " ".join(shown(line, is_ascii(self.app)) for line in message.split("\n"))
        severity, seconds = ("error", 12) if error else ("information", 4)
        self.notify(text, severity=severity, timeout=seconds, markup=False)  # type: ignore[arg-type]

    @on(Changed)
    async def _update(self) -> None:
        self.jobs.deliver()
        prepared = None
        while (workspace := self.workspace) and workspace.current is not prepared:
            await self.stage.prepare(prepared := workspace.current)
        # Nothing below waits, so the header and the view always name the same subject.
        if workspace:
            self._tabs.show(status.tab_labels(workspace, self.action_tab))
            self._views.show(views := status.view_labels(workspace, self._go_to))
            if self._views.display != (len(views) > 1):
                self._views.display = len(views) > 1
            self.stage.show(workspace)
            if self._sidebar.display:
                self._sidebar.show(workspace)
            self.keeper.keep(workspace.place(), self.app.theme)
        place = status.place_labels(workspace, self.action_browse)
        room = self._header.room_beside(place)
        self._header.show(place, status.job_labels(self.jobs, workspace, room, self.action_jobs))
        self._keys.list_keys()
        if self._zoom:
            self._zoom.show(self.stage.figures(), place)
        if self.jobs.active and self._tick is None:
            self._tick = self.set_timer(_TICK_SECONDS, self._on_tick)

    def _on_tick(self) -> None:
        self._tick = None
        if is_clear(self.app):
            self.changed()
        else:
            self._tick = self.set_timer(_TICK_SECONDS, self._on_tick)

    def open(self, launch: Launch | Dataset | None) -> None:
        def opened() -> tuple[Workspace, str]:
            from wmtui.tui.explorer.opening import open_workspace

            assert launch is not None
            return open_workspace(launch, self.jobs, self._runner)

        if launch is not None:
            self.jobs.cancel(*filter(None, [self._opening]))
            self._opening = self.jobs.start(
                "Opening", at_once(opened), partial(self._enter, launch)
            )

    def _enter(self, launch: Launch | Dataset, job: Job[tuple[Workspace, str]]) -> None:
        if job is not self._opening:
            return
        if job.state != "finished" or job.result is None:
            self._not_opened(launch, job)
            return
        if self.workspace:
            self.keeper.flush()
        workspace, remark = job.result
        # Jobs on other data go on. Those on these data resume in the new workspace.
        if earlier := self._left.pop(workspace.whole.source, None):
            earlier.close()
        self._left = {source: left for source, left in self._left.items() if left.is_busy}
        self.workspace = self._left[workspace.whole.source] = workspace
        workspace.resume()
        if remark:
            self.tell(remark, error=True)
        if isinstance(launch, Launch) and launch.names_files and workspace.lacks_scale:
            self.action_open(launch)

    def _not_opened(self, launch: Launch | Dataset, job: Job[Any]) -> None:
        if self.workspace is None:
            remedy = "Press d to choose a data set, or o to open your own files."
            self.stage.say("Nothing is open", f"{job.cause}\n\n{remedy}".strip())
        elif job.cause:
            self.tell(job.cause, error=True)
        if job.cause and isinstance(launch, Launch) and launch.names_files:
            self.action_open(launch)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        workspace = self.workspace
        if action == "cancel":
            return bool(self.jobs.active)
        if workspace is None:
            return action in _ALWAYS_POSSIBLE
        if action == "run":
            run = workspace.runs.get(workspace.current.analysis.name)
            return run is None or run.job.state in ("cancelled", "failed")
        if action == "zoom":
            return bool(self.stage.figures())
        if action == "design":
            return "multilevel" in workspace.chosen and any(
                workspace.columns[kind] for kind in ("conditions", "covariates")
            )
        return action != "study" or len(workspace.studies) > 1

    @property
    def _open(self) -> Workspace:
        """The workspace, for an action that is about to change it."""
        assert self.workspace, "check_action allows these actions only with data open"
        self.changed()
        return self.workspace

    def action_subject(self, by: int) -> None:
        self._open.step_subject(by)

    def action_study(self, by: int) -> None:
        self._open.step_study(by)

    def action_view(self, by: int) -> None:
        self._open.step_view(by)

    def action_tab(self, number: int) -> None:
        for tab in self._open.tabs[number - 1 : number]:
            self._open.go_to_tab(tab)

    def _go_to(self, entry: AnalysisView) -> None:
        if entry in self._open.views:
            self._open.go_to(entry)

    def action_run(self) -> None:
        self._open.start(self._open.current.analysis.name)

    def action_cancel(self) -> None:
        self.jobs.cancel(*filter(None, [self.jobs.foremost]))

    def action_exclude(self) -> None:
        if not self._open.toggle_exclusion():
            self.tell("At least one subject must stay.", error=True)

    def on_subject_chosen(self, message: SubjectChosen) -> None:
        self._open.choose(message.subject, open_view=message.open_view)

    def on_settings_changed(self, message: SettingsChanged) -> None:
        self._open.change_settings(message.settings)

    def action_settings(self) -> None:
        from wmtui.tui.explorer.settings import SettingsDialog
        from wmtui.tui.running.request import Request

        workspace, analysis = self._open, self._open.current.analysis

        def command(settings: AnalysisSettings) -> str:
            request = Request(analysis, workspace.dataset, workspace.completed(settings))
            return shell.join(request.command)

        def apply(settings: AnalysisSettings | None) -> None:
            if settings:
                workspace.change_settings(settings)
                workspace.start(analysis.name)

        settings = workspace.chosen[analysis.name]
        heading = f"Settings: {analysis.title}"
        dialog = SettingsDialog(heading, settings, command, ["set"], workspace.columns)
        self.app.push_screen(dialog, apply)

    def action_design(self) -> None:
        from wmtui.tui.explorer.design import StudyDesign
        from wmtui.tui.explorer.settings import SettingsDialog

        def apply(design: StudyDesign | None) -> None:
            if design:
                self._open.change_design(design)

        workspace, heading = self._open, "Variables, for every view"
        dialog = SettingsDialog(
            heading, workspace.design, StudyDesign.describe, (), workspace.columns
        )
        self.app.push_screen(dialog, apply)

    def action_zoom(self) -> None:
        from wmtui.tui.explorer.zoom import Zoom

        def closed(_: None) -> None:
            self._zoom = None

        if self._zoom is None:
            self._zoom = Zoom(self.stage.first_figure_shown(), self.action_subject)
            self.app.push_screen(self._zoom, closed)
            self.changed()

    def action_export(self) -> None:
        from wmtui.tui.explorer.export import Exporter

        Exporter(self, self._open).ask()

    def action_copy(self) -> None:
        from wmtui.tui.explorer.export import Exporter

        Exporter(self, self._open).copy()

    def action_browse(self) -> None:
        from wmtui.tui.explorer.browser import Browser

        current = self.workspace.whole.name if self.workspace else ""
        self.app.push_screen(Browser(self, current))

    def action_open(self, launch: Launch | None = None) -> None:
        from wmtui.tui.explorer.mapping import OpenScreen

        screen = OpenScreen(launch.data, launch.files) if launch else OpenScreen()
        self.app.push_screen(screen, self.open)

    def action_jobs(self) -> None:
        from wmtui.tui.explorer.jobs import JobsDialog

        self.app.push_screen(JobsDialog(self.jobs))

    def action_help(self) -> None:
        from wmtui.tui.explorer.help import HelpDialog

        entry = self.workspace.current if self.workspace else None
        heading, text = (entry.name, entry.view.help) if entry else ("Help", "No data are open.")
        bindings = [active.binding for active in self.active_bindings.values()]
        self.app.push_screen(HelpDialog(heading, text, bindings))

    def commands(self) -> Iterator[SystemCommand]:
        """For the palette: every view, and every action that has a key just now."""
        for entry in self.workspace.views if self.workspace else ():
            yield SystemCommand(entry.name, entry.analysis.title, partial(self._go_to, entry))
        yield from key_commands(self)
