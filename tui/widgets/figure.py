"""The widget that shows a figure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rich.style import Style
from textual import events
from textual.app import App
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from wmtui.tui.plots.look import Look
from wmtui.tui.widgets.view import ShowsFigures, SubjectChosen

if TYPE_CHECKING:
    from wmtui.tui.plots.canvas import Row
    from wmtui.tui.plots.drawing import Drawing
    from wmtui.tui.plots.figures import Figure


def look_of(app: App[Any]) -> Look:
    dark, ascii = app.current_theme.dark, bool(getattr(app, "ascii", False))
    system = app.console.color_system
    if app.no_color or system is None:
        return Look("none", dark, ascii)
    return Look("full" if system in ("256", "truecolor") else "16", dark, ascii)


class FigureView(ShowsFigures, Widget):
    """Resends only the rows that change, which keeps animations light over SSH."""

    DEFAULT_CSS = "FigureView { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(
        self, figure: Figure | None = None, *, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.figure = figure
        self._drawing: Drawing | None = None
        self._drawn_for: tuple[Size, Look] | None = None
        self._rows: list[Row] = []
        self._base = Style()

    def show(self, figure: Figure | None) -> None:
        if figure is self.figure:
            return
        self.figure = figure
        before, shape = self._drawing, self._drawn_for
        self._drawn_for = None
        if before is None or figure is None or shape != (self.size, look_of(self.app)):
            self.refresh()
            return
        after = self.drawing
        assert after is not None
        pairs = enumerate(zip(before.rows, after.rows, strict=True))
        if changed := [Region(0, y, self.size.width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)

    @property
    def figures(self) -> list[Figure]:
        return [self.figure] if self.figure else []

    @property
    def drawing(self) -> Drawing | None:
        """The figure at the widget's present size and look."""
        wanted = (self.size, look_of(self.app))
        if self.figure is None:
            self._drawing = None
        elif wanted != self._drawn_for:
            # Imported here, so that the first frame does not wait for NumPy.
            from wmtui.tui.plots.terminal import draw

            self._drawing = draw(self.figure, *wanted[0], wanted[1])
        self._drawn_for = wanted
        return self._drawing

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.refresh())

    def render_lines(self, crop: Region) -> list[Strip]:
        # Once for all the rows, since looking up the size and the style is slow.
        drawing = self.drawing
        self._rows, self._base = drawing.rows if drawing else [], self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._rows):
            return Strip.blank(self.size.width, self._base)
        return Strip(self._rows[y]).apply_style(self._base)

    def on_click(self, event: events.Click) -> None:
        at, drawing = event.get_content_offset(self), self.drawing
        if at is not None and drawing and (subject := drawing.subject_at(at.x, at.y)):
            self.post_message(SubjectChosen(subject))
