"""A form made from a settings declaration: one row a setting."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.message import Message
from textual.widgets import Input, Label, Static

from wmtui.engine.settings import Columns, Field, Settings, fields_of
from wmtui.tui.text import printable

S = TypeVar("S", bound=Settings)
_UNSET = "not set"
ColumnNames = Mapping[Columns, Sequence[str]]


class Choice(Static, can_focus=True):
    DEFAULT_CSS = """
    Choice { width: auto; height: 1; }
    Choice:focus { text-style: bold reverse; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space", "turn(1)", "choose", key_display="←→"),
        Binding("left", "turn(-1)", "choose", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, choices: list[str]) -> None:
        super().__init__()
        self._choices, self.value = choices, choices[0]

    def render(self) -> Text:
        return Text(printable(f"◂ {self.value or _UNSET} ▸"))

    def action_turn(self, by: int) -> None:
        index = self._choices.index(self.value) if self.value in self._choices else 0
        self.value = self._choices[(index + by) % len(self._choices)]
        self.refresh(layout=True)
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_turn(1)


class Ticks(Static, can_focus=True):
    """Any of some names, in the order in which they are ticked."""

    DEFAULT_CSS = "Ticks { width: 1fr; height: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "move(1)", "choose", key_display="←→"),
        Binding("left", "move(-1)", "choose", show=False),
        Binding("space", "tick", "tick"),
    ]

    def __init__(self, names: Sequence[str], field: Field) -> None:
        super().__init__()
        self._names, self._field, self._cursor, self.value = names, field, 0, ""
        self.can_focus = bool(names)

    def _boxes(self) -> list[tuple[int, str]]:
        """Each name's place and text, from far enough along that the cursor is in view."""
        ticked = self._field.parse(self.value)
        texts = [printable(f"[{'x' if name in ticked else ' '}] {name}  ") for name in self._names]
        first = 0
        while (
            first < self._cursor
            and cell_len("".join(texts[first : self._cursor + 2])) > self.size.width
        ):
            first += 1
        return list(enumerate(texts))[first:]

    def render(self) -> Text:
        line = Text("" if self._names else "none in these data", no_wrap=True, overflow="ellipsis")
        for index, text in self._boxes():
            line.append(
                text[:-2], "bold reverse" if self.has_focus and index == self._cursor else ""
            )
            line.append("  ")
        return line

    def action_move(self, by: int) -> None:
        self._cursor = (self._cursor + by) % len(self._names)
        self.refresh()

    def action_tick(self) -> None:
        name, ticked = self._names[self._cursor], self._field.parse(self.value)
        others = [each for each in ticked if each != name]
        self.value = self._field.format(others if name in ticked else [*others, name])
        self.refresh()
        self.post_message(Choice.Changed())

    def on_click(self, event: events.Click) -> None:
        right = 0
        for index, text in self._boxes():
            if event.x < (right := right + cell_len(text)):
                self._cursor = index
                self.action_tick()
                break


class Entry(Input):
    # Enter queues behind the typed characters, where a priority binding would overtake them.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.apply", "apply", key_display="enter")
    ]


class Form(VerticalScroll, Generic[S], can_focus=False, inherit_bindings=False):
    DEFAULT_CSS = """
    Form { height: auto; max-height: 55vh; scrollbar-size-vertical: 1; margin: 1 0; }
    Form Horizontal { height: 1; }
    Form Label { width: 24; }
    Form Horizontal:focus-within Label { color: $primary; text-style: bold; }
    Form Input { width: 1fr; background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "field", key_display="↑↓"),
        Binding("up", "app.focus_previous", "field", show=False),
    ]

    def __init__(self, settings: S, hidden: Collection[str], columns: ColumnNames) -> None:
        super().__init__()
        self._kind = type(settings)
        fields = fields_of(self._kind)
        self._fields = {field.name: field for field in fields if field.name not in hidden}
        self.controls = {name: _control(field, columns) for name, field in self._fields.items()}
        self._first = settings

    def compose(self) -> ComposeResult:
        for name, control in self.controls.items():
            yield Horizontal(Label(self._fields[name].option[2:]), control)

    def on_mount(self) -> None:
        self.fill(self._first)

    def fill(self, settings: S) -> None:
        for name, control in self.controls.items():
            control.value = self._fields[name].format(getattr(settings, name))
            control.refresh(layout=True)

    def read(self) -> S:
        """May raise InputError."""
        texts = {name: control.value for name, control in self.controls.items()}
        return self._kind(**{name: self._fields[name].parse(texts[name]) for name in texts})

    @property
    def help(self) -> str:
        """Of the focused field."""
        for name, control in self.controls.items():
            if control is self.screen.focused:
                field = self._fields[name]
                if not (isinstance(control, Input) and field.many):
                    return field.help
                choices = f" Any of {', '.join(map(str, field.choices))}." if field.choices else ""
                return f"{field.help}{choices} Separate several with '{field.separator}'."
        return ""


def _control(field: Field, columns: ColumnNames) -> Choice | Ticks | Input:
    if field.columns:
        names = columns.get(field.columns, ())
        return Ticks(names, field) if field.many else Choice(["", *names])
    if field.kind is bool:
        return Choice(["no", "yes"])
    if field.choices and not field.many:
        return Choice(([""] if field.optional else []) + [str(choice) for choice in field.choices])
    return Entry(compact=True, placeholder=_UNSET if field.default in (None, ()) else "")
