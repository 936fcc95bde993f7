"""A view that runs the filter for the current subject itself, off the UI thread."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from textual.message import Message
from textual.worker import get_current_worker

from wmtui.engine.contexts.runs import Run, observer_for
from wmtui.engine.contexts.settings import ContextSettings, FilterSettings
from wmtui.engine.contexts.streams import stream_of
from wmtui.tui.running.jobs import explain
from wmtui.tui.widgets.view import Scene, ViewWidget

Task = Callable[[], Iterator[Any]]
"""Yields None at each pause, and anything else to show it."""

_stream_of = lru_cache(maxsize=1)(stream_of)


def first_run(scene: Scene, settings: ContextSettings) -> Run:
    """The run that the other views and the report draw."""
    order = FilterSettings(seed=settings.seed, shuffle=settings.shuffle)
    stream = _stream_of(scene.dataset.locations, order, scene.subject)
    return Run(stream, observer_for(settings, scene.subject.study), settings.seed, 0)


@dataclass
class Computed(Message, bubble=False):
    task: Task
    value: Any


class BackgroundView(ViewWidget):
    """Only the latest task is heard."""

    _latest: Task | None = None

    def compute(self, task: Task) -> None:
        self._latest = task
        # Without a description, Textual makes one from the repr of the whole data set.
        work = partial(self._work, task)
        self.run_worker(work, group="filter", description="filter", exclusive=True, thread=True)

    def received(self, value: Any) -> None:
        raise NotImplementedError

    def failed(self, cause: str) -> None:
        raise NotImplementedError

    def on_computed(self, message: Computed) -> None:
        if message.task is not self._latest:
            return
        if isinstance(message.value, Exception):
            self.failed(explain(message.value))
        else:
            self.received(message.value)

    def _work(self, task: Task) -> None:
        worker = get_current_worker()
        try:
            for value in task():
                if worker.is_cancelled:
                    return
                if value is not None:
                    self.post_message(Computed(task, value))
        except Exception as error:  # shown in place of the view, so that the app lives on
            self.post_message(Computed(task, error))
