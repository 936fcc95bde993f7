"""One prediction probe at a time: the model's density, the last dot and the subject's answer."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from wmtui.engine.contexts.analysis import ContextResult
from wmtui.engine.contexts.prediction import predictive_density
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.tui.analyses.contexts.background import BackgroundView, first_run
from wmtui.tui.analyses.contexts.prediction import density_arena, probe_sentence, studied_arena
from wmtui.tui.plots.figures import Arena
from wmtui.tui.text import shown
from wmtui.tui.widgets.figure import FigureView
from wmtui.tui.widgets.lines import is_ascii
from wmtui.tui.widgets.view import Scene

Shown = tuple[int, int, Arena | None, Arena | None]
"""The probe's place, the number of probes, and its two arenas."""


class ProbeView(BackgroundView):
    DEFAULT_CSS = "ProbeView Static { height: 1; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space", "step(1)", "probe", key_display="←→"),
        Binding("left", "step(-1)", "previous probe", show=False),
        Binding("pagedown", "step(10)", "ten probes on", show=False),
        Binding("pageup", "step(-10)", "ten probes back", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.caption = Static(markup=False)
        self.density, self.studied = FigureView(), FigureView()
        self.probe, self.probes = 0, 0
        self._scene: Scene | None = None

    def compose(self) -> ComposeResult:
        yield self.caption
        yield Horizontal(self.density, self.studied)

    def show(self, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        if before is None or _inputs(before) != _inputs(scene):
            self.compute(partial(_probed, scene, self.probe))
        elif self.probes:
            self._describe()

    def action_step(self, by: int) -> None:
        if self._scene and self.probes:
            self.probe = (self.probe + by) % self.probes
            self.compute(partial(_probed, self._scene, self.probe))

    def received(self, value: Shown) -> None:
        self.probe, self.probes, density, studied = value
        self.density.show(density)
        self.studied.show(studied)
        self._describe()

    def failed(self, cause: str) -> None:
        self.received((0, 0, None, None))
        self._say(cause)

    def _describe(self) -> None:
        assert self._scene
        outcome, subject = self._scene.outcome, self._scene.subject
        result: ContextResult | None = outcome.result if outcome else None
        self._say(probe_sentence(result, subject, self.probe, self.probes))

    def _say(self, text: str) -> None:
        self.caption.update(shown(text, is_ascii(self.app)), layout=False)


def _inputs(scene: Scene) -> tuple[object, ...]:
    return scene.dataset, scene.subject, scene.settings


def _probed(scene: Scene, probe: int) -> Iterator[Shown | None]:
    assert isinstance(scene.settings, ContextSettings)
    run = first_run(scene, scene.settings)
    stream, probes = run.stream, len(run.stream.probes)
    if not probes:
        yield 0, 0, None, None
        return
    probe = min(probe, probes - 1)
    for density in predictive_density(run, probe):
        if density is None:
            yield None
        else:
            yield probe, probes, density_arena(stream, probe, density), studied_arena(stream, probe)
