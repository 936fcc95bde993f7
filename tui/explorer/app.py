"""The explorer. Nothing imported from here may load NumPy before the first frame."""

import asyncio
import signal
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, ClassVar

from rich.console import RenderableType
from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.command import CommandList, CommandPalette
from textual.driver import Driver
from textual.filter import Monochrome, NoColor
from textual.screen import Screen
from textual.widgets import Input

from wmtui.tui.explorer.driver import explorer_driver
from wmtui.tui.explorer.graphics import Answer
from wmtui.tui.explorer.main import MainScreen
from wmtui.tui.explorer.session import Launch, Session
from wmtui.tui.explorer.sizing import SteadySize
from wmtui.tui.theme import DARK, LIGHT, TERMINAL_THEMES, AsciiFilter


class _Commands(CommandList):
    async def _on_click(self, event: events.Click) -> None:
        # A search may have emptied the list since the row was drawn, and Textual would crash.
        if event.style.meta.get("option", -1) >= self.option_count:
            event.prevent_default()


class Palette(SteadySize, CommandPalette):
    def compose(self) -> ComposeResult:
        for widget in super().compose():
            yield _Commands() if isinstance(widget, CommandList) else widget

    def dismiss(self, result: None = None) -> AwaitComplete:
        # A second Enter must not close the screen beneath too.
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def _action_command_list(self, action: str) -> None:
        with suppress(KeyError):  # Textual's, on paging through a list that is still empty
            super()._action_command_list(action)


class Explorer(App[None]):
    TITLE = "wmtui"
    ALLOW_SELECT = False  # the terminal's own selection works, with shift
    CSS = """
    SearchIcon { display: none; }  /* an emoji that many fonts lack */
    OptionList:ansi > .option-list--option-highlighted { text-style: underline; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", "quit", show=False, priority=True)
    ]

    def __init__(
        self, launch: Launch, *, ascii_only: bool = False, light: bool | None = None
    ) -> None:
        super().__init__()
        self.ascii = ascii_only
        self._panicked = False
        self.animation_level = "none"
        # Textual's greys would draw the terminal's own colours as black on black.
        self._filters = [NoColor() if isinstance(f, Monochrome) else f for f in self._filters]
        if ascii_only:
            self._filters.append(AsciiFilter())
        for theme in (DARK, LIGHT, *TERMINAL_THEMES):
            self.register_theme(theme)
        self.theme = self._first_theme(light)
        self.main = MainScreen(launch)

    def _first_theme(self, light: bool | None) -> str:
        stored = self.get_theme(Session.read().theme) or DARK
        theme = stored if light is None else LIGHT if light else DARK
        if self.no_color or self.console.color_system not in ("256", "truecolor"):
            return "ansi-dark" if theme.dark else "ansi-light"
        return theme.name if not theme.ansi else DARK.name if theme.dark else LIGHT.name

    def get_driver_class(self) -> type[Driver]:
        return explorer_driver(super().get_driver_class(), self._die)

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def on_mount(self) -> None:
        if not self.is_headless:
            for name in ("SIGHUP", "SIGTERM", "SIGINT"):
                with suppress(AttributeError, NotImplementedError):  # Windows
                    asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self._die)

    def _die(self) -> None:
        """After a hangup there may be no terminal to restore, and waiting for one never ends."""
        self.main.keeper.flush()
        signal.alarm(2)
        self.exit(return_code=1)

    def panic(self, *renderables: RenderableType) -> None:
        self._panicked = True
        super().panic(*renderables)

    @property
    def return_code(self) -> int | None:
        """1 after any crash. Textual gives none for its input thread's, and 0 if a quit follows."""
        return 1 if self._panicked or self._exception else super().return_code

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):
            event.widget.cursor_blink = False  # an idle screen sends nothing

    def on_answer(self, answer: Answer) -> None:
        self.screen.post_message(Answer(answer.sequence))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self.main:
            yield from self.main.commands()
        yield SystemCommand("Light or dark", "Switch between the two themes", self._toggle_theme)
        yield SystemCommand("Quit", "Leave. The next launch returns here", self.exit)

    def _toggle_theme(self) -> None:
        self.theme = self._first_theme(self.current_theme.dark)
        self.main.changed()
