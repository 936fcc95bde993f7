"""Dialogs with a line to type in, above a list that narrows as one types."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList, Static

from wmtui.tui.explorer.dialog import Dialog
from wmtui.tui.widgets.lines import cropped

MOST_LISTED = 300


class Completing(Dialog[str]):
    DEFAULT_CSS = """
    Completing Input { background: $panel; margin-top: 1; }
    Completing OptionList {
        height: auto; max-height: 55vh; margin-top: 1; background: transparent;
        scrollbar-size-vertical: 1; text-wrap: nowrap; text-overflow: ellipsis;
    }
    Completing OptionList > .option-list--option-highlighted { text-style: bold reverse; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", "choose", key_display="↑↓"),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("enter", "accept", "accept", key_display="enter"),
    ]

    def __init__(self, heading: str, explanation: str, value: str) -> None:
        super().__init__()
        self.heading, self._explanation = heading, explanation
        self.line, self.menu = _Line(value, compact=True), OptionList(compact=True)
        self.menu.can_focus = False
        self._values: Sequence[str] = ()

    def body(self) -> ComposeResult:
        yield Static(self.text(self._explanation))
        yield self.line
        yield self.menu

    def offer(self, labels: Mapping[str, Text], *, highlight: bool) -> None:
        self._values = list(labels)
        self.menu.set_options(labels.values())
        self.menu.display = bool(labels)
        self.menu.highlighted = 0 if highlight and labels else None

    @property
    def highlighted(self) -> str | None:
        return None if self.menu.highlighted is None else self._values[self.menu.highlighted]

    def type_in(self, text: str) -> None:
        self.line.value = text
        self.line.cursor_position = len(text)

    def action_move(self, by: int) -> None:
        if self._values:
            start = -1 if self.menu.highlighted is None else self.menu.highlighted
            self.menu.highlighted = max(0, min(start + by, len(self._values) - 1))

    def on_option_list_option_selected(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        raise NotImplementedError


class _Line(Input):
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "submit"  # leaves enter to the dialog


class Prompt(Completing):
    """Asks for one value, or for several with a `separator`. Suggestions map to remarks."""

    def __init__(
        self,
        heading: str,
        explanation: str,
        value: str = "",
        suggestions: Mapping[str, str] | None = None,
        *,
        separator: str = "",
    ) -> None:
        super().__init__(heading, explanation, value)
        self._suggestions, self._separator = suggestions or {}, separator
        self._listed_for = value

    def on_mount(self) -> None:
        self._list("")

    def on_input_changed(self) -> None:
        if self.line.value != self._listed_for:
            self._listed_for = self.line.value
            typed = self.line.value
            self._list(typed.rpartition(self._separator)[2] if self._separator else typed)

    def _list(self, typed: str) -> None:
        typed = typed.strip().casefold()
        found = [each for each in self._suggestions if typed in each.casefold()]
        found.sort(key=lambda each: each.casefold() != typed)
        found = found[:MOST_LISTED]
        width = min(max(map(len, found), default=0), 36)
        labels = {
            each: self.text(f"{cropped(' '.join(each.split()), width):{width}}  ")
            + self.text(" ".join(self._suggestions[each].split()), "dim")
            for each in found
        }
        # A number means a column's position, even where a name contains it.
        self.offer(labels, highlight=bool(typed) and not self._separator and not typed.isdecimal())

    def action_accept(self) -> None:
        self.on_input_changed()
        chosen = self.highlighted
        if chosen is None:
            self.close(self.line.value.strip(f"{self._separator} "))
        elif self._separator:
            *earlier, last = self.line.value.split(self._separator)
            earlier += [last] if last.strip().casefold() not in chosen.casefold() else []
            self.type_in(self._separator.join([*earlier, chosen, ""]))
        else:
            self.close(chosen)
