"""The base of whatever fills the explorer's main area."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from textual.message import Message
from textual.widget import Widget

if TYPE_CHECKING:
    from wmtui.datasets.dataset import Dataset
    from wmtui.engine.settings import AnalysisSettings
    from wmtui.engine.trials import Subject
    from wmtui.tui.plots.figures import Figure
    from wmtui.tui.running.declaration import Outcome


@dataclass(frozen=True, eq=False)
class Scene:
    """What a view is to show."""

    dataset: Dataset
    subject: Subject
    settings: AnalysisSettings
    outcome: Outcome[Any, Any] | None
    """The analysis so far, for these very data and settings. None until it has a result."""


@dataclass
class SubjectChosen(Message):
    """Asks the explorer to go to a subject."""

    subject: Subject
    open_view: bool = True
    """Whether to leave a view of the whole group for one of that subject."""


@dataclass
class SettingsChanged(Message):
    """Asks the explorer to run the view's analysis with other settings."""

    settings: AnalysisSettings


class ShowsFigures:
    """A mixin for a widget whose plots `z` can enlarge."""

    @property
    def figures(self) -> Sequence[Figure]:
        raise NotImplementedError

    @property
    def first_figure_shown(self) -> int:
        return 0


class ViewWidget(Widget, can_focus=True):
    """Has the focus while it shows, so the footer and the help list its bindings.

    The explorer keeps the digits, tab, brackets, braces and c d e j o q r s v x y z ? for itself.
    A widget is mounted when its view opens and removed when the view closes.
    """

    DEFAULT_CSS = "ViewWidget { width: 1fr; height: 1fr; }"

    def show(self, scene: Scene) -> None:
        """Called once mounted, and again whenever any part of the scene changes."""
        raise NotImplementedError
