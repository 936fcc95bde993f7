"""The comparison's pages that have keys: for the family, or for the best model's challenger."""

from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from wmtui.engine.inference.comparison import Comparison
from wmtui.tui.analyses.compare.diagnostics import (
    curves_section,
    distances_section,
    residuals_section,
)
from wmtui.tui.analyses.compare.report import ranking_section
from wmtui.tui.document.report import Section
from wmtui.tui.running.declaration import has_angles
from wmtui.tui.widgets.page import Page
from wmtui.tui.widgets.view import Scene, SettingsChanged, ViewWidget


class _ComparisonPage(ViewWidget):
    def __init__(self) -> None:
        super().__init__()
        self._page = Page()
        self._scene: Scene | None = None

    def compose(self) -> ComposeResult:
        yield self._page

    def on_focus(self) -> None:
        self._page.focus()

    def section(self, comparison: Comparison, scene: Scene) -> Section:
        raise NotImplementedError

    def show(self, scene: Scene) -> None:
        self._scene, section = scene, Section("", ["Fitting the first model…"])
        if scene.outcome:
            section = self.section(scene.outcome.result, scene)
        self._page.show(section, "overlay", scene.subject)


class Ranking(_ComparisonPage):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f", "family", "factorial family")]

    def section(self, comparison: Comparison, scene: Scene) -> Section:
        return ranking_section(comparison, scene.dataset)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._scene is None or has_angles(self._scene.dataset)

    def action_family(self) -> None:
        if self._scene:
            settings: Any = self._scene.settings
            family = None if settings.family else "factorial"
            self.post_message(SettingsChanged(replace(settings, family=family, models=())))


class Curves(_ComparisonPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "challenger(1)", "next model"),
        Binding("M", "challenger(-1)", "previous model", show=False),
    ]
    section_of = staticmethod(curves_section)
    _challenger = 0

    def section(self, comparison: Comparison, scene: Scene) -> Section:
        return self.section_of(comparison, scene.dataset, scene.subject, self._challenger)

    def action_challenger(self, by: int) -> None:
        if self._scene:
            self._challenger += by
            self.show(self._scene)


class Residuals(Curves):
    section_of = staticmethod(residuals_section)


class Distance(Curves):
    section_of = staticmethod(distances_section)
