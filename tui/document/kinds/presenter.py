"""What reports and screens may ask about a data set, whatever its kind of response."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.trials import Subject
from wmtui.tui.document.report import Column
from wmtui.tui.plots.figures import Axis, Chart, Figure, Layer, Line, Points

MOST_POINTS = 2_000


@dataclass(frozen=True)
class Presenter(ABC):
    """Its `cells` are rows of `Summaries.cells`."""

    kind: ClassVar[str]
    title: ClassVar[str]
    options: ClassVar[Sequence[str]]
    """The file options that the mapping screen offers first, before those of every kind."""
    cell_keys: ClassVar[Mapping[str, Column]] = {}
    """What divides a subject's trials into cells."""

    data: Dataset

    @property
    @abstractmethod
    def measures(self) -> Mapping[str, Column]:
        """The columns of the model-free summaries."""

    @property
    @abstractmethod
    def units(self) -> str:
        """A note for beneath those columns."""

    @abstractmethod
    def design(self) -> str:
        """What follows "240 trials from 3 subjects", with its comma."""

    @abstractmethod
    def extras(self) -> list[str]:
        """What was kept of each trial that not every file of this kind has."""

    @abstractmethod
    def reading(self, studies: Sequence[str]) -> str:
        """For a methods section: what the responses of these studies were taken to be."""

    def scale_problem(self) -> str | None:
        """Why the responses cannot be modelled, though they can be shown."""
        return None

    @abstractmethod
    def glance(self) -> Figure:
        """One figure in which a wrong mapping would show."""

    def study_figure(self, cells: pd.DataFrame, subject: Subject | None = None) -> Figure | None:
        """One study's cells, with a subject picked out."""
        return None

    def subject_figure(self, cells: pd.DataFrame, subject: Subject) -> Figure | None:
        """One subject's responses. The cells are those of their study."""
        return self.study_figure(cells, subject)

    def subject_panels(self, subject: Subject) -> list[Chart]:
        return []

    def performance(self, cells: pd.DataFrame) -> str:
        """What follows one subject's "80 trials", with its comma."""
        return ""


def by_set_size(
    cells: pd.DataFrame, name: str, title: str, label: str, subject: Subject | None
) -> Chart:
    """One measure in one study's cells, with a subject picked out."""
    means, some = (
        cells.groupby("set_size")[name].mean(),
        cells.iloc[:: len(cells) // MOST_POINTS + 1],
    )
    owners = [Subject(*key) for key in zip(some["study"], some["subject"], strict=True)]
    layers: list[Layer] = [
        Points(some["set_size"], some[name], subjects=owners, label="subjects", ink="muted"),
        Line(means.index, means, label="mean"),
    ]
    if subject and len(own := cells[cells["subject"] == subject.subject]):
        layers.append(
            Points(own["set_size"], own[name], label=f"subject {subject.subject}", ink="highlight")
        )
    sizes = means.index.tolist()
    return Chart(
        f"{title}, {cells['study'].iloc[0]}",
        Axis("set size", (sizes[0] - 0.5, sizes[-1] + 0.5), sizes),
        Axis(label, (min(0.0, 1.05 * cells[name].min()), max(1.0, 1.05 * cells[name].max()))),
        layers,
    )
