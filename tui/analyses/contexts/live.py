"""The live view: dots arrive one by one, and the particle filter sorts them into contexts."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.timer import Timer

from wmtui.engine.contexts.accounts import Scorer
from wmtui.engine.contexts.replay import Frame, Replay
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.engine.contexts.streams import has_responses
from wmtui.tui import link
from wmtui.tui.analyses.contexts.arena import live_arena
from wmtui.tui.analyses.contexts.background import BackgroundView, first_run
from wmtui.tui.analyses.contexts.dials import DIALS
from wmtui.tui.analyses.contexts.panel import DialSet, Panel, Readout, Scrubbed
from wmtui.tui.widgets.figure import FigureView
from wmtui.tui.widgets.view import Scene, SettingsChanged

_TRIALS_PER_SECOND = 3.0
_MOST_FRAMES_PER_SECOND = 16.0
_LEAST_PANEL_WIDTH = 38
# The explorer reruns every subject on new settings, which would slow the redraw of this one.
_HEAD_START_SECONDS = 0.15


class LiveView(BackgroundView):
    DEFAULT_CSS = """
    LiveView { layout: horizontal; align-horizontal: center; }
    LiveView Panel { width: 1fr; max-width: 72; height: 1fr; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play", "play/pause"),
        Binding("right", "step(1)", "step", key_display="←→"),
        Binding("left", "step(-1)", "step back", show=False),
        Binding("down", "choose(1)", "dial", key_display="↑↓"),
        Binding("up", "choose(-1)", "previous dial", show=False),
        Binding("plus,equals_sign", "turn(1)", "turn", key_display="+-"),
        Binding("minus,underscore", "turn(-1)", "turn down", show=False),
        Binding("u", "shuffle", "shuffle"),
        Binding("greater_than_sign,full_stop", "speed(1)", "faster", show=False),
        Binding("less_than_sign,comma", "speed(-1)", "slower", show=False),
        Binding("pagedown,shift+right", "scrub(0.1)", "a tenth forwards", show=False),
        Binding("pageup,shift+left", "scrub(-0.1)", "a tenth back", show=False),
        Binding("home", "scrub(-1)", "first trial", show=False),
        Binding("end", "scrub(1)", "last trial", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.arena, self.panel = FigureView(), Panel()
        self.settings = ContextSettings()
        self.frame: Frame | None = None
        self.trial, self.speed, self.dial = 1, _TRIALS_PER_SECOND, 0
        self.added: dict[str, float] = {}
        self._scene: Scene | None = None
        self._replay: Replay | None = None
        self._length, self._problem, self._busy = 1, "", False
        self._unconfirmed: list[ContextSettings] = []
        self._clock: Timer | None = None
        self._announcement: Timer | None = None
        self._retry: Timer | None = None
        self._started = (0.0, 1)
        self._plays_when_ready, self._has_responses = True, False

    def compose(self) -> ComposeResult:
        yield from (self.arena, self.panel)

    def on_resize(self) -> None:
        self.arena.styles.width = self._arena_width
        self._draw_arena()

    @property
    def _arena_width(self) -> int:
        width, height = self.size
        return max(min(2 * height, width - _LEAST_PANEL_WIDTH), width // 3)

    def on_unmount(self) -> None:
        self._announce()

    def on_hide(self) -> None:
        self._pause()

    def show(self, scene: Scene) -> None:
        assert isinstance(scene.settings, ContextSettings)
        before, self._scene, settings = self._scene, scene, self.settings
        if scene.settings in self._unconfirmed:
            # The explorer is catching up with the dials, which may have moved on.
            del self._unconfirmed[: self._unconfirmed.index(scene.settings) + 1]
        elif before is None or scene.settings != before.settings:
            settings, self._unconfirmed = scene.settings, []
        same = before and (before.dataset, before.subject) == (scene.dataset, scene.subject)
        if not same or settings != self.settings:
            self.settings = settings
            self._recompute()

    @property
    def playing(self) -> bool:
        return self._clock is not None

    def _recompute(self) -> None:
        assert self._scene
        self._busy, self._problem, self.added = True, "", {}
        self._has_responses = has_responses(self._scene.dataset.locations)
        self.compute(partial(_replayed, self._scene, self.settings, self.trial))
        self._draw_panel()

    def received(self, value: Replay | dict[str, float]) -> None:
        if isinstance(value, Replay):
            self._show_replay(value)
        else:
            self.added = value
            self._draw_panel()

    def _show_replay(self, replay: Replay) -> None:
        self._replay, self._length = replay, len(replay.stream)
        self._busy = replay.filter.trial < self._length
        self.trial = min(self.trial, self._length)
        self._draw()
        if self._plays_when_ready:
            self._play()

    def failed(self, cause: str) -> None:
        self._replay, self.frame, self._problem = None, None, cause
        self.arena.show(None)
        self._pause()

    def _draw(self) -> None:
        if self._replay:
            self.frame = self._replay.frame(min(self.trial, self._replay.filter.trial), self.frame)
        self._draw_arena()
        self._draw_panel()

    def _draw_arena(self) -> None:
        if self.frame:
            self.arena.show(live_arena(self.frame, self._arena_width, self.size.height))

    def _draw_panel(self) -> None:
        values = {dial.name: self._value(dial.name) for dial in DIALS}
        particles = self._replay.filter.observer.particles if self._replay else 1
        added = self.added if self._has_responses else None
        self.panel.show(Readout(self.frame, self._status(), particles, values, self.dial, added))

    def _status(self) -> str:
        if self.frame is None:
            return self._problem or "Starting the filter. The first time takes a few seconds."
        if self._busy:
            return "filtering…"
        if self.playing:
            return "▸ playing"
        return "finished" if self.trial == self._length else "paused"

    def _play(self) -> None:
        self._stop_clock()
        self._started = time.monotonic(), self.trial
        self._clock = self.set_interval(1 / min(self.speed, _MOST_FRAMES_PER_SECOND), self._tick)
        self._draw_panel()

    def _stop_clock(self) -> None:
        if self._clock:
            self._clock.stop()
        self._clock, self._plays_when_ready = None, False

    def _pause(self) -> None:
        self._stop_clock()
        self._draw_panel()

    def _tick(self) -> None:
        """The clock sets the trial, so that a slow link loses frames and not time."""
        since, first = self._started
        if self.screen.is_active:
            self._go_to(first + round((time.monotonic() - since) * self.speed))
        else:
            self._started = time.monotonic(), self.trial

    def _go_to(self, trial: int) -> None:
        self.trial = max(min(trial, self._length), 1)
        if self.trial == self._length:
            self._stop_clock()
        if self._retry is None:
            self._draw_when_clear()

    def _draw_when_clear(self) -> None:
        """A key held down on a slow link skips frames too, and the last is always drawn."""
        self._retry = None
        if link.is_clear(self.app):
            self._draw()
        else:
            self._retry = self.set_timer(1 / _MOST_FRAMES_PER_SECOND, self._draw_when_clear)

    def action_play(self) -> None:
        if self.playing or self._replay is None:
            self._pause()
            return
        if self.trial == self._length:
            self._go_to(1)
        self._play()

    def action_step(self, by: int) -> None:
        self._stop_clock()
        self._go_to(self.trial + by)

    def action_scrub(self, share: float) -> None:
        self.action_step(round(share * max(self._length, 10)))

    def on_scrubbed(self, message: Scrubbed) -> None:
        self.action_step(1 + round(message.share * (self._length - 1)) - self.trial)

    def action_choose(self, by: int) -> None:
        self.dial = (self.dial + by) % len(DIALS)
        self._draw_panel()

    def action_turn(self, by: int) -> None:
        dial = DIALS[self.dial]
        self._set(dial.name, dial.turned(self._value(dial.name), by))

    def action_speed(self, by: int) -> None:
        self._set("speed", DIALS[-1].turned(self.speed, by))

    def action_shuffle(self) -> None:
        self._set("shuffle", not self.settings.shuffle)

    def on_dial_set(self, message: DialSet) -> None:
        self.dial, dial = message.dial, DIALS[message.dial]
        if message.share is not None:
            self._set(dial.name, dial.at(message.share))
        self._draw_panel()

    def _value(self, name: str) -> float:
        return self.speed if name == "speed" else float(getattr(self.settings, name))

    def _set(self, name: str, value: Any) -> None:
        if value == self._value(name) or self._scene is None:
            return
        if name == "speed":
            self.speed = value
            (self._play if self.playing else self._draw_panel)()
            return
        self.settings = replace(self.settings, **{name: value})
        self._recompute()
        if self._announcement:
            self._announcement.stop()
        self._announcement = self.set_timer(_HEAD_START_SECONDS, self._announce)

    def _announce(self) -> None:
        if self._announcement:
            self._announcement = None
            self._unconfirmed.append(self.settings)
            self.screen.post_message(SettingsChanged(self.settings))


def _replayed(
    scene: Scene, settings: ContextSettings, trial: int
) -> Iterator[Replay | dict[str, float] | None]:
    """The replay once it has reached the trial on screen, again when whole, and then its score."""
    replay = Replay(first_run(scene, settings))
    shown = False
    for _ in replay.filter.run():
        if replay.filter.trial == len(replay.stream) or (
            replay.filter.trial >= trial and not shown
        ):
            shown = True
            yield replay
        else:
            yield None
    yield (yield from Scorer(replay.stream).added(replay.filter.trace.pull[0]))
