"""The text report, as it will be exported."""

from typing import ClassVar

from rich.segment import Segment
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.worker import get_current_worker

from wmtui.tui.analyses.report.analysis import ANALYSIS
from wmtui.tui.output.plain import WIDTH, plain_text
from wmtui.tui.running.jobs import explain
from wmtui.tui.running.request import Request
from wmtui.tui.text import shown
from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row, is_ascii
from wmtui.tui.widgets.view import Scene, ViewWidget

_NARROWEST = 40


class Document(Lines):
    DEFAULT_CSS = "Document { height: 1fr; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.top = 0
        self.remark = "Working on the report…"

    @property
    def headings(self) -> list[int]:
        return [index for index in range(len(self.lines)) if self._is_heading(index)]

    def _is_heading(self, index: int) -> bool:
        below = "".join(self.lines[index + 1 : index + 2])
        return set(below) in ({"-"}, {"="}) and len(below) == len(self.lines[index])

    def draw(self, width: int, height: int) -> list[Row]:
        styles, room, total = styles_of(self.app), height - 1, len(self.lines)
        self.top = max(min(self.top, total - room), 0)
        rows = [
            [Segment(line, styles.accent if self._is_heading(index) else None)]
            for index, line in enumerate(self.lines[self.top : self.top + room], self.top)
        ]
        rows += [[]] * (room - len(rows))
        position = f"line {self.top + 1:,} of {total:,}  " if total else ""
        return [
            *rows,
            [self.piece(position, styles.accent), self.piece(self.remark, styles.warning)],
        ]


class Preview(ViewWidget):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "scroll", key_display="↑↓"),
        Binding("up", "move(-1)", show=False),
        Binding("right", "section(1)", "section", key_display="←→"),
        Binding("left", "section(-1)", show=False),
        Binding("pagedown,space", "turn(1)", "next page", show=False),
        Binding("pageup", "turn(-1)", "previous page", show=False),
        Binding("end", "turn(1000000)", "last page", show=False),
        Binding("home", "turn(-1000000)", "first page", show=False),
    ]

    class Written(Message):
        def __init__(self, scene: Scene, text: str) -> None:
            super().__init__()
            self.scene, self.text = scene, text

    def __init__(self) -> None:
        super().__init__()
        self.document = Document()
        self._scene: Scene | None = None

    def compose(self) -> ComposeResult:
        yield self.document

    def show(self, scene: Scene) -> None:
        before = self._scene
        done = before.outcome if before and before.outcome and before.outcome.finished else None
        if done and scene.outcome and done.result is scene.outcome.result:
            return  # only the subject changed
        if before and (before.dataset, before.settings) != (scene.dataset, scene.settings):
            self.document.lines, self.document.remark = [], "Working on the report…"
            self.document.redraw()
        self._scene = scene
        self.on_resize()

    def on_resize(self) -> None:
        if self._scene and self._scene.outcome and self.size.width:
            self._write(self._scene, max(min(self.size.width - 2, WIDTH), _NARROWEST))

    @work(thread=True, exclusive=True, description="report")
    def _write(self, scene: Scene, width: int) -> None:
        assert scene.outcome
        request = Request(ANALYSIS, scene.dataset, scene.outcome.settings)
        try:
            text = plain_text(
                request.report(scene.outcome), ascii_only=is_ascii(self.app), width=width
            )
        except Exception as error:  # a worker's error would end the app
            text = shown(explain(error), is_ascii(self.app))
        if not get_current_worker().is_cancelled:
            self.post_message(self.Written(scene, text))

    def on_preview_written(self, message: Written) -> None:
        if message.scene is self._scene and message.scene.outcome:
            self.document.lines = message.text.splitlines()
            self.document.remark = "" if message.scene.outcome.finished else "unfinished"
            self.document.redraw()

    def action_move(self, by: int) -> None:
        self.document.top += by
        self.document.redraw()

    def action_turn(self, by: int) -> None:
        self.action_move(by * max(self.size.height - 2, 1))

    def action_section(self, by: int) -> None:
        distances = [by * (line - self.document.top) for line in self.document.headings]
        self.action_move(by * min((far for far in distances if far > 0), default=0))

    def on_mouse_scroll_down(self) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-3)
