"""Building trials from clean columns, and joining data sets as studies."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from wmtui.datasets.dataset import Dataset
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats
from wmtui.engine.numerics.circular import wrap
from wmtui.engine.trials import ORDER, CircularTrials, as_labels
from wmtui.engine.trials.labels import repeated


def labelled(frame: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    return frame.assign(**{name: as_labels(frame[name]) for name in columns})


def circular_trials(
    study: str, frame: pd.DataFrame, non_target_errors: Floats, period: int = 360
) -> CircularTrials:
    """One study, from `subject`, `set_size`, angles in full-circle radians, and conditions."""
    frame = labelled(frame, frame.columns.difference([*CircularTrials.measures, *ORDER]))
    angles = {name: wrap(frame[name].to_numpy()) for name in ("error", "target") if name in frame}
    frame = frame.assign(**angles).astype({"set_size": np.int64})
    frame.insert(0, "study", pd.Series(repeated(study, len(frame))))
    return CircularTrials(frame, wrap(non_target_errors), {study: period})


def join(name: str, parts: Sequence[Dataset]) -> Dataset:
    """Several data sets as the studies of one."""
    if len(parts) == 1:
        return parts[0]
    _require_joinable(parts)
    dropped: Counter[str] = Counter()
    for part in parts:
        dropped.update(part.dropped)
    notes = [f"{part.name}: {note}" for part in parts for note in part.notes]
    trials = parts[0].trials.joined([part.trials for part in parts])
    if "block" not in trials.frame and any("block" in part.trials.frame for part in parts):
        notes.append("Only some of the studies have blocks, so none are used.")
    return Dataset(
        name,
        trials,
        simulated=frozenset().union(*(part.simulated for part in parts)),
        citations=tuple(dict.fromkeys(text for part in parts for text in part.citations)),
        notes=tuple(notes),
        problems=tuple(f"{part.name}: {text}" for part in parts for text in part.problems),
        dropped=dict(dropped),
        reading=tuple(dict.fromkeys(text for part in parts for text in part.reading)),
        signed=all(part.signed for part in parts),
        filterings=tuple(each for part in parts for each in part.filterings),
        files=tuple(path for part in parts for path in part.files),
    )


def _require_joinable(parts: Sequence[Dataset]) -> None:
    if other := next((part for part in parts if part.kind != parts[0].kind), None):
        raise InputError(
            f"{parts[0].name} holds {parts[0].trials.holds} and {other.name} holds "
            f"{other.trials.holds}. Analyse them separately."
        )
    studies = Counter(study for part in parts for study in part.trials.frame["study"].unique())
    ((study, times),) = studies.most_common(1)
    if times > 1:
        raise InputError(f"The study {study!r} is given {times} times. Give each study once.")
