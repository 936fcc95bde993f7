"""Model-free measures of change detection, and the survey of its subjects."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from wmtui.engine.models.detection import p_change
from wmtui.engine.models.model import Model
from wmtui.engine.models.parameters import Quantity
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.statistics import mean_of_defined, quotient
from wmtui.engine.summaries.survey import CHANCE_LEVEL, FEWEST_TESTED, Kind, SetSizeSurvey
from wmtui.engine.trials import ChangeTrials, Subject
from wmtui.engine.trials.changes import BASE_RATE, CHANGE
from wmtui.engine.trials.design import Design, Needs

_QUANTITIES = (
    Quantity("k", "K", "items"),
    Quantity("k_unpooled", "K within base rates", "items"),
    Quantity("d_prime", "d′"),
    Quantity("criterion", "criterion c"),
    Quantity("hit_rate", "hit rate", is_probability=True),
    Quantity("false_alarm_rate", "false-alarm rate", is_probability=True),
)
NEEDS = Needs(covariates=(CHANGE, BASE_RATE))


def rates(
    design: Design, answers: Floats, cell_of_trial: Ints, cells: int
) -> tuple[Floats, Floats]:
    """The hit and false-alarm rates, and the trials behind each. Both are (2, cells)."""
    places = cell_of_trial + cells * (design.covariates[CHANGE] == 0)
    n, yes = (np.bincount(places, own, 2 * cells).reshape(2, cells) for own in (None, answers))
    return quotient(yes, n), n.astype(np.float64)


@dataclass(frozen=True)
class AnswerMeasures:
    display: str
    has_base_rates: bool = False
    quantities = {each.name: each for each in _QUANTITIES}  # noqa: RUF012
    unbiased = ("hit_rate", "false_alarm_rate")
    needs = NEEDS

    @property
    def usual(self) -> str:
        return "k_unpooled" if self.has_base_rates else "k"

    def describe(
        self, design: Design, answers: Floats, offsets: Ints, period: int = 360
    ) -> dict[str, Floats]:
        """Of cells that each have one set size. A rate of 0 or 1 moves by half a trial in d′."""
        cells = len(offsets) - 1
        cell_of_trial, sizes = (
            np.repeat(np.arange(cells), np.diff(offsets)),
            design.set_sizes[offsets[:-1]],
        )
        found, n = rates(design, answers, cell_of_trial, cells)
        half = quotient(0.5, n)
        z_hit, z_false = special.ndtri(
            np.where(found == 0, half, np.where(found == 1, 1 - half, found))
        )
        levels, level = np.unique(design.covariates[BASE_RATE], return_inverse=True)
        apart = rates(design, answers, cell_of_trial * len(levels) + level, cells * len(levels))[0]
        return {
            "hit_rate": found[0],
            "false_alarm_rate": found[1],
            "k": sizes * self._in_memory(found),
            "d_prime": z_hit - z_false,
            "criterion": -(z_hit + z_false) / 2,
            "k_unpooled": sizes * mean_of_defined(self._in_memory(apart).reshape(cells, -1)),
        }

    def _in_memory(self, found: Floats) -> Floats:
        """K/N: Cowan's H − F for a single probe, and Pashler's (H − F)/(1 − F) for the whole."""
        hits, false_alarms = found
        return np.asarray(
            quotient(hits - false_alarms, 1 - false_alarms * (self.display == "whole"))
        )

    def expected(
        self, model: Model, rows: Floats, design: Design, period: int
    ) -> dict[str, Floats]:
        """What endless trials like those of the design would give, for each row of values."""
        whole = design[np.tile(np.arange(len(design)), len(rows))]
        answers = p_change(model, rows.repeat(len(design), axis=0), whole)
        return self.describe(whole, answers, len(design) * np.arange(len(rows) + 1))


def discrimination(found: Floats, n: Floats) -> Floats:
    """The z of the hit rate against the false-alarm rate, from the two results of `rates`."""
    pooled = quotient((np.nan_to_num(found) * n).sum(axis=0), n.sum(axis=0))
    error = np.sqrt(pooled * (1 - pooled) * quotient(1, n).sum(axis=0))
    return np.asarray(np.nan_to_num(quotient(found[0] - found[1], error)))


class ChangeSurvey(SetSizeSurvey):
    def __init__(self, trials: ChangeTrials, signed: bool) -> None:
        super().__init__(trials)
        self._trials, self._design = trials, Design.of(trials, NEEDS)
        self._measures = AnswerMeasures(trials.display)

    def describe(self, subject: Subject) -> None:
        """A subject's row has the means of their set sizes."""
        rows, counts = self.by_set_size(subject), self.counts[subject]
        offsets = np.cumsum([0, *counts.values()])
        found = self._measures.describe(self._design[rows], self._trials.answers[rows], offsets)
        for cell, (size, n) in enumerate(counts.items()):
            own = {name: values[cell] for name, values in found.items()}
            self.cells.append({**subject._asdict(), "set_size": size, "n": n, **own})
        means = {name: mean_of_defined(values) for name, values in found.items()}
        self.subjects.append(
            {**subject._asdict(), "n": len(rows), **means, "p_chance": self._p_chance(rows)}
        )

    def examine(self, subject: Subject) -> None:
        rows = self._trials.subject_rows[subject]
        p_chance, design = self._p_chance(rows), self._design[rows]
        is_at_chance = len(rows) >= FEWEST_TESTED and p_chance > CHANCE_LEVEL
        found: dict[Kind, Any] = {"chance": is_at_chance and p_chance}
        self.record(subject, self.gaps(subject) | found)
        # Single answers are alike by chance, but the spacing of a subject's mistakes is their own.
        wrong = np.flatnonzero(design.covariates[CHANGE] != self._trials.answers[rows])
        self.find_copies(subject, np.diff(wrong) + design.set_sizes[wrong[1:]] / 1000, wrong)

    def _p_chance(self, rows: Ints) -> float:
        found = rates(self._design[rows], self._trials.answers[rows], np.zeros_like(rows), 1)
        return float(special.ndtr(-discrimination(*found)[0]))
