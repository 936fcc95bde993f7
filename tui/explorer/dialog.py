"""The frame of every dialog, and the simplest ones."""

from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from wmtui.tui.explorer.sizing import SteadySize
from wmtui.tui.text import shown
from wmtui.tui.widgets.bar import KeyBar
from wmtui.tui.widgets.lines import is_ascii

T = TypeVar("T")


class Dialog(SteadySize, ModalScreen[T | None]):
    """Dismissed with None when the user backs out."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 70%; }
    Dialog:ansi { background: transparent; }
    Dialog > #frame {
        width: 90; max-width: 100%; height: auto; max-height: 100%;
        padding: 0 1; background: $surface; border: round $primary; border-title-style: bold;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "close")]

    heading = ""

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = self.text(self.heading)
            yield from self.body()
        yield KeyBar()

    def text(self, text: str, style: str = "") -> Text:
        return plain(self, text, style)

    def close(self, result: T | None = None) -> None:
        # Two keys in quick succession must not close the screen beneath too.
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()


def plain(widget: Widget, text: str, style: str = "") -> Text:
    """Text that is never read as markup or as escape codes."""
    lines = (shown(line, is_ascii(widget.app)) for line in text.split("\n"))
    return Text("\n".join(lines), style)


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "agree", "yes"),
        Binding("n", "close", "no"),
    ]

    def __init__(self, heading: str, question: str) -> None:
        super().__init__()
        self.heading, self._question = heading, question

    def body(self) -> ComposeResult:
        yield Static(self.text(f"\n{self._question}\n\nPress y for yes, or n for no.\n"))

    def action_agree(self) -> None:
        self.close(True)
