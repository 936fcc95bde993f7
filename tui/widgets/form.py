"""A form made from a settings declaration: one row a setting."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.message import Message
from textual.widgets import Input, Label, Static

from wmtui.engine.settings import Field, Settings, fields_of
from wmtui.tui.text import printable

S = TypeVar("S", bound=Settings)
_UNSET = "not set"
_FEW_COLUMNS = 4
_ALWAYS_GROUPED = ("study", "set_size")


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

    def __init__(self, settings: S, hidden: Collection[str], columns: Sequence[str]) -> None:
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
                if isinstance(control, Choice) or not field.many:
                    return field.help
                choices = f" Any of {', '.join(map(str, field.choices))}." if field.choices else ""
                return f"{field.help}{choices} Separate several with '{field.separator}'."
        return ""


def _control(field: Field, columns: Sequence[str]) -> Choice | Input:
    if field.is_column and not field.many:
        return Choice(["", *columns])
    if (
        field.is_column
        and len(conditions := [c for c in columns if c not in _ALWAYS_GROUPED]) <= _FEW_COLUMNS
    ):
        sizes = range(len(conditions) + 1)
        return Choice([field.format(some) for n in sizes for some in combinations(conditions, n)])
    if field.kind is bool:
        return Choice(["no", "yes"])
    if field.choices and not field.many:
        return Choice(([""] if field.optional else []) + [str(choice) for choice in field.choices])
    return Entry(compact=True, placeholder=_UNSET if field.default in (None, ()) else "")
