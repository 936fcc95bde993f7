"""The mapping screen's two hand-drawn parts: the first rows, and the list of options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message

from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row, Target, cropped

_WIDEST_CELL, _WIDEST_NAME = 9, 16
_LABEL_WIDTH = 18


class FirstRows(Lines):
    """The columns in use come first, each under the part that it plays."""

    DEFAULT_CSS = "FirstRows { height: 22%; min-height: 4; max-height: 14; padding: 0 1; }"

    cells: Mapping[str, Sequence[str]] = {}
    roles: Mapping[str, str] = {}
    _first = 0

    def show(self, cells: Mapping[str, Sequence[str]], roles: Mapping[str, str]) -> None:
        self.cells, self.roles = cells, roles
        self.redraw()

    def slide(self, by: int) -> None:
        self._first = max(0, min(self._first + by, len(self.cells) - 1))
        self.redraw()

    def draw(self, width: int, height: int) -> list[Row]:
        styles, names = styles_of(self.app), list(dict.fromkeys([*self.roles, *self.cells]))
        rows: list[Row] = [[] for _ in range(height)]
        for name in names[self._first :]:
            role = self.roles.get(name, "")
            texts = [self.piece(text).text for text in (role, name, *self.cells.get(name, ()))]
            sizes = list(map(cell_len, texts[:height]))
            size = max(min(max(sizes[:2]), _WIDEST_NAME), min(max(sizes), _WIDEST_CELL))
            if size > width:
                break
            body = None if role else styles.muted
            looks = [styles.accent, styles.strong if role else body, *[body] * height]
            for row, text, style in zip(rows, texts, looks, strict=False):
                row.append(Segment(set_cell_size(cropped(text, size), size + 2), style))
            width -= size + 2
        return rows


@dataclass(frozen=True)
class Item:
    name: str
    label: str
    value: str
    is_automatic: bool
    is_wanted: bool = False
    """Whether the message beside the list asks for it."""


class Fields(Lines, can_focus=True):
    DEFAULT_CSS = "Fields { width: 45%; max-width: 52; height: 1fr; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,tab", "move(1)", "option", key_display="↑↓", show=False),
        Binding("up,shift+tab", "move(-1)", show=False),
    ]

    class Moved(Message):
        pass

    items: Sequence[Item] = ()
    current = ""
    _top = 0

    def show(self, items: Sequence[Item]) -> None:
        self.items = items
        if all(item.name != self.current for item in items):
            self.current = items[0].name
        self.redraw()

    def go_to(self, name: str) -> None:
        self.current = name
        self.redraw()
        self.post_message(self.Moved())

    def action_move(self, by: int) -> None:
        if names := [item.name for item in self.items]:
            self.go_to(names[(names.index(self.current) + by) % len(names)])

    def _click(self, name: str) -> None:
        if name == self.current:
            self.app.simulate_key("enter")
        self.go_to(name)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def draw(self, width: int, height: int) -> list[Row]:
        styles, total = styles_of(self.app), len(self.items)
        cursor = next((i for i, item in enumerate(self.items) if item.name == self.current), 0)
        room = height if total <= height else height - 1
        self._top = max(min(self._top, cursor, total - room), cursor - room + 1, 0)
        rows = []
        for y, item in enumerate(self.items[self._top : self._top + room]):
            style = styles.warning if item.is_wanted else None
            label = self.piece(f"{item.label:{_LABEL_WIDTH - 1}}", style)
            if item.name == self.current:
                label = Segment(label.text, styles.selected)
            text = self.piece(item.value or ("?" if item.is_wanted else "")).text
            look = style or (styles.muted if item.is_automatic else styles.strong)
            rows.append([label, Segment(" " + cropped(text, width - _LABEL_WIDTH), look)])
            self.targets.append(Target(Region(0, y, width, 1), partial(self._click, item.name)))
        if total > room:
            above, below = self._top, total - room - self._top
            more = ([f"▴ {above} more"] if above else []) + ([f"▾ {below} more"] if below else [])
            rows.append([self.piece("  ".join(more), styles.muted)])
        return rows
