"""Answers in change detection, in words and figures."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import pandas as pd

from wmtui.engine.fitting.distributions import spread_of_subjects
from wmtui.engine.fitting.rates import mean_rates
from wmtui.engine.summaries.changes import AnswerMeasures
from wmtui.engine.trials import ChangeTrials, Subject
from wmtui.tui.document.kinds.presenter import Presenter, by_set_size
from wmtui.tui.document.rates import rate_charts
from wmtui.tui.document.report import Column
from wmtui.tui.document.wording import listing, set_size_phrase
from wmtui.tui.plots.figures import Chart

_DISPLAYS = {
    "single": ("a single probe", "Cowan's N·(H − F)"),
    "whole": ("the whole display at test", "Pashler's N·(H − F)/(1 − F)"),
}


class Changes(Presenter):
    kind = ChangeTrials.kind
    title = "change detection"
    options = (
        *("set_size", "constant_set_size", "change", "answer", "correct", "display"),
        *("base_rate", "where", "missing"),
    )
    cell_keys: ClassVar[Mapping[str, Column]] = {"set_size": Column("N", "d")}

    @property
    def _trials(self) -> ChangeTrials:
        return self.data.of_kind(ChangeTrials)

    @property
    def _has_base_rates(self) -> bool:
        return len(self._trials.base_rates) > 1

    @property
    def measures(self) -> Mapping[str, Column]:
        unpooled = {"k_unpooled": Column("unpooled K", ".2f")} if self._has_base_rates else {}
        return {
            "n": Column("n", ",d"),
            "hit_rate": Column("H", ".3f"),
            "false_alarm_rate": Column("F", ".3f"),
            "k": Column("K", ".2f"),
            **unpooled,
            "d_prime": Column("d′", ".2f"),
        }

    @property
    def units(self) -> str:
        unpooled = (
            " Pooling base rates inflates K and d′, so report the unpooled K, which is the mean of "
            "each base rate's own."
        )
        return (
            "H is the hit rate and F the false-alarm rate. K is "
            f"{_DISPLAYS[self._trials.display][1]}"
            ". It cannot exceed N, so a subject's mean over small set sizes understates capacity."
        ) + (unpooled if self._has_base_rates else "")

    def design(self) -> str:
        sizes = sorted(self._trials.frame["set_size"].unique())
        return f", at {set_size_phrase(sizes)}, with {_DISPLAYS[self._trials.display][0]}"

    def extras(self) -> list[str]:
        return ["base rates"] if self._has_base_rates else []

    def reading(self, studies: Sequence[str]) -> str:
        display, formula = _DISPLAYS[self._trials.display]
        rates = listing(f"{rate}%" for rate in self._trials.base_rates if rate)
        blocks = f" Changes made up {rates} of the trials in different blocks." if rates else ""
        return (
            f"Responses were read as change detection with {display}, so any K is "
            f"{formula}.{blocks}"
        )

    def glance(self) -> Chart:
        return rate_charts(mean_rates(self._trials, spread_of_subjects(self._trials)), [])[0]

    def study_figure(self, cells: pd.DataFrame, subject: Subject | None = None) -> Chart:
        measures = AnswerMeasures(self._trials.display, self._has_base_rates)
        title = measures.quantities[measures.usual].label
        return by_set_size(cells, measures.usual, title, "K (items)", subject)

    def subject_panels(self, subject: Subject) -> list[Chart]:
        return rate_charts(mean_rates(self._trials, [subject]), [])
