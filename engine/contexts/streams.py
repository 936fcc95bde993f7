"""Each subject's trials as the arrays that the filter takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wmtui.engine.contexts.settings import FilterSettings
from wmtui.engine.errors import InputError
from wmtui.engine.numerics.arrays import Floats, Ints
from wmtui.engine.numerics.seeds import generator, stream_seed
from wmtui.engine.trials import SUBJECT, Groups, LocationTrials, Subject

_FARTHEST = 1e6
_LONGEST_HORIZON = 1_000
_RESPONSE = ["x_response", "y_response"]


@dataclass(frozen=True, eq=False)
class Probes:
    """In the order in which they were asked."""

    last: Ints
    """The place in the stream of the last studied point."""
    horizon: Ints
    responses: Floats

    def __len__(self) -> int:
        return len(self.last)


@dataclass(frozen=True, eq=False)
class Stream:
    subject: Subject
    trials: Ints
    points: Floats
    responses: Floats
    """NaN where there is none."""
    blocks: Ints | None
    """Numbered from 0 as they first appear."""
    probes: Probes

    def __len__(self) -> int:
        return len(self.points)

    def seed(self, seed: int, purpose: str, run: int) -> int:
        """The study is no part of it, so that renaming a file changes no result."""
        return stream_seed(seed, purpose, self.subject.subject, run)


def has_responses(trials: LocationTrials) -> bool:
    frame = trials.frame
    return "x_response" in frame and bool(frame["x_response"].notna().any())


def has_probes(trials: LocationTrials) -> bool:
    return trials.probes is not None and len(trials.probes) > 0


def check(trials: LocationTrials) -> None:
    """Refuse what the model cannot take. Its prior is in arena radii."""
    if trials.scale_problem:
        raise InputError(trials.scale_problem)
    positions = trials.frame.reindex(columns=["x", "y", *_RESPONSE]).to_numpy(np.float64)
    if (farthest := np.nanmax(np.abs(positions))) > _FARTHEST:
        raise InputError(
            f"A position is {farthest:.3g} arena radii from the centre.",
            "If that marks a missing value, name it with {missing}.",
        )
    if trials.probes is not None and (trials.probes["horizon"] > _LONGEST_HORIZON).any():
        raise InputError(
            f"A probe's horizon is over {_LONGEST_HORIZON:,}. It should count trials ahead."
        )


def streams_of(trials: LocationTrials, settings: FilterSettings) -> list[Stream]:
    check(trials)
    frame = trials.frame
    numbers = frame["trial"].to_numpy(np.int64)
    points = frame[["x", "y"]].to_numpy(np.float64)
    responses = frame.reindex(columns=_RESPONSE).to_numpy(np.float64)
    blocks = pd.factorize(frame["block"])[0] if "block" in frame else None
    probes = _probes_by_subject(trials)
    streams = []
    for subject, rows in trials.subject_rows.items():
        if settings.shuffle:
            rows = generator(settings.seed, "shuffle", subject.subject).permutation(rows)
        streams.append(
            Stream(
                subject,
                numbers[rows],
                points[rows],
                responses[rows],
                None if blocks is None else pd.factorize(blocks[rows])[0].astype(np.int64),
                _placed(probes.get(subject, np.empty((0, 4))), numbers[rows], subject),
            )
        )
    return streams


def stream_of(trials: LocationTrials, settings: FilterSettings, subject: Subject) -> Stream:
    (stream,) = streams_of(trials.select(trials.subject_rows[subject]), settings)
    return stream


def _probes_by_subject(trials: LocationTrials) -> dict[Subject, Floats]:
    if trials.probes is None or not has_probes(trials):
        return {}
    groups = Groups.of(trials.probes, SUBJECT)
    values = trials.probes[["trial", "horizon", *_RESPONSE]].to_numpy(np.float64)
    keys = groups.keys.itertuples(index=False)
    return {Subject(*key): values[groups.rows(index)] for index, key in enumerate(keys)}


def _placed(probes: Floats, numbers: Ints, subject: Subject) -> Probes:
    order = np.argsort(numbers, kind="stable")
    last = order[np.searchsorted(numbers[order], probes[:, 0], side="right") - 1]
    if len(unstudied := probes[numbers[last] != probes[:, 0], 0]):
        raise InputError(
            f"Subject {subject.subject} has a probe after trial {unstudied[0]:.0f}, which is not "
            "among the studied trials. Remove the probe or add the trial."
        )
    asked = np.argsort(last, kind="stable")
    return Probes(last[asked], probes[asked, 1].astype(np.int64), probes[asked, 2:])
