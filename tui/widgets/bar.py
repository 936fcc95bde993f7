"""One line of labels, some of them clickable: the header, the tabs and the footer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from rich.segment import Segment
from textual.geometry import Region

from wmtui.tui.theme import styles_of
from wmtui.tui.widgets.lines import Lines, Row, Target, cropped


@dataclass(frozen=True)
class Label:
    text: str
    role: Literal["plain", "strong", "accent", "muted", "warning", "selected"] = "plain"
    action: Callable[[], object] | None = None
    key: str = ""
    """Shown before the text."""


class Bar(Lines):
    DEFAULT_CSS = "Bar { height: 1; }"

    left: Sequence[Label] = ()
    right: Sequence[Label] = ()
    _gap = " "

    def show(self, left: Sequence[Label], right: Sequence[Label] = ()) -> None:
        self.left, self.right = left, right
        self.redraw()

    def room_beside(self, labels: Sequence[Label]) -> int:
        return self.size.width - sum(map(self._width, labels))

    def draw(self, width: int, height: int) -> list[Row]:
        right_width = min(sum(map(self._width, self.right)), width)
        room = width - right_width
        left = list(self.left)
        self._gap = " "
        if sum(map(self._width, left)) > room and all(label.key.isdigit() for label in left):
            self._gap = ""  # tabs close up before any is dropped
        selected = next((label for label in left if label.role == "selected"), None)
        while selected and left[0] is not selected:
            if sum(map(self._width, left[: left.index(selected) + 1])) <= room:
                break
            left.pop(0)
        return [self._place(left, 0, room) + self._place(self.right, room, width)]

    def _width(self, label: Label) -> int:
        return self.piece(f" {label.key} {label.text}{self._gap}").cell_length - (not label.key)

    def _place(self, labels: Sequence[Label], x: int, end: int) -> Row:
        styles, row = styles_of(self.app), []
        for label in labels:
            width = min(self._width(label), end - x)
            if width < self._width(label) and (label.key or width < 6):
                break
            style = getattr(styles, label.role, None)
            if label.key:
                row.append(self.piece(f" {label.key}", style or styles.accent))
            text = self.piece(f" {label.text}{self._gap}").text
            row.append(Segment(text if label.key else cropped(text, width), style))
            if label.action:
                self.targets.append(Target(Region(x, 0, width, 1), label.action))
            x += width
        return [*row, Segment(" " * (end - x))]


class KeyBar(Bar):
    """The keys that apply now, from the real bindings. The focused widget's come first."""

    DEFAULT_CSS = "KeyBar { dock: bottom; background: $panel; }"
    _ALWAYS_SHOWN = ("help", "quit", "cancel")

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.list_keys())
        self.list_keys()

    def list_keys(self) -> None:
        labels: dict[str, Label] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                press = partial(self.app.simulate_key, binding.key)
                key = self.app.get_key_display(binding)
                labels.setdefault(
                    binding.description, Label(binding.description, "plain", press, key)
                )
        right = [labels.pop(name) for name in self._ALWAYS_SHOWN if name in labels]
        self.show(list(labels.values()), right)
