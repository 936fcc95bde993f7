"""Textual's driver, made to outlast stray input and to notice that its terminal has gone."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

from textual.driver import Driver

from wmtui.tui.explorer.keyboard import Keyboard
from wmtui.tui.link import Paced

_POLL_SECONDS = 0.1


def explorer_driver(platform: type[Driver], hang_up: Callable[[], None]) -> type[Driver]:
    """`hang_up` is called on the screen's thread when the input ends or the output fails."""
    return type("ExplorerDriver", (_Guarded, Paced, platform), {"_hang_up": staticmethod(hang_up)})


class _Guarded(Driver):
    """Takes over the input loop, the size and the output file of the platform's driver."""

    fileno: int
    exit_event: threading.Event
    _file: Any
    _hang_up: Callable[[], None]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Output(self._file, self._lose_terminal)

    def run_input_thread(self) -> None:
        keyboard, read_at = Keyboard(), 0.0
        while not self.exit_event.is_set():
            if not select.select([self.fileno], [], [], _POLL_SECONDS)[0]:
                messages = keyboard.after_silence(time.monotonic() - read_at)
            elif data := self._read():
                read_at = time.monotonic()
                messages = keyboard.feed(data)
            else:
                self._lose_terminal()
                return
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes:
        try:
            return os.read(self.fileno, 1 << 16)
        except OSError:  # a closed pseudo-terminal gives this or the end of the input
            return b""

    def _lose_terminal(self) -> None:
        self._loop.call_soon_threadsafe(self._hang_up)

    def _get_terminal_size(self) -> tuple[int, int]:
        columns = lines = 0
        with suppress(OSError):
            columns, lines = os.get_terminal_size(self.fileno)
        # The app starts from `_size`, and would otherwise take a measure of its own.
        self._size = columns or 80, lines or 24
        return self._size


class _Output:
    """A file that reports its first failure and discards what follows.

    An error would end Textual's writing thread, and the app would wait on its queue for ever.
    """

    def __init__(self, file: TextIO, failed: Callable[[], None]) -> None:
        self._file, self._failed, self._works = file, failed, True

    def write(self, text: str) -> None:
        self._attempt(self._file.write, text)

    def flush(self) -> None:
        self._attempt(self._file.flush)

    def _attempt(self, action: Callable[..., object], *arguments: str) -> None:
        try:
            if self._works:
                action(*arguments)
        except OSError:
            self._works = False
            self._failed()
