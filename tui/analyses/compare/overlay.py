"""Pages that draw the best model beside a challenger of the user's choice."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from wmtui.tui.analyses.compare.diagnostics import (
    curves_section,
    distances_section,
    residuals_section,
)
from wmtui.tui.document.report import Section
from wmtui.tui.widgets.page import Page
from wmtui.tui.widgets.view import Scene, ViewWidget


class Curves(ViewWidget):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "challenger(1)", "next model"),
        Binding("M", "challenger(-1)", "previous model", show=False),
    ]
    section_of = staticmethod(curves_section)

    def __init__(self) -> None:
        super().__init__()
        self._page = Page()
        self._scene: Scene | None = None
        self._challenger = 0

    def compose(self) -> ComposeResult:
        yield self._page

    def on_focus(self) -> None:
        self._page.focus()

    def show(self, scene: Scene) -> None:
        self._scene, section = scene, Section("", ["Fitting the first model…"])
        if outcome := scene.outcome:
            section = self.section_of(
                outcome.result, scene.dataset, scene.subject, self._challenger
            )
        self._page.show(section, "overlay", scene.subject)

    def action_challenger(self, by: int) -> None:
        if self._scene:
            self._challenger += by
            self.show(self._scene)


class Residuals(Curves):
    section_of = staticmethod(residuals_section)


class Distance(Curves):
    section_of = staticmethod(distances_section)
