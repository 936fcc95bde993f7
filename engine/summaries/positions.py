"""Summaries of recalled positions."""

from typing import Any

import numpy as np
from scipy.special import ndtr

from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.statistics import quotient
from wmtui.engine.summaries.survey import CHANCE_LEVEL, FEWEST_TESTED, THIN_CELL, Kind, Survey
from wmtui.engine.trials import LocationTrials, Subject


def tracking_test(studied: Floats, recalled: Floats) -> float:
    """The p-value for responses unrelated to the positions, from the moments of all pairings."""
    a, b = studied - studied.mean(axis=0), recalled - recalled.mean(axis=0)
    variance = np.sum((a.T @ a) * (b.T @ b)) / (len(a) - 1)
    return float(ndtr(-np.sum(a * b) / np.sqrt(variance))) if variance > 1e-20 else 1.0


class PositionSurvey(Survey):
    def __init__(self, trials: LocationTrials, signed: bool) -> None:
        super().__init__()
        self._trials = trials
        self._has_responses = "x_response" in trials.frame
        self._studied = trials.frame[["x", "y"]].to_numpy()
        self._recalled = trials.frame.reindex(columns=["x_response", "y_response"]).to_numpy(float)

    def describe(self, subject: Subject) -> None:
        studied, recalled, n, unanswered = self._answers(subject)
        distances = np.hypot(*(recalled - studied).T) * self._trials.radius
        summary = {
            **subject._asdict(),
            "n": n,
            "mean_distance": float(quotient(distances.sum(), len(distances))),
            "unanswered": unanswered,
        }
        self.cells.append(summary)
        self.subjects.append({**summary, "p_chance": _p_chance(studied, recalled)})

    def examine(self, subject: Subject) -> None:
        studied, recalled, n, unanswered = self._answers(subject)
        p_chance, values = _p_chance(studied, recalled), recalled.sum(axis=1)
        found: dict[Kind, Any] = {
            "thin": n < THIN_CELL,
            "unanswered": unanswered,
            "chance": p_chance > CHANCE_LEVEL and p_chance,
        }
        self.record(subject, found)
        self.find_copies(subject, values)

    def _answers(self, subject: Subject) -> tuple[Floats, Floats, int, int]:
        """The answered trials' two positions, then the trials that count and that do not."""
        rows = self._trials.subject_rows[subject]
        answered = rows[~np.isnan(self._recalled[rows, 0])]
        n = len(answered) if self._has_responses else len(rows)
        return self._studied[answered], self._recalled[answered], n, len(rows) - n


def _p_chance(studied: Floats, recalled: Floats) -> float:
    return tracking_test(studied, recalled) if len(studied) >= FEWEST_TESTED else np.nan
