"""What the current view shows, and the keys that work in it."""

from collections.abc import Iterable
from typing import ClassVar

from rich.table import Table
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from wmtui.tui.explorer.dialog import Dialog
from wmtui.tui.explorer.keys import UNLISTED_KEYS


class HelpDialog(Dialog[None]):
    DEFAULT_CSS = """
    HelpDialog VerticalScroll { height: auto; max-height: 85vh; scrollbar-size-vertical: 1; }
    HelpDialog Static { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "close", show=False)]

    def __init__(self, heading: str, explanation: str, bindings: Iterable[Binding]) -> None:
        super().__init__()
        self.heading, self._explanation, self._listed = heading, explanation, list(bindings)

    def body(self) -> ComposeResult:
        keys: dict[str, dict[str, None]] = {}
        for binding in self._listed:
            if binding.description and not binding.system and binding.key not in UNLISTED_KEYS:
                meaning = (binding.tooltip or binding.description).removeprefix("Open the ")
                keys.setdefault(meaning, {})[self.app.get_key_display(binding)] = None
        cells = [
            (self.text(" ".join(names), "bold"), self.text(meaning))
            for meaning, names in keys.items()
        ]
        table = Table.grid(padding=(0, 2))
        half = (len(cells) + 1) // 2
        for index in range(half):
            table.add_row(*(cell for pair in cells[index::half] for cell in pair))
        with VerticalScroll():
            yield Static(self.text(self._explanation))
            yield Static(table)
