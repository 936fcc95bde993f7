"""A dialog around a form."""

from collections.abc import Callable, Collection
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from wmtui.engine.errors import InputError
from wmtui.tui.explorer.dialog import Dialog
from wmtui.tui.widgets.form import Choice, ColumnNames, Form, S


class SettingsDialog(Dialog[S]):
    """`describe` says what the settings will do, as by the equivalent command."""

    DEFAULT_CSS = """
    SettingsDialog #help { height: 3; }
    SettingsDialog #effect { height: 3; color: $text-muted; }
    SettingsDialog #effect.wrong { color: $error; text-style: bold; }
    """
    AUTO_FOCUS = "Input, Choice, Ticks"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "apply", "apply", key_display="enter"),
        Binding("ctrl+r", "reset", "defaults"),
    ]

    def __init__(
        self,
        heading: str,
        settings: S,
        describe: Callable[[S], str],
        hidden: Collection[str] = (),
        columns: ColumnNames | None = None,
    ) -> None:
        super().__init__()
        self.heading, self._describe = heading, describe
        self.form = Form(settings, hidden, columns or {})
        self._defaults = type(settings)()
        self._help, self._effect = Static(id="help"), Static(id="effect")

    def body(self) -> ComposeResult:
        yield from (self.form, self._help, self._effect)

    @on(Input.Changed)
    @on(Choice.Changed)
    @on(events.DescendantFocus)
    def review(self) -> None:
        self._checked()

    def _checked(self) -> S | None:
        settings: S | None
        try:
            settings = self.form.read()
            effect = self._describe(settings)
        except InputError as error:
            settings, effect = None, str(error)
        self._help.update(self.text(self.form.help))
        self._effect.update(self.text(effect))
        self._effect.set_class(settings is None, "wrong")
        return settings

    def action_apply(self) -> None:
        if settings := self._checked():
            self.close(settings)

    def action_reset(self) -> None:
        self.form.fill(self._defaults)
        self._checked()
