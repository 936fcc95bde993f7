"""Model-free summaries of trials, and the signs that something is wrong with a subject's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from wmtui.engine.models.registry import ModelChoice
from wmtui.engine.summaries.angles import COARSE_STEP, AngleSurvey
from wmtui.engine.summaries.changes import AnswerMeasures, ChangeSurvey
from wmtui.engine.summaries.measures import AngleMeasures
from wmtui.engine.summaries.positions import PositionSurvey
from wmtui.engine.summaries.survey import THIN_CELL, Finding, Kind, Survey
from wmtui.engine.trials import ChangeTrials, CircularTrials, LocationTrials, Trials
from wmtui.engine.work import Progress, Work

__all__ = [
    "COARSE_STEP",
    "THIN_CELL",
    "Finding",
    "Kind",
    "Measures",
    "Summaries",
    "find_problems",
    "measures_for",
    "summarise",
]

_TRIALS_PER_STEP = 100_000
_SURVEYS: dict[str, Callable[[Any, bool], Survey]] = {
    CircularTrials.kind: AngleSurvey,
    ChangeTrials.kind: ChangeSurvey,
    LocationTrials.kind: PositionSurvey,
}


Measures = AngleMeasures | AnswerMeasures


def measures_for(choice: ModelChoice, signed: bool = True) -> Measures:
    """Those of the kind of response that the model describes."""
    if choice.task:
        return AnswerMeasures(choice.task.display, len(choice.task.base_rates) > 1)
    return AngleMeasures(signed)


@dataclass(frozen=True, eq=False)
class Summaries:
    cells: pd.DataFrame
    """Angles are in degrees of the stimulus, and distances in the file's units."""
    subjects: pd.DataFrame
    findings: tuple[Finding, ...]


def summarise(trials: Trials, *, signed: bool = True) -> Work[Summaries]:
    yield Progress(0.0, "Summarising")
    survey = _SURVEYS[trials.kind](trials, signed)
    done = since = 0
    for subject, rows in trials.subject_rows.items():
        survey.describe(subject)
        survey.examine(subject)
        done, since = done + len(rows), since + len(rows) + 2_000
        if since > _TRIALS_PER_STEP:
            since = 0
            yield Progress(done / len(trials), "Summarising")
    result = Summaries(
        pd.DataFrame(survey.cells), pd.DataFrame(survey.subjects), tuple(survey.findings)
    )
    yield Progress(1.0, "Summarising", lambda: result)


def find_problems(trials: Trials, *, signed: bool = True) -> tuple[Finding, ...]:
    """The findings of `summarise`, without the cost of its summaries."""
    survey = _SURVEYS[trials.kind](trials, signed)
    for subject in trials.subjects:
        survey.examine(subject)
    return tuple(survey.findings)
