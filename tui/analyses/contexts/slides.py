"""The figures of Kleinschmidt and Hemmer (2018) beside ours, for their data and settings."""

from dataclasses import replace

import pandas as pd

from wmtui.engine.contexts.analysis import ContextResult
from wmtui.engine.contexts.model import PUBLISHED_STUDY
from wmtui.engine.contexts.settings import ContextSettings
from wmtui.engine.trials import LocationTrials
from wmtui.tui.document.report import Column, Section, Table
from wmtui.tui.document.wording import number

_SUBJECTS = 8
_DISTANCES = {1: "0.273", 5: "0.394", 10: "0.464"}
_COLUMNS = {"figure": Column(""), "slides": Column("slides"), "here": Column("here")}
_DIFFERENCE = (
    "The authors' code leaves the prior on moves unnormalised. Here it is normalised, which moves "
    "the predicted distances a little."
)


def slides_section(
    result: ContextResult, trials: LocationTrials, settings: ContextSettings
) -> Section | None:
    same_data = set(trials.studies) == {PUBLISHED_STUDY} and len(result.fits) == _SUBJECTS
    model = replace(settings, show=None, show_probes=())
    same_model = model == ContextSettings(seed=settings.seed, runs=settings.runs)
    if not (same_data and same_model and result.answered):
        return None
    rows = [("Mean cosine with behaviour", "0.11", number(result.recall["cosine"].iloc[0], ".3f"))]
    rows += [
        (f"Predicted distance at horizon {horizon}", _DISTANCES[horizon], number(distance, ".3f"))
        for horizon, distance in result.prediction[["horizon", "predicted"]].itertuples(index=False)
        if horizon in _DISTANCES
    ]
    table = Table("slides", "Beside the slides", pd.DataFrame(rows, columns=[*_COLUMNS]), _COLUMNS)
    title = "Comparison with Kleinschmidt and Hemmer (2018)"
    return Section(title, tables=[table], details=[_DIFFERENCE])
