"""Which of a data set's conditions is likely to be the manipulation."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wmtui.engine.trials import BLANK, CELL, ModelledTrials

ENOUGH_TRIALS = 25
"""For a cell to be fitted by itself, where it could be pooled with others."""
_SHARE_OF_CELLS = 0.9
_USUAL_LEVELS = 6
_NAMED = re.compile("condition|cond|group", re.IGNORECASE)
_BETWEEN = re.compile(
    "group|cohort|diagnos|patient|gender|(?<![a-z])(grp|age|sex)(?![a-z])", re.IGNORECASE
)
_KINDS_OF_PEOPLE = re.compile("young(er)?([ _-]?adults?)?|patients?", re.IGNORECASE)
_ORDER = re.compile("block|session|run", re.IGNORECASE)
_INCIDENTAL = re.compile(
    "correct|accura|confiden|practice|gender|handed|(?<![a-z])(acc|age|sex)(?![a-z])", re.IGNORECASE
)


def levels_of(trials: ModelledTrials, name: str) -> list[str]:
    """In display order. A blank is none."""
    present = trials.frame[name].drop_duplicates().dropna().sort_values()
    return [label for label in map(str, present) if label != BLANK]


def _within_subjects(trials: ModelledTrials, names: Sequence[str]) -> list[str]:
    """Those of the conditions that change between some subject's trials."""
    if not names:
        return []
    rows = list(trials.subject_rows.values())
    order, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows[:-1])])
    codes = {name: pd.Categorical(trials.frame[name]).codes[order] for name in names}
    return [
        name
        for name, own in codes.items()
        if (np.minimum.reduceat(own, starts) < np.maximum.reduceat(own, starts)).any()
    ]


def pooled_conditions(trials: ModelledTrials, by: Sequence[str]) -> tuple[str, ...]:
    """Those whose levels share a fit that is split by `by` alone."""
    return tuple(_within_subjects(trials, [name for name in trials.conditions if name not in by]))


def is_named_factor(name: str) -> bool:
    return bool(_NAMED.fullmatch(name))


def describes_people(name: str, levels: Sequence[str]) -> bool:
    """Whether the words say that nobody can be at two levels, as with `group` or `young`."""
    return bool(_BETWEEN.search(name)) or any(map(_KINDS_OF_PEOPLE.fullmatch, levels))


def likely_conditions(trials: ModelledTrials) -> list[str]:
    """Those that could be the manipulation, the likeliest first."""
    counts = {name: len(levels_of(trials, name)) for name in trials.conditions}
    varying = [name for name, levels in counts.items() if levels > 1]
    likely = [
        name
        for name in varying
        if _is_plausible(name, counts[name], alone=len(varying) == 1)
        and _in_every_study(trials, name)
    ]
    within = _within_subjects(trials, likely) if len(likely) > 1 else likely

    def rank(name: str) -> tuple[bool, bool, bool, int]:
        is_order = bool(_ORDER.search(name))
        return not is_named_factor(name), is_order, name not in within, counts[name]

    return sorted(likely, key=rank)


def conditions_to_fit_apart(trials: ModelledTrials, factors: Sequence[str]) -> tuple[str, ...]:
    """The likely conditions that cross the factors within subjects, while cells stay large enough.

    Trials of unlike precision make a peak with heavy tails, which a fit reads as guessing.
    """
    within = pooled_conditions(trials, factors)
    if not within:
        return ()
    columns = [*dict.fromkeys([*CELL, *factors])]
    cells, apart = len(trials.groups(columns)), list[str]()
    for name in (name for name in likely_conditions(trials) if name in within):
        crossed = cells * trials.frame[name].nunique(dropna=False)
        sizes = trials.groups([*columns, *apart, name]).sizes
        if (sizes >= ENOUGH_TRIALS).sum() >= _SHARE_OF_CELLS * crossed:
            cells, apart = crossed, [*apart, name]
    return tuple(apart)


def _is_plausible(name: str, levels: int, alone: bool) -> bool:
    """Outcomes and demographics are not, and many levels suggest bookkeeping."""
    if _INCIDENTAL.search(name):
        return False
    if _ORDER.search(name):
        return levels == 2
    return is_named_factor(name) or alone or levels <= _USUAL_LEVELS


def _in_every_study(trials: ModelledTrials, name: str) -> bool:
    if len(trials.studies) == 1:
        return True
    labels = trials.frame[name]
    return trials.frame["study"][labels.notna() & (labels != BLANK)].nunique() == len(
        trials.studies
    )
