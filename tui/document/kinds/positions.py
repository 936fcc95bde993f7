"""Positions in an arena, in words and figures."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from wmtui.engine.trials import LocationTrials, Subject
from wmtui.tui.document.kinds.presenter import MOST_POINTS, Presenter
from wmtui.tui.document.report import Column
from wmtui.tui.document.wording import count, number
from wmtui.tui.plots.figures import Arena, Line, Points, Segments

_MOST_STROKES = 25


class Positions(Presenter):
    kind = LocationTrials.kind
    title = "locations"
    options = (
        *("x", "y", "x_response", "y_response", "center", "radius", "where", "missing"),
        "probes",
    )
    measures: ClassVar[Mapping[str, Column]] = {
        "n": Column("n", ",d"),
        "mean_distance": Column("mean distance", ",.3f"),
        "unanswered": Column("unanswered", ",d"),
    }
    units = "Distances are in the file's units, and n counts the answered trials."

    def design(self) -> str:
        probes = self.data.locations.probes
        return "" if probes is None else f", and {count(len(probes), 'prediction')}"

    def extras(self) -> list[str]:
        return ["true contexts"] if "block" in self.data.trials.frame else []

    def reading(self, studies: Sequence[str]) -> str:
        if self.scale_problem():
            return "Positions were read in the files' units, with the arena unknown."
        radius = self.data.locations.radius
        return f"Positions were read as lying in a round arena of radius {radius:g}."

    def scale_problem(self) -> str | None:
        return self.data.locations.scale_problem

    def glance(self) -> Arena:
        return _arena(self.data.locations, self.data.trials.subjects[0])

    def subject_figure(self, cells: pd.DataFrame, subject: Subject) -> Arena:
        return _arena(self.data.locations, subject)

    def performance(self, cells: pd.DataFrame) -> str:
        if "x_response" not in self.data.trials.frame:
            return ""
        return f", recalled at a mean distance of {number(cells['mean_distance'].iloc[0], '.4g')}"


def _arena(trials: LocationTrials, subject: Subject) -> Arena:
    """Where the scale is unknown, the circle is the smallest that holds the positions."""
    frame = trials.frame.iloc[trials.subject_rows[subject][:MOST_POINTS]]
    reach = float(np.hypot(frame["x"], frame["y"]).max()) if trials.scale_problem else 1.0
    scale = 1 / (reach or 1.0)
    x, y = frame["x"].to_numpy() * scale, frame["y"].to_numpy() * scale
    layers: list[Points | Line | Segments] = [
        Points(x, y, fine=len(x) > _MOST_STROKES, label="studied")
    ]
    if "x_response" in frame:
        answered = np.flatnonzero(frame["x_response"].notna())
        some = answered[:: len(answered) // _MOST_STROKES + 1]
        ends = [frame[name].to_numpy()[some] * scale for name in ("x_response", "y_response")]
        layers.insert(0, Segments(x[some], y[some], ends[0], ends[1], label="to recall", ink=1))
    title = f"Subject {subject.subject}"
    if trials.scale_problem:
        title += f", circle of radius {reach * trials.radius:.3g}"
    return Arena(title, layers)
