"""One of a view's plots on the whole screen: in cells, and then as a picture where possible."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.screen import Screen
from textual.timer import Timer

from wmtui.tui.explorer.graphics import QUESTIONS, Answer, Graphics, window_cell
from wmtui.tui.explorer.sizing import SteadySize
from wmtui.tui.plots.figures import Figure
from wmtui.tui.plots.image import png_of
from wmtui.tui.widgets.bar import Bar, KeyBar, Label
from wmtui.tui.widgets.figure import FigureView

_STEADY_SECONDS = 0.3
"""A picture is slow to send, so it waits until the plot has stopped changing."""


class Zoom(SteadySize, Screen[None]):
    DEFAULT_CSS = "Zoom > Bar { background: $panel; } Zoom > FigureView { padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space,tab", "turn(1)", "plot", key_display="←→"),
        Binding("left,shift+tab", "turn(-1)", show=False),
        Binding("right_square_bracket", "subject(1)", "subject", key_display="[ ]"),
        Binding("left_square_bracket", "subject(-1)", show=False),
        Binding("p", "pictures", "picture or cells"),
        Binding("z,escape,q", "close", "back", key_display="z"),
    ]

    def __init__(self, index: int, step_subject: Callable[[int], None]) -> None:
        super().__init__()
        self._index, self._step_subject = index, step_subject
        self._figures: Sequence[Figure] = ()
        self._place: Sequence[Label] = ()
        self._header, self.view = Bar(), FigureView()
        self._graphics, self._wants_pictures = Graphics(cell=window_cell()), True
        self._timer: Timer | None = None
        self._edition = 0
        """Counts the changes, so that a picture of an earlier plot is never shown."""

    def compose(self) -> ComposeResult:
        yield from (self._header, self.view, KeyBar())

    def on_mount(self) -> None:
        self._write(QUESTIONS)

    def show(self, figures: Sequence[Figure], place: Sequence[Label]) -> None:
        """With no figures, as for an excluded subject, the plot is blank."""
        self._figures = figures
        self._place = [replace(label, action=None) for label in place]
        self._update()

    def _update(self, *, anew: bool = False) -> None:
        total = len(self._figures)
        index = min(self._index, total - 1)
        figure = self._figures[index] if total else None
        position = f"plot {index + 1} of {total}" if total else "no plot"
        self._header.show(self._place, [Label(position, "muted")])
        if anew or figure is not self.view.figure:
            self.view.show(figure)
            self._erase()
            if figure and self._graphics.has_pictures and self._wants_pictures:
                self._timer = self.set_timer(_STEADY_SECONDS, self._request_picture)

    def _erase(self) -> None:
        self._edition += 1
        if self._timer:
            self._timer.stop()
            self._timer = None
            self._write(self._graphics.erasure)
            self.view.refresh()

    def _request_picture(self) -> None:
        if self.view.figure and (area := self.view.content_region).width > 9 and area.height > 4:
            self._draw_picture(self.view.figure, area, self._edition)

    @work(thread=True, exclusive=True, exit_on_error=False, description="picture")
    def _draw_picture(self, figure: Figure, area: Region, edition: int) -> None:
        assert self._graphics.cell
        across, down = self._graphics.cell
        # Sixel is drawn in bands of six pixels, which must end above the footer.
        png = png_of(figure, area.width * across, area.height * down // 6 * 6)
        blanks = "".join(f"\x1b[{y + 1};{area.x + 1}H\x1b[{area.width}X" for y in area.line_range)
        codes = f"\x1b7{blanks}\x1b[{area.y + 1};{area.x + 1}H{self._graphics.encoded(png)}\x1b8"
        self.call_later(self._show_picture, codes, edition)

    def _show_picture(self, codes: str, edition: int) -> None:
        if edition == self._edition:
            self._write(codes)

    def _write(self, codes: str) -> None:
        if codes and (driver := self.app._driver):
            driver.write(codes)
            driver.flush()

    def on_answer(self, answer: Answer) -> None:
        self._graphics = self._graphics.told(answer)
        self.refresh_bindings()
        self._update(anew=True)

    def on_resize(self) -> None:
        self._update(anew=True)

    def on_screen_suspend(self) -> None:
        self._erase()

    def on_screen_resume(self) -> None:
        self._update(anew=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "pictures" or self._graphics.has_pictures

    def action_turn(self, by: int) -> None:
        total = max(len(self._figures), 1)
        self._index = (min(self._index, total - 1) + by) % total
        self._update()

    def action_subject(self, by: int) -> None:
        self._step_subject(by)

    def action_pictures(self) -> None:
        self._wants_pictures = not self._wants_pictures
        self._update(anew=True)

    def action_close(self) -> None:
        if self.is_active:
            self._erase()
            self.dismiss()
