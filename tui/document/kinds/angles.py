"""Errors on a circle, in words and figures."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from wmtui.engine.trials import CircularTrials, Subject
from wmtui.tui.document.histograms import error_chart, error_panels
from wmtui.tui.document.kinds.presenter import Presenter, by_set_size
from wmtui.tui.document.report import Column
from wmtui.tui.document.wording import listing, set_size_phrase
from wmtui.tui.plots.figures import Chart

_ERRORS_DRAWN = 200_000
_READ_AS = {
    360: "as angles with a period of 360°",
    180: "as orientations with a period of 180°, doubled to fill the circle",
}


class Angles(Presenter):
    kind = CircularTrials.kind
    title = "circular"
    options = (
        *("set_size", "constant_set_size", "target", "response", "error", "unit", "period"),
        *("doubled", "non_targets", "non_targets_as", "where", "missing", "steps", "unsigned"),
        *("distances", "places", "ring"),
    )
    cell_keys: ClassVar[Mapping[str, Column]] = {"set_size": Column("N", "d")}
    measures: ClassVar[Mapping[str, Column]] = {
        "n": Column("n", ",d"),
        "mean_abs_error": Column("mean |error| (°)", ".2f"),
        "circular_sd": Column("SD (°)", ".1f"),
        "bias": Column("bias (°)", ".1f"),
        "kurtosis": Column("kurtosis", ".2f"),
    }
    units = (
        "Angles are in degrees of the stimulus. SD is the circular SD of all errors, guesses "
        "included, and bias is their circular mean. Kurtosis is 0 for a wrapped normal."
    )

    def design(self) -> str:
        sizes = sorted(self.data.trials.frame["set_size"].unique())
        periods = listing(f"{each}°" for each in sorted(self._periods()))
        return f", at {set_size_phrase(sizes)}, with period {periods}"

    def extras(self) -> list[str]:
        trials = self.data.circular
        kept = {
            "targets": "target" in trials.frame,
            "non-targets": trials.non_target_errors.size > 0,
            "their distances": trials.non_target_places is not None,
        }
        return [name for name, is_kept in kept.items() if is_kept]

    def reading(self, studies: Sequence[str]) -> str:
        by_period: dict[int, list[str]] = {}
        for study in studies:
            by_period.setdefault(self.data.circular.periods[study], []).append(study)
        clauses = []
        for period, own in by_period.items():
            is_all = len(own) == len(self.data.trials.studies)
            clauses.append(_READ_AS[period] + ("" if is_all else f" ({listing(own, len(own))})"))
        errors = "response minus target" if self.data.signed else "having no sign"
        return f"Responses were read {' or '.join(clauses)}, and errors as {errors}."

    def glance(self) -> Chart:
        periods, errors = self._periods(), self.data.circular.error
        period = max(periods)
        mean = np.abs(errors).mean() * period / (2 * np.pi)
        what = "Errors" if len(periods) == 1 else "Full-circle errors"
        title = f"{what} (mean size {mean:.1f}°, chance {period / 4:.0f}°)"
        return error_chart(title, errors[:: len(errors) // _ERRORS_DRAWN + 1], period)

    def study_figure(self, cells: pd.DataFrame, subject: Subject | None = None) -> Chart:
        return by_set_size(cells, "mean_abs_error", "Mean absolute error", "error (°)", subject)

    def subject_panels(self, subject: Subject) -> list[Chart]:
        return error_panels(self.data.circular, subject)

    def _periods(self) -> set[int]:
        return {self.data.circular.periods[study] for study in self.data.trials.studies}
