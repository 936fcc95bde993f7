"""The list of background jobs."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from wmtui.tui.explorer.dialog import Dialog
from wmtui.tui.link import is_clear
from wmtui.tui.running.jobs import Jobs
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row


class JobList(Lines, can_focus=True):
    DEFAULT_CSS = "JobList { height: 12; margin: 1 0; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "job", key_display="↑↓"),
        Binding("up", "move(-1)", "job", show=False),
        Binding("c,delete", "cancel", "cancel job"),
        Binding("a", "cancel_all", "cancel all"),
    ]

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs, self._cursor = jobs, 0
        # Fixed while the dialog is open, so that the cursor stays on the job it was put on.
        ended = [job for job in reversed(jobs.listed) if not job.active and job.waits_its_turn]
        self._listed = [*jobs.active, *ended]

    def on_mount(self) -> None:
        self.set_interval(0.1, lambda: self.redraw() if self._is_stale() else None)

    def _is_stale(self) -> bool:
        return self.draw(*self.size) != self.rows and is_clear(self.app)

    def draw(self, width: int, height: int) -> list[Row]:
        styles, top = styles_of(self.app), max(self._cursor - height + 1, 0)
        rows = [
            [
                self.piece(f" {job.title} ", styles.selected if index == self._cursor else None),
                self.piece(f" {job.status}", styles.accent if job.active else styles.muted),
            ]
            for index, job in enumerate(self._listed[top : top + height], top)
        ]
        return rows or [[self.piece("Nothing has run yet.")]]

    def action_move(self, by: int) -> None:
        self._cursor = (self._cursor + by) % max(len(self._listed), 1)
        self.redraw()

    def action_cancel(self) -> None:
        self._jobs.cancel(*self._listed[self._cursor : self._cursor + 1])
        self.redraw()

    def action_cancel_all(self) -> None:
        self._jobs.cancel(*self._jobs.active)
        self.redraw()


class JobsDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("j,q", "close", show=False)]
    heading = "Jobs"

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs

    def body(self) -> ComposeResult:
        yield JobList(self._jobs)
