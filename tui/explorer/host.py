"""What a dialog may ask of the screen that opened it."""

from typing import Any, Protocol

from textual.app import App

from wmtui.tui.explorer.session import Launch
from wmtui.tui.running.jobs import Jobs


class Host(Protocol):
    jobs: Jobs

    @property
    def app(self) -> App[Any]: ...

    def changed(self) -> None: ...

    def tell(self, message: str, *, error: bool = False) -> None: ...

    def open(self, launch: Launch) -> None: ...

    def action_open(self) -> None: ...
