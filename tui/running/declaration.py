"""How an analysis is declared. Its command, settings form, views and API all come from this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from wmtui.engine.settings import AnalysisSettings

if TYPE_CHECKING:
    from wmtui.datasets.dataset import Dataset, Kind
    from wmtui.engine.trials import Subject
    from wmtui.engine.work import Runner, Work
    from wmtui.tui.document.report import Report, Section

S = TypeVar("S", bound=AnalysisSettings)
R = TypeVar("R")

Tab = Literal[
    "Fits",
    "Capacity",
    "People",
    "Models",
    "Effects",
    "Biases",
    "Plan",
    "Contexts",
    "Recall",
    "Prediction",
    "Sweeps",
    "Data",
    "Report",
]


@dataclass(frozen=True, eq=False)
class Outcome(Generic[S, R]):
    """A result with what it was computed from."""

    result: R
    settings: S
    dataset: Dataset | None
    finished: bool = True

    @property
    def data(self) -> Dataset:
        """The data set, for an analysis that cannot run without one."""
        assert self.dataset is not None
        return self.dataset


@dataclass(frozen=True)
class View(Generic[S, R]):
    """One screen of the explorer. It has either a `page` or a `widget`."""

    tab: Tab
    title: str
    """A word or two."""
    help: str
    """What `?` shows: what is on screen and how to read it, in a researcher's terms."""
    page: Callable[[Outcome[S, R], Subject], Section] | None = None
    """Called for each partial result and each step to a subject, so it takes a few ms at most."""
    widget: str | None = None
    """`module:Class` of a `ViewWidget`, for a view with keys of its own."""
    applies: Callable[[Dataset], bool] | None = None
    """Hides the view where the data lack what it shows."""
    per_subject: bool = False
    """Whether it is about the current subject alone, so that an excluded one has nothing here."""


@dataclass(frozen=True)
class Analysis(Generic[S, R]):
    """The result `R` must pickle, since finished results are cached."""

    name: str
    title: str
    kind: Kind | tuple[Kind, ...] | None
    """The trials it takes. None takes every kind."""
    settings: type[S]
    run: Callable[[Dataset, S, Runner], Work[R]]
    report: Callable[[Outcome[S, R]], Report]
    views: Sequence[View[S, R]] = ()
    run_without_data: Callable[[S, Runner], Work[R]] | None = None
    """Makes DATA optional."""
    automatic: bool = True
    """Whether opening a view starts it. If not, the view waits for `r`."""
    distributed: bool = False
    """Whether it takes `--scheduler`."""
    cached: bool = True
    flagged: Callable[[R], Sequence[Subject]] | None = None
    """The subjects to mark in the explorer's sidebar."""
    applies: Callable[[Dataset], bool] | None = None
    """Hides all its views where the data cannot support it."""

    def takes(self, kind: Kind) -> bool:
        return self.kind in (None, kind) or (isinstance(self.kind, tuple) and kind in self.kind)


MODELLED = ("circular", "change")
"""The kinds that the analyses of models take."""


def has_angles(dataset: Dataset) -> bool:
    return dataset.kind == "circular"
