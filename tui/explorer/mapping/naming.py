"""Storing something under a name that the user gives, and asking before replacing anything."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from textual.app import App

from wmtui.datasets.library import NameTaken
from wmtui.tui.explorer.dialog import Confirm
from wmtui.tui.explorer.mapping.prompt import Prompt
from wmtui.tui.running.jobs import Job, Jobs, at_once


@dataclass(frozen=True)
class Naming:
    app: App[Any]
    jobs: Jobs
    heading: str
    store: Callable[..., Any]
    """Takes `name` and `overwrite`, and runs off the screen's thread."""
    stored: Callable[[Any], object]
    failed: Callable[[str], object]

    def ask(self, explanation: str, suggestion: str) -> None:
        name = re.sub(r"[^\w.-]+", "-", suggestion).strip("-.")[:64]
        self.app.push_screen(Prompt(self.heading, explanation, name), self._attempt)

    def _attempt(self, name: str | None, overwrite: bool = False) -> None:
        if name:
            work = at_once(partial(self.store, name=name, overwrite=overwrite))
            self.jobs.start(self.heading, work, partial(self._ended, name))

    def _ended(self, name: str, job: Job[Any]) -> None:
        if isinstance(job.error, NameTaken):
            question = Confirm(self.heading, f"{job.error} Replace it?")
            self.app.push_screen(question, lambda yes: self._attempt(name if yes else None, True))
        elif job.error:
            self.failed(job.cause)
        elif job.state == "finished":
            self.stored(job.result)
