"""The main area: the current view, or a message in its place."""

from __future__ import annotations

import pkgutil
import textwrap
from typing import TYPE_CHECKING, TypeVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from wmtui.tui.running.jobs import explain
from wmtui.tui.running.progress import COMPILING, is_compiling
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row
from wmtui.tui.widgets.view import Scene, ShowsFigures, ViewWidget

if TYPE_CHECKING:
    from wmtui.tui.explorer.workspace import AnalysisView, Run, Workspace
    from wmtui.tui.plots.figures import Figure
    from wmtui.tui.widgets.page import Page

W = TypeVar("W", bound=Widget)


class Notice(Lines, can_focus=True):
    DEFAULT_CSS = "Notice { width: 1fr; height: 1fr; }"

    heading = text = ""

    def draw(self, width: int, height: int) -> list[Row]:
        room = max(min(width - 2, 70), 1)
        paragraphs = (self.piece(text).text for text in self.text.split("\n"))
        lines = [line for text in paragraphs for line in textwrap.wrap(text, room) or [""]]
        rows = [[self.piece(self.heading, styles_of(self.app).accent)], []]
        rows += [[Segment(line)] for line in lines]
        margin = Segment(" " * ((width - room) // 2))
        return [[]] * ((height - len(rows)) // 3) + [[margin, *row] for row in rows]


class Stage(Container):
    DEFAULT_CSS = "Stage { width: 1fr; height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
        self.notice = Notice()
        self.page: Page | None = None
        self.fault: Exception | None = None
        """The last error in building a view, which the notice shows in its place."""
        self._custom: tuple[AnalysisView, ViewWidget] | None = None
        self._showing: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        yield self.notice

    def say(self, heading: str, text: str) -> None:
        self._showing = ()
        self.notice.heading, self.notice.text = heading, text
        self._reveal(self.notice)
        self.notice.redraw()

    async def prepare(self, entry: AnalysisView) -> None:
        """Mounts the view's widget. Keys may arrive meanwhile, so `show` never waits."""
        if self._custom and self._custom[0] is not entry:
            (_, widget), self._custom = self._custom, None
            await widget.remove()
        if entry.view.widget and self._custom is None:
            self._custom = entry, self._hidden(pkgutil.resolve_name(entry.view.widget)())
            await self.mount(self._custom[1])
        elif entry.view.page and self.page is None:
            from wmtui.tui.widgets.page import Page

            self.page = self._hidden(Page())
            await self.mount(self.page)

    @staticmethod
    def _hidden(widget: W) -> W:
        widget.display = False
        return widget

    def show(self, workspace: Workspace) -> None:
        entry, subject, run = workspace.current, workspace.subject, workspace.current_run()
        outcome = run.outcome if run else None
        progress = (outcome.result, outcome.finished) if outcome else (None, False)
        showing = (entry, workspace.dataset, run, *progress, subject)
        if entry.view.per_subject and subject in workspace.excluded:
            self.say(f"Subject {subject.subject} is excluded", "Press x to restore them.")
        elif entry.view.per_subject and subject in workspace.dataset.excluded:
            self.say(f"Restoring subject {subject.subject}", "")
        elif run is None or run.job.state == "failed" or not (outcome or entry.view.widget):
            self.say(*_waiting(entry, run))
        elif list(map(id, showing)) != list(map(id, self._showing)):
            try:
                self._present(
                    entry, Scene(workspace.dataset, subject, run.request.settings, outcome)
                )
                self._showing = showing
            except Exception as error:  # one view's fault must not end the app
                self.fault = error
                self.say("This view cannot be shown", explain(error))

    def _present(self, entry: AnalysisView, scene: Scene) -> None:
        if self._custom:
            self._reveal(self._custom[1])
            self._custom[1].show(scene)
            return
        assert self.page and entry.view.page and scene.outcome
        self._reveal(self.page)
        self.page.show(entry.view.page(scene.outcome, scene.subject), entry.name, scene.subject)

    def figures(self) -> list[Figure]:
        """All those of the view, whichever sheet they are on."""
        return [figure for widget in self._with_figures() for figure in widget.figures]

    def first_figure_shown(self) -> int:
        return next((widget.first_figure_shown for widget in self._with_figures()), 0)

    def _with_figures(self) -> list[ShowsFigures]:
        shown = (child for child in self.children if child.display)
        widgets = (each for child in shown for each in child.walk_children(with_self=True))
        return [each for each in widgets if isinstance(each, ShowsFigures) and each.display]

    def _reveal(self, shown: Widget) -> None:
        for child in self.children:
            if child.display != (child is shown):
                child.display = child is shown
        focused = self.screen.focused
        if focused is None or shown not in focused.ancestors_with_self:
            self.screen.set_focus(shown, scroll_visible=False)


def _waiting(entry: AnalysisView, run: Run | None) -> tuple[str, str]:
    title = entry.analysis.title
    if run is None:
        return title, f"{entry.view.help}\n\nPress r to run it, or s for its settings."
    if run.job.state == "failed":
        return f"{title} cannot run", f"{run.job.cause}\n\nPress s for settings, or r to try again."
    if run.job.state == "cancelled":
        return f"{title} was cancelled", "Press r to continue from where it stopped."
    if is_compiling():
        return COMPILING, "Machine code for this analysis is being built, and kept for next time."
    return title, f"{run.job.stage or 'Starting'}… You can keep exploring meanwhile."
